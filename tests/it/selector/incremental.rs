//! What an edit refits.

use super::study::Study;
use crate::sandbox::{Ran, files_under};

/// Four folds of each of two protocols, two benchmarks, and the model on all bugs.
const FOLDS: u64 = 4 + 4 + 2 + 1;

fn computed(ran: &Ran, stage: &str) -> u64 {
    ran.json()["stages"][stage]["computed"].as_u64().unwrap()
}

#[test]
fn an_edit_refits_only_the_nodes_that_read_it() {
    let study = Study::learnable();
    assert_eq!(computed(&study.run(&[]), "training"), 3 * 2 * FOLDS);
    assert_eq!(computed(&study.run(&["training.svm.c=2"]), "training"), 0);
    assert_eq!(computed(&study.run(&["training.cost.trees=5"]), "training"), 3 * FOLDS);
    assert_eq!(
        computed(&study.run(&["training.learners=['random-forest','decision-tree']"]), "training"),
        3 * (FOLDS - 1)
    );

    study.sandbox.edit("outcomes.csv", "Low,no-patch", "Low,patched");
    let edited = study.run(&[]);
    assert_eq!((computed(&edited, "training"), computed(&edited, "scores")), (2 * FOLDS, 3));

    let warm = files_under(&study.sandbox.path("out"));
    for jobs in ["1", "4"] {
        study.sandbox.eapr(&["run", "--out", jobs, "--jobs", jobs, "--cache", &format!("cold{jobs}")]).exits(0);
        assert!(files_under(&study.sandbox.path(jobs)) == warm, "a cold run on {jobs} threads differs");
    }
}

/// A change in any node's behaviour must come with a new `MODEL_VERSION`, or
/// shipped models would keep the old results.
#[test]
fn this_version_gives_these_bytes() {
    let study = Study::learnable();
    study.run(&[
        "training.learners=['random-forest','decision-tree','svm','mlp','gradient-boosting']",
        "training.protocols=['leave-project-out','paper']",
        "training.mlp={hidden=8,epochs=5}",
        "training.gradient_boosting.rounds=5",
    ]);
    let tables =
        ["predictions", "scores", "queue", "portfolio"].map(|name| study.sandbox.read(&format!("out/{name}.csv")));
    assert_eq!(&blake3::hash(tables.concat().as_bytes()).to_hex()[..16], "f4129869423092e7");
}
