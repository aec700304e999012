//! The learners against scikit-learn's scores on a made-up study.

use crate::sandbox::{Sandbox, parse_csv};

#[test]
fn each_learner_is_within_three_points_of_scikit_learn() {
    let expected: serde_json::Value = serde_json::from_str(include_str!("../map/fixtures/expected.json")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("metadata.csv", include_str!("../map/fixtures/metadata.csv"));
    let pipeline = r#"
        benchmark = [{ metadata = "metadata.csv" }]
        outcomes = { good = "<= 0.2" }
        selection = { method = "fixed", features = FEATURES }
        [training]
        learners = ["random-forest", "decision-tree", "svm", "mlp", "nearest-neighbours", "ridge"]
        protocols = ["k-fold"]
        features = "selected"
        imbalance = "none"
        calibrate = false
        random_forest = { min_leaf = 1 }
    "#;
    sandbox.write("eapr.toml", pipeline.replace("FEATURES", &expected["features"].to_string()));
    sandbox.eapr(&["run", "--out", "out"]).exits(0);

    let mut averages = parse_csv(&sandbox.read("out/scores.csv"));
    averages.retain(|row| ["micro", "macro"].contains(&row["tool"].as_str()));
    assert_eq!(averages.len(), 12);
    for row in averages {
        let theirs = expected["f1"][&row["learner"]][&row["tool"]].as_f64().unwrap();
        assert!(row["f1"].parse::<f64>().unwrap() >= theirs - 0.03, "scikit-learn has {theirs}: {row:?}");
    }
}
