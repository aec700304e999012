//! A linear model: smartcore's ridge regression on targets of -1 and 1. It takes only arithmetic and square roots,
//! whereas smartcore's logistic regression calls the platform's `exp`, and cannot weigh its rows.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters, RidgeRegressionSolverName};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::sigmoid;

parameters! {
    /// `[training.ridge]`
    pub struct RidgeParams {
        /// The penalty on the squared weights of the z-scores.
        l2: f64 = 100.0 => 0.01..=1e9,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ridge {
    weights: Vec<f64>,
    bias: f64,
}

impl Learner for RidgeParams {
    type Model = Ridge;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<Ridge> {
        let (width, samples) = (examples.matrix.width(), &examples.samples);
        // smartcore wants more rows than columns, and a row of zeros changes no sum.
        let height = samples.len().max(width + 1);
        let total: f64 = samples.iter().map(|sample| f64::from(sample.weight)).sum();
        // Least squares weighs a row that is scaled by the root of its weight. Centring leaves the bias unpenalised.
        let centred = |values: Vec<f32>| {
            let pairs = || values.iter().zip(samples).map(|(&value, s)| (f64::from(value), f64::from(s.weight)));
            let mean = pairs().map(|(value, weight)| value * weight).sum::<f64>() / total;
            let column = pairs().map(|(value, weight)| (value - mean) * weight.sqrt());
            (column.chain(std::iter::repeat(0.0)).take(height).collect::<Vec<f64>>(), mean)
        };
        let (columns, means): (Vec<_>, Vec<_>) =
            (0..width).map(|column| centred(examples.rows().map(|row| row.scaled[column]).collect())).unzip();
        let (y, mean_target) = centred(samples.iter().map(|sample| 2.0 * sample.target - 1.0).collect());

        let x = DenseMatrix::new(height, width, columns.concat(), true).expect("each column has `height` cells");
        let solver = RidgeRegressionSolverName::Cholesky;
        let solved =
            RidgeRegression::fit(&x, &y, RidgeRegressionParameters { solver, alpha: self.l2, normalize: false })
                .expect("bounded z-scores and a penalty make a positive definite system");
        let weights: Vec<f64> = solved.coefficients().iterator(0).copied().collect();
        let bias = mean_target - weights.iter().zip(means).map(|(weight, mean)| weight * mean).sum::<f64>();
        Ridge { weights, bias }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|factor| Self { l2: self.l2 * factor }).into()
    }
}

impl Predict for Ridge {
    fn predict(&self, row: EncodedRow) -> f64 {
        let terms = self.weights.iter().zip(row.scaled).map(|(weight, &value)| weight * f64::from(value));
        sigmoid(2.0 * (self.bias + terms.sum::<f64>()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;

    #[test]
    fn the_penalty_shrinks_the_line_even_with_more_columns_than_rows() {
        let rows: [(&[f64], bool); 2] = [(&[0.0; 3], false), (&[10.0; 3], true)];
        // Each of the three weights is 2 / (3 × 2 + l2).
        assert!((chance(RidgeParams { l2: 6.0 }, &rows, &[10.0; 3]) - sigmoid(2.0 * 0.5)).abs() < 1e-12);
    }
}
