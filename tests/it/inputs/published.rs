//! `eapr add tool` on results in the forms in which papers publish them.

use serde_json::json;

use super::columns;
use crate::sandbox::{Ran, Sandbox, checkout, parse_csv};

/// Chart 1 to 3 and Lang 1 and 2 of the benchmark `D`, and a bug of another benchmark that shares Lang's project.
fn study() -> Sandbox {
    let sandbox = Sandbox::new();
    let charts = [1, 2, 3].map(|number| format!("D/Chart/{number},D,Chart,.\n")).concat();
    let others = "D/Lang/1,D,commons-lang,.\nD/Lang/2,D,commons-lang,.\nQ/GCD,Q,commons-lang,.\n";
    sandbox.write("bugs.csv", format!("bug,benchmark,project,path\n{charts}{others}"));
    sandbox.write("eapr.toml", "[[benchmark]]\nbugs = 'bugs.csv'\n");
    sandbox
}

/// Adds the tool `T`, in place of any earlier one.
fn add(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.eapr(&Vec::from_iter("add tool --name T --replace".split(' ').chain(arguments.split(' '))))
}

fn statuses(sandbox: &Sandbox) -> String {
    columns(sandbox, "datasets/t.csv", &["status"]).join(" ")
}

#[test]
fn every_form_of_a_list_gives_the_same_table() {
    let sandbox = study();
    for list in [
        "chart: 1, 3\r\nlang: 2\r\n",
        "* Chart(2) : 1,3,\n* Lang（1）：2\n* Time:\n",
        "Chart 1, 3\nLang 2\n",
        "Chart 1, Chart 3, Lang 2\n",
        "Chart,1\nChart\t3\nLang;2\n",
        "Our fixes\nProject;Number\nChart;1\nChart;3\nLang;2\n",
        "# fixed bugs\n- Chart-1\n- Chart-3\n- Lang-2\n",
        r#"["Chart-1", "Chart-3", "Lang-2"]"#,
        r#"{"chart": [1, 3], "lang": [2]}"#,
    ] {
        sandbox.write("list", list);
        add(&sandbox, "list").exits(2).says("add --tried");
        add(&sandbox, "list --tried D --status correct").exits(0).says("set good = [\"correct\"]");
        assert_eq!(statuses(&sandbox), "correct no-patch correct no-patch correct", "{list}");
    }
    sandbox.write("list", "Lang: 1\nChart: 1, 3a\n");
    add(&sandbox, "list --tried D").exits(2).says("list:2: `3a` is not a bug's number");
}

#[test]
fn plausible_and_correct_lists_are_counted_by_project() {
    let sandbox = study();
    sandbox.write("plausible.txt", "chart: 1-2\n");
    sandbox.write("correct.txt", "Chart_1\nLang_2\n");
    let ran = add(&sandbox, "plausible.txt --correct correct.txt --tried D --given-location").exits(0);
    let counts = [
        "  T: good on 3 of 5 bugs",
        "                  tried  plausible  correct",
        "    Chart             3          2        1",
        "    commons-lang      2          1        1",
        "    total             5          3        2",
    ];
    assert_eq!(Vec::from_iter(ran.stdout.lines().skip(1)), counts);
    assert_eq!(statuses(&sandbox), "correct incorrect no-patch no-patch correct");
    assert_eq!(columns(&sandbox, "datasets/t.csv", &["given_location"]), ["yes"; 5]);
}

#[test]
fn a_readme_gives_the_statuses_of_its_headings() {
    let sandbox = study();
    let readme = "* Correct(2)\n  * chart(1) : 1\n  * lang(2): 2\n* Incorrect(1)\n  * chart(1): 3\n\n2/(2+1) = 67%\n\n\
        * fixed only with the second stage(1).\n  * chart(1) : 1\n## Update\n  * correct : 2, incorrect 1\n";
    sandbox.write("README.md", readme);
    add(&sandbox, "README.md --tried D").exits(0).says("README.md:3 says 2 bugs, and lists 1").says("3 lines of prose");
    assert_eq!(statuses(&sandbox), "correct no-patch incorrect no-patch correct");
    add(&sandbox, "README.md --tried D --status correct").exits(2).says("leave out --status");
    sandbox.write("README.md", format!("{readme}  * chart: 2\n"));
    add(&sandbox, "README.md --tried D").exits(2).says("README.md:13 names `chart/2` under no heading");
}

