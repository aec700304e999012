//! `values.py` wrote `values.json`, with SciPy and statsmodels.

use eapr_analysis::benchmarks;
use eapr_analysis::inference::{Estimate, Tally, clustered_mean, holm, kendall_tau, mcnemar};
use eapr_analysis::strata::{self, Fourfold};
use eapr_tables::{FeatureTable, Groups};
use serde::de::DeserializeOwned;

fn cases<T: DeserializeOwned>(pointer: &str) -> T {
    let all: serde_json::Value = serde_json::from_str(include_str!("values.json")).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

#[track_caller]
fn check(found: &[f64], expected: &[f64]) {
    let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-9 * expected.abs() + 1e-16;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?} {expected:?}");
}

fn numbers(estimate: Option<Estimate>) -> [f64; 3] {
    let Estimate { value, interval } = estimate.unwrap();
    [value, interval.unwrap().0, interval.unwrap().1]
}

#[test]
fn mcnemars_test_and_holms_correction() {
    for ([wins, losses], expected) in cases::<Vec<([usize; 2], f64)>>("/mcnemar") {
        check(&[mcnemar(wins, losses)], &[expected]);
    }
    let [given, expected]: [Vec<f64>; 2] = cases("/holm");
    check(&holm(&given), &expected);
}

#[test]
fn wilsons_interval_and_kendalls_tau() {
    for ([bugs, hits], expected) in cases::<Vec<([usize; 2], [f64; 2])>>("/wilson") {
        check(&<[f64; 2]>::from(Tally { bugs, hits }.interval().unwrap()), &expected);
    }
    for ([first, second], expected) in cases::<Vec<([Vec<usize>; 2], f64)>>("/tau") {
        check(&[kendall_tau(&first, &second).unwrap()], &[expected]);
    }
}

#[test]
fn the_interval_by_project() {
    for (projects, expected) in cases::<Vec<(Vec<[usize; 3]>, [f64; 3])>>("/clustered") {
        let leads = Vec::from_iter(projects.iter().map(|&[bugs, wins, losses]| (bugs, wins as f64 - losses as f64)));
        check(&numbers(clustered_mean(&leads)), &expected);
    }
    assert_eq!(clustered_mean(&[(10, 3.0)]), Some(Estimate { value: 0.3, interval: None }));
    assert_eq!(clustered_mean(&[]), None);
}

#[test]
fn the_test_and_the_difference_within_projects() {
    for (strata, p_value, difference) in cases::<Vec<(Vec<[usize; 4]>, f64, [f64; 3])>>("/strata") {
        let table = |&[bugs, hits, rest, rest_hits]: &[usize; 4]| Fourfold {
            above: Tally { bugs, hits },
            rest: Tally { bugs: rest, hits: rest_hits },
        };
        let tables = Vec::from_iter(strata.iter().map(table));
        check(&[strata::p_value(&tables)], &[p_value]);
        check(&numbers(strata::difference(&tables)), &difference);
    }
}

#[test]
fn the_permutation_of_projects() {
    let (mut table, mut groups) = (FeatureTable::default(), Groups::default());
    table.features = vec!["x".to_owned(), "y".to_owned()];
    for (name, projects) in ["A", "B"].iter().zip(cases::<Vec<Vec<Vec<[f64; 2]>>>>("/permutation/benchmarks")) {
        for (project, bugs) in projects.iter().enumerate() {
            for values in bugs {
                table.bugs.push(table.bugs.len().to_string());
                table.values.extend(values);
                groups.benchmarks.push((*name).to_owned());
                groups.projects.push(format!("{name}{project}"));
            }
        }
    }
    let compared = benchmarks::compare(&table, &groups, &[["A", "B"]], 1).remove(0);
    check(&[compared.p_value.unwrap(), compared.least_p_value], &[cases("/permutation/p"), 1.0 / 126.0]);
    let expected: [[f64; 2]; 2] = cases("/permutation/features");
    assert_eq!(compared.features.len(), 2);
    compared.features.iter().for_each(|found| check(&[found.shift, found.p_value], &expected[found.feature]));
}
