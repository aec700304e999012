//! Scores of predicted chances. A score that is undefined, such as the precision of a model that
//! never says "good", is `None`.

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::maths::quantile;

/// Edges of the calibration table. Good outcomes are rare, so the low chances are cut finer.
const CHANCE_EDGES: [f64; 10] = [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0];
const RESAMPLES: usize = 200;

/// A prediction beside the truth.
#[derive(Clone, Copy, Debug)]
pub struct LabelledChance {
    pub chance: f64,
    pub says_good: bool,
    pub good: bool,
    /// The bootstrap draws whole groups.
    pub group: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    pub average_precision: Option<f64>,
    /// The mean squared error of the chances.
    pub brier: Option<f64>,
}

impl Score {
    /// Scores predictions that are sorted by falling chance, each counted `weights[group]` times.
    pub fn of(sorted: &[LabelledChance], weights: &[f64]) -> Self {
        let (mut all, mut good, mut said, mut right, mut squares, mut precisions) = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
        for equals in sorted.chunk_by(|a, b| a.chance == b.chance) {
            let good_before = good;
            for one in equals {
                let weight = weights[one.group];
                let miss = one.chance - f64::from(one.good);
                all += weight;
                good += weight * f64::from(one.good);
                said += weight * f64::from(one.says_good);
                right += weight * f64::from(one.good && one.says_good);
                squares += weight * miss * miss;
            }
            if good > good_before {
                precisions += (good - good_before) * good / all;
            }
        }
        Self {
            precision: ratio(right, said),
            recall: ratio(right, good),
            f1: ratio(2.0 * right, said + good),
            average_precision: ratio(precisions, good),
            brier: ratio(squares, all),
        }
    }

    /// The weighted mean of several scores. As in scikit-learn, an undefined one counts as 0.
    pub fn mean(scores: &[(Self, f64)]) -> Self {
        let total = scores.iter().map(|(_, weight)| weight).sum();
        let mean = |part: fn(&Self) -> Option<f64>| {
            let defined = scores.iter().filter_map(|(score, weight)| Some(part(score)? * weight));
            ratio(defined.reduce(|a, b| a + b)?, total)
        };
        Self {
            precision: mean(|score| score.precision),
            recall: mean(|score| score.recall),
            f1: mean(|score| score.f1),
            average_precision: mean(|score| score.average_precision),
            brier: mean(|score| score.brier),
        }
    }
}

/// `None` when there is nothing to divide by.
pub fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

pub fn sort_by_falling_chance(labelled: &mut [LabelledChance]) {
    labelled.sort_by(|a, b| b.chance.total_cmp(&a.chance));
}

fn sorted(scores: &[(f64, bool)]) -> Vec<LabelledChance> {
    let mut labelled: Vec<LabelledChance> =
        scores.iter().map(|&(chance, good)| LabelledChance { chance, says_good: false, good, group: 0 }).collect();
    sort_by_falling_chance(&mut labelled);
    labelled
}

pub fn average_precision(scores: &[(f64, bool)]) -> Option<f64> {
    Score::of(&sorted(scores), &[1.0]).average_precision
}

/// The chance above which saying "good" gives the best F1; `None` if no row is good.
pub(super) fn best_threshold(chances: &[(f64, bool)]) -> Option<f64> {
    let sorted = sorted(chances);
    let good = sorted.iter().filter(|one| one.good).count();
    let (mut said, mut right, mut best) = (0, 0, (0.0, None));
    for equals in sorted.chunk_by(|a, b| a.chance == b.chance) {
        said += equals.len();
        right += equals.iter().filter(|one| one.good).count();
        let f1 = 2.0 * right as f64 / (said + good) as f64;
        if f1 > best.0 {
            best = (f1, Some(equals[0].chance.midpoint(sorted.get(said).map_or(0.0, |next| next.chance))));
        }
    }
    best.1
}

/// The predictions whose chance lies from `low` to `high`, and how often they came true.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    pub low: f64,
    pub high: f64,
    pub attempts: usize,
    pub mean_chance: f64,
    pub good_share: f64,
}

