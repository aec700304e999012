//! eapr replaces or deletes only what it wrote and nobody has edited since.

use std::collections::BTreeMap;

use eapr_base::Random;

use super::fixture::*;
use crate::sandbox::{Sandbox, files_under};

const SWEEP: [&str; 5] = ["sweep", "--vary", "seed=1,2", "--until", "projection"];

#[track_caller]
fn assert_kept(sandbox: &Sandbox, before: &BTreeMap<String, Vec<u8>>, command: &[&str]) {
    let now = files_under(&sandbox.path(""));
    let lost: Vec<_> = before.keys().filter(|name| now.get(*name) != before.get(*name)).collect();
    assert_eq!(lost, [""; 0], "{command:?}");
}

#[test]
fn an_output_option_pointed_at_an_input_or_at_other_files_keeps_every_byte() {
    let study = study();
    computed(&study, &["--save-features", "rows.csv", "--out", "first"]);
    std::fs::rename(study.path("data/outcomes.csv"), study.path("data/scores.csv")).unwrap();
    study.write(
        "eapr.toml",
        format!("freeze = 'first/eapr.lock'\n{PIPELINE}")
            .replace("outcomes.csv\"", "scores.csv\"\nfeatures = 'rows.csv'"),
    );
    // Files of the user's, under names that eapr uses.
    let mut names: Vec<String> =
        files_under(&study.path("first")).into_keys().filter(|name| name != "eapr.lock").collect();
    Random::new(15, "names").shuffle(&mut names);
    names.truncate(6);
    names.extend(
        ["features.csv", "sweep.csv", "sweep.html", "outcomes.csv", "1.patch", "packs/mine.pack"].map(str::to_owned),
    );
    names.iter().for_each(|name| study.write(&format!("paper/{name}"), "mine"));
    let mut before = files_under(&study.path(""));
    before.retain(|name, _| !name.starts_with("first/") && !name.starts_with("cache/") || name == "first/eapr.lock");

    let inputs =
        ["eapr.toml", "data/bugs.csv", "data/failures.csv", "data/scores.csv", "rows.csv", "first/eapr.lock", ACCOUNT];
    let recommend = ["recommend", "data/programs/bank-account", "--model", "first/model.eapr", "--html"];
    let options: [&[&str]; 9] = [
        &["run", "--out"],
        &["run", "--until", "aggregation", "--save-features"],
        &["run", "--until", "aggregation", "--cache"],
        &["cache", "gc", "--max-size", "0", "--cache"],
        &[&SWEEP[..], &["--out"]].concat(),
        &["sweep", "--vary", "seed=1,2", "--write-best"],
        &["bundle", "--to"],
        &["bundle", "--out"],
        &recommend,
    ];
    for option in options {
        for target in inputs.into_iter().chain(["data", "paper", "paper/features.csv", "data/../paper/sweep.html"]) {
            let command = [option, &[target]].concat();
            assert!(matches!(study.eapr(&command).status, 0..=2), "{command:?}");
            assert_kept(&study, &before, &command);
        }
    }
    assert!(!study.path("paper/CACHEDIR.TAG").exists() && !study.path("paper/packs/CACHEDIR.TAG").exists());
}

#[test]
fn an_output_that_was_edited_is_neither_replaced_nor_deleted() {
    let study = study();
    computed(&study, &[]);
    study.write("eapr-results/tables/scores.tex", "% mine");
    study.eapr(&["run", "--set", "training.folds=2"]).exits(2).says("scores.tex");
    study.eapr(&["run", "--set", "seed=2", "--until", "projection"]);
    assert!(files_under(&study.path("eapr-results")).values().any(|bytes| bytes == b"% mine"));
}

#[test]
fn a_partial_run_keeps_a_fuller_one_and_the_frozen_map() {
    let study = study();
    computed(&study, &[]);
    let whole = files_under(&study.path("eapr-results"));
    computed(&study, &["--until", "aggregation"]);
    assert!(files_under(&study.path("eapr-results")) == whole);

    study.write("eapr.toml", format!("freeze = 'eapr-results/eapr.lock'\n{PIPELINE}"));
    add_method(&study, ACCOUNT, "added");
    computed(&study, &["--until", "aggregation"]);
    assert!(!study.path("eapr-results/report.html").exists(), "the report of other inputs is still beside the rows");
    assert!(study.read("eapr-results/earlier-run/report.html").as_bytes() == whole["report.html"]);
    computed(&study, &["--until", "projection"]);
    let map = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    assert_eq!(map(study.read("eapr-results/projection.json").as_bytes()), map(&whole["projection.json"]));
}

#[test]
fn a_sweep_of_other_inputs_is_marked() {
    let study = study();
    study.eapr(&SWEEP).exits(0);
    let sweep = study.read("eapr-results/sweep.csv");
    computed(&study, &[]);
    assert_eq!(study.read("eapr-results/sweep.csv"), sweep);
    study.edit("data/outcomes.csv", OUTCOME[0], OUTCOME[1]);
    computed(&study, &[]);
    assert!(!study.path("eapr-results/sweep.csv").exists());
    assert_eq!(study.read("eapr-results/sweep-outdated.csv"), sweep);
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_pipeline_files_mode_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let study = study();
    std::fs::rename(study.path("eapr.toml"), study.path("real.toml")).unwrap();
    symlink("real.toml", study.path("eapr.toml")).unwrap();
    std::fs::set_permissions(study.path("real.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    study.write("new.csv", "bug,status\nleap-year,patched\n");
    study.eapr(&["add", "tool", "new.csv", "--name", "CON"]).exits(0);
    assert!(study.path("eapr.toml").is_symlink() && study.read("real.toml").contains("[[results]]"));
    assert_eq!(study.path("real.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(!study.path("datasets/con.csv").exists(), "Windows reserves that name");
}
