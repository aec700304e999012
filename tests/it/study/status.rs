//! `eapr status` says why, and computes nothing.

use super::fixture::*;
use crate::sandbox::files_under;

#[test]
fn status_names_the_bug_and_says_may_below_it() {
    let study = study();
    study.eapr(&["status"]).exits(0).says("will compute 12 of 12");
    assert!(!study.path("cache").exists());
    computed(&study, &[]);
    study.eapr(&["status"]).exits(0).says("Everything is up to date");

    add_method(&study, ACCOUNT, "added");
    let before = files_under(&study.path("cache"));
    let status = study.eapr(&["status", "--json"]).exits(0).json();
    assert_eq!(
        status["stages"]["localisation"]["stale"],
        serde_json::json!([{ "node": "bank-account", "because": "its source changed" }])
    );
    assert_eq!(status["stages"]["training"]["state"], "may-recompute");
    assert!(files_under(&study.path("cache")) == before);
    study
        .eapr(&["status", "--mermaid"])
        .says("flowchart LR")
        .says("aggregation --> training")
        .says("will compute 1 of 12\"]:::stale");
}

#[test]
fn status_names_the_tool_and_the_key() {
    let study = study();
    computed(&study, &[]);
    study.eapr(&["status", "--set", "localisation.top=3"]).exits(0).says("`localisation.top` changed");
    study.edit("data/outcomes.csv", OUTCOME[0], OUTCOME[1]);
    let status = study.eapr(&["status", "--json"]).exits(0).says("the outcomes of made-up-mutator").json();
    assert_eq!(status["stages"]["projection"]["state"], "current");
    assert_eq!(status["stages"]["footprints"]["stale"][0]["node"], "made-up-mutator");
    let because = |stage: &str| status["stages"][stage]["stale"][0]["because"].clone();
    assert_eq!(because("footprints"), "outcomes of made-up-mutator changed");
    assert_eq!(because("training"), "the outcomes of made-up-mutator changed");
}

#[test]
fn results_of_other_settings_are_not_up_to_date() {
    let study = study();
    computed(&study, &[]);
    study.eapr(&["status"]).exits(0).says("Everything is up to date");
    computed(&study, &["--set", "training.folds=2"]);
    assert!(!study.eapr(&["status"]).says("training.folds").stdout.contains("Everything is up to date"));
}
