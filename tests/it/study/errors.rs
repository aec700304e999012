//! What a newcomer sees when a pipeline file is wrong.

use super::fixture::*;

#[test]
fn mistakes_in_a_pipeline_point_at_their_line() {
    let study = study();
    let mistakes = [
        ("[selection]", "[selektion]"),
        ("folds = 3", "fols = 3"),
        ("folds = 3", "folds = \"3\""),
        ("folds = 3", "folds = 1"),
        ("[\"k-fold\"]", "\"k-fold\""),
        ("decision-tree", "decision-three"),
        ("[[benchmark]]", "[benchmark]"),
        ("\"Example\"", "“Example”"),
        ("data/outcomes.csv", "data/outcome.csv"),
        ("data/bugs.csv", "data\\progs.csv"),
        ("bugs = \"data/bugs.csv\"\n", ""),
        ("name = \"Example\"", "name = \"Example\"\nonly = [\"Exampel\"]"),
    ];
    let mut messages = String::new();
    for (right, wrong) in mistakes {
        study.write("eapr.toml", PIPELINE.replacen(right, wrong, 1));
        messages += &study.eapr(&["run"]).exits(2).says("help:").stderr;
    }
    study.write("eapr.toml", PIPELINE);
    let commands: [&[&str]; 5] = [
        &["run", "eapr.tml"],
        &["run", "--set", "localisation.tops=5"],
        &["run", "--set", "localisation.top=many"],
        &["sweep"],
        &["sweep", "--vary", "training.folds=2,x"],
    ];
    for command in commands {
        messages += &study.eapr(command).exits(2).says("help:").stderr;
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn an_output_never_replaces_an_input() {
    let study = study();
    std::fs::rename(study.path("data/outcomes.csv"), study.path("data/scores.csv")).unwrap();
    study.edit("eapr.toml", "outcomes.csv", "scores.csv");
    let before = study.read("data/scores.csv");
    study.eapr(&["run", "--out", "data"]).exits(2).says("one of the inputs");
    assert_eq!(study.read("data/scores.csv"), before);
}
