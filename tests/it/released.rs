//! What users stored with a release opens whole. `tests/released/README.md` describes the archive.

use std::collections::BTreeSet;

use eapr_testing::program;

use crate::sandbox::{Row, Sandbox, checkout, files_under, parse_csv};

/// The bugs that the study has attempts on.
const ATTEMPTED: [&str; 4] = ["--bugs", "leap-year", "--bugs", "matrix"];
const TRAINED: [&str; 6] =
    ["predictions.csv", "thresholds.csv", "scores.csv", "calibration.csv", "queue.csv", "portfolio.csv"];

fn released() -> Sandbox {
    let sandbox = Sandbox::new();
    let archive = std::fs::File::open(checkout("tests/released/4cd3a8a.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(sandbox.path("")).unwrap();
    sandbox
}

fn records(sandbox: &Sandbox) -> impl PartialEq + use<> {
    ["attempts", "coverage", "replies"].map(|folder| files_under(&sandbox.path("study").join(folder)))
}

#[test]
fn the_study_gives_the_same_tables_and_keeps_its_records() {
    let sandbox = released();
    let (before, mut results) = (records(&sandbox), files_under(&sandbox.path("study/eapr-results")));
    sandbox.eapr(&[&["attempt", "study/eapr.toml", "--tool", "made-up-model"], &ATTEMPTED[..]].concat()).exits(0);
    sandbox.eapr(&["run", "study/eapr.toml", "--out", "study/eapr-results"]).exits(0);
    assert!(records(&sandbox) == before, "a record was rewritten");
    results.retain(|name, _| !name.contains('/') && (name.ends_with(".csv") || name.ends_with(".json")));
    assert_eq!(results.len(), 17);
    // One tool tried two bugs, and shares and "some tool succeeds" are now of the bugs that all tried.
    // Some tables have also gained columns.
    for name in ["footprints.csv", "regions.csv", "new-ground.csv"] {
        let before = parse_csv(str::from_utf8(&results.remove(name).unwrap()).unwrap());
        let now = parse_csv(&sandbox.read(&format!("study/eapr-results/{name}")));
        assert_eq!(before.len(), now.len());
        for (before, now) in
            before.iter().zip(&now).filter(|(row, _)| row.get("kind").is_none_or(|it| it == "benchmark"))
        {
            assert!(before.iter().all(|(column, cell)| column == "share" || now[column] == *cell), "{now:?}");
        }
    }
    // The forests draw other random numbers, so the same attempts get figures as near as another seed's.
    for name in TRAINED {
        let before = parse_csv(str::from_utf8(&results.remove(name).unwrap()).unwrap());
        let now = parse_csv(&sandbox.read(&format!("study/eapr-results/{name}")));
        assert!(before[0].keys().all(|column| now[0].contains_key(column)), "{name}");
        if name == "predictions.csv" {
            let key = |row: &Row| ["protocol", "fold", "bug", "tool"].map(|column| row[column].clone());
            assert!(before.iter().map(key).eq(now.iter().map(key)));
            let chance = |row: &Row| row["chance"].parse::<f64>().unwrap();
            let moved: f64 = before.iter().zip(&now).map(|(before, now)| (chance(before) - chance(now)).abs()).sum();
            assert!(moved < 0.02 * now.len() as f64, "{moved}");
        }
    }
    for (name, bytes) in results {
        assert_eq!(sandbox.read(&format!("study/eapr-results/{name}")), String::from_utf8(bytes).unwrap(), "{name}");
    }
}

#[test]
fn the_attempts_of_an_earlier_search_are_made_again_and_no_others() {
    let Some(_) = program("javac") else { return };
    let arguments = [&["attempt", "study/eapr.toml"], &ATTEMPTED[..]].concat();
    crate::repair::eapr(&released(), &arguments).exits(0).says("2 attempts to make, 2 already recorded");
}

#[test]
fn the_replies_are_replayed_with_no_server() {
    let Some(_) = program("javac") else { return };
    let sandbox = released();
    let arguments = ["attempt", "study/eapr.toml", "--tool", "made-up-model", "--out", "again"];
    crate::repair::eapr(&sandbox, &[&arguments[..], &ATTEMPTED].concat()).exits(0);
    let rows = parse_csv(&sandbox.read("again/outcomes.csv"));
    for bug in ["leap-year", "matrix"] {
        let row = rows.iter().find(|row| row["bug"] == bug).unwrap();
        assert_eq!([&row["status"], &row["tokens"]], ["no-patch", "1018"]);
    }
}

#[test]
fn the_lock_freezes_the_map() {
    let sandbox = released();
    sandbox.edit("study/eapr.toml", "version = 1", "version = 1\nfreeze = \"eapr-results/eapr.lock\"");
    sandbox.edit("study/eapr.toml", r#"["WMC", "LOC", "AMC"]"#, r#"["CAM", "RFC"]"#);
    sandbox.eapr(&["run", "study/eapr.toml", "--until", "projection", "--out", "frozen"]).exits(0);
    assert_eq!(sandbox.read("frozen/coordinates.csv"), sandbox.read("study/eapr-results/coordinates.csv"));
}

#[test]
fn the_model_gives_the_same_advice() {
    let sandbox = released();
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_eapr"));
    command.current_dir(sandbox.path("study"));
    command.args(["recommend", "programs/leap-year", "--model", "eapr-results/model.eapr", "--json"]);
    let advice = crate::sandbox::Ran::of(&mut command).exits(0).json();
    let expected: serde_json::Value = serde_json::from_str(&sandbox.read("recommend.json")).unwrap();
    assert_eq!(advice["tools"], expected["tools"]);
    for (field, value) in expected["bugs"][0].as_object().unwrap() {
        assert_eq!(&advice["bugs"][0][field], value, "{field}");
    }
}

#[test]
fn the_rows_stand_in_for_measuring() {
    let sandbox = released();
    sandbox.edit("study/eapr.toml", "coverage = true", "coverage = true\nfeatures = \"../rows.csv\"");
    let ran = sandbox.eapr(&["run", "study/eapr.toml", "--until", "aggregation", "--out", "rows", "--json"]).exits(0);
    let stages = ran.json()["stages"].clone();
    assert_eq!(stages["extraction"]["computed"].as_u64().unwrap_or(0), 0, "{stages}");
    assert_eq!(sandbox.read("rows/features.csv"), sandbox.read("study/eapr-results/features.csv"));
}

#[test]
fn the_bundle_opens_and_names_what_is_now_computed_otherwise() {
    let verdict = released().eapr(&["verify", "bundle.zip", "--json"]).exits(1).json();
    assert_eq!(verdict["bugs"]["derived"], 12);
    let details = verdict["differences"].as_array().unwrap().iter().map(|it| it["detail"].as_str().unwrap());
    let files = details.map(|detail| detail.split(' ').next().unwrap());
    let is_of_report = |name: &str| name.contains('/') || name == "report.html";
    let defaults = ["cost.trees", "cost.feature_share", "planner.trees", "planner.feature_share"]
        .map(|key| format!("`training.{key}`"));
    let others = [
        "footprints.csv",
        "regions.csv",
        "new-ground.csv",
        "model.eapr",
        "outcomes.csv",
        "adaptive-queue.csv",
        "curves.csv",
    ];
    assert_eq!(
        BTreeSet::from_iter(files.filter(|name| !is_of_report(name))),
        defaults.iter().map(String::as_str).chain(TRAINED).chain(others).collect()
    );
}
