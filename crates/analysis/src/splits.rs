//! The ways to cut the bugs in two by one feature. They are chosen without any outcome.

use crate::inference::Tally;
use crate::strata::Fourfold;

const QUANTILES: [f64; 5] = [0.1, 0.25, 0.5, 0.75, 0.9];

pub struct Splits {
    /// In rising order. A split sets the values above its threshold against the rest.
    pub thresholds: Vec<f64>,
    /// For each bug that has a value, how many thresholds lie below it.
    levels: Vec<Option<u8>>,
}

/// One bug that counts in a test.
#[derive(Clone, Copy)]
pub struct Case {
    pub bug: usize,
    pub stratum: usize,
    pub is_hit: bool,
}

impl Splits {
    pub fn new(values: &[f64]) -> Self {
        let mut known: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        known.sort_by(f64::total_cmp);
        let threshold = |quantile: &f64| {
            let (value, greatest) = (*known.get((quantile * known.len() as f64) as usize)?, *known.last()?);
            // Nothing lies above the greatest value, so the cut moves below it.
            let cut = known.partition_point(|&other| other <= value && other < greatest);
            Some(shortest_between(known[cut.checked_sub(1)?], known[cut]))
        };
        let mut thresholds: Vec<f64> = QUANTILES.iter().filter_map(threshold).collect();
        thresholds.dedup();
        let level = |value: &f64| value.is_finite().then(|| thresholds.partition_point(|cut| cut < value) as u8);
        Self { levels: values.iter().map(level).collect(), thresholds }
    }

    /// `None` for a bug with no value.
    pub fn is_above(&self, split: usize, bug: usize) -> Option<bool> {
        self.levels[bug].map(|level| usize::from(level) > split)
    }

    /// For each split, a table for each of the `strata`.
    pub fn tabulate(&self, cases: &[Case], strata: usize) -> Vec<Vec<Fourfold>> {
        let mut tallies = vec![[Tally::default(); QUANTILES.len() + 1]; strata];
        for case in cases {
            if let Some(level) = self.levels[case.bug] {
                tallies[case.stratum][usize::from(level)].add(case.is_hit);
            }
        }
        let sum = |levels: &[Tally]| levels.iter().copied().fold(Tally::default(), Tally::plus);
        let table = |split: usize, levels: &[Tally]| Fourfold {
            above: sum(&levels[split + 1..]),
            rest: sum(&levels[..=split]),
        };
        (0..self.thresholds.len()).map(|split| tallies.iter().map(|levels| table(split, levels)).collect()).collect()
    }
}

/// The number with the fewest decimals from `low` up to, but not including, `high`. So a sentence can state the very
/// threshold that was tested.
fn shortest_between(low: f64, high: f64) -> f64 {
    let rounded_up = (0..12).map(|decimals| libm::exp10(f64::from(decimals))).map(|scale| (low * scale).ceil() / scale);
    rounded_up.into_iter().find(|value| (low..high).contains(value)).unwrap_or(low) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_flag_is_cut_either_way_and_a_constant_is_not() {
        let flag = |ones: usize| Vec::from_iter((0..100).map(|bug| f64::from(u8::from(bug < ones))));
        for ones in [2, 50, 98] {
            assert_eq!(Splits::new(&flag(ones)).thresholds, [0.0]);
        }
        assert!([&flag(0)[..], &[f64::NAN], &[]].iter().all(|values| Splits::new(values).thresholds.is_empty()));
    }

    #[test]
    fn a_threshold_is_short_and_cuts_where_the_quantile_does() {
        let splits = Splits::new(&[0.123_456, 0.123_456, 0.3, f64::NAN]);
        assert_eq!(splits.thresholds, [0.2]);
        assert_eq!([0, 2, 3].map(|bug| splits.is_above(0, bug)), [Some(false), Some(true), None]);
    }
}
