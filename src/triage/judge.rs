//! Predicts easy or hard, with the folds, learners and random streams of a study, so that the two agree.
//! A table of crashes is small, so the model is fitted when it is asked for.

use eapr_analysis::inference::{Estimate, Tally, clustered_mean};
use eapr_learn::maths::{logit, quantile};
use eapr_learn::{Classifier, Encoding};
use eapr_select::selector::{Fold, LearnerName, Protocol, Split, TrainingParams};
use serde::Serialize;

use super::features::EXCEPTION;
use super::table::feature_of;
use super::{CrashFeatures, Crashes, Difficulty};

const REASONS: usize = 3;
/// A reason must move the log odds by this much.
const SMALLEST_PULL: f64 = 0.01;

pub struct CrashClassifier<'a> {
    pub crashes: &'a Crashes,
    pub params: &'a TrainingParams,
    pub seed: u64,
}

pub struct CrashPrediction {
    pub difficulty: Difficulty,
    pub chance_hard: f64,
    /// The strongest first.
    pub reasons: Vec<Contribution>,
}

/// A feature that speaks for the verdict: were it typical, the model would be less sure.
#[derive(Serialize)]
pub struct Contribution {
    pub feature: &'static str,
    pub name: &'static str,
    pub value: serde_json::Value,
    /// The median of the labelled crashes, or their commonest exception.
    pub typical: serde_json::Value,
    /// How far it moves the log odds.
    pub weight: f64,
}

/// How often a learner is right on crashes that it has not seen.
#[derive(Serialize)]
pub struct Accuracy {
    pub learner: LearnerName,
    pub protocol: Protocol,
    pub crashes: usize,
    pub right: usize,
    pub accuracy: f64,
    /// Wilson's, at 95%.
    pub interval: [f64; 2],
    pub majority: Difficulty,
    pub majority_rate: f64,
    /// With projects held out: the accuracy less that rate, with an interval that heeds the projects.
    pub gain: Option<Estimate>,
    /// Whether the whole interval lies above that rate, and any of the gain above 0.
    pub beats_majority: bool,
}

impl CrashClassifier<'_> {
    pub fn predict(&self, learner: LearnerName, features: &CrashFeatures) -> CrashPrediction {
        let table = &self.crashes.table;
        let split = Split { fold: 0, train: (0..table.bugs.len()).collect(), test: Vec::new() };
        let (encoding, classifier) =
            self.fit(learner, "all crashes".to_owned(), split, false).expect("some crash has a label");
        let chance = |row: &[f64]| classifier.chance(encoding.encode(&[row]).row(0));
        let (row, typical) = (self.crashes.row_of(features), self.typical_row());
        let chance_hard = chance(&row);
        let is_hard = chance_hard > classifier.threshold();

        let mut reasons = Vec::new();
        for (feature, count) in features.counts() {
            let is_its = |&column: &usize| feature_of(&table.features[column]).is_some_and(|of| of.id == feature.id);
            let columns: Vec<usize> = (0..row.len()).filter(is_its).collect();
            let mut changed = row.clone();
            columns.iter().for_each(|&column| changed[column] = typical[column]);
            let weight = (logit(chance_hard) - logit(chance(&changed))) * if is_hard { 1.0 } else { -1.0 };
            let Some(&column) = columns.iter().max_by(|&&a, &&b| typical[a].total_cmp(&typical[b])) else { continue };
            let (value, typical) = match table.features[column].split_once('=') {
                Some((_, commonest)) => (features.exception.as_str().into(), commonest.into()),
                None => (count.into(), typical[column].into()),
            };
            reasons.push(Contribution { feature: feature.id, name: feature.name, value, typical, weight });
        }
        reasons.retain(|reason| reason.weight >= SMALLEST_PULL);
        reasons.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        reasons.truncate(REASONS);
        CrashPrediction { difficulty: Difficulty::of(is_hard), chance_hard, reasons }
    }

    /// Fails, with the cause, if the protocol has nothing to hold out.
    pub fn accuracy(&self, learner: LearnerName, protocol: Protocol) -> Result<Accuracy, &'static str> {
        let Crashes { table, groups, labels, .. } = self.crashes;
        // For each fold, how many of its crashes were predicted rightly, and how many are hard.
        let mut folds = Vec::new();
        for split in protocol.splits(&table.bugs, groups, self.params.folds, self.seed)? {
            let (name, tested) = (format!("{} {}", protocol.name(), split.fold), split.test.clone());
            let Some((encoding, classifier)) = self.fit(learner, name, split, protocol.holds_out_projects()) else {
                continue;
            };
            let (mut right, mut hard) = (Tally::default(), Tally::default());
            for (row, label) in tested.into_iter().filter_map(|row| Some((row, labels.attempts[row].as_ref()?))) {
                let says_hard = classifier.chance(encoding.encode(&[table.row(row)]).row(0)) > classifier.threshold();
                right.add(says_hard == label.good);
                hard.add(label.good);
            }
            folds.extend((right.bugs > 0).then_some((right, hard)));
        }
        let sum = |(right, hard): (Tally, Tally), fold: &(Tally, Tally)| (right.plus(fold.0), hard.plus(fold.1));
        let (right, hard) = folds.iter().fold(Default::default(), sum);
        let (accuracy, (low, high)) = right.rate().zip(right.interval()).ok_or("too few crashes have a label")?;
        let is_mostly_hard = 2 * hard.hits > hard.bugs;
        let of_majority = |hard: Tally| if is_mostly_hard { hard.hits } else { hard.bugs - hard.hits } as f64;
        let majority_rate = of_majority(hard) / hard.bugs as f64;
        // A project's crashes are alike, so a lead that comes from one project says little of the next.
        let leads: Vec<_> =
            folds.iter().map(|&(right, hard)| (right.bugs, right.hits as f64 - of_majority(hard))).collect();
        let gain = clustered_mean(&leads).filter(|_| protocol.holds_out_projects());
        let is_steady = gain.and_then(|gain| gain.interval).is_none_or(|(low, _)| low > 0.0);
        Ok(Accuracy {
            learner,
            protocol,
            crashes: right.bugs,
            right: right.hits,
            accuracy,
            interval: [low, high],
            majority: Difficulty::of(is_mostly_hard),
            majority_rate,
            gain,
            beats_majority: low > majority_rate && is_steady,
        })
    }

    fn fit(
        &self,
        learner: LearnerName,
        name: String,
        split: Split,
        by_project: bool,
    ) -> Option<(Encoding, Classifier)> {
        let Crashes { table, groups, labels, .. } = self.crashes;
        let fold =
            Fold::new(name, split, (0..table.features.len()).collect(), by_project.then(|| groups.units()).as_deref());
        let encoded = fold.encode(table);
        let classifier = fold.classifier(&encoded.train, labels, &self.params.method(learner), self.seed)?;
        Some((encoded.encoding, classifier))
    }

    fn typical_row(&self) -> Vec<f64> {
        let table = &self.crashes.table;
        let known = |column| table.column(column).filter(|value| !value.is_nan());
        let is_exception = |&column: &usize| table.features[column].starts_with(EXCEPTION.id);
        let commonest =
            (0..table.features.len()).filter(is_exception).max_by_key(|&column| known(column).sum::<f64>() as u64);
        let typical = |column| {
            let mut values: Vec<f64> = known(column).collect();
            values.sort_by(f64::total_cmp);
            match (is_exception(&column), values.is_empty()) {
                (true, _) => f64::from(Some(column) == commonest),
                (false, true) => f64::NAN,
                (false, false) => quantile(&values, 0.5),
            }
        };
        (0..table.features.len()).map(typical).collect()
    }
}
