//! How one feature is brought to a common scale. Every fitted constant is kept, so a new bug lands on the same map.

use eapr_learn::maths::quantile;
use serde::{Deserialize, Serialize};

use super::ProjectionParams;
use crate::space::statistics::{sorted, spread, z_score};

/// Clipping keeps values within this many interquartile ranges of the median.
const CLIP_RANGES: f64 = 5.0;
/// Sparse counts would drive lambda to minus infinity, where the powers underflow.
const LAMBDA_LIMIT: f64 = 10.0;

/// Clip, then Box-Cox, then z-score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The least and greatest value that the scale was fitted on.
    pub range: [f64; 2],
    pub clip: Option<[f64; 2]>,
    pub box_cox: Option<BoxCox>,
    pub mean: f64,
    pub sd: f64,
}

/// A power transform of `value - origin + 1`, which is at least 1 for the fitted values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoxCox {
    pub origin: f64,
    pub lambda: f64,
}

impl Scale {
    /// `None` when the values do not vary.
    pub fn fit(values: &[f64], params: &ProjectionParams) -> Option<Self> {
        let mut values = sorted(values);
        let range = [*values.first()?, *values.last()?];
        let clip = if params.clip { fences(&values) } else { None };
        if let Some([low, high]) = clip {
            values.iter_mut().for_each(|value| *value = value.clamp(low, high));
        }
        let box_cox = params.box_cox.then(|| BoxCox::fit(&values));
        let (mean, sd) = spread(values.iter().map(|&value| box_cox.map_or(value, |power| power.apply(value))))?;
        Some(Self { range, clip, box_cox, mean, sd })
    }

    /// The scaled value, which is 0 for a missing one.
    pub fn apply(&self, value: f64) -> f64 {
        if !value.is_finite() {
            return 0.0;
        }
        let clipped = self.clip.map_or(value, |[low, high]| value.max(low).min(high));
        z_score(self.box_cox.map_or(clipped, |power| power.apply(clipped)), (self.mean, self.sd))
    }
}

/// A sparse count has an interquartile range of 0, and is left alone instead of being clipped to a constant.
fn fences(sorted: &[f64]) -> Option<[f64; 2]> {
    let median = quantile(sorted, 0.5);
    let reach = CLIP_RANGES * (quantile(sorted, 0.75) - quantile(sorted, 0.25));
    (reach > 0.0 && reach.is_finite()).then_some([median - reach, median + reach])
}

impl BoxCox {
    /// Finds the maximum-likelihood lambda by golden-section search; the log-likelihood is concave in it.
    fn fit(sorted: &[f64]) -> Self {
        const GOLDEN: f64 = 0.618_033_988_749_894_9;
        let origin = sorted[0];
        let logs: Vec<f64> = sorted.iter().map(|value| libm::log1p(value - origin)).collect();
        let mean_log = logs.iter().sum::<f64>() / logs.len() as f64;
        // Dividing by the geometric mean cancels the Jacobian, which leaves only the spread to minimise.
        let cost = |lambda: f64| {
            let powers: Vec<f64> = logs.iter().map(|log| power(log - mean_log, lambda)).collect();
            spread(powers.into_iter()).map_or(f64::INFINITY, |(_, sd)| sd)
        };
        let (mut low, mut high) = (-LAMBDA_LIMIT, LAMBDA_LIMIT);
        let probe = |lambda: f64| (lambda, cost(lambda));
        let (mut left, mut right) = (probe(high - GOLDEN * (high - low)), probe(low + GOLDEN * (high - low)));
        while high - low > 1e-5 {
            if left.1 < right.1 {
                high = right.0;
                (left, right) = (probe(high - GOLDEN * (high - low)), left);
            } else {
                low = left.0;
                (left, right) = (right, probe(low + GOLDEN * (high - low)));
            }
        }
        Self { origin, lambda: (low + high) / 2.0 }
    }

    /// Below the fitted minimum, where the power may be undefined, the curve goes on along its tangent.
    fn apply(self, value: f64) -> f64 {
        let above = value - self.origin;
        if above < 0.0 { above } else { power(libm::log1p(above), self.lambda) }
    }
}

/// `(x^lambda - 1) / lambda`, from the logarithm of `x`.
fn power(log: f64, lambda: f64) -> f64 {
    if lambda == 0.0 { log } else { libm::expm1(lambda * log) / lambda }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(values: &[f64], clip: bool, box_cox: bool) -> Scale {
        Scale::fit(values, &ProjectionParams { clip, box_cox, ..Default::default() }).unwrap()
    }

    #[test]
    fn clipping_holds_an_outlier_at_five_interquartile_ranges() {
        let scale = fit(&[1.0, 2.0, 3.0, 4.0, 1e10], true, false);
        assert_eq!(scale.clip, Some([-7.0, 13.0]));
        assert_eq!(scale.apply(1e10), scale.apply(13.0));
    }

    #[test]
    fn a_sparse_count_survives_clipping_and_box_cox() {
        let scale = fit(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0], true, true);
        assert!(scale.apply(3.0) > scale.apply(0.0));
    }

    #[test]
    fn lambda_is_scipys() {
        // scipy.stats.boxcox([1, 2, 2, 3, 5, 8, 13, 40])[1]
        let scale = fit(&[0.0, 1.0, 1.0, 2.0, 4.0, 7.0, 12.0, 39.0, f64::NAN], false, true);
        assert!((scale.box_cox.unwrap().lambda + 0.246900).abs() < 1e-5);
    }

    #[test]
    fn a_new_value_below_the_known_range_is_still_placed() {
        let scale = fit(&[5.0, 6.0, 9.0, 30.0], false, true);
        assert!(scale.apply(-100.0).is_finite() && scale.apply(-100.0) < scale.apply(5.0));
    }
}