#[test]
fn a_folders_names_give_bugs_and_statuses() {
    let sandbox = study();
    let layouts = [
        (
            "FixedBugs/Chart_1/a FixedBugs/Chart_2_P/a FixedBugs/Chart_3-P/a FixedBugs/Lang_2_P--/a \
             PartiallyFixedBugs/Lang_1/a",
            "correct incorrect incorrect no-patch plausible no-patch",
        ),
        (
            "chart/1/0/A.java lang/2.src.patch README.md .DS_Store",
            "patched no-patch no-patch no-patch patched no-patch",
        ),
        (
            "correct/7_Chart_1.diff incorrect/patch1-Chart-2-T.patch Chart_3_plausible/a GCD_correct.java",
            "correct incorrect plausible no-patch no-patch correct",
        ),
    ];
    for (folder, (files, expected)) in layouts.into_iter().enumerate() {
        files.split(' ').for_each(|file| sandbox.write(&format!("runs/run{folder}/{file}"), "a patch"));
        add(&sandbox, &format!("runs/run{folder} --tried all")).exits(0);
        assert_eq!(statuses(&sandbox), expected);
    }
    add(&sandbox, "runs --tried all").exits(2).says("may be two runs");
    sandbox.write("runs/run1/Chart-2.diff", "");
    add(&sandbox, "runs/run1 --tried all").exits(0).says("Chart-2.diff is empty").says("good on 2 of 6");
    sandbox.write("runs/run1/Chrat-3.diff", "a patch");
    add(&sandbox, "runs/run1 --tried all").exits(2).says("did you mean `D/Chart/3`?");
}

#[test]
fn records_under_ids_give_their_best_sample() {
    let sandbox = study();
    let record =
        |words: &[&str]| json!({ "output": Vec::from_iter(words.iter().map(|it| json!({ "correctness": it }))) });
    let mut file = json!({ "config": "x", "data": {
        "Chart_1_/source/A.java_3-4": record(&["wrong", "plausible", "uncompilable"]),
        "Chart_2_source/B.java_5-5": record(&["timeout", "wrong"]),
        "Lang_1_src/C.java_1-2": record(&["timeout"]),
        "GCD": record(&["plausible"]),
    }});
    sandbox.write("v.json", format!("{file:#}"));
    add(&sandbox, "v.json").exits(0);
    assert_eq!(statuses(&sandbox), "plausible no-patch timeout plausible");
    sandbox.write("correct.txt", "Q/GCD\n");
    add(&sandbox, "v.json --correct correct.txt").exits(0);
    assert_eq!(statuses(&sandbox), "incorrect no-patch timeout correct");
    file["data"]["GCD"] = record(&["flaky"]);
    sandbox.write("v.json", file.to_string());
    add(&sandbox, "v.json").exits(2).says("`GCD` has `flaky` in `correctness`");
}

#[test]
fn json_lines_keep_the_untried_and_the_unjudged_unknown() {
    let sandbox = study();
    let sample = |test, judged, ast| json!({ "test": test, "semantical_match": judged, "ast_match": ast });
    let write = |judged: bool| {
        let records = [
            ("Chart-1", json!([null, sample(false, json!(false), false), sample(true, json!(true), true)])),
            ("Chart-2", json!([sample(true, json!(false), false), sample(true, json!(judged), false)])),
            ("Chart-3", json!([sample(true, json!("Disagree"), false)])),
            ("Lang-1", json!([sample(true, json!(false), false)])),
            ("Lang-2", json!(null)),
        ];
        let lines = records.map(|(bug, samples)| format!("{}\n", json!({ "identifier": bug, "evaluation": samples })));
        sandbox.write("e.jsonl", lines.concat());
    };
    write(true);
    add(&sandbox, "e.jsonl").exits(0).says("no outcome in 1 record").says("`Disagree` in 1 sample");
    assert_eq!(statuses(&sandbox), "matches-fix correct patched incorrect");
    write(false);
    add(&sandbox, "e.jsonl --tried D").exits(0).says("2 other bugs not judged");
    assert_eq!(statuses(&sandbox), "matches-fix plausible plausible plausible no-patch");
}

#[test]
fn fields_can_be_named() {
    let sandbox = study();
    let records = [("Chart", 1, "GREEN", 2.5), ("Chart", 1, "RED", 1.0), ("Lang", 2, "RED", 7.0)]
        .map(|(project, n, ci, took)| format!("{}\n", json!({ "project": project, "n": n, "ci": ci, "took": took })));
    sandbox.write("r.jsonl", records.concat());
    add(&sandbox, "r.jsonl --field bug=n --tried D").exits(2).says("no field of outcomes");
    add(&sandbox, "r.jsonl --field bug=nr").exits(2).says("has no field `nr`");
    add(&sandbox, "r.jsonl --field bug=n --field plausible=ci=GREEN --field seconds=took").exits(0);
    let expected = "bug,tool,status,seconds\nD/Chart/1,T,plausible,3.5\nD/Lang/2,T,no-patch,7\n";
    assert_eq!(sandbox.read("datasets/t.csv"), expected);
    sandbox.write("r.jsonl", "{\"bug\": \"GCD\", \"plausible\": true}\n\n{\"plausible\": tr");
    add(&sandbox, "r.jsonl").exits(2).says("r.jsonl is not valid JSON").says("line 3");
}

