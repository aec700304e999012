//! A learner with all that is fitted around it: class weights, tuning, calibration and a threshold.
//! They are fitted as one, from training rows alone, so that no test row can reach any of them.

use std::fmt;

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::encoding::EncodedRow;
use super::learner::{Examples, Fit, Learner, Predict};
use super::learners::{LearnerParams, Predictor};
use super::training_rows::TrainingRows;
use super::tree::Sample;
use super::{folds, scores};

/// How to fit a classifier.
#[derive(Clone)]
pub struct FitMethod {
    pub learner: LearnerParams,
    /// Gives the good rows as much weight, in all, as the others.
    pub class_weights: bool,
    /// Chooses among the learner's candidates by held-out average precision.
    pub tune: bool,
    /// Fits chances, and the threshold with the best F1, to held-out scores.
    pub calibrate: bool,
    pub inner_folds: usize,
}

/// A model's origin hashes this text, so a change to it makes the shipped models stale.
impl fmt::Debug for FitMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { learner, class_weights, tune, calibrate, inner_folds } = self;
        (f.debug_struct("Method").field("learner", learner).field("class_weights", class_weights))
            .field("tune", tune)
            .field("calibrate", calibrate)
            .field("inner_folds", inner_folds)
            .finish()
    }
}

/// Gives the chance that a row is good.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    predictor: Predictor,
    calibration: Option<Calibration>,
    threshold: f64,
}

impl Classifier {
    /// Fits the rows that have a label.
    pub fn fit(method: &FitMethod, rows: &TrainingRows, labels: &[Option<bool>], random: &Random) -> Self {
        let labelled: Vec<(usize, bool)> =
            labels.iter().enumerate().filter_map(|(row, label)| Some((row, (*label)?))).collect();
        let candidate = |learner: &LearnerParams| FittedLearner::fit(method, learner, rows, &labelled, random);
        let mut best = candidate(&method.learner);
        if method.tune {
            for other in method.learner.candidates().iter().skip(1).map(candidate) {
                if scores::average_precision(&other.held_out) > scores::average_precision(&best.held_out) {
                    best = other;
                }
            }
        }

        let FittedLearner { predictor, held_out } = best;
        if !method.calibrate || held_out.is_empty() {
            return Self { predictor, calibration: None, threshold: 0.5 };
        }
        let calibration = Calibration::fit(&held_out);
        let chances: Vec<(f64, bool)> =
            held_out.iter().map(|&(score, good)| (calibration.chance(score), good)).collect();
        Self { predictor, calibration: Some(calibration), threshold: scores::best_threshold(&chances).unwrap_or(0.5) }
    }

    pub fn chance(&self, row: EncodedRow) -> f64 {
        let score = self.predictor.predict(row);
        self.calibration.map_or(score, |calibration| calibration.chance(score))
    }

    /// A chance above this answers "good".
    pub fn threshold(&self) -> f64 {
        self.threshold
    }
}

/// One learner fitted to all the labelled rows.
struct FittedLearner {
    predictor: Predictor,
    /// The score and truth of each real row that could be held out, if the method reads them.
    held_out: Vec<(f64, bool)>,
}

impl FittedLearner {
    fn fit(
        method: &FitMethod,
        learner: &LearnerParams,
        rows: &TrainingRows,
        labelled: &[(usize, bool)],
        random: &Random,
    ) -> Self {
        let fit = |labelled: &[(usize, bool)]| {
            fit_weighted(learner, method.class_weights, rows, labelled, &mut random.clone())
        };
        let Fit { model: predictor, held_out } = fit(labelled);
        if matches!(predictor, Predictor::Constant(_)) || !(method.tune || method.calibrate) {
            return Self { predictor, held_out: Vec::new() };
        }
        let scores = held_out.unwrap_or_else(|| {
            let groups: Vec<usize> = labelled.iter().map(|&(row, _)| rows.groups[row]).collect();
            let fold_of = folds::packed(&groups, method.inner_folds);
            let mut scores = vec![f64::NAN; labelled.len()];
            for fold in 0..method.inner_folds {
                let (test, train): (Vec<usize>, Vec<usize>) = (0..labelled.len()).partition(|&at| fold_of[at] == fold);
                if !test.is_empty() && !train.is_empty() {
                    let inner = fit(&train.iter().map(|&at| labelled[at]).collect::<Vec<_>>()).model;
                    test.iter().for_each(|&at| scores[at] = inner.predict(rows.matrix.row(labelled[at].0)));
                }
            }
            scores
        });
        let judged = labelled.iter().zip(scores).filter(|&(&(row, _), score)| row < rows.real && score.is_finite());
        Self { predictor, held_out: judged.map(|(&(_, good), score)| (score, good)).collect() }
    }
}

fn fit_weighted(
    learner: &LearnerParams,
    class_weights: bool,
    rows: &TrainingRows,
    labelled: &[(usize, bool)],
    random: &mut Random,
) -> Fit<Predictor> {
    let (all, good) = (labelled.len(), labelled.iter().filter(|(_, good)| *good).count());
    if good == 0 || good == all || rows.matrix.width() == 0 {
        // Half a row of each class, since a few rows prove no certainty.
        return Predictor::Constant((good as f64 + 0.5) / (all as f64 + 1.0)).into();
    }
    let weights = [all - good, good].map(|class| if class_weights { all as f32 / (2 * class) as f32 } else { 1.0 });
    let sample = |&(row, good): &(usize, bool)| Sample {
        row: row as u32,
        weight: weights[usize::from(good)],
        target: f32::from(good),
    };
    let samples = labelled.iter().map(sample).collect();
    learner.fit(&Examples::new(rows, samples), random)
}
