//! A multilayer perceptron: one layer of rectified units and a logistic output, trained by Adam.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::{EncodedRow, Matrix};
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::{add_product, sigmoid, transposed};
use crate::tree::Sample;

/// Training ends after more than this many epochs in a row that gain under `LEAST_GAIN`.
const PATIENCE: usize = 10;
const LEAST_GAIN: f64 = 1e-4;

parameters! {
    /// `[training.mlp]`
    pub struct MlpParams {
        /// Units in the hidden layer.
        hidden: usize = 100 => 1..=10_000,
        /// The most passes over the training rows.
        epochs: usize = 200 => 1..=100_000,
        batch: usize = 200 => 1..=1_000_000,
        learning_rate: f64 = 1e-3 => 1e-9..=1.0,
        /// The penalty on squared weights.
        l2: f64 = 1e-4 => 0.0..=1e3,
    }
}

/// A network's weights, or anything of their shape, such as a gradient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mlp {
    /// For each input, its weight to each hidden unit.
    input: Vec<f32>,
    hidden_bias: Vec<f32>,
    output: Vec<f32>,
    output_bias: f32,
}

impl Learner for MlpParams {
    type Model = Mlp;

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Mlp> {
        let inputs = examples.matrix.width();
        let mut network = Mlp::random(inputs, self.hidden, random);
        let mut adam = Adam::new(inputs, self.hidden);
        let mut samples = examples.samples.clone();
        let (mut best_loss, mut idle_epochs) = (f64::INFINITY, 0);
        for _ in 0..self.epochs {
            random.shuffle(&mut samples);
            let mut loss = 0.0;
            for batch in samples.chunks(self.batch) {
                let (gradient, batch_loss) = network.gradient(examples.matrix, batch, self.l2 as f32);
                adam.step(&mut network, &gradient, self.learning_rate);
                loss += batch_loss / samples.len() as f64;
            }
            idle_epochs = if loss > best_loss - LEAST_GAIN { idle_epochs + 1 } else { 0 };
            best_loss = best_loss.min(loss);
            if idle_epochs > PATIENCE {
                break;
            }
        }
        network.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [self.l2, 0.1, 3.0].map(|l2| Self { l2, ..self.clone() }).into()
    }
}

impl Predict for Mlp {
    fn predict(&self, row: EncodedRow) -> f64 {
        self.chance(&self.activity(row.scaled, 1))
    }
}

impl Mlp {
    fn zeros(inputs: usize, hidden: usize) -> Self {
        let (hidden_bias, output) = (vec![0.0; hidden], vec![0.0; hidden]);
        Self { input: vec![0.0; inputs * hidden], hidden_bias, output, output_bias: 0.0 }
    }

    /// Glorot's uniform start.
    fn random(inputs: usize, hidden: usize, random: &mut Random) -> Self {
        let mut network = Self::zeros(inputs, hidden);
        let fans = [inputs + hidden, inputs + hidden, hidden + 1, hidden + 1];
        for (part, fan) in network.parts_mut().into_iter().zip(fans) {
            part.fill_with(|| ((2.0 * random.unit() - 1.0) * (6.0 / fan as f64).sqrt()) as f32);
        }
        network
    }

    fn parts(&self) -> [&[f32]; 4] {
        [&self.input, &self.hidden_bias, &self.output, std::slice::from_ref(&self.output_bias)]
    }

    fn parts_mut(&mut self) -> [&mut [f32]; 4] {
        let output_bias = std::slice::from_mut(&mut self.output_bias);
        [&mut self.input, &mut self.hidden_bias, &mut self.output, output_bias]
    }

    /// The hidden layer's activity at each of `count` points, which lie one after another.
    fn activity(&self, points: &[f32], count: usize) -> Vec<f32> {
        let mut units = self.hidden_bias.repeat(count);
        add_product(&mut units, points, &self.input, self.output.len());
        units.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        units
    }

    fn chance(&self, units: &[f32]) -> f64 {
        let log_odds: f32 = units.iter().zip(&self.output).map(|(unit, weight)| unit * weight).sum();
        sigmoid(f64::from(log_odds + self.output_bias))
    }