#[test]
fn tried_takes_projects_ranges_and_any_list() {
    let sandbox = study();
    sandbox.write("fixed.txt", "Chart-1\n");
    sandbox.write("logs/chart/1.log", "");
    sandbox.write("logs/lang/1.log", "gave up");
    sandbox.write("inputs.json", r#"{"Chart-1": {"fixed": "code"}, "Lang-2": {"fixed": "code"}}"#);
    for (tried, bugs) in [
        ("chart,Q", "D/Chart/1 D/Chart/2 D/Chart/3 Q/GCD"),
        ("Chart:1,3,Lang:2-9", "D/Chart/1 D/Chart/3 D/Lang/2"),
        ("Chart:1,D/commons-lang", "D/Chart/1 D/Lang/1 D/Lang/2"),
        ("logs", "D/Chart/1 D/Lang/1"),
        ("inputs.json", "D/Chart/1 D/Lang/2"),
    ] {
        add(&sandbox, &format!("fixed.txt --tried {tried}")).exits(0);
        assert_eq!(columns(&sandbox, "datasets/t.csv", &["bug"]).join(" "), bugs);
    }
    add(&sandbox, "fixed.txt --tried commons-lang").exits(2).says("has bugs in D and Q");
    add(&sandbox, "fixed.txt --tried Lang,Chrat").exits(2).says("did you mean `Chart`?");
    add(&sandbox, "fixed.txt --tried Lang --skip-unknown").exits(2).says("let --tried include it");
}

#[test]
fn bugs_that_the_study_lacks_are_counted() {
    let sandbox = study();
    sandbox.write("fixed.txt", "Chart: 1\nCli: 4, 8\n");
    sandbox.write("correct.txt", "cli_4\n");
    add(&sandbox, "fixed.txt --tried D").exits(2).says("--skip-unknown");
    let arguments = "fixed.txt --correct correct.txt --tried D --skip-unknown";
    add(&sandbox, arguments).exits(0).says("not in the study      2          2        1");
    let counts = &add(&sandbox, &format!("{arguments} --json")).exits(0).json()["counts"][0];
    assert_eq!(counts["left_out_bugs"], json!(["Cli/4", "Cli/8"]));
    assert_eq!(counts["total"], json!({ "tried": 5, "plausible": 1, "correct": 0, "matches_fix": null }));
}

#[test]
fn a_rerun_replaces_only_its_own_unedited_outcomes() {
    let sandbox = study();
    sandbox.write("both.csv", "bug,T,U\nChart-1,no,yes\nChart-2,no,no\n");
    sandbox.eapr(&["add", "tool", "both.csv"]).exits(0);
    sandbox.write("rerun.csv", "bug,status\nChart-1,patched\n");
    sandbox.eapr(&["add", "tool", "rerun.csv", "--name", "T"]).exits(2).says("add --replace");
    add(&sandbox, "rerun.csv").exits(0).says("Replaced 1 tool");
    assert_eq!(sandbox.read("datasets/tools.csv"), "bug,tool,status\nD/Chart/1,U,yes\nD/Chart/2,U,no\n");
    let pipeline = sandbox.read("eapr.toml");
    sandbox.edit("rerun.csv", "patched", "timeout");
    add(&sandbox, "rerun.csv").exits(0);
    assert_eq!((statuses(&sandbox), sandbox.read("eapr.toml")), ("timeout".to_owned(), pipeline));

    sandbox.edit("datasets/t.csv", "timeout", "error");
    add(&sandbox, "rerun.csv").exits(2).says("was edited");
    assert_eq!(statuses(&sandbox), "error");
    sandbox.write("eapr.toml", "[[benchmark]]\nbugs = 'bugs.csv'\n[[results]]\noutcomes = 'both.csv'\n");
    add(&sandbox, "rerun.csv").exits(2).says("does not know it as its own");
    sandbox.write("eapr.toml", "[[benchmark]]\nbugs = 'bugs.csv'\noutcomes = 'both.csv'\n");
    add(&sandbox, "rerun.csv").exits(2).says("came with a benchmark");
}

#[test]
fn the_later_papers_are_as_their_readme_says_and_apart_from_p_epr() {
    let read = |path: &str| std::fs::read_to_string(checkout(path)).unwrap();
    let sandbox = Sandbox::new();
    let study = read("pipelines/p-epr.toml");
    let without_them = study.replace("[[results]]\noutcomes = \"../datasets/later-papers/outcomes.csv\"", "");
    sandbox
        .write("eapr.toml", without_them.replace("../", &format!("{}/", checkout(".").display()).replace('\\', "/")));
    let table = checkout("datasets/later-papers/outcomes.csv");
    let added = sandbox.eapr(&["add", "tool", table.to_str().unwrap(), "--json"]).exits(0).json();
    let (readme, earlier) = (read("datasets/later-papers/README.md"), parse_csv(&read("datasets/p-epr/outcomes.csv")));
    assert_eq!(added["tools"].as_array().unwrap().len(), 7);
    for tool in added["tools"].as_array().unwrap() {
        let name = tool["tool"].as_str().unwrap();
        assert!(readme.contains(&format!("| {name} | {} | {} |", tool["tried"], tool["good"])), "{tool}");
        assert!(earlier.iter().all(|row| !row["tool"].eq_ignore_ascii_case(name)));
    }
}
