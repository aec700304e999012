//! `eapr bundle` and `eapr verify`.

use std::io::{Cursor, Read, Write};

use super::fixture::*;
use crate::sandbox::{Sandbox, parse_csv};

/// The study's bundle, alone in another folder.
fn sent(study: &Sandbox, options: &[&str]) -> Sandbox {
    study.eapr(&[&["bundle"], options].concat()).exits(0);
    let reviewer = Sandbox::new();
    reviewer.write("study.zip", std::fs::read(study.path("eapr-bundle.zip")).unwrap());
    reviewer
}

/// Writes `altered.zip`: the bundle with the first `from` replaced in each entry under `entry`.
fn alter(reviewer: &Sandbox, entry: &str, from: &str, to: &str) {
    let mut bundle = zip::ZipArchive::new(std::fs::File::open(reviewer.path("study.zip")).unwrap()).unwrap();
    let mut altered = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let names: Vec<_> = bundle.file_names().map(|name| name.unwrap().into_owned()).collect();
    let mut found = false;
    for name in names {
        let mut bytes = Vec::new();
        bundle.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
        if name.starts_with(entry)
            && let Ok(text) = str::from_utf8(&bytes)
            && text.contains(from)
        {
            (bytes, found) = (text.replacen(from, to, 1).into_bytes(), true);
        }
        altered.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        altered.write_all(&bytes).unwrap();
    }
    assert!(found, "no {from:?} under {entry}");
    reviewer.write("altered.zip", altered.finish().unwrap().into_inner());
}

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
    reviewer.eapr(&["verify", "altered.zip"]).exits(0).says("eapr 0.0.1 wrote the lock file");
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
