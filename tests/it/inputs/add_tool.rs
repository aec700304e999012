use std::io::Write;

use serde_json::json;

use super::columns;
use crate::sandbox::Sandbox;

fn study() -> Sandbox {
    let sandbox = Sandbox::new();
    let bugs = ["Defects4J/Chart/1", "Defects4J/Chart/2", "Defects4J/Lang/1", "QuixBugs/GCD"];
    let rows = bugs.map(|bug| format!("{bug},{},.\n", bug.split('/').next().unwrap())).concat();
    sandbox.write("bugs.csv", format!("bug,benchmark,path\n{rows}"));
    sandbox.write("eapr.toml", "[[benchmark]] # mine\nbugs = 'bugs.csv'\n");
    sandbox
}

#[test]
fn a_wide_table_is_written_long_under_the_studys_ids() {
    let sandbox = study();
    sandbox.write("wide.csv", "Bug;Big;Small\nchart_1;3/10;✓\nLang-1;0/10;\nLnag-2;1/10;no\n");
    sandbox.eapr(&["add", "tool", "wide.csv"]).exits(0).says("read `chart_1` as `Defects4J/Chart/1`").says("`Lnag-2`");
    let long = "bug,tool,status,value\nDefects4J/Chart/1,Big,,3 of 10\nDefects4J/Chart/1,Small,✓,\nDefects4J/Lang/1,Big,,0 of 10\n";
    assert_eq!(sandbox.read("datasets/tools.csv"), long);
    let pipeline = "[[benchmark]] # mine\nbugs = 'bugs.csv'\n\n[[results]]\noutcomes = \"datasets/tools.csv\"\n";
    sandbox.eapr(&["add", "tool", "wide.csv"]).exits(2).says("already has an outcome of `Big`");
    assert_eq!(sandbox.read("eapr.toml"), pipeline);
}

#[test]
fn a_list_of_fixed_bugs_fails_only_those_that_were_tried() {
    let sandbox = study();
    sandbox.write("fixed.txt", "Chart-1\r\n");
    sandbox.write("tried.txt", "bug\nchart_1\nchart_2\n");
    sandbox.eapr(&["add", "tool", "fixed.txt"]).exits(2).says("--tried");
    for (tried, count) in [("tried.txt", 2), ("defects4j", 3), ("all", 4)] {
        let added =
            sandbox.eapr(&["add", "tool", "fixed.txt", "--tried", tried, "--name", tried, "--json"]).exits(0).json();
        assert_eq!(added["tools"], json!([{ "tool": tried, "tried": count, "good": 1 }]));
    }
}

