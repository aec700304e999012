//! Predictions, and what is said of their worth.

use super::fixture;
use crate::sandbox::{Ran, Sandbox, checkout, parse_csv};

fn predict(sandbox: &Sandbox, trace: &str, args: &[&str]) -> Ran {
    sandbox.eapr(&[&["triage", &fixture("ledger"), "--trace", &fixture(trace)], args].concat())
}

/// Forty crashes, half with the exception of the first sample and half with that of the seventh.
fn table(is_hard: impl Fn(usize) -> bool) -> String {
    let exceptions = ["ArithmeticException", "NumberFormatException"];
    let row = |n: usize| format!("c{n},{},{},{}\n", u8::from(is_hard(n)), exceptions[n % 2], 3 + n % 3);
    "instances,algo_hard,category_FT1,feature_BS8\n".to_owned() + &(0..40).map(row).collect::<String>()
}

#[test]
fn every_classifier_learns_a_users_table_and_gives_the_true_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("own.csv", table(|n| n % 2 == 0));
    for learner in ["naive-bayes", "random-forest", "c45", "smo", "kstar"] {
        let args = ["--crashes", "own.csv", "--learner", learner, "--json"];
        let hard = predict(&sandbox, "traces/01-plain.txt", &args).exits(0).says("That is better than").json();
        assert_eq!([&hard["prediction"], &hard["reasons"][0]["feature"]], ["hard", "FT1"], "{hard}");
        assert_eq!(predict(&sandbox, "traces/07-surefire.txt", &args).json()["prediction"], "easy", "{learner}");
    }
}

#[test]
fn a_model_that_is_no_better_than_the_majority_predicts_only_when_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("noise.csv", table(|n| n % 5 == 0));
    let ran = predict(&sandbox, "traces/01-plain.txt", &["--crashes", "noise.csv", "--quiet"]).exits(0);
    ran.says("No prediction").says("no better than the majority class (always \"easy\", 80%)");
    let prediction = |args: &[&str]| {
        predict(&sandbox, "traces/01-plain.txt", &[args, &["--json"]].concat()).json()["prediction"].take()
    };
    assert!(prediction(&["--crashes", "noise.csv"]).is_null());
    assert_eq!(prediction(&["--crashes", "noise.csv", "--learner", "naive-bayes"]), "easy");
    sandbox.write("own.csv", table(|n| n % 2 == 0));
    assert_eq!(prediction(&["--crashes", "own.csv"]), "hard");
}

#[test]
fn a_table_that_is_not_of_crashes_is_refused() {
    let sandbox = Sandbox::new();
    for (from, to, why) in [
        ("algo_hard", "algo_ARJA", "no labels in a column `algo_hard`"),
        ("feature_BS8", "feature_size", "`size`, which is none of a crash's"),
        ("c3,0", "c3,7", "neither 0 nor 1"),
    ] {
        sandbox.write("bad.csv", table(|n| n % 2 == 0).replace(from, to));
        sandbox.eapr(&["triage", "evaluate", "--crashes", "bad.csv"]).exits(2).says(why);
    }
}

/// Runs a shipped pipeline. For each of its table's `labels`, the docs must have the accuracy of every learner and
/// protocol, and for `hard` the command must agree. Returns the command's scores.
fn checked_scores(pipeline: &str, table: &str, labels: &[&str], evaluate: &[&str]) -> Vec<serde_json::Value> {
    let (sandbox, read) = (Sandbox::new(), |path| std::fs::read_to_string(checkout(path)).unwrap());
    sandbox.eapr(&["run", checkout(pipeline).to_str().unwrap(), "--cache", "cache", "--out", "out"]).exits(0);
    let (crashes, docs) = (parse_csv(&read(table)), read("docs/evaluation.md"));
    let predictions = parse_csv(&sandbox.read("out/predictions.csv"));
    let evaluated = sandbox.eapr(&[&["triage", "evaluate", "--json"], evaluate].concat()).exits(0).json();
    let scores = evaluated["scores"].as_array().unwrap();
    assert_eq!(scores.len(), 10);
    for (score, &label) in scores.iter().flat_map(|score| labels.iter().map(move |label| (score, label))) {
        let rows = predictions.iter().filter(|row| row["tool"] == label);
        let rows = rows.filter(|row| score["protocol"] == row["protocol"] && score["learner"] == row["learner"]);
        let column = format!("algo_{label}");
        let is_hard = |bug| crashes.iter().any(|crash| crash["instances"] == bug && crash[&column] == "1");
        let right = rows.filter(|row| (row["chance"].parse::<f64>().unwrap() > 0.5) == is_hard(&*row["bug"])).count();
        assert!(label != "hard" || score["right"] == right, "{right}: {score}");
        let start = format!("| `{}` |", score["learner"].as_str().unwrap());
        let accuracy = format!("{:.3}", right as f64 / crashes.len() as f64);
        assert!(docs.lines().any(|line| line.starts_with(&start) && line.contains(&accuracy)), "{label}: {score}");
    }
    scores.clone()
}

#[test]
fn the_pipeline_the_command_and_the_docs_agree_on_each_accuracy() {
    checked_scores("pipelines/crash-triage.toml", "datasets/crashes/crashes.csv", &["hard"], &[]);
}

#[test]
fn on_botsings_results_no_learner_wins_with_projects_held_out() {
    let (table, labels) = ("datasets/crashes/botsing.csv", ["hard", "hard_at_every_frame"]);
    let scores = checked_scores(
        "pipelines/crash-botsing.toml",
        table,
        &labels,
        &["--crashes", checkout(table).to_str().unwrap()],
    );
    assert!(scores.iter().all(|score| score["protocol"] == "k-fold" || score["beats_majority"] == false));
}

#[test]
fn a_lead_over_the_majority_counts_only_if_the_projects_share_it() {
    let sandbox = Sandbox::new();
    let held_out = |project: fn(usize) -> usize| {
        let table = table(|n| n % 2 == 0);
        let rows = table.lines().skip(1).enumerate().map(|(n, row)| format!("{row},p{}\n", project(n)));
        sandbox.write("own.csv", format!("{},project\n{}", table.lines().next().unwrap(), rows.collect::<String>()));
        let mut found = sandbox.eapr(&["triage", "evaluate", "--crashes", "own.csv", "--json"]).exits(0).json();
        let score = found["scores"][5].take();
        assert!(score["protocol"] == "leave-project-out" && score["right"] == 40, "{score}");
        score["beats_majority"] == true
    };
    assert!(held_out(|n| n / 5));
    // Nearly all the hard crashes, and so nearly all the lead, are one project's.
    assert!(!held_out(|n| if n % 2 == 0 && n > 8 { 0 } else { 1 + n / 2 % 2 }));
}
