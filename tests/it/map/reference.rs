//! A made-up study, against values from numpy, scipy and shapely.

use serde_json::Value;

use super::{draw, json, number, table};
use crate::sandbox::Sandbox;

fn study(settings: &[&str]) -> (Sandbox, Value) {
    let expected: Value = serde_json::from_str(include_str!("fixtures/expected.json")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("metadata.csv", include_str!("fixtures/metadata.csv"));
    let tables = "[[benchmark]]\nmetadata = 'metadata.csv'\n[outcomes]\ngood = '<= 0.2'\n[selection]\nmethod = 'fixed'";
    sandbox.write("eapr.toml", format!("{tables}\nfeatures = {}\n", expected["features"]));
    draw(&sandbox, settings).exits(0);
    (sandbox, expected)
}

#[track_caller]
fn assert_near(found: &Value, expected: &Value) {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            assert_eq!(found.len(), expected.len());
            found.iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected));
        }
        _ => assert!((found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-6, "{found} is not {expected}"),
    }
}

#[test]
fn pca_hulls_and_overlaps_match() {
    let (sandbox, expected) = study(&[]);
    let projection = json(&sandbox, "projection.json");
    assert_eq!(projection["features"], expected["features"]);
    assert_near(&projection["loadings"], &expected["loadings"]);
    assert_near(&projection["explained_variance"], &expected["explained_variance"]);
    assert_near(&json(&sandbox, "shapes.json")["space_area"], &expected["space_area"]);

    let coordinates = table(&sandbox, "coordinates.csv");
    for (bug, point) in expected["first_coordinates"].as_object().unwrap() {
        let row = coordinates.iter().find(|row| &row["bug"] == bug).unwrap();
        assert_near(&[number(row, "z1"), number(row, "z2")].into(), point);
    }

    let footprints = table(&sandbox, "footprints.csv");
    assert_eq!(footprints.len(), 5);
    for row in &footprints {
        for column in ["area", "share", "good"] {
            assert_near(&number(row, column).into(), &expected["hulls"][&row["tool"]][column]);
        }
    }

    let overlaps = table(&sandbox, "overlaps.csv");
    assert_eq!(overlaps.len(), 10);
    for pair in expected["overlaps"].as_array().unwrap() {
        let names = |a: &str, b: &str| pair["a"] == a && pair["b"] == b;
        let row = overlaps.iter().find(|row| names(&row["a"], &row["b"]) || names(&row["b"], &row["a"])).unwrap();
        assert_near(&number(row, "area").into(), &pair["area"]);
    }
}

#[test]
fn the_first_shape_of_trace3_matches_and_shrinks_only_while_impure() {
    let (sandbox, expected) = study(&["footprints.method=trace3", "footprints.purity=0.0"]);
    let first = table(&sandbox, "footprints.csv");
    assert_eq!(first.len(), 5);
    for row in &first {
        for column in ["area", "trace3_radius", "inside", "density", "purity"] {
            assert_near(&number(row, column).into(), &expected["alpha_shapes"][&row["tool"]][column]);
        }
    }

    draw(&sandbox, &["footprints.method=trace3"]).exits(0);
    for (before, after) in first.iter().zip(table(&sandbox, "footprints.csv")) {
        assert!(number(&after, "purity") >= 0.6);
        assert_eq!(number(&after, "area") < number(before, "area"), number(before, "purity") < 0.6);
    }
}

#[test]
fn pilot_reaches_the_least_possible_error() {
    let (sandbox, expected) = study(&["projection.method=pilot"]);
    assert_near(&json(&sandbox, "projection.json")["error"], &expected["pilot_error"]);
}
