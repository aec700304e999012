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
