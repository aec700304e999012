//! Regularised logistic regression, by Newton's steps on one weight at a time. smartcore's calls the platform's `exp`,
//! and cannot weigh its rows.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::sigmoid;
use crate::tree::Sample;

const MOST_ROUNDS: usize = 25;
const SWEEPS: usize = 8;
/// In log odds, for any row.
const SETTLED: f64 = 1e-3;
const LONGEST_STEP: f64 = 4.0;

parameters! {
    /// `[training.logistic]`
    pub struct LogisticParams {
        /// The penalty on half the squared weights of the z-scores. It is scikit-learn's `1 / C`.
        l2: f64 = 10.0 => 0.01..=1e9,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    weights: Vec<f64>,
    bias: f64,
}

impl Learner for LogisticParams {
    type Model = Logistic;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<Logistic> {
        let (width, samples) = (examples.matrix.width(), &examples.samples);
        let column = |column| examples.rows().map(|row| f64::from(row.scaled[column])).collect();
        // The bias is the last weight, of a column of ones, and has no penalty.
        let columns: Vec<Vec<f64>> = (0..width).map(column).chain([vec![1.0; samples.len()]]).collect();
        let (mut weights, mut log_odds) = (vec![0.0; width + 1], vec![0.0; samples.len()]);
        for _ in 0..MOST_ROUNDS {
            let (steps, moves) = self.newton_step(&columns, &weights, &log_odds, examples);
            let longest = moves.iter().fold(0.0, |longest: f64, it| longest.max(it.abs()));
            let share = (LONGEST_STEP / longest).min(1.0);
            weights.iter_mut().zip(steps).for_each(|(weight, step)| *weight += share * step);
            log_odds.iter_mut().zip(moves).for_each(|(odds, step)| *odds += share * step);
            if longest < SETTLED {
                break;
            }
        }
        let bias = weights.pop().unwrap_or_default();
        Logistic { weights, bias }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|factor| Self { l2: self.l2 * factor }).into()
    }
}

impl LogisticParams {
    /// Minimises the loss's parabola at `weights`. Gives the change of each weight, and of each row's log odds.
    fn newton_step(
        &self,
        columns: &[Vec<f64>],
        weights: &[f64],
        log_odds: &[f64],
        examples: &Examples,
    ) -> (Vec<f64>, Vec<f64>) {
        let of_row = |(&odds, sample): (&f64, &Sample)| {
            let (chance, weight) = (sigmoid(odds), f64::from(sample.weight));
            (weight * (f64::from(sample.target) - chance), weight * (chance * (1.0 - chance)).max(1e-6))
        };
        let (mut residuals, curvatures): (Vec<f64>, Vec<f64>) =
            log_odds.iter().zip(&examples.samples).map(of_row).unzip();
        let penalty = |place: usize| if place + 1 < columns.len() { self.l2 } else { 0.0 };
        let curvature = |column: &Vec<f64>| column.iter().zip(&curvatures).map(|(x, own)| x * x * own).sum::<f64>();
        let of_columns: Vec<f64> = columns.iter().map(curvature).collect();
        let (mut steps, mut moves) = (vec![0.0; columns.len()], vec![0.0; log_odds.len()]);
        for (place, column) in (0..SWEEPS).flat_map(|_| columns.iter().enumerate().rev()) {
            let slope = column.iter().zip(&residuals).map(|(x, residual)| x * residual).sum::<f64>();
            let step =
                (slope - penalty(place) * (weights[place] + steps[place])) / (of_columns[place] + penalty(place));
            steps[place] += step;
            residuals
                .iter_mut()
                .zip(column)
                .zip(&curvatures)
                .for_each(|((residual, x), own)| *residual -= step * x * own);
        }
        for (column, step) in columns.iter().zip(&steps) {
            moves.iter_mut().zip(column).for_each(|(total, x)| *total += step * x);
        }
        (steps, moves)
    }
}

impl Predict for Logistic {
    fn predict(&self, row: EncodedRow) -> f64 {
        let terms = self.weights.iter().zip(row.scaled).map(|(weight, &value)| weight * f64::from(value));
        sigmoid(self.bias + terms.sum::<f64>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;

    #[test]
    fn it_finds_the_optimum_of_the_penalised_likelihood() {
        let rows: [(&[f64], bool); 2] = [(&[0.0], false), (&[10.0], true)];
        // The z-scores are -1 and 1, so the weight solves l2 × w = 2 × (1 - sigmoid(w)).
        let l2 = 2.0 * (1.0 - sigmoid(1.5)) / 1.5;
        assert!((chance(LogisticParams { l2 }, &rows, &[10.0]) - sigmoid(1.5)).abs() < 1e-5);
    }
}
