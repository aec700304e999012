//! A user's own columns.

use super::fixture::*;
use crate::sandbox::{Sandbox, files_under, parse_csv};

/// Counts a bug's files of Java and all others.
const COUNT: &str = r#"echo "{\"java\": $(find "$1" -name '*.java' | wc -l), \"others\": $(find "$1" -type f ! -name '*.java' | wc -l), \"unknown\": null}""#;
const DECLARED: &str = "[[features]]\nname = 'count'\ncommand = ['sh', 'count.sh', '{source}']\n";

fn own_table(study: &Sandbox, fix_lines: impl Fn(usize) -> usize) {
    let bugs = parse_csv(&study.read("data/bugs.csv"));
    let rows =
        bugs.iter().enumerate().map(|(place, row)| format!("{},{},{}\n", row["bug"], place % 5, fix_lines(place)));
    study.write("mine.csv", format!("bug,churn,fix_lines\n{}", String::from_iter(rows)));
}

#[test]
fn a_column_is_added_with_no_bug_measured_again_and_one_that_describes_reaches_no_learner() {
    let study = study();
    computed(&study, &[]);
    own_table(&study, |place| place);
    study.eapr(&["add", "features", "mine.csv", "--describing", "fix_line"]).exits(2).says("did you mean `fix_lines`?");
    study.eapr(&["add", "features", "mine.csv", "--describing", "fix_lines"]).exits(0).says("12 of 12");
    let again = computed(&study, &[]);
    assert!(again.contains_key("training") && PER_BUG.iter().all(|stage| !again.contains_key(*stage)), "{again:?}");
    let features = parse_csv(&study.read("eapr-results/features.csv"));
    assert!(features[3]["churn"] == "3" && !features[3].contains_key("fix_lines"));

    let before = files_under(&study.path("eapr-results"));
    own_table(&study, |place| 100 - place);
    assert!(computed(&study, &[]).is_empty());
    let mut after = files_under(&study.path("eapr-results"));
    after.retain(|name, _| !name.starts_with("tables/inputs.") && !name.starts_with("tables/outputs."));
    assert_eq!(
        Vec::from_iter(after.keys().filter(|name| before[*name] != after[*name])),
        ["descriptions.csv", "eapr.lock", "report.html"]
    );
    study.eapr(&["run", "--set", "selection.features=['WMC','fix_lines']"]).exits(2).says("fix_lines");

    study.write("clash.csv", "bug,WMC\nbooking,1\n");
    study.eapr(&["add", "features", "clash.csv"]).exits(2).says("`WMC`, which the study has already");
}

#[test]
fn a_command_reads_only_java_files_and_runs_again_only_for_a_changed_bug() {
    let Some(_) = eapr_testing::program("sh") else { return };
    let study = study();
    study.write("count.sh", COUNT);
    study.write("eapr.toml", format!("{PIPELINE}{DECLARED}"));
    assert_eq!(computed(&study, &[])["features"], BUGS);
    let features = parse_csv(&study.read("eapr-results/features.csv"));
    assert!(features.iter().all(|row| row["java"] == "2" && row["others"] == "0"));
    add_method(&study, ACCOUNT, "added");
    study.eapr(&["status"]).exits(0).says("aggregation");
    assert_eq!(computed(&study, &[])["features"], 1);
    study.eapr(&["run"]).exits(0).says("`unknown` is left out");

    study.eapr(&["bundle", "--with-sources"]).exits(0);
    study.eapr(&["verify", "eapr-bundle.zip"]).exits(0).says("the features of count, since only --run-steps");
    assert!(!study.eapr(&["verify", "eapr-bundle.zip", "--run-steps"]).exits(0).stdout.contains("features of count"));
    study.write("count.sh", "echo no such module >&2; exit 4");
    study.eapr(&["run"]).exits(2).says("the command of count on ").says("no such module");
}

#[test]
fn a_column_that_nothing_reads_is_named() {
    let study = study();
    let manifest = study.read("data/bugs.csv");
    let widened = manifest
        .lines()
        .enumerate()
        .map(|(place, line)| format!("{line},{}\n", if place == 0 { "churn,note" } else { "1,x" }));
    study.write("data/bugs.csv", String::from_iter(widened));
    study.write("ready.csv", "instances,feature_a,size\nother,1,2\n");
    study.write("eapr.toml", format!("{PIPELINE}[[benchmark]]\nmetadata = 'ready.csv'\n"));
    study
        .eapr(&["run", "--until", "aggregation"])
        .exits(0)
        .says("nothing reads `churn`;")
        .says("nothing reads `size`;");
}
