//! `eapr bundle` and `eapr verify`.

use super::bundles::{alter, sent};
use super::fixture::*;
use crate::sandbox::parse_csv;

/// A stored table's row for the bank account, and the same with another WMC, its first feature.
fn forged_row(rows: &str) -> (String, String) {
    let row = rows.lines().find(|line| line.starts_with("bank-account,")).unwrap();
    let mut cells: Vec<_> = row.split(',').collect();
    cells[rows.split(',').position(|name| name == "WMC").unwrap()] = "77";
    (row.to_owned(), cells.join(","))
}

#[test]
fn a_study_verifies_until_an_outcome_a_source_line_or_an_output_changes() {
    let study = study();
    study.eapr(&["verify"]).exits(2).says("run the study first");
    computed(&study, &["--set", "seed=4"]);
    study.eapr(&["verify", "eapr.toml"]).exits(0).says("Derived from source: 12 of 12");

    study.edit("data/outcomes.csv", OUTCOME[0], OUTCOME[1]);
    study.eapr(&["verify"]).exits(1).says("address-book: the outcome of made-up-mutator has changed");
    study.edit("data/outcomes.csv", OUTCOME[1], OUTCOME[0]);

    study.edit("eapr-results/coordinates.csv", "address-book,", "address-book,1");
    study.eapr(&["verify"]).exits(1).says("coordinates.csv was edited after the run: in row 2 (address-book), `z1`");

    add_method(&study, ACCOUNT, "added");
    study.eapr(&["verify"]).exits(1).says("bank-account: its source has changed").says("bank-account: WMC was");
}

#[test]
fn a_stored_row_is_not_trusted_when_its_source_is_at_hand() {
    let study = study();
    computed(&study, &["--until", "aggregation", "--save-features", "rows.csv"]);
    let (row, forged) = forged_row(&study.read("rows.csv"));
    study.edit("rows.csv", &row, &forged);
    study.edit("eapr.toml", "[selection]", "features = \"rows.csv\"\n[selection]");
    computed(&study, &[]);
    study.eapr(&["verify"]).exits(1).says("bank-account: WMC is 77 in rows.csv, but its source gives");
}

#[test]
fn a_moved_bundle_verifies_and_says_what_it_could_not_derive() {
    let study = study();
    computed(&study, &["--until", "aggregation", "--save-features", "rows.csv", "--out", "scratch"]);
    let reviewer = sent(&study, &[]);
    let verdict = reviewer.eapr(&["verify", "study.zip", "--json"]).exits(0).json();
    assert_eq!((&verdict["bugs"]["derived"], &verdict["bugs"]["without_source"]), (&0.into(), &BUGS.into()));

    alter(&reviewer, "inputs/", OUTCOME[0], OUTCOME[1]);
    reviewer.eapr(&["verify", "altered.zip"]).exits(1).says("address-book: the outcome of made-up-mutator has changed");
    let (row, forged) = forged_row(&study.read("rows.csv"));
    alter(&reviewer, "rows.csv", &row, &forged);
    reviewer.eapr(&["verify", "altered.zip"]).exits(1).says("bank-account: WMC was").says("and is 77");
    alter(&reviewer, "results/eapr.lock", concat!("eapr = \"", env!("CARGO_PKG_VERSION")), "eapr = \"0.0.1");
    reviewer.eapr(&["verify", "altered.zip"]).exits(1).says("eapr 0.0.1 wrote the lock file");
}

#[test]
fn a_bundle_with_sources_is_derived_offline_and_stays_in_its_folder() {
    for (study, options) in
        [(study(), &["--with-sources"][..]), (study_in_git(), &["--with-sources", "--sources", "clones"])]
    {
        let reviewer = sent(&study, options);
        reviewer.eapr(&["verify", "study.zip"]).exits(0).says("Derived from source: 12 of 12");
        reviewer.eapr(&["verify", "study.zip", "--budget", "0s"]).exits(0).says("the budget was spent");

        alter(&reviewer, "sources/", "class Account {", "class Account { int extra;");
        reviewer.eapr(&["verify", "altered.zip"]).exits(1).says("example/Account.java is not as it was packed");
        alter(&reviewer, "listings/", "\"path\":\"", "\"path\":\"../");
        reviewer.eapr(&["verify", "altered.zip"]).exits(2).says("leaves its folder");
        reviewer.write("outside.csv", "bug,tool,status\n");
        alter(&reviewer, "pipeline.toml", "data/outcomes.csv", "../outside.csv");
        reviewer.eapr(&["verify", "altered.zip"]).exits(2).says("which is not in it");
    }
}

