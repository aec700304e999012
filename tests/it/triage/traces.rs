//! From a pasted trace to its place in the source, and to its features.

use serde_json::{Value, json};

use super::fixture;
use crate::sandbox::{Ran, Sandbox, parse_csv};

/// Triages an exception with these frames.
fn triage(program: &str, frames: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("trace.txt", format!("java.lang.IllegalStateException: no\n\tat {}\n", frames.join("\n\tat ")));
    sandbox.eapr(&["triage", &fixture(program), "--trace", "trace.txt", "--json"])
}

#[track_caller]
fn check_features(program: &str, frames: &[&str], expected: Value) {
    let found = &triage(program, frames).exits(0).json()["features"];
    for (id, value) in expected.as_object().unwrap() {
        assert_eq!(&found[id], value, "{id} of {frames:?}");
    }
}

#[test]
fn every_sample_gives_its_expected_row() {
    let sandbox = Sandbox::new();
    sandbox.copy(fixture("traces").as_ref(), ".");
    let rows = parse_csv(&sandbox.read("expected.csv"));
    assert_eq!(rows.len(), 15);
    for row in rows {
        let found = sandbox
            .eapr(&["triage", &fixture("ledger"), "--trace", &row["file"], "--learner", "naive-bayes", "--json"])
            .exits(0)
            .json();
        for (column, expected) in &row {
            let cell = found[column].to_string().replace("null", "").replace('"', "");
            assert_eq!(&cell, expected, "{column} of {}", row["file"]);
        }
        let is_crash = row["file"] != "15-assertion.txt";
        assert_eq!(found["prediction"].is_string(), is_crash, "{found}");
        assert_eq!(found["project_frame"]["class"] == found["direct_cause_class"], is_crash, "{found}");
    }
}

#[test]
fn all_the_features_of_a_method_are_counted() {
    let frames = [
        "java.base/java.lang.Math.abs(Math.java:1)",
        "shapes.Shape.lambda$area$0(Shape.java:24)",
        "org.library.Optional.map(Optional.java:260)",
        "shapes.Shape.area(Shape.java:24)",
        "shapes.ShapeTest.measures(ShapeTest.java:9)",
        "sun.reflect.NativeMethodAccessorImpl.invoke0(Native Method)",
        "java.lang.reflect.Method.invoke(Method.java:569)",
        "junit.framework.TestCase.runTest(TestCase.java:176)",
    ];
    let expected = json!({
        "BS1": 1, "BS2": 4, "BS3": 4, "BS4": 4, "BS5": 3, "BS6": 1, "BS7": 4, "BS8": 14, "BS9": 2, "BS10": 4, "BS11": 2,
        "BS12": 2, "BS13": 1, "BS14": 3, "BS15": 6, "BS16": 1,
        "FT1": "IllegalStateException", "FT2": 6, "FT3": 1, "FT4": 1, "FT5": 0, "FT6": 5, "FT7": 4,
    });
    assert_eq!(triage("shapes", &frames).exits(0).json()["features"], expected);
}

#[test]
fn constructors_initialisers_and_anonymous_classes_are_places_too() {
    let overloads = ["shapes.Helper.<init>(Shape.java:54)", "shapes.Helper.<init>(Shape.java:50)"];
    check_features("shapes", &overloads, json!({ "BS9": 1, "BS16": 0, "FT4": 1, "FT5": 1, "FT7": 6 }));
    check_features("shapes", &["shapes.Helper.<init>(Unknown Source)"], json!({ "BS9": 0, "BS15": 1 }));
    check_features("shapes", &["shapes.Shape.<clinit>(Shape.java:9)"], json!({ "BS8": 1, "BS15": 1, "FT7": 5 }));
    check_features("shapes", &["shapes.Shape.<init>(Shape.java:10)"], json!({ "BS8": 1, "BS15": 1 }));
    check_features("shapes", &["shapes.Shape$2.inside(Shape.java:38)"], json!({ "BS8": 3, "FT6": 5, "FT7": 6 }));
}

#[test]
fn generated_frames_are_passed_over() {
    let frames = [
        "shapes.Shape$Kind.valueOf(Shape.java:43)",
        "shapes.Shape.access$000(Shape.java:8)",
        "shapes.Shape.compareTo(Shape.java:8)",
        "shapes.Shape.<init>(Shape.java:8)",
        "shapes.Shape$$EnhancerByCGLIB$$1f.area(<generated>)",
        "shapes.Shape$MockitoMock$7.area(Unknown Source)",
        "shapes.Shape.check(Shape.java:31)",
    ];
    check_features("shapes", &frames, json!({ "FT2": 8, "FT3": 1, "FT4": 1, "FT7": 5 }));
}

#[test]
fn a_frame_that_does_not_match_is_named() {
    for (frame, why) in [
        ("shapes.Shape.check(Shape.java:20)", "that method is on lines 30 to 32"),
        ("shapes.Shape.check(Shape.java:999)", "that method is on lines 30 to 32"),
        ("shapes.Shape.perimeter(Shape.java:31)", "declares no such method"),
        ("shapes.Shape.lambda$check$0(Shape.java:31)", "declares no such method"),
        ("shapes.Shape$Gone.run(Shape.java:31)", "declares no such class"),
        ("shapes.Circle.area(Circle.java:3)", "its package, but not its class"),
    ] {
        triage("shapes", &[frame, "shapes.Shape.area(Shape.java:24)"]).exits(2).says(frame).says(why);
    }
    let below = "shapes.Shape.area(Shape.java:31)";
    triage("shapes", &["shapes.Shape.check(Shape.java:31)", below]).exits(2).says(below);
    triage("ledger", &[below]).exits(2).says(below).says("neither its class nor any other");
}

#[test]
fn a_trace_with_only_test_frames_has_no_prediction() {
    let ran = triage("ledger", &["org.example.ledger.LedgerTest.findsLastName(LedgerTest.java:3)"]).exits(0);
    assert!(ran.says("no frame lies in the main source").says("does not match").json()["prediction"].is_null());
}

#[test]
fn a_trace_alone_ranks_the_statements_on_its_stack_first() {
    let (ledger, trace) = (fixture("ledger"), fixture("traces/01-plain.txt"));
    let ran = Sandbox::new().eapr(&["features", &ledger, "--trace", &trace, "--level", "statement"]).exits(0);
    let rows = parse_csv(&ran.stdout);
    let mut first: Vec<_> = rows[..2].iter().map(|row| format!("{}:{}", row["class"], row["line"])).collect();
    first.sort();
    assert_eq!(first, ["org.example.ledger.Ledger:30", "org.example.ledger.Main:11"]);
    assert_ne!(rows[1]["score"], rows[2]["score"]);
    Sandbox::new().eapr(&["features", &fixture("shapes"), "--trace", &trace]).exits(2).says("Ledger.average");
}

#[test]
fn an_anonymous_exception_goes_by_the_name_of_its_class() {
    let sandbox = Sandbox::new();
    sandbox.write("trace.txt", "shapes.ShapeException$4: no\n\tat shapes.Shape.area(Shape.java:24)\n");
    let found = sandbox.eapr(&["triage", &fixture("shapes"), "--trace", "trace.txt", "--json"]).exits(0).json();
    assert_eq!(found["features"]["FT1"], "ShapeException");
}
