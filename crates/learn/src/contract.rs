//! What every learner must do, whatever its method.

use eapr_base::store::{decode, encode};

use super::*;

/// Each with how far its calibrated mean may lie from the base rate.
fn learners_with_slack() -> Vec<(Box<dyn Learner>, f64)> {
    vec![
        (Box::new(ForestParams { trees: 30, ..Default::default() }), 0.03),
        (Box::new(TreeParams { min_leaf: 5, ..Default::default() }), 0.03),
        (Box::new(SvmParams::default()), 0.03),
        (Box::new(MlpParams { hidden: 16, epochs: 40, batch: 32, learning_rate: 0.01, ..Default::default() }), 0.03),
        (Box::new(BoostingParams { rounds: 30, learning_rate: 0.2, feature_share: 1.0, ..Default::default() }), 0.03),
        // On a weak signal it grows very different trees in the inner folds, which calibrate it less well.
        (Box::new(C45Params::default()), 0.05),
        (Box::new(KStarParams::default()), 0.03),
    ]
}

fn learners() -> Vec<Box<dyn Learner>> {
    learners_with_slack().into_iter().map(|(learner, _)| learner).collect()
}

/// With those whose border is straight, and whose scores are no chances until they are calibrated.
fn all_learners() -> Vec<Box<dyn Learner>> {
    let straight: [Box<dyn Learner>; 2] = [Box::new(BayesParams::default()), Box::new(SmoParams::default())];
    learners().into_iter().chain(straight).collect()
}

/// What a learner alone says of `query`, for the worked examples beside each one.
pub fn chance(learner: &dyn Learner, examples: &[(&[f64], bool)], query: &[f64]) -> f64 {
    let (rows, labels): (Vec<_>, Vec<_>) = examples.iter().map(|&(row, good)| (row, Some(good))).unzip();
    let encoding = Encoding::fit(&rows, &Vec::from_iter(0..query.len()));
    let train = TrainingRows { matrix: encoding.encode(&rows), groups: (0..rows.len()).collect(), real: rows.len() };
    Classifier::fit(&plain(learner), &train, &labels, &Random::new(1, "fit")).chance(encoding.encode(&[query]).row(0))
}

fn plain(learner: &dyn Learner) -> Method<'_> {
    Method { learner, class_weights: false, tune: false, calibrate: false, inner_folds: 3 }
}

fn full(learner: &dyn Learner) -> Method<'_> {
    Method { class_weights: true, tune: true, calibrate: true, ..plain(learner) }
}

/// Points in a square, with a noisy column and a constant one. The first half trains.
struct Problem {
    train: TrainingRows,
    test: Matrix,
    labels: Vec<Option<bool>>,
}

impl Problem {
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
        let train = TrainingRows { matrix: encoding.encode(&rows[..size]), groups: (0..size).collect(), real: size };
        Self { train, test: encoding.encode(&rows[size..]), labels }
    }

    fn disc(missing: f64) -> Self {
        Self::new(300, missing, |x, y, _| Some(x * x + y * y < 0.6))
    }

    fn fit(&self, method: &Method) -> Classifier {
        Classifier::fit(method, &self.train, &self.labels[..self.train.real], &Random::new(1, "fit"))
    }

    fn chances(&self, classifier: &Classifier) -> Vec<f64> {
        (0..self.test.height()).map(|row| classifier.chance(self.test.row(row))).collect()
    }

    fn accuracy(&self, method: &Method) -> f64 {
        let classifier = self.fit(method);
        let answers = self.chances(&classifier).into_iter().map(|chance| Some(chance > classifier.threshold()));
        answers.zip(&self.labels[self.train.real..]).filter(|(a, b)| a == *b).count() as f64 / self.test.height() as f64
    }

    fn mean_chance(&self, method: &Method) -> f64 {
        self.chances(&self.fit(method)).iter().sum::<f64>() / self.test.height() as f64
    }
}

#[test]
fn it_learns_a_curved_border_even_with_missing_values() {
    for learner in learners() {
        assert_eq!(learner.check(), Ok(()));
        assert!(Problem::disc(0.0).accuracy(&plain(&*learner)) >= 0.85, "{learner:?}");
        assert!(Problem::disc(0.1).accuracy(&full(&*learner)) > 0.75, "{learner:?}");
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_a_saved_model_predicts_the_same() {
    let problem = Problem::new(80, 0.1, |x, y, _| Some(x > y));
    for learner in all_learners() {
        let fitted = problem.fit(&full(&*learner));
        assert_eq!(encode(&fitted), encode(&problem.fit(&full(&*learner))), "{learner:?}");
        assert_eq!(problem.chances(&decode(&encode(&fitted)).unwrap()), problem.chances(&fitted), "{learner:?}");
    }
}

#[test]
fn class_weights_favour_the_rare_class_and_calibration_undoes_that() {
    let problem = Problem::new(400, 0.0, |x, _, luck| Some(luck < 0.1 + 0.1 * x));
    let base_rate = problem.labels[..400].iter().filter(|&&label| label == Some(true)).count() as f64 / 400.0;
    for (learner, slack) in learners_with_slack() {
        let weighted = Method { class_weights: true, ..plain(&*learner) };
        assert!(problem.mean_chance(&weighted) > problem.mean_chance(&plain(&*learner)) + 0.02, "{learner:?}");
        let calibrated = problem.mean_chance(&Method { calibrate: true, ..weighted });
        assert!((calibrated - base_rate).abs() < slack, "{learner:?}");
    }
}

#[test]
fn an_unlabelled_row_is_not_a_bad_one() {
    let problem = Problem::new(200, 0.0, |x, y, _| (y > 0.0).then_some(x > -0.6));
    for learner in learners() {
        assert!(problem.mean_chance(&plain(&*learner)) > 0.65, "{learner:?}");
    }
}

#[test]
fn degenerate_tables_give_chances() {
    let problems = [
        ("none good", Problem::new(20, 0.0, |_, _, _| Some(false)), 0.0..0.1),
        ("all good", Problem::new(20, 0.0, |_, _, _| Some(true)), 0.9..1.0),
        ("no labels", Problem::new(20, 0.0, |_, _, _| None), 0.5..0.6),
        ("no values", Problem::new(40, 1.0, |x, _, _| Some(x > 0.0)), 0.3..0.7),
        ("one row", Problem::new(1, 0.0, |_, _, _| Some(true)), 0.5..1.0),
        ("three rows", Problem::new(3, 0.3, |_, _, luck| Some(luck > 0.5)), 0.0..1.001),
    ];
    for learner in all_learners() {
        for (name, problem, range) in &problems {
            let chances = problem.chances(&problem.fit(&full(&*learner)));
            assert!(chances.iter().all(|chance| range.contains(chance)), "{name}, {learner:?}: {chances:?}");
        }
    }
}

#[test]
fn tuning_leaves_a_setting_that_overfits() {
    let problem = Problem::new(600, 0.0, |x, _, luck| Some(luck < if x > 0.0 { 0.8 } else { 0.2 }));
    let grown_out = TreeParams::default();
    assert!(
        problem.accuracy(&Method { tune: true, ..plain(&grown_out) }) > problem.accuracy(&plain(&grown_out)) + 0.04
    );
}
