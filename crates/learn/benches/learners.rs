//! Fits one learner several times, for `learners.py` to time beside scikit-learn.
//!
//! Arguments: a CSV of a 0/1 label and then the features, a learner's name, and the number of fits.
//! It trains on the first half of the rows, and prints the chances of the second half.

use eapr_base::Random;
use eapr_learn::learners::*;
use eapr_learn::{Classifier, Encoding, FitMethod, TrainingRows};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, name, fits] = arguments.as_slice() else {
        return eprintln!("run this through benches/learners.py");
    };
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(path).expect("a readable table");
    let table: Vec<Vec<f64>> = reader.deserialize().map(|row| row.expect("a row of numbers")).collect();
    let rows: Vec<&[f64]> = table.iter().map(Vec::as_slice).collect();
    let (train, test) = rows.split_at(rows.len() / 2);
    let labels: Vec<Option<bool>> = train.iter().map(|row| Some(row[0] > 0.0)).collect();

    // Each has the settings of its counterpart.
    let learner = match name.as_str() {
        "random-forest" => LearnerParams::RandomForest(ForestParams { min_leaf: 1, ..Default::default() }),
        "decision-tree" => LearnerParams::DecisionTree(Default::default()),
        "svm" => LearnerParams::Svm(Default::default()),
        "mlp" => LearnerParams::Mlp(Default::default()),
        "gradient-boosting" => {
            let (learning_rate, max_depth, min_leaf, feature_share) = (0.1, 5, 20, 1.0);
            let params = BoostingParams { rounds: 100, learning_rate, max_depth, min_leaf, feature_share, l2: 1.0 };
            LearnerParams::GradientBoosting(params)
        }
        other => panic!("no learner is called {other}"),
    };
    let method = FitMethod { learner, class_weights: false, tune: false, calibrate: false, inner_folds: 3 };
    let mut fitted = None;
    for _ in 0..fits.parse().expect("a number of fits") {
        let encoding = Encoding::fit(train, &Vec::from_iter(1..train[0].len()));
        let rows = TrainingRows::new(encoding.encode(train));
        fitted = Some((Classifier::fit(&method, &rows, &labels, &Random::new(1, "bench")), encoding));
    }
    let (classifier, encoding) = fitted.expect("at least one fit");
    let test = encoding.encode(test);
    (0..test.height()).for_each(|row| println!("{}", classifier.chance(test.row(row))));
}
