//! `eapr compare`, `explain` and `subset`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, checkout, parse_csv};

/// Ten bugs of two projects. `judged` lists its patches as papers do, `listed` has only its correct ones, nobody judged
/// those of `raw`, and `late` tried one project.
fn graded(good: &str) -> Sandbox {
    let tools = [
        ("judged", "correct plausible plausible no-patch error correct no-patch no-patch no-patch timeout"),
        ("listed", "correct no-patch correct no-patch no-patch no-patch no-patch no-patch no-patch no-patch"),
        ("raw", "patched incorrect correct no-patch no-patch no-patch no-patch no-patch no-patch patched"),
        ("late", "- - - - - patched patched patched no-patch no-patch"),
    ];
    let mut table = "bug,project,tool,status\n".to_owned();
    for (tool, statuses) in tools {
        for (bug, status) in statuses.split(' ').enumerate().filter(|(_, status)| *status != "-") {
            table += &format!("=b{bug},{},{tool},{status}\n", ["P", "Q"][bug / 5]);
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("outcomes.csv", table);
    sandbox.write(
        "eapr.toml",
        format!("outcomes.good = '{good}'\n[[benchmark]]\nname = 'B'\noutcomes = 'outcomes.csv'\n"),
    );
    sandbox
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

/// The expected values are statsmodels': `mcnemar`, `multipletests`, and `OLS` with errors clustered by project.
#[test]
fn arja_against_nopol() {
    let sandbox = Sandbox::new();
    let pair = sandbox.eapr(&["compare", "ARJA", "nopol", "--json"]).exits(0).json();
    assert_eq!(
        ["only_a", "only_b", "both", "shared"].map(|list| pair[list].as_array().unwrap().len()),
        [93, 160, 53, 2141]
    );
    assert_close(&pair["p_value"], 3.01787533637e-5);
    assert_close(&pair["effect"], -67.0 / 2141.0);
    assert_close(&pair["interval"][0], -0.073413645652);
    assert_close(&pair["interval"][1], 0.010826069753);

    let all = sandbox.eapr(&["compare", "ARJA", "--format", "json"]).exits(0).json();
    assert_eq!((&all["comparisons"], &all["pairs"][0]["b"]), (&json!(10), &json!("Nopol")));
    assert_close(&all["pairs"][0]["corrected_p_value"], 9.05362600910e-05);
    sandbox.eapr(&["compare", "ARJA", "Nopol"]).exits(0).says("ARJA alone on 93, Nopol alone on 160, and both on 53");
}

#[test]
fn tools_are_compared_on_the_bugs_that_both_tried_and_judged() {
    let pair = graded("plausible").eapr(&["compare", "judged", "late", "eapr.toml", "--json"]).exits(0).json();
    assert_eq!(pair["shared"], json!(["=b5", "=b6", "=b7", "=b8", "=b9"]));
    assert_eq!(
        [&pair["only_a"], &pair["only_b"], &pair["both"]],
        [&json!([]), &json!(["=b6", "=b7"]), &json!(["=b5"])]
    );
    assert_eq!([&pair["p_value"], &pair["interval"], &pair["cost"]], [&json!(0.5), &Value::Null, &Value::Null]);

    let pair = graded("correct").eapr(&["compare", "judged", "raw", "--json"]).exits(0).json();
    assert_eq!((pair["shared"].as_array().unwrap().len(), &pair["only_a"]), (8, &json!(["=b5"])));
}

#[test]
fn patches_are_counted_as_papers_print_them_and_what_is_unknown_stays_so() {
    for good in ["plausible", "correct"] {
        let table = graded(good).eapr(&["compare", "--table", "patches", "--format", "csv"]).exits(0).stdout;
        let column = |name: &str| Vec::from_iter(parse_csv(&table).iter().map(|row| row[name].clone()));
        assert_eq!(column("judged"), ["1/3", "1/1", "2/4"]);
        assert_eq!(column("listed"), ["2/?", "0/?", "2/?"]);
        assert_eq!(column("raw"), ["≥1/3", "≥0/1", "≥1/4"]);
        assert_eq!(column("late"), ["", "?/3", "?/3*"]);
    }
}

#[test]
fn an_answer_comes_as_text_csv_latex_and_a_figure() {
    let sandbox = graded("plausible");
    let print = |options: &[&str]| sandbox.eapr(&[&["compare", "judged", "late"], options].concat()).exits(0).stdout;
    assert_eq!(print(&["--format", "csv", "--columns", "losses,p"]), "Losses,p\n2,0.5\n");
    assert_eq!(
        print(&["--format", "csv", "--table", "bugs", "--columns", "Bug,Result"]),
        "Bug,Result\n'=b6,loss\n'=b7,loss\n'=b5,both\n"
    );
    assert!(print(&["--format", "latex", "--columns", "Tool,Difference"]).contains("judged & $-$40.0 \\\\\n"));
    assert!(print(&["--figure", "sets.svg"]).contains("The test cannot tell them apart"));
    assert!(sandbox.read("sets.svg").contains(">late</text>"));

    sandbox.write("mine.pdf", "mine");
    let refuse = |words: &[&str]| sandbox.eapr(words).exits(2);
    refuse(&["compare", "--figure", "mine.pdf"]).says("mine.pdf");
    assert_eq!(sandbox.read("mine.pdf"), "mine");
    refuse(&["compare", "judge", "late"]).says("did you mean `judged`?");
    refuse(&["compare", "late", "LATE"]).says("cannot be compared with itself");
    refuse(&["compare", "late", "raw", "listed"]).says("the pipeline file listed does not exist");
    refuse(&["compare", "--table", "patch"]).says("did you mean `patches`?");
    refuse(&["compare", "--benchmarks"]).says("no two benchmarks");
    refuse(&["subset", "3"]).says("a subset is chosen by features");
    sandbox.eapr(&["explain", "judged"]).exits(0).says("Nothing holds: no feature differs");
}

#[test]
fn a_probe_explains_the_tool_that_only_deletes() {
    let (sandbox, pipeline) = (Sandbox::new(), checkout("pipelines/probes.toml"));
    let explained =
        sandbox.eapr(&["explain", "Kali-A", pipeline.to_str().unwrap(), "--json", "--cache", "cache"]).exits(0).json();
    let first = &explained["findings"][0];
    assert!(first["feature"].as_str().unwrap().starts_with("P_DELETION"), "{first}");
    assert!(first["interval"][0].as_f64() > Some(0.1) && first["effect"].as_f64() < first["interval"][1].as_f64());
    assert!(explained["project_effects"].as_array().unwrap().iter().any(|it| it["feature"] == "F_STATEMENTS"));
}

#[test]
fn a_subset_is_the_same_whatever_the_outcomes() {
    let sandbox = Sandbox::new();
    let ran = sandbox.eapr(&["subset", "100"]).exits(0).says("Kendall's tau");
    assert_eq!(BTreeSet::from_iter(ran.stdout.lines()).len(), 100);
    let other =
        ["subset", "100", "--set", "outcomes.good=timeout", "--set", "scope.tools=ARJA,Nopol", "--set", "seed=2"];
    assert_eq!(sandbox.eapr(&other).exits(0).stdout, ran.stdout);
    sandbox.eapr(&["subset", "2142"]).exits(2).says("ask for 1 to 2141");
}

#[test]
fn student_programs_differ_from_libraries_and_one_project_tells_nothing() {
    let sandbox = Sandbox::new();
    let pair = sandbox.eapr(&["compare", "--benchmarks", "Defects4J", "IntroClassJava", "--json"]).exits(0).json();
    assert_close(&pair["p_value"], 2.0 / 924.0);
    assert!(pair["features"].as_array().unwrap().iter().any(|it| it["feature"] == "F_STATEMENTS"));
    sandbox.eapr(&["compare", "--benchmarks", "Defects4J", "QuixBugs"]).exits(0).says("too few projects to tell");
}

#[test]
fn a_claim_names_a_cell_of_a_comparison() {
    let sandbox = graded("plausible");
    let claim = "[[claim]]\ntable = 'tables/comparisons.csv'\nrow = { Tool = 'judged', Against = 'late' }\ncolumn = 'Losses'\nvalue = 2\n";
    sandbox.write("eapr.toml", sandbox.read("eapr.toml") + claim);
    let ran = sandbox.eapr(&["run", "--until", "footprints", "--json"]).exits(0).json();
    assert_eq!(ran["claims"][0]["held"], true);
}
