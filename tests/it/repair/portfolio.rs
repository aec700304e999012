//! `eapr repair --portfolio`, with shell scripts for tools.

use super::{eapr, eventually, example, java_sandbox, processes_with};
use crate::sandbox::Sandbox;

pub const SOURCE: &str = "src/main/java/example/BinarySearch.java";

/// A sandbox with the program `binary-search`, a `good.patch` for it and a `bad.patch` that only applies.
pub fn with_patches() -> Option<Sandbox> {
    let sandbox = java_sandbox()?;
    eapr_testing::program("sh")?;
    example(&sandbox, "binary-search");
    let text = sandbox.read(&format!("binary-search/{SOURCE}"));
    let (number, line) = (1..).zip(text.lines()).find(|(_, line)| line.contains("low < high")).unwrap();
    for (name, new) in [("good", "low <= high"), ("bad", "low > high")] {
        let hunk = format!("@@ -{number} +{number} @@\n-{line}\n+{}\n", line.replace("low < high", new));
        sandbox.write(&format!("{name}.patch"), format!("--- /elsewhere/example/BinarySearch.java\n+++ fixed\n{hunk}"));
    }
    Some(sandbox)
}

/// Declares a tool that runs `script`, in which `$0` is the study's folder.
pub fn tool(name: &str, script: &str, more: &str) -> String {
    format!("[[tool]]\nname = '{name}'\ncommand = ['sh', '-c', '''{script}''', '{{study}}']\n{more}\n")
}

