//! A linear support vector machine on inputs scaled to [0, 1], as Weka's SMO is by default. Each step moves weight
//! between the pair of rows that most breaks the optimum's conditions (Keerthi et al., Neural Computation 13, 2001).

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::sigmoid;

const TOLERANCE: f64 = 1e-3;
const STEPS_PER_ROW: usize = 200;

parameters! {
    /// `[training.smo]`
    pub struct SmoParams {
        /// The price of a row on the wrong side of the margin.
        c: f64 = 1.0 => 1e-6..=1e6,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smo {
    scales: Vec<MinMax>,
    weights: Vec<f64>,
    bias: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MinMax {
    least: f64,
    range: f64,
    /// Stands in for a missing value.
    mean: f64,
}

impl Predict for Smo {
    fn predict(&self, row: EncodedRow) -> f64 {
        // Before calibration, the margin stands for chances of 12% and 88%.
        sigmoid(2.0 * (self.bias + dot(&self.weights, &scaled(&self.scales, row.values))))
    }
}

impl Learner for SmoParams {
    type Model = Smo;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<Smo> {
        let rows: Vec<&[f32]> = examples.rows().map(|row| row.values).collect();
        let scales: Vec<MinMax> = (0..examples.matrix.width()).map(|column| MinMax::fit(&rows, column)).collect();
        let points: Vec<Vec<f64>> = rows.iter().map(|row| scaled(&scales, row)).collect();
        let limit = |weight: f32, target: f32| self.c * f64::from(weight * (2.0 * target - 1.0));
        let limits: Vec<f64> = examples.samples.iter().map(|sample| limit(sample.weight, sample.target)).collect();
        let (weights, bias) = solve(&points, &limits);
        Smo { scales, weights, bias }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|factor| Self { c: self.c * factor }).into()
    }
}

impl MinMax {
    fn fit(rows: &[&[f32]], column: usize) -> Self {
        let known: Vec<f64> = rows.iter().map(|row| f64::from(row[column])).filter(|value| !value.is_nan()).collect();
        let [least, most] = [f64::min, f64::max].map(|pick| known.iter().copied().reduce(pick).unwrap_or(0.0));
        let range = if most > least { most - least } else { 1.0 };
        Self { least, range, mean: known.iter().sum::<f64>() / known.len().max(1) as f64 }
    }
}

fn scaled(scales: &[MinMax], values: &[f32]) -> Vec<f64> {
    let scale = |(scale, &value): (&MinMax, &f32)| {
        (if value.is_nan() { scale.mean } else { f64::from(value) } - scale.least) / scale.range
    };
    scales.iter().zip(values).map(scale).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The plane's weights and bias. A row's multiplier lies between 0 and its limit, which has the sign of its class.
fn solve(points: &[Vec<f64>], limits: &[f64]) -> (Vec<f64>, f64) {
    let (mut weights, mut bias) = (vec![0.0; points[0].len()], 0.0);
    let mut multipliers = vec![0.0; points.len()];
    let mut residuals: Vec<f64> = limits.iter().map(|limit| limit.signum()).collect();
    for _ in 0..STEPS_PER_ROW * points.len() {
        let by_residual = |&a: &usize, &b: &usize| residuals[a].total_cmp(&residuals[b]);
        let up = (0..points.len()).filter(|&row| multipliers[row] < limits[row].max(0.0)).max_by(by_residual);
        let down = (0..points.len()).filter(|&row| multipliers[row] > limits[row].min(0.0)).min_by(by_residual);
        let Some((up, down)) = up.zip(down) else { break };
        bias = residuals[up].midpoint(residuals[down]);
        if residuals[up] - residuals[down] <= TOLERANCE {
            break;
        }
        let direction: Vec<f64> = points[up].iter().zip(&points[down]).map(|(a, b)| a - b).collect();
        let (top, bottom) = (limits[up].max(0.0), limits[down].min(0.0));
        let (room_up, room_down) = (top - multipliers[up], multipliers[down] - bottom);
        let step = ((residuals[up] - residuals[down]) / dot(&direction, &direction)).min(room_up).min(room_down);
        // A multiplier that reaches its bound must land on it exactly, or it would be chosen for ever.
        multipliers[up] = if step == room_up { top } else { multipliers[up] + step };
        multipliers[down] = if step == room_down { bottom } else { multipliers[down] - step };
        weights.iter_mut().zip(&direction).for_each(|(weight, part)| *weight += step * part);
        residuals.iter_mut().zip(points).for_each(|(residual, point)| *residual -= step * dot(&direction, point));
    }
    (weights, bias)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;
    use crate::maths::logit;

    #[test]
    fn the_nearest_rows_lie_on_the_margin_unless_that_costs_too_much() {
        let rows: [(&[f64], bool); 4] = [(&[0.0], false), (&[20.0], false), (&[60.0], true), (&[100.0], true)];
        let margin = |c, x| logit(chance(SmoParams { c }, &rows, &[x])) / 2.0;
        for (x, expected) in [(20.0, -1.0), (40.0, 0.0), (60.0, 1.0), (f64::NAN, 0.25)] {
            assert!((margin(100.0, x) - expected).abs() < 0.01, "{x}");
        }
        // Every multiplier is at its limit, so the weight is 1 + 0.6 - 0.2 - 0.
        assert!((margin(1.0, 100.0) - margin(1.0, 0.0) - 1.4).abs() < 0.01);
    }
}
