//! Predicts easy or hard, with the folds, learners and random streams of a study, so that the two agree.
//! A table of crashes is small, so the model is fitted when it is asked for.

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
/// The normal deviate of a 95% interval.
const Z: f64 = 1.959964;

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
    /// Whether the whole interval lies above that rate.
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
        let (mut crashes, mut right, mut hard) = (0, 0, 0);
        for split in protocol.splits(&table.bugs, groups, self.params.folds, self.seed)? {
            let (name, tested) = (format!("{} {}", protocol.name(), split.fold), split.test.clone());
            let Some((encoding, classifier)) = self.fit(learner, name, split, protocol.holds_out_projects()) else {
                continue;
            };
            for (row, label) in tested.into_iter().filter_map(|row| Some((row, labels.attempts[row].as_ref()?))) {
                let says_hard = classifier.chance(encoding.encode(&[table.row(row)]).row(0)) > classifier.threshold();
                crashes += 1;
                right += usize::from(says_hard == label.good);
                hard += usize::from(label.good);
            }
        }
        if crashes == 0 {
            return Err("too few crashes have a label");
        }
        let share = |part: usize| part as f64 / crashes as f64;
        let (interval, majority_rate) = (wilson(share(right), crashes as f64), share(hard.max(crashes - hard)));
        let (majority, beats_majority) = (Difficulty::of(2 * hard > crashes), interval[0] > majority_rate);
        Ok(Accuracy {
            learner,
            protocol,
            crashes,
            right,
            accuracy: share(right),
            interval,
            majority,
            majority_rate,
            beats_majority,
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

fn wilson(share: f64, count: f64) -> [f64; 2] {
    let spread = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
    [-spread, spread].map(|side| ((share + Z * Z / (2.0 * count) + side) / (1.0 + Z * Z / count)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    /// The example of Newcombe, Statistics in Medicine 17, 1998.
    #[test]
    fn the_interval_is_wilsons() {
        assert_eq!(super::wilson(81.0 / 263.0, 263.0).map(|end| (end * 1e4).round()), [2553.0, 3662.0]);
    }
}