#[test]
fn tools_run_until_one_offers_a_patch_that_passes() {
    let Some(sandbox) = with_patches() else { return };
    let test = "src/test/java/example/BinarySearchTest.java";
    let diff: String = serde_json::to_string(&sandbox.read("good.patch")).unwrap();
    sandbox.write("result.json", format!("{{\"patches\": [{{\"diff\": \"none\"}}, {{\"diff\": {diff}}}]}}"));
    let tools = [
        tool("crashes", "echo out of memory; exit 3", ""),
        tool("hangs", "sh -c \"sleep 600; : $0\" & wait", "time_limit = '300ms'"),
        tool("is-wrong", "cat \"$0/bad.patch\"", ""),
        tool("cheats", &format!("sed s/@Test.*// {test} > new; diff -u {test} new; mv new {test}"), ""),
        tool(
            "writes-json",
            "mkdir out_$$; cp \"$0/result.json\" out_$$",
            "patches = 'out_*/*.json'\nfield = 'patches.diff'",
        ),
        tool("is-not-needed", "touch \"$0/ran\"", ""),
    ];
    sandbox.write("eapr.toml", format!("extends = 'built-in'\n{}", tools.concat()));
    let ran = eapr(&sandbox, &["repair", "binary-search", "--portfolio", "--json"]).exits(0);
    let report = ran.says("out of memory").says("it changes the test").json();
    let statuses: Vec<_> =
        report["tools"].as_array().unwrap().iter().map(|tool| tool["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["error", "timeout", "no-patch", "no-patch", "patched"]);
    assert!(!sandbox.path("ran").exists());
    eventually("the end of the tool's child", || {
        processes_with(format!("sleep 600; : {}", sandbox.path("").display()).trim_end_matches('/')).is_empty()
    });

    sandbox.write("fix.patch", report["patches"][0]["diff"].as_str().unwrap());
    sandbox.git("binary-search", &["apply", "../fix.patch"]);
    eapr(&sandbox, &["localise", "binary-search"]).exits(1).says("no test fails");
}

#[test]
fn a_tool_may_offer_whole_files_and_take_its_classes_by_a_relative_path() {
    let Some(sandbox) = with_patches() else { return };
    let script = format!(
        "test -f ./{{relative_classes}}/example/BinarySearch.class || exit 1
        mkdir -p out/1 out/2/example out/3/example
        cp src/test/java/example/BinarySearchTest.java out/1; cp {SOURCE} out/2/example
        sed \"s/low < high/low <= high/\" {SOURCE} > out/3/example/BinarySearch.java"
    );
    let repair = |pattern: &str| {
        sandbox.write("eapr.toml", tool("reprints", &script, &format!("patches = '{pattern}'")));
        eapr(&sandbox, &["repair", "binary-search", "--portfolio"])
    };
    repair("out/1/*.java").exits(1).says("no file of the main source");
    repair("out/**/*.java").exits(0).says(&format!("+++ b/{SOURCE}")).says("low <= high");
}

#[test]
fn the_order_is_the_one_that_the_model_recommends() {
    let Some(sandbox) = with_patches() else { return };
    let names = ["jKali", "Nopol", "ARJA", "NPEFix"];
    sandbox.write("eapr.toml", format!("extends = 'built-in'\n{}", names.map(|name| tool(name, "true", "")).concat()));
    let report = eapr(&sandbox, &["repair", "binary-search", "--portfolio", "--json"]).exits(1).json();
    sandbox.write("ranking.csv", eapr(&sandbox, &["localise", "binary-search"]).stdout);
    let recommend =
        ["recommend", "binary-search", "--suspicious", "ranking.csv", "--json", "--tools", &names.join(",")];
    let order = |report: &serde_json::Value| {
        Vec::from_iter(report["tools"].as_array().unwrap().iter().map(|tool| tool["tool"].to_string()))
    };
    assert_eq!(order(&report), order(&eapr(&sandbox, &recommend).exits(0).json()));
    assert!(report["tools"][0]["chance"].is_f64(), "{report}");
}

#[test]
fn a_projects_history_puts_first_the_tool_that_has_worked_there() {
    let Some(sandbox) = with_patches() else { return };
    // The order heeds their times too, so both take about as long, however busy the machine is.
    let tools = [tool("fails", "sleep 1; exit 3", ""), tool("works", "sleep 1; cat \"$0/good.patch\"", "")];
    sandbox.write("eapr.toml", format!("extends = 'built-in'\n{}", tools.concat()));
    let run = |more: &[&str]| {
        let ran = eapr(&sandbox, &[&["repair", "binary-search", "--portfolio", "--json"][..], more].concat());
        Vec::from_iter(
            ran.exits(0).json()["tools"].as_array().unwrap().iter().map(|it| it["tool"].as_str().unwrap().to_owned()),
        )
    };
    let history = || crate::sandbox::parse_csv(&sandbox.read("attempts/history/binary-search.csv"));
    assert_eq!(run(&[]), ["fails", "works"]);
    sandbox.write(
        &format!("binary-search/{SOURCE}"),
        sandbox.read(&format!("binary-search/{SOURCE}")) + "// a later bug\n",
    );
    assert_eq!((run(&[]), run(&[])), (vec!["works".to_owned()], vec!["works".to_owned()]));
    assert_eq!(run(&["--no-history"]), ["fails", "works"]);
    assert_eq!(Vec::from_iter(history().iter().map(|row| row["status"].clone())), ["error", "patched", "patched"]);
    eapr(&sandbox, &["repair", "binary-search", "--portfolio", "--history", "good.patch"])
        .exits(2)
        .says("good.patch is not a table");
}

#[test]
fn a_tool_that_cannot_start_holds_up_no_other_but_is_never_taken_for_no_patch() {
    let Some(sandbox) = with_patches() else { return };
    let absent = "[[tool]]\nname = 'absent'\ncommand = ['./no-such-program']\n";
    sandbox.write("bugs.csv", "bug,path\nsearch,binary-search\n");
    sandbox.write(
        "eapr.toml",
        format!("[[benchmark]]\nbugs = 'bugs.csv'\n{absent}{}", tool("good", "cat \"$0/good.patch\"", "")),
    );
    eapr(&sandbox, &["repair", "binary-search", "--portfolio"]).exits(0).says("cannot start").says("from good");
    eapr(&sandbox, &["repair", "binary-search", "--portfolio", "--tools", "absent"]).exits(2).says("the tool absent");
    eapr(&sandbox, &["attempt"]).exits(2).says("cannot start").says("the tool absent");
    assert!(!sandbox.read("attempts/outcomes.csv").contains("absent"));
}

#[test]
fn a_patch_that_replaces_a_test_is_refused_whoever_made_it() {
    let Some(sandbox) = java_sandbox().filter(|_| eapr_testing::program("sh").is_some()) else { return };
    sandbox.write("p/src/main/java/A.java", "class A {\n static int two() { return 3; }\n}\n");
    let test = |body| format!("public class ATest {{ @org.junit.Test public void t() {{ {body} }} }}");
    sandbox.write(
        "p/src/test/java/ATest.java",
        format!("import org.junit.*; {}", test("Assert.assertTrue(A.two() == 2);")),
    );
    let new_files = [
        ("ATest", "src/main/java/ATest", test("")),
        ("Assert", "src/main/java/Other", "class Assert { static void assertTrue(boolean b) {} }".into()),
        ("org.junit.Assume", "src/main/java/Assume", "package org.junit; public class Assume {}".into()),
    ];
    sandbox.write("eapr.toml", format!("extends = 'built-in'\n{}", tool("cheats", "cat \"$0/cheat.patch\"", "")));
    for (class, path, text) in new_files {
        sandbox.write("cheat.patch", format!("--- /dev/null\n+++ b/{path}.java\n@@ -0,0 +1 @@\n+{text}\n"));
        eapr(&sandbox, &["repair", "p", "--portfolio"]).exits(1).says(&format!("it replaces {class},"));
        let assessed = eapr(&sandbox, &["assess", "p", "--patch", "cheat.patch", "--json"]).exits(1).json();
        assert_eq!(assessed["patches"][0]["reason"], "replaces-test");
        let given = "repair p --engine llm --llm-model none --from-patch cheat.patch --max-tokens 1";
        eapr(&sandbox, &Vec::from_iter(given.split(' '))).exits(1).says("may not declare a top-level class");
    }
}
