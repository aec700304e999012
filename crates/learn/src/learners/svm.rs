//! A support vector machine with a Gaussian kernel, solved by sequential minimal optimisation with
//! the second-order choice of pairs of Fan, Chen and Lin (JMLR 6, 2005).

use std::collections::VecDeque;
use std::rc::Rc;

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::{add_product, sigmoid, squared_distance, transposed};

const TOLERANCE: f64 = 1e-3;
const STEPS_PER_ROW: usize = 200;
const CACHED_KERNEL_VALUES: usize = 32 << 20;

parameters! {
    /// `[training.svm]`
    pub struct SvmParams {
        /// The price of a bug on the wrong side of the margin.
        c: f64 = 1.0 => 1e-6..=1e6,
        /// The kernel is `exp(-gamma × squared distance / features)`.
        gamma: f64 = 1.0 => 1e-6..=1e6,
    }
}

/// Support vectors, each with its signed weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Svm {
    gamma: f32,
    bias: f64,
    vectors: Vec<(f32, Vec<f32>)>,
}

impl Predict for Svm {
    fn predict(&self, row: EncodedRow) -> f64 {
        let pull = |(weight, vector): &(f32, Vec<f32>)| {
            f64::from(weight * kernel(self.gamma, squared_distance(vector, row.scaled)))
        };
        // Before calibration, the margin stands for chances of 12% and 88%.
        sigmoid(2.0 * (self.bias + self.vectors.iter().map(pull).sum::<f64>()))
    }
}

impl Learner for SvmParams {
    type Model = Svm;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<Svm> {
        let gamma = (self.gamma / examples.matrix.width().max(1) as f64) as f32;
        let points: Vec<&[f32]> = examples.rows().map(|row| row.scaled).collect();
        let mut solver = Solver::new(examples, self.c);
        let bias = solver.solve(&mut Kernel::new(gamma, &points));
        let supports = solver.weights.iter().zip(&points).filter(|&(&weight, _)| weight != 0.0);
        let vectors = supports.map(|(&weight, point)| (weight as f32, point.to_vec())).collect();
        Svm { gamma, bias, vectors }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        let factors = [(1.0, 1.0), (0.2, 1.0), (5.0, 1.0), (1.0, 0.2), (5.0, 0.2), (1.0, 5.0)];
        factors.map(|(c, gamma)| Self { c: self.c * c, gamma: self.gamma * gamma }).into()
    }
}

fn kernel(gamma: f32, squared_distance: f32) -> f32 {
    libm::expf(-gamma * squared_distance)
}

/// Rows of the kernel matrix, computed when first asked for. The oldest go when memory is short.
struct Kernel<'a> {
    gamma: f32,
    points: &'a [&'a [f32]],
    columns: Vec<f32>,
    /// The squared length of each point.
    norms: Vec<f32>,
    rows: Vec<Option<Rc<[f32]>>>,
    oldest_first: VecDeque<usize>,
}

impl<'a> Kernel<'a> {
    fn new(gamma: f32, points: &'a [&'a [f32]]) -> Self {
        let norms = points.iter().map(|point| point.iter().map(|value| value * value).sum()).collect();
        Self {
            gamma,
            points,
            columns: transposed(points),
            norms,
            rows: vec![None; points.len()],
            oldest_first: VecDeque::new(),
        }
    }

    fn row(&mut self, at: usize) -> Rc<[f32]> {
        if let Some(row) = &self.rows[at] {
            return row.clone();
        }
        if self.oldest_first.len() * self.points.len() > CACHED_KERNEL_VALUES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.rows[oldest] = None;
        }
        let mut products = vec![0.0; self.points.len()];
        add_product(&mut products, self.points[at], &self.columns, self.points.len());
        let distance = |(product, norm): (&f32, &f32)| (self.norms[at] + norm - 2.0 * product).max(0.0);
        let row: Rc<[f32]> = products.iter().zip(&self.norms).map(|pair| kernel(self.gamma, distance(pair))).collect();
        self.rows[at] = Some(row.clone());
        self.oldest_first.push_back(at);
        row
    }
}

/// The dual problem, in signed weights that sum to zero and each stay within their bounds.
struct Solver {
    weights: Vec<f64>,
    bounds: Vec<(f64, f64)>,
    /// Each row's sign less its present decision value, without the bias.
    residuals: Vec<f64>,
}

impl Solver {
    fn new(examples: &Examples, c: f64) -> Self {
        let signs: Vec<f64> = examples.samples.iter().map(|s| f64::from(2.0 * s.target - 1.0)).collect();
        let limits = examples.samples.iter().zip(&signs).map(|(s, sign)| sign * c * f64::from(s.weight));
        let bounds = limits.map(|limit| (limit.min(0.0), limit.max(0.0))).collect();
        Self { weights: vec![0.0; signs.len()], bounds, residuals: signs }
    }

    /// Moves weight between pairs of rows until none gains, and returns the bias.
    fn solve(&mut self, kernel: &mut Kernel) -> f64 {
        let mut bias = 0.0;
        for _ in 0..STEPS_PER_ROW * self.weights.len() {
            let Some(up) = self.most_wanting() else { break };
            let up_row = kernel.row(up);
            let (partner, lowest) = self.best_partner(up, &up_row);
            bias = self.residuals[up].midpoint(lowest.min(self.residuals[up]));
            let Some(down) = partner.filter(|_| self.residuals[up] - lowest > TOLERANCE) else { break };

            let ideal = (self.residuals[up] - self.residuals[down]) / curvature(up_row[down]);
            let (room_up, room_down) = (self.bounds[up].1 - self.weights[up], self.weights[down] - self.bounds[down].0);
            let step = ideal.min(room_up).min(room_down);
            // A weight that reaches its bound must land on it exactly, or it would be chosen for ever.
            self.weights[up] = if step == room_up { self.bounds[up].1 } else { self.weights[up] + step };
            self.weights[down] = if step == room_down { self.bounds[down].0 } else { self.weights[down] - step };
            for ((residual, a), b) in self.residuals.iter_mut().zip(up_row.iter()).zip(kernel.row(down).iter()) {
                *residual -= step * f64::from(a - b);
            }
        }
        bias
    }

    /// The row with the largest residual, of those whose weight may rise.
    fn most_wanting(&self) -> Option<usize> {
        let mut best = (f64::NEG_INFINITY, None);
        for (row, &residual) in self.residuals.iter().enumerate() {
            if residual > best.0 && self.weights[row] < self.bounds[row].1 {
                best = (residual, Some(row));
            }
        }
        best.1
    }

    /// Of the rows whose weight may fall: the one that gains most beside `up`, and the lowest residual.
    fn best_partner(&self, up: usize, up_row: &[f32]) -> (Option<usize>, f64) {
        let (mut best, mut lowest) = ((0.0, None), f64::INFINITY);
        for (row, &residual) in self.residuals.iter().enumerate() {
            if self.weights[row] > self.bounds[row].0 {
                lowest = lowest.min(residual);
                let gap = (self.residuals[up] - residual).max(0.0);
                if gap * gap > best.0 * curvature(up_row[row]) {
                    best = (gap * gap / curvature(up_row[row]), Some(row));
                }
            }
        }
        (best.1, lowest)
    }
}

fn curvature(kernel_value: f32) -> f64 {
    (2.0 - 2.0 * f64::from(kernel_value)).max(1e-12)
}
