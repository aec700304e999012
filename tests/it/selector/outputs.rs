//! The tables agree with each other, and with the truth that a generated study holds.

use std::collections::{BTreeMap, BTreeSet};

use super::study::{HONEST, Study, noise, number};
use crate::sandbox::{Row, parse_csv};

fn attempts(study: &Study) -> BTreeMap<(String, String), (bool, f64)> {
    let attempt = |row: Row| (key(&row), (row["status"] == "patched", number(&row, "seconds")));
    parse_csv(&study.sandbox.read("outcomes.csv")).into_iter().map(attempt).collect()
}

fn key(row: &Row) -> (String, String) {
    (row["bug"].clone(), row["tool"].clone())
}

#[test]
fn the_selector_learns_chances_and_times_and_beats_the_fixed_order() {
    let study = Study::learnable();
    study.run(&[]);
    for protocol in HONEST {
        assert_eq!(study.rows("predictions", &[("protocol", protocol)]).len(), 240 * 3);
        assert!(study.figure("scores", &[("protocol", protocol), ("tool", "Low")], "f1") > 0.85);
        assert!(study.figure("scores", &[("protocol", protocol), ("tool", "Slow")], "f1") < 0.35);
        let replay = |order, column| study.figure("portfolio", &[("protocol", protocol), ("order", order)], column);
        assert!(replay("selector", "within_5") > 1.5 * replay("best-fixed", "within_5"), "{protocol}");
        assert!(replay("selector", "gap_closed") > 0.3, "{protocol}");
        assert_eq!(replay("oracle", "gap_closed"), 1.0);
    }
    let is_slow = |row: &Row| noise(row["bug"][3..].parse().unwrap(), "b") > 0.5;
    let slow = study.rows("predictions", &[("protocol", "k-fold"), ("tool", "Slow")]);
    assert!(slow.iter().filter(|row| (number(row, "seconds") > 1500.0) == is_slow(row)).count() > 220);
}

#[test]
fn anyone_can_recompute_the_scores_and_replay_the_queue() {
    let study = Study::learnable();
    study.run(&["training.protocols=['k-fold']"]);
    let attempts = attempts(&study);

    let threshold = |row: Row| ((row["fold"].clone(), row["tool"].clone()), number(&row, "threshold"));
    let thresholds: BTreeMap<_, _> = study.rows("thresholds", &[]).into_iter().map(threshold).collect();
    let says_good = |row: &&Row| number(row, "chance") > thresholds[&(row["fold"].clone(), row["tool"].clone())];
    let said: Vec<bool> =
        study.rows("predictions", &[]).iter().filter(says_good).map(|row| attempts[&key(row)].0).collect();
    let precision = said.iter().filter(|&&good| good).count() as f64 / said.len() as f64;
    assert!((study.figure("scores", &[("tool", "micro")], "precision") - precision).abs() < 1e-6);

    let mut left = 0.05 * attempts.values().map(|(_, seconds)| seconds).sum::<f64>();
    let mut patched = BTreeSet::new();
    for row in study.rows("queue", &[]) {
        let (good, seconds) = attempts[&key(&row)];
        left -= if patched.contains(&row["bug"]) { 0.0 } else { seconds };
        if left >= 0.0 && good {
            patched.insert(row["bug"].clone());
        }
    }
    assert_eq!(study.figure("portfolio", &[("order", "selector")], "within_5"), patched.len() as f64);
}

#[test]
fn errors_are_left_out_of_a_second_set_of_scores() {
    // The tool would patch wherever `a` is high, but half of those attempts end in an error.
    let study = Study::new(240, &["Flaky"], |bug, _| {
        let status = if noise(bug, "a") < 0.6 {
            "no-patch"
        } else if noise(bug, "luck") < 0.5 {
            "error"
        } else {
            "patched"
        };
        Some(format!("{status},10"))
    });
    study.run(&["training.protocols=['k-fold']"]);
    let score = |column| study.figure("scores", &[("tool", "Flaky")], column);
    assert!(score("precision_without_errors") > score("precision") + 0.2);
    assert_eq!(score("recall_without_errors"), score("recall"));
}

#[test]
fn costs_may_be_tokens_or_absent() {
    let study = Study::learnable();
    study.sandbox.edit("outcomes.csv", "seconds", "tokens");
    study.run(&["training.protocols=['k-fold']"]);
    assert!(study.rows("predictions", &[]).iter().all(|row| row["seconds"].is_empty() && number(row, "tokens") > 0.0));
    assert_eq!(study.rows("portfolio", &[("unit", "tokens")]).len(), 6);

    study.sandbox.edit("outcomes.csv", "tokens", "remark");
    study.run(&["training.protocols=['k-fold']"]);
    assert_eq!(study.figure("portfolio", &[("order", "oracle"), ("unit", "attempts")], "full_cost"), 720.0);
    let first_tool = |order| study.figure("portfolio", &[("order", order)], "top_1");
    assert!(first_tool("selector") > 1.5 * first_tool("best-fixed"));
}

#[test]
fn a_feature_can_be_withheld_and_a_bad_setting_is_named() {
    let study = Study::learnable();
    study.run(&["training.protocols=['k-fold']", "training.without=['a']"]);
    assert!(study.figure("scores", &[("tool", "Low")], "f1") < 0.5);
    study.try_run(&["training.without=['aa']"]).exits(2).says("did you mean `a`?");
    study.try_run(&["training.svm.c=0"]).exits(2).says("`c` cannot be 0");
    study.try_run(&["training.learners=[]"]).exits(2).says("no learner is named");
}