#[test]
fn repairbench_gives_each_bug_its_best_grade() {
    let sandbox = study();
    let statistics = json!({
        "num_bugs_with_prompt": 3,
        "bugs_with_exact_match_candidates": [],
        "bugs_with_ast_match_candidates": ["Chart-2"],
        "bugs_with_plausible_candidates": ["Chart-1", "Chart-2"],
    });
    sandbox.write("results/m1/defects4j/statistics_defects4j_instruct_x.json", statistics.to_string());
    sandbox
        .write("results/m1/defects4j/usage_defects4j_instruct_x.json", r#"{"total_tokens": 300, "total_cost": 1.5}"#);
    sandbox.eapr(&["add", "tool", "results"]).exits(2).says("does not say which bugs were tried");
    sandbox.eapr(&["add", "tool", "results", "--tried", "Defects4J", "--name", "m2"]).exits(0);
    sandbox.write("results/m1/defects4j/bugs_with_prompt.txt", "Chart-1\nChart-2\nLang-1\n");
    sandbox.eapr(&["add", "tool", "results"]).exits(0);
    let expected = [("Chart/1", "plausible"), ("Chart/2", "matches-fix"), ("Lang/1", "no-patch")]
        .map(|(bug, status)| format!("Defects4J/{bug} {status} yes 100 0.5"));
    for table in ["datasets/m1.csv", "datasets/m2.csv"] {
        assert_eq!(columns(&sandbox, table, &["bug", "status", "given_location", "tokens", "money"]), expected);
    }
}

#[test]
fn repair_them_alls_time_limit_is_the_one_that_it_ran_with() {
    let sandbox = study();
    for (tool, end, log) in [
        ("Arja", "00:31:00", "cd /tmp/x;\ntimeout 30m java -Xmx4g -cp a.jar Main \\\n"),
        ("Nopol", "01:00:00", "time java -cp nopol.jar Main\n"),
        ("jKali", "03:00:00", "time java Main \\\n\t-maxgen 1000000 \\\n\t-maxtime 240 \\\n"),
    ] {
        let result = json!({ "repair_begin": "2018-11-28 00:00:00", "repair_end": format!("2018-11-28 {end}") });
        sandbox.write(&format!("results/QuixBugs/GCD/{tool}/0/result.json"), result.to_string());
        sandbox.write(&format!("results/QuixBugs/GCD/{tool}/0/repair.log"), log);
    }
    let statuses = || columns(&sandbox, "datasets/tools.csv", &["tool", "status"]);
    sandbox.eapr(&["add", "tool", "results"]).exits(0);
    assert_eq!(statuses(), ["ARJA timeout", "Nopol no-patch", "jKali no-patch"]);
    sandbox.eapr(&["add", "tool", "results", "--replace", "--time-limit", "45m"]).exits(0);
    assert_eq!(statuses(), ["ARJA no-patch", "Nopol timeout", "jKali timeout"]);
    sandbox.eapr(&["add", "tool", "datasets/tools.csv", "--time-limit", "1h"]).exits(2).says("leave out --time-limit");
}

#[test]
fn repair_them_alls_logs_tell_errors_from_failures() {
    let sandbox = study();
    let result = |end: &str, patches| {
        json!({ "repair_begin": "2018-11-28 23:00:00.5", "repair_end": end, "patches": patches }).to_string()
    };
    let (quick, slow) = ("2018-11-28 23:01:00", "2018-11-29 01:30:00.5");
    let mut crash = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    crash.write_all(format!("{}Exception in thread \"main\"", " ".repeat((1 << 20) - 9)).as_bytes()).unwrap();
    let files: [(&str, Vec<u8>); 11] = [
        (".DS_Store", vec![0]),
        ("Defects4J/Chart/1/Arja/0/result.json", result(quick, json!([{}])).into()),
        ("Defects4J/Chart/1/Astor/0/repair.log", vec![]),
        ("Defects4J/Chart/2/Arja/0/result.json", result(quick, json!([])).into()),
        ("Defects4J/Chart/2/Arja/0/repair.log.gz", crash.finish().unwrap()),
        ("Defects4J/Lang/1/Arja/0/result.json", result(slow, json!([])).into()),
        ("Defects4J/Lang/1/Arja/104.0/grid5k.stderr.log", "## OAR [2018-11-29] Job 7 KILLED ##".into()),
        ("QuixBugs/GCD/Arja/0/grid5k.stderr.log", vec![]),
        ("QuixBugs/GCD/Nopol/7/result.json", result(quick, json!([])).into()),
        ("QuixBugs/GCD/Nopol/7/repair.log", "no angelic value".into()),
        ("QuixBugs/GCD/NPEFix/0/result.json", result(quick, json!([])).into()),
    ];
    files.iter().for_each(|(path, bytes)| sandbox.write(&format!("results/{path}"), bytes));
    sandbox.eapr(&["add", "tool", "results"]).exits(0).says("Astor/0 is left out");
    let expected = "bug,tool,seed,status,seconds\n\
        Defects4J/Chart/1,ARJA,,patched,59.5\n\
        Defects4J/Chart/2,ARJA,,error,59.5\n\
        Defects4J/Lang/1,ARJA,0,timeout,9000\n\
        Defects4J/Lang/1,ARJA,104.0,timeout,\n\
        QuixBugs/GCD,ARJA,,error,\n\
        QuixBugs/GCD,NPEFix,,error,59.5\n\
        QuixBugs/GCD,Nopol,,no-patch,59.5\n";
    assert_eq!(sandbox.read("datasets/tools.csv"), expected);
}

#[test]
fn a_fixed_bug_that_is_not_understood_stops_the_import() {
    let sandbox = study();
    sandbox.write("fixed.txt", "Chart_1\nChart_2_P\n");
    sandbox.eapr(&["add", "tool", "fixed.txt", "--name", "T", "--tried", "all"]).exits(2).says("Chart_2_P");
    sandbox.write("fixed.txt", "");
    sandbox.eapr(&["add", "tool", "fixed.txt", "--name", "T", "--tried", "all"]).exits(2).says("lists no bug");
    sandbox.write("table.csv", "program,fixed\nChart_1,yes\nChart_2,no\n");
    sandbox.eapr(&["add", "tool", "table.csv", "--tried", "all"]).exits(2).says("the columns `bug` and `status`");
}

#[test]
fn a_number_is_no_bug_of_another_project() {
    let sandbox = study();
    sandbox.write("results.csv", "Project,Bug,status\nJackson,2,correct\nLang,1,no-patch\n");
    sandbox.eapr(&["add", "tool", "results.csv", "--name", "T"]).exits(0).says("Jackson");
    assert_eq!(sandbox.read("datasets/t.csv"), "bug,tool,status\nDefects4J/Lang/1,T,no-patch\n");
}
