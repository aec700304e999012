//! The contract: what every learner in the table must do, whatever its method.

use eapr_base::{Parameters, decode, encode};

use super::*;
use crate::{Classifier, Encoding, FitMethod, Matrix, TrainingRows};

macro_rules! suite {
    ($($name:ident $file:ident::$params:ident $border:ident $unwritten:literal;)*) => {
        $(impl From<$params> for LearnerParams {
            fn from(params: $params) -> Self {
                Self::$name(params)
            }
        })*

        /// Those whose border is one of `borders`.
        fn learners(borders: &[&str]) -> Vec<LearnerParams> {
            let all = [$((stringify!($border), $params::default().into()),)*];
            all.into_iter().filter(|(border, _)| borders.contains(border)).map(|(_, learner)| small(learner)).collect()
        }
    };
}
crate::with_learners!(suite);

const CURVED: &[&str] = &["curved"];
const ALL: &[&str] = &["curved", "straight"];

/// Settings for four columns and a quick test, where the defaults are not.
fn small(learner: LearnerParams) -> LearnerParams {
    match learner {
        LearnerParams::RandomForest(usual) => ForestParams { trees: 30, ..usual }.into(),
        LearnerParams::DecisionTree(usual) => TreeParams { min_leaf: 5, ..usual }.into(),
        LearnerParams::Mlp(usual) => {
            MlpParams { hidden: 16, epochs: 40, batch: 32, learning_rate: 0.01, ..usual }.into()
        }
        LearnerParams::GradientBoosting(usual) => {
            BoostingParams { rounds: 30, learning_rate: 0.2, feature_share: 1.0, ..usual }.into()
        }
        usual => usual,
    }
}

/// What a learner alone says of `query`, for the worked examples beside each one.
pub fn chance(learner: impl Into<LearnerParams>, examples: &[(&[f64], bool)], query: &[f64]) -> f64 {
    let (rows, labels): (Vec<_>, Vec<_>) = examples.iter().map(|&(row, good)| (row, Some(good))).unzip();
    let encoding = Encoding::fit(&rows, &Vec::from_iter(0..query.len()));
    let train = TrainingRows::new(encoding.encode(&rows));
    let classifier = Classifier::fit(&plain(&learner.into()), &train, &labels, &Random::new(1, "fit"));
    classifier.chance(encoding.encode(&[query]).row(0))
}

fn plain(learner: &LearnerParams) -> FitMethod {
    FitMethod { learner: learner.clone(), class_weights: false, tune: false, calibrate: false, inner_folds: 3 }
}

fn full(learner: &LearnerParams) -> FitMethod {
    FitMethod { class_weights: true, tune: true, calibrate: true, ..plain(learner) }
}

/// Points in a square, with a noisy column and a constant one. The first half trains.
struct Dataset {
    train: TrainingRows,
    test: Matrix,
    labels: Vec<Option<bool>>,
}

impl Dataset {
    fn new(size: usize, missing: f64, label: impl Fn(f64, f64, f64) -> Option<bool>) -> Self {
        let mut random = Random::new(1, "problem");
        let (mut rows, mut labels) = (Vec::new(), Vec::new());
        for _ in 0..2 * size {
            let (x, y) = (random.unit() * 2.0 - 1.0, random.unit() * 2.0 - 1.0);
            labels.push(label(x, y, random.unit()));
            rows.push([x, 1e6 * y, random.unit(), 7.0].map(|v| if random.unit() < missing { f64::NAN } else { v }));
        }
        let rows: Vec<&[f64]> = rows.iter().map(|row| row.as_slice()).collect();
        let encoding = Encoding::fit(&rows[..size], &[0, 1, 2, 3]);
        let train = TrainingRows::new(encoding.encode(&rows[..size]));
        Self { train, test: encoding.encode(&rows[size..]), labels }
    }

    fn disc(missing: f64) -> Self {
        Self::new(400, missing, |x, y, _| Some(x * x + y * y < 0.6))
    }

    fn fit(&self, method: &FitMethod) -> Classifier {
        Classifier::fit(method, &self.train, &self.labels[..self.train.real], &Random::new(1, "fit"))
    }

    fn chances(&self, classifier: &Classifier) -> Vec<f64> {
        (0..self.test.height()).map(|row| classifier.chance(self.test.row(row))).collect()
    }

    fn accuracy(&self, method: &FitMethod) -> f64 {
        let classifier = self.fit(method);
        let answers = self.chances(&classifier).into_iter().map(|chance| Some(chance > classifier.threshold()));
        answers.zip(&self.labels[self.train.real..]).filter(|(a, b)| a == *b).count() as f64 / self.test.height() as f64
    }

    fn mean_chance(&self, method: &FitMethod) -> f64 {
        self.chances(&self.fit(method)).iter().sum::<f64>() / self.test.height() as f64
    }
}