#[test]
fn each_claim_is_held_or_not() {
    let study = study();
    computed(&study, &[]);
    let footprints = parse_csv(&study.read("eapr-results/footprints.csv"));
    let (tool, area) = (&footprints[0]["tool"], footprints[0]["area"].parse::<f64>().unwrap());
    let claim = |value: f64| {
        format!(
            "[[claim]]\ntable = \"footprints.csv\"\nrow = {{ tool = \"{tool}\" }}\ncolumn = \"area\"\nvalue = {value:.2}\ntolerance = 0.01\n"
        )
    };
    study.write("eapr.toml", PIPELINE.to_owned() + &claim(area));
    study.eapr(&["verify"]).exits(0).says(&format!("  held      area of {tool}"));
    study.write("eapr.toml", PIPELINE.to_owned() + &claim(area + 0.05));
    study.eapr(&["verify"]).exits(1).says("not held").says("outputs match the lock file");
}

#[test]
fn a_false_claim_is_told_to_its_author_and_may_name_any_table() {
    let study = study();
    let claim =
        "[[claim]]\ntable = 'tables/outputs.csv'\nrow = { file = 'features.csv' }\ncolumn = 'nothing'\nvalue = 1\n";
    study.write("eapr.toml", PIPELINE.to_owned() + claim);
    study.eapr(&["run"]).exits(0).says("nothing");
    study.eapr(&["bundle"]).exits(1).says("nothing");
    assert!(!study.path("eapr-bundle.zip").exists());
    let claim =
        "[[claim]]\ntable = 'tables/benchmarks.csv'\nrow = { Benchmark = 'Example' }\ncolumn = 'Bugs'\nvalue = 12\n";
    study.write("eapr.toml", PIPELINE.to_owned() + claim);
    study.eapr(&["bundle"]).exits(0);
    study.eapr(&["verify", "eapr-bundle.zip"]).exits(0).says("  held ");
}

#[test]
fn overrides_and_a_frozen_map_are_printed() {
    let study = study();
    computed(&study, &["--out", "first"]);
    study.write("eapr.toml", format!("freeze = 'first/eapr.lock'\n{PIPELINE}"));
    study.write("other.csv", study.read("data/outcomes.csv").replace(OUTCOME[0], OUTCOME[1]));
    let reviewer = sent(&study, &["--set", "benchmark.0.outcomes=other.csv"]);
    reviewer
        .eapr(&["verify", "study.zip"])
        .exits(0)
        .says(r#"outcomes="other.csv""#)
        .says("frozen from first/eapr.lock");
}

#[test]
fn a_missing_extra_or_edited_file_of_the_report_is_named() {
    let study = study();
    computed(&study, &[]);
    study.write("eapr-results/tables/better.tex", "");
    study.edit("eapr-results/report.html", "<h2", "<h3");
    std::fs::remove_file(study.path("eapr-results/figures/scores.svg")).unwrap();
    let ran = study.eapr(&["verify"]).exits(1).says("tables/better.tex lies among the outputs");
    ran.says("report.html was edited after the run").says("figures/scores.svg is missing");
}

#[test]
fn source_that_is_there_and_broken_is_a_difference() {
    let study = study();
    computed(&study, &["--until", "aggregation", "--save-features", "rows.csv", "--out", "scratch"]);
    study.edit("eapr.toml", "[selection]", "features = \"rows.csv\"\n[selection]");
    computed(&study, &["--until", "aggregation"]);
    study.write(ACCOUNT, "not Java any more");
    study.eapr(&["verify"]).exits(1).says("bank-account");
}

#[test]
fn an_honest_study_passes_with_a_wrong_test_root_and_with_other_line_ends() {
    let study = study();
    study.edit("data/bugs.csv", "src/test/java", "no/such/folder");
    sent(&study, &["--with-sources"]).eapr(&["verify", "study.zip"]).exits(0);
    study.edit("data/bugs.csv", "no/such/folder", "");
    computed(&study, &[]);
    for (name, bytes) in crate::sandbox::files_under(&study.path("")) {
        if [".java", ".csv", ".toml", ".lock", ".tex"].iter().any(|ending| name.ends_with(ending)) {
            study.write(&name, String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        }
    }
    study.eapr(&["verify"]).exits(0);
}

#[test]
fn a_bundle_packs_only_records_and_runs_unpacked_with_other_settings() {
    let study = study();
    for stray in ["replies/.env", "attempts/.git/config", "attempts/notes.txt"] {
        study.write(stray, "SECRET");
    }
    let reviewer = sent(&study, &[]);
    for (name, bytes) in super::bundles::entries(&reviewer) {
        assert_ne!(bytes, b"SECRET", "{name}");
        reviewer.write(&format!("unpacked/{name}"), bytes);
    }
    reviewer.eapr(&["run", "unpacked/pipeline.toml", "--set", "training.folds=2", "--out", "mine"]).exits(0);
    assert_eq!(reviewer.read("mine/features.csv"), reviewer.read("unpacked/results/features.csv"));
    assert_ne!(reviewer.read("mine/predictions.csv"), reviewer.read("unpacked/results/predictions.csv"));
    reviewer.eapr(&["verify", "unpacked"]).exits(0);
}