    /// The gradient of the batch's mean loss, and the sum of its losses.
    fn gradient(&self, matrix: &Matrix, batch: &[Sample], l2: f32) -> (Self, f64) {
        let (hidden, size) = (self.output.len(), batch.len() as f32);
        let points: Vec<&[f32]> = batch.iter().map(|sample| matrix.row(sample.row as usize).scaled).collect();
        let penalty = |weights: &[f32]| weights.iter().map(|weight| weight * (l2 / size)).collect();
        let (input, output) = (penalty(&self.input), penalty(&self.output));
        let mut gradient = Self { input, hidden_bias: vec![0.0; hidden], output, output_bias: 0.0 };

        // Each unit's activity gives way to its share of the blame.
        let mut layer = self.activity(&points.concat(), batch.len());
        let mut loss = 0.0;
        for (sample, units) in batch.iter().zip(layer.chunks_exact_mut(hidden)) {
            let miss = self.chance(units) - f64::from(sample.target);
            loss -= f64::from(sample.weight) * libm::log((1.0 - miss.abs()).max(1e-12));
            let error = normal_or_zero(miss as f32 * sample.weight / size);
            gradient.output_bias += error;
            for ((unit, weight), slope) in units.iter_mut().zip(&self.output).zip(&mut gradient.output) {
                *slope += error * *unit;
                *unit = if *unit > 0.0 { error * weight } else { 0.0 };
            }
        }
        add_product(&mut gradient.hidden_bias, &vec![1.0; batch.len()], &layer, hidden);
        add_product(&mut gradient.input, &transposed(&points), &layer, hidden);
        (gradient, loss)
    }
}

/// Products of tiny numbers become subnormal, which processors handle many times more slowly.
fn normal_or_zero(value: f32) -> f32 {
    if value.abs() < 1e-12 { 0.0 } else { value }
}

/// Running means of the gradient and of its square (Kingma and Ba, 2015).
struct Adam {
    mean: Mlp,
    square: Mlp,
    steps: f64,
}

impl Adam {
    fn new(inputs: usize, hidden: usize) -> Self {
        Self { mean: Mlp::zeros(inputs, hidden), square: Mlp::zeros(inputs, hidden), steps: 0.0 }
    }

    fn step(&mut self, network: &mut Mlp, gradient: &Mlp, learning_rate: f64) {
        self.steps += 1.0;
        let warm_up = (1.0 - libm::pow(0.999, self.steps)).sqrt() / (1.0 - libm::pow(0.9, self.steps));
        let rate = (learning_rate * warm_up) as f32;
        let moments = self.mean.parts_mut().into_iter().zip(self.square.parts_mut());
        for ((weights, slopes), (means, squares)) in network.parts_mut().into_iter().zip(gradient.parts()).zip(moments)
        {
            for (((weight, &slope), mean), square) in weights.iter_mut().zip(slopes).zip(means).zip(squares) {
                let slope = normal_or_zero(slope);
                *mean = normal_or_zero(0.9 * *mean + 0.1 * slope);
                *square = 0.999 * *square + 0.001 * slope * slope;
                *weight -= rate * *mean / (square.sqrt() + 1e-8);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Encoding;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let rows: [&[f64]; 3] = [&[0.0, 3.0], &[1.0, -1.0], &[5.0, 0.5]];
        let matrix = Encoding::fit(&rows, &[0, 1]).encode(&rows);
        let batch =
            [(0, 1.0, 1.0), (1, 2.0, 0.0), (2, 0.5, 1.0)].map(|(row, weight, target)| Sample { row, weight, target });
        let network = Mlp::random(2, 4, &mut Random::new(1, "gradient"));
        let (gradient, loss) = network.gradient(&matrix, &batch, 0.0);
        for (part, slopes) in gradient.parts().into_iter().enumerate() {
            for (at, &slope) in slopes.iter().enumerate() {
                let mut nudged = network.clone();
                nudged.parts_mut()[part][at] += 1e-3;
                let measured = (nudged.gradient(&matrix, &batch, 0.0).1 - loss) / 3.0 / 1e-3;
                assert!((measured - f64::from(slope)).abs() < 2e-3, "{part}.{at}: {measured} against {slope}");
            }
        }
    }
}
