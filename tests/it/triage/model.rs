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

#[test]
fn the_pipeline_the_command_and_the_docs_agree_on_each_accuracy() {
    let (sandbox, pipeline) = (Sandbox::new(), checkout("pipelines/crash-triage.toml"));
    sandbox.eapr(&["run", pipeline.to_str().unwrap(), "--cache", "cache", "--out", "out"]).exits(0);
    let read = |path| std::fs::read_to_string(checkout(path)).unwrap();
    let (crashes, docs) = (parse_csv(&read("datasets/crashes/crashes.csv")), read("docs/evaluation.md"));
    let predictions = parse_csv(&sandbox.read("out/predictions.csv"));
    let evaluated = sandbox.eapr(&["triage", "evaluate", "--json"]).exits(0).json();
    let scores = evaluated["scores"].as_array().unwrap();
    assert_eq!(scores.len(), 10);
    for score in scores {
        let rows =
            predictions.iter().filter(|row| score["protocol"] == row["protocol"] && score["learner"] == row["learner"]);
        let is_hard = |bug| crashes.iter().any(|crash| crash["instances"] == bug && crash["algo_hard"] == "1");
        let right = rows.filter(|row| (row["chance"].parse::<f64>().unwrap() > 0.5) == is_hard(&*row["bug"])).count();
        assert_eq!(score["right"], right, "{score}");
        let start = format!("| `{}` |", score["learner"].as_str().unwrap());
        let accuracy = format!("{:.3}", score["accuracy"].as_f64().unwrap());
        assert!(docs.lines().any(|line| line.starts_with(&start) && line.contains(&accuracy)), "{score}");
    }
}
