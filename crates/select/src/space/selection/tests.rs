use eapr_tables::{Attempt, Ending, ToolOutcomes};
use rand::RngExt;

use super::*;

fn table(columns: &[Vec<f64>]) -> FeatureTable {
    let bugs = 0..columns[0].len();
    FeatureTable {
        bugs: bugs.clone().map(|bug| bug.to_string()).collect(),
        features: (0..columns.len()).map(|feature| format!("f{feature}")).collect(),
        values: bugs.flat_map(|bug| columns.iter().map(move |column| column[bug])).collect(),
    }
}

fn outcomes(tools: &[Vec<bool>]) -> Outcomes {
    let attempt = |&good: &bool| Some(Attempt { good, ending: Ending::Finished, value: None, cost: None });
    let tool = |good: &Vec<bool>| ToolOutcomes { attempts: good.iter().map(attempt).collect(), ..Default::default() };
    Outcomes { tools: tools.iter().map(tool).collect(), ..Default::default() }
}

fn noise(features: usize, bugs: usize) -> Vec<Vec<f64>> {
    let mut rng = stream("test", 1, 0);
    (0..features).map(|_| (0..bugs).map(|_| rng.random()).collect()).collect()
}

fn above(column: &[f64], cut: f64) -> Vec<bool> {
    column.iter().map(|&value| value > cut).collect()
}

fn quick() -> SelectionParams {
    SelectionParams { seeds: 3, min_features: 2, max_features: 3, population: 16, ..Default::default() }
}

#[test]
fn every_search_finds_the_two_features_that_decide_the_outcomes() {
    let columns = noise(10, 200);
    let tools = outcomes(&[above(&columns[2], 0.85), above(&columns[7], 0.85)]);
    let selection = select(&table(&columns), &tools, &[], &quick(), &Default::default(), 1).unwrap();
    assert_eq!(selection.features, ["f2", "f7"]);
    assert_eq!(selection.stability.iter().map(|chosen| chosen.searches).collect::<Vec<_>>(), [3, 3]);
    assert!(selection.fitness.unwrap() > 0.9);
    assert_eq!(serde_json::from_str::<Selection>(&serde_json::to_string(&selection).unwrap()).unwrap(), selection);
}

#[test]
fn a_feature_that_only_tells_projects_apart_scores_at_chance_once_they_are_held_out() {
    let (projects, rates) = (Vec::from_iter((0..1200).map(|bug| bug % 60)), noise(3, 60));
    let of_project = |feature: usize| Vec::from_iter(projects.iter().map(|&project| rates[feature][project]));
    let (table, tools) = (table(&[of_project(0), of_project(1)]), outcomes(&[above(&of_project(2), 0.5)]));
    let names = Vec::from_iter(projects.iter().map(usize::to_string));
    let score = |by_project| {
        let params = SelectionParams { by_project, ..quick() };
        select(&table, &tools, &names, &params, &Default::default(), 1).unwrap().fitness.unwrap()
    };
    assert!(score(false) > 0.99 && score(true) < 0.65, "{} {}", score(false), score(true));
}

#[test]
fn noise_scores_at_chance_on_balanced_accuracy_but_high_on_plain_accuracy() {
    let columns = noise(7, 2000);
    let tools = outcomes(&columns[3..].iter().map(|hidden| above(hidden, 0.95)).collect::<Vec<_>>());
    let score = |fitness| {
        let params = SelectionParams { fitness, seeds: 1, ..Default::default() };
        select(&table(&columns[..3]), &tools, &[], &params, &Default::default(), 1).unwrap().fitness.unwrap()
    };
    assert!((score(Fitness::BalancedAccuracy) - 0.5).abs() < 0.04);
    assert!(score(Fitness::Accuracy) > 0.93);
}

#[test]
fn constant_missing_and_near_duplicate_features_are_dropped_with_their_reasons() {
    let mut columns = noise(2, 50);
    columns.push(vec![0.1; 50]);
    columns.push(columns[1].iter().map(|value| 3.0 - 2.0 * value).collect());
    columns.push(columns[0].iter().map(|&value| if value > 0.5 { value } else { f64::NAN }).collect());
    let candidates = screen(&table(&columns), &quick());
    let reasons: Vec<_> = candidates.dropped.iter().map(|dropped| (dropped.reason, dropped.like.as_deref())).collect();
    assert_eq!(candidates.names, ["f0", "f1"]);
    assert_eq!(
        reasons,
        [(DropReason::Constant, None), (DropReason::NearDuplicate, Some("f1")), (DropReason::Missing, None)]
    );
}

#[test]
fn outcomes_that_never_vary_leave_every_feature_and_say_so() {
    let selection = select(
        &table(&noise(3, 20)),
        &outcomes(&[vec![true; 20], vec![false; 20]]),
        &[],
        &quick(),
        &Default::default(),
        1,
    )
    .unwrap();
    assert_eq!((selection.features.len(), selection.fitness), (3, None));
    assert!(selection.note.unwrap().contains("no tool has both"));
}

#[test]
fn fewer_bugs_than_folds_are_enough() {
    let selection =
        select(&table(&noise(3, 2)), &outcomes(&[vec![true, false]]), &[], &quick(), &Default::default(), 1).unwrap();
    assert_eq!(selection.features, ["f0"]);
}
