//! Multinomial Naive Bayes, which reads a row as counts of words (McCallum and Nigam, 1998).

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::sigmoid;

parameters! {
    /// `[training.naive_bayes]`
    pub struct BayesParams {
        /// Added to every count.
        smoothing: f64 = 1.0 => 1e-6..=1e6,
    }
}

/// Log odds of the good class: before any count, and for one more of each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bayes {
    prior: f64,
    weights: Vec<f64>,
}

impl Predict for Bayes {
    fn predict(&self, row: EncodedRow) -> f64 {
        sigmoid(
            self.prior + self.weights.iter().zip(row.values).map(|(weight, &value)| weight * count(value)).sum::<f64>(),
        )
    }
}

impl Learner for BayesParams {
    type Model = Bayes;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<Bayes> {
        let mut rows = [self.smoothing; 2];
        let mut counts = [0, 1].map(|_| vec![self.smoothing; examples.matrix.width()]);
        for sample in &examples.samples {
            let (class, weight) = (sample.target as usize, f64::from(sample.weight));
            rows[class] += weight;
            for (sum, &value) in counts[class].iter_mut().zip(examples.matrix.row(sample.row as usize).values) {
                *sum += weight * count(value);
            }
        }
        let totals = [0, 1].map(|class| counts[class].iter().sum::<f64>());
        let weight = |(bad, good): (&f64, &f64)| libm::log(good / totals[1]) - libm::log(bad / totals[0]);
        let weights = counts[0].iter().zip(&counts[1]).map(weight).collect();
        Bayes { prior: libm::log(rows[1] / rows[0]), weights }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|factor| Self { smoothing: self.smoothing * factor }).into()
    }
}

/// A missing or negative value counts nothing.
fn count(value: f32) -> f64 {
    f64::from(value.max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;

    /// Example 13.1 of Manning, Raghavan and Schütze, with the prior smoothed too.
    #[test]
    fn it_gives_the_textbook_chance() {
        let rows: [(&[f64], bool); 4] = [
            (&[2.0, 1.0, 0.0, 0.0, 0.0, 0.0], true),
            (&[2.0, 0.0, 1.0, 0.0, 0.0, 0.0], true),
            (&[1.0, 0.0, 0.0, 1.0, 0.0, 0.0], true),
            (&[1.0, 0.0, 0.0, 0.0, 1.0, 1.0], false),
        ];
        let (good, bad) = (4.0 * (3.0f64 / 7.0).powi(3) / 196.0, 2.0 * (2.0f64 / 9.0).powi(5));
        let found = chance(BayesParams::default(), &rows, &[3.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
        assert!((found - good / (good + bad)).abs() < 1e-12, "{found}");
    }
}
