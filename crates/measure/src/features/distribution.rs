//! The values of one feature over many classes or statements: all that any statistic needs, in little space.

use serde::{Deserialize, Serialize};

use super::Statistic;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// Each distinct value, rising, with how often it occurs.
    counts: Vec<(f64, u32)>,
    weighted_sum: f64,
    weight: f64,
}

impl Distribution {
    pub fn add(&mut self, value: f64, weight: f64) {
        self.count(value, 1);
        self.weighted_sum += value * weight;
        self.weight += weight;
    }

    pub fn merge(&mut self, other: &Self) {
        other.counts.iter().for_each(|&(value, count)| self.count(value, count));
        self.weighted_sum += other.weighted_sum;
        self.weight += other.weight;
    }

    fn count(&mut self, value: f64, count: u32) {
        let at = self.counts.partition_point(|known| known.0 < value);
        match self.counts.get_mut(at) {
            Some(known) if known.0 == value => known.1 += count,
            _ => self.counts.insert(at, (value, count)),
        }
    }

    /// NaN if there are no values. The standard deviation is the population's.
    pub fn statistic(&self, statistic: Statistic) -> f64 {
        let size: u64 = self.counts.iter().map(|&(_, count)| u64::from(count)).sum();
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            self.counts.iter().map(|&(value, count)| term(value) * f64::from(count)).sum::<f64>() / size as f64
        };
        match statistic {
            _ if size == 0 => f64::NAN,
            Statistic::Mean => mean_of(&|value| value),
            Statistic::WeightedMean => self.weighted_sum / self.weight,
            Statistic::Median => (self.nth((size - 1) / 2) + self.nth(size / 2)) / 2.0,
            Statistic::Maximum => self.nth(size - 1),
            Statistic::StandardDeviation => {
                let mean = mean_of(&|value| value);
                mean_of(&|value| (value - mean) * (value - mean)).sqrt()
            }
        }
    }

    fn nth(&self, position: u64) -> f64 {
        let mut passed = 0;
        let reaches = |entry: &&(f64, u32)| {
            passed += u64::from(entry.1);
            passed > position
        };
        self.counts.iter().find(reaches).map_or(f64::NAN, |entry| entry.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_statistic_of_two_merged_parts() {
        let (mut first, mut second) = (Distribution::default(), Distribution::default());
        [4.0, 2.0, 4.0, 9.0].into_iter().for_each(|value| first.add(value, 1.0));
        [5.0, 4.0, 7.0, 5.0].into_iter().for_each(|value| second.add(value, 3.0));
        first.merge(&second);
        assert_eq!(first.statistic(Statistic::Mean), 5.0);
        assert_eq!(first.statistic(Statistic::WeightedMean), 82.0 / 16.0);
        assert_eq!(first.statistic(Statistic::Median), 4.5);
        assert_eq!(first.statistic(Statistic::Maximum), 9.0);
        assert_eq!(first.statistic(Statistic::StandardDeviation), 2.0);
    }

    #[test]
    fn no_values_are_missing_and_not_zero() {
        assert!(Distribution::default().statistic(Statistic::Maximum).is_nan());
    }
}
