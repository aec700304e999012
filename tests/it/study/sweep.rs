//! `eapr sweep`.

use super::fixture::*;
use crate::sandbox::parse_csv;

#[test]
fn a_hundred_points_of_training_compute_no_earlier_stage_twice() {
    let study = study();
    let once = computed(&study, &["--cache", "other"]);
    let ten = "1,2,3,4,5,6,7,8,9,10";
    let vary = [format!("training.decision_tree.max_depth={ten}"), format!("training.decision_tree.min_leaf={ten}")];
    let args = ["sweep", "--json", "--vary", &vary[0], "--vary", &vary[1]];
    let swept = study.eapr(&args).exits(0).says("optimistic");
    let counts = computed_by(&swept);
    for stage in PER_BUG.into_iter().chain(["selection", "projection", "footprints", "overlaps"]) {
        assert_eq!(counts.get(stage), once.get(stage), "{stage}");
    }
    assert_eq!(swept.json()["points"].as_array().unwrap().len(), 100);
    assert!(counts["training"] > 50 * once["training"]);
}

#[test]
fn a_sweep_resumes_sorts_and_writes_its_winner() {
    let study = study();
    study.write("eapr.toml", format!("# My study.\n{PIPELINE}\n[sweep]\n\"localisation.top\" = [1, 3, 100]\n"));
    study.eapr(&["sweep", "--sample", "2"]).exits(0);
    let rest = study.eapr(&["sweep", "--json", "--write-best", "best/winner.toml"]).exits(0);
    assert_eq!(computed_by(&rest)["localisation"], BUGS);

    let json = rest.json();
    let (rows, measure) = (parse_csv(&study.read("eapr-results/sweep.csv")), json["sorted_by"].as_str().unwrap());
    let values: Vec<f64> = rows.iter().map(|row| row[measure].parse().unwrap()).collect();
    assert!(values.len() == 3 && values.is_sorted_by(|a, b| a >= b), "{values:?}");
    assert!(study.read("eapr-results/sweep.html").contains("localisation.top"));

    let winner = study.read("best/winner.toml");
    assert!(
        winner.starts_with("# My study.") && winner.contains(&format!("top = {}", rows[0]["localisation.top"])),
        "{winner}"
    );
    assert!(computed(&study, &["best/winner.toml", "--cache", "cache"]).is_empty());
}

#[test]
fn a_billion_points_are_refused_but_may_be_sampled() {
    let study = study();
    let thousand = (1..=1000).map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    let axes = ["seed", "training.decision_tree.max_depth", "training.decision_tree.min_leaf"]
        .map(|key| format!("\"{key}\" = [{thousand}]\n"));
    study.write("eapr.toml", format!("{PIPELINE}\n[sweep]\n{}", axes.concat()));
    study.eapr(&["sweep"]).exits(2).says("1000000000 points").says("--sample");
    assert_eq!(parse_csv(&study.eapr(&["sweep", "--sample", "2", "--csv"]).exits(0).stdout).len(), 2);
}

#[test]
fn the_best_of_a_list_is_written_as_a_list_and_runs_from_elsewhere() {
    let study = study();
    study.eapr(&["sweep", "--vary", "training.learners=svm,mlp", "--write-best", "other/best.toml"]).exits(0);
    let best: toml::Table = study.read("other/best.toml").parse().unwrap();
    assert!(
        matches!(&best["training"]["learners"].as_array().unwrap()[..], [one] if one.as_str() != Some("decision-tree"))
    );
    study.eapr(&["run", "other/best.toml"]).exits(0);
}

#[test]
fn a_sweep_a_bundle_and_the_report_give_a_runs_warnings() {
    let study = study();
    study.write("data/outcomes.csv", study.read("data/outcomes.csv") + "no-such-bug,made-up-mutator,patched,1\n");
    for command in [&["run"][..], &["sweep", "--vary", "seed=1,2", "--until", "projection"], &["bundle"]] {
        study.eapr(command).exits(0).says("no-such-bug");
    }
    assert!(study.read("eapr-results/report.html").contains("no-such-bug"));
}