#[test]
fn it_learns_a_curved_border_even_with_missing_values() {
    for learner in learners(CURVED) {
        assert!(Dataset::disc(0.0).accuracy(&plain(&learner)) > 0.85, "{learner:?}");
        assert!(Dataset::disc(0.1).accuracy(&full(&learner)) > 0.75, "{learner:?}");
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_a_saved_model_predicts_the_same() {
    let problem = Dataset::new(80, 0.1, |x, y, _| Some(x > y));
    for learner in learners(ALL) {
        assert_eq!(learner.check(), Ok(()));
        let fitted = problem.fit(&full(&learner));
        assert_eq!(encode(&fitted), encode(&problem.fit(&full(&learner))), "{learner:?}");
        assert_eq!(problem.chances(&decode(&encode(&fitted)).unwrap()), problem.chances(&fitted), "{learner:?}");
    }
}

#[test]
fn class_weights_favour_the_rare_class_and_calibration_undoes_that() {
    let problem = Dataset::new(600, 0.0, |x, _, luck| Some(luck < 0.1 + 0.1 * x));
    let base_rate = problem.labels[..600].iter().filter(|&&label| label == Some(true)).count() as f64 / 600.0;
    for learner in learners(ALL) {
        let weighted = FitMethod { class_weights: true, ..plain(&learner) };
        assert!(problem.mean_chance(&weighted) > problem.mean_chance(&plain(&learner)) + 0.02, "{learner:?}");
        let calibrated = problem.mean_chance(&FitMethod { calibrate: true, ..weighted });
        assert!((calibrated - base_rate).abs() < 0.03, "{learner:?}");
    }
}

#[test]
fn an_unlabelled_row_is_not_a_bad_one() {
    let problem = Dataset::new(200, 0.0, |x, y, _| (y > 0.0).then_some(x > -0.6));
    for learner in learners(ALL) {
        assert!(problem.mean_chance(&plain(&learner)) > 0.65, "{learner:?}");
    }
}

#[test]
fn degenerate_tables_give_chances() {
    let problems = [
        ("none good", Dataset::new(20, 0.0, |_, _, _| Some(false)), 0.0..0.1),
        ("all good", Dataset::new(20, 0.0, |_, _, _| Some(true)), 0.9..1.0),
        ("no labels", Dataset::new(20, 0.0, |_, _, _| None), 0.5..0.6),
        ("no values", Dataset::new(40, 1.0, |x, _, _| Some(x > 0.0)), 0.3..0.7),
        ("one row", Dataset::new(1, 0.0, |_, _, _| Some(true)), 0.5..1.0),
        ("three rows", Dataset::new(3, 0.3, |_, _, luck| Some(luck > 0.5)), 0.0..1.001),
    ];
    for learner in learners(ALL) {
        for (name, problem, range) in &problems {
            let chances = problem.chances(&problem.fit(&full(&learner)));
            assert!(chances.iter().all(|chance| range.contains(chance)), "{name}, {learner:?}: {chances:?}");
        }
    }
}

#[test]
fn tuning_leaves_a_setting_that_overfits() {
    let problem = Dataset::new(600, 0.0, |x, _, luck| Some(luck < if x > 0.0 { 0.8 } else { 0.2 }));
    let grown_out = TreeParams::default().into();
    assert!(
        problem.accuracy(&FitMethod { tune: true, ..plain(&grown_out) }) > problem.accuracy(&plain(&grown_out)) + 0.04
    );
}

#[test]
fn kept_trees_are_grown_once_and_change_no_model() {
    use crate::{CostModel, CostParams, Observed, Proximity, TreeStore};

    let mut random = Random::new(1, "rows");
    let table = Vec::from_iter((0..80).map(|_| [random.unit(), random.unit(), random.unit()]));
    let table = Vec::from_iter(table.iter().map(|row| &row[..]));
    let labels = Vec::from_iter(table.iter().map(|row| Some(row[0] > row[1])));
    let costs = Vec::from_iter(table.iter().map(|row| Some(Observed { cost: row[2], censored: false })));
    let targets = Vec::from_iter(table.iter().map(|row| vec![row[0] as f32]).enumerate());
    let fit = |trees: usize, store: &TreeStore| {
        let rows = TrainingRows {
            trees: store.clone(),
            ..TrainingRows::new(Encoding::fit(&table, &[0, 1, 2]).encode(&table))
        };
        let forest = ForestParams { trees, ..Default::default() };
        let boosting = BoostingParams { rounds: trees, ..Default::default() };
        let classifiers =
            [LearnerParams::RandomForest(forest.clone()), LearnerParams::GradientBoosting(boosting)].map(|learner| {
                let method = FitMethod { learner, class_weights: true, tune: false, calibrate: false, inner_folds: 3 };
                Classifier::fit(&method, &rows, &labels, &random)
            });
        let cost = CostModel::fit(&CostParams { trees, ..Default::default() }, &rows, &costs, &random);
        (classifiers, cost, Proximity::fit(&forest, &rows, &targets, &mut random.clone()))
    };
    let store = TreeStore::keeping();
    for trees in [5, 12, 8] {
        assert_eq!(fit(trees, &store), fit(trees, &TreeStore::default()));
    }
    assert_eq!(store.count(), 4 * 12);
}