/// The bins that hold a prediction.
pub fn calibration_table(labelled: &[LabelledChance]) -> Vec<CalibrationBin> {
    let bin = |edges: &[f64]| {
        let (low, high) = (edges[0], edges[1]);
        let inside = || labelled.iter().filter(|one| low <= one.chance && (one.chance < high || high == 1.0));
        let attempts = inside().count();
        let mean_chance = ratio(inside().map(|one| one.chance).sum(), attempts as f64)?;
        let good_share = inside().filter(|one| one.good).count() as f64 / attempts as f64;
        Some(CalibrationBin { low, high, attempts, mean_chance, good_share })
    };
    CHANCE_EDGES.windows(2).filter_map(bin).collect()
}

/// How far a chance lies from its bin's true share, on average.
pub fn calibration_error(table: &[CalibrationBin]) -> Option<f64> {
    let gaps = table.iter().map(|bin| bin.attempts as f64 * (bin.mean_chance - bin.good_share).abs());
    ratio(gaps.sum(), table.iter().map(|bin| bin.attempts as f64).sum())
}

/// For each resample, how many times each group was drawn. One group gives no resamples.
pub fn resamples(groups: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::new(seed, "bootstrap");
    let resample = |_| {
        let mut draws = vec![0.0; groups];
        (0..groups).for_each(|_| draws[random.below(groups)] += 1.0);
        draws
    };
    (0..if groups > 1 { RESAMPLES } else { 0 }).map(resample).collect()
}

/// The middle 90% of a score's values over resamples.
pub fn interval(values: impl IntoIterator<Item = Option<f64>>) -> Option<(f64, f64)> {
    let mut values: Vec<f64> = values.into_iter().flatten().collect();
    values.sort_by(f64::total_cmp);
    (!values.is_empty()).then(|| (quantile(&values, 0.05), quantile(&values, 0.95)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled() -> Vec<LabelledChance> {
        let rows = [(0.9, true, 0), (0.6, false, 1), (0.6, true, 0), (0.3, true, 1), (0.3, true, 1), (0.1, false, 0)];
        rows.map(|(chance, good, group)| LabelledChance { chance, says_good: chance > 0.5, good, group }).into()
    }

    #[test]
    fn scores_follow_their_definitions_and_ties_share_a_precision() {
        let score = Score::of(&labelled(), &[1.0, 1.0]);
        assert_eq!((score.precision, score.recall, score.f1), (Some(2.0 / 3.0), Some(0.5), Some(4.0 / 7.0)));
        assert!((score.average_precision.unwrap() - (1.0 + 2.0 / 3.0 + 2.0 * 0.8) / 4.0).abs() < 1e-12);
        assert!((score.brier.unwrap() - 1.52 / 6.0).abs() < 1e-12);
    }

    #[test]
    fn a_group_that_was_not_drawn_does_not_count() {
        let score = Score::of(&labelled(), &[2.0, 0.0]);
        assert_eq!((score.f1, score.average_precision), (Some(1.0), Some(1.0)));
    }

    #[test]
    fn undefined_scores_are_missing() {
        assert_eq!(Score::of(&[], &[]), Score::default());
        let silent = Score::of(&labelled()[3..], &[1.0, 1.0]);
        assert_eq!((silent.precision, silent.f1), (None, Some(0.0)));
        assert_eq!(interval(resamples(1, 1).iter().map(|draws| Some(draws[0]))), None);
    }

    #[test]
    fn the_threshold_falls_where_f1_is_best() {
        let chances: Vec<(f64, bool)> = labelled().iter().map(|one| (one.chance, one.good)).collect();
        assert_eq!(best_threshold(&chances), Some(0.2));
        assert_eq!(best_threshold(&[(0.4, false)]), None);
    }

    #[test]
    fn the_calibration_table_holds_every_prediction_once() {
        let table = calibration_table(&labelled());
        assert_eq!(
            table.iter().map(|bin| (bin.attempts, bin.good_share)).collect::<Vec<_>>(),
            [(1, 0.0), (2, 1.0), (2, 0.5), (1, 1.0)]
        );
        assert!((calibration_error(&table).unwrap() - (0.1 + 1.4 + 0.2 + 0.1) / 6.0).abs() < 1e-12);
    }
}
