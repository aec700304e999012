//! Platt scaling: turns a learner's scores into chances that come true as often as they say.

use serde::{Deserialize, Serialize};

use super::maths::{logit, sigmoid};

/// Keeps a forest's score of exactly 0 or 1 from counting as certainty.
const SCORE_MARGIN: f64 = 0.002;
/// How firmly the slope is drawn to 1. It decides only where there are a handful of good rows.
const SLOPE_PRIOR: f64 = 2.0;

/// A line in log odds, which never slopes down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    slope: f64,
    intercept: f64,
}

impl Calibration {
    /// Fits the held-out score and the truth of at least one row.
    pub fn fit(held_out: &[(f64, bool)]) -> Self {
        // Platt's soft targets keep the line finite when the classes separate, or one is absent.
        let good = held_out.iter().filter(|(_, good)| *good).count() as f64;
        let targets = [1.0 / (held_out.len() as f64 - good + 2.0), (good + 1.0) / (good + 2.0)];
        let point = |&(score, good): &(f64, bool)| (log_odds(score), targets[usize::from(good)]);
        let points: Vec<(f64, f64)> = held_out.iter().map(point).collect();

        let base_rate = points.iter().map(|(_, target)| target).sum::<f64>() / points.len() as f64;
        let flat = Self { slope: 0.0, intercept: logit(base_rate) };
        let mut line = flat;
        for _ in 0..50 {
            match line.improved(&points) {
                Some(better) => line = better,
                None => break,
            }
        }
        if line.slope > 0.0 { line } else { flat }
    }

    pub fn chance(&self, score: f64) -> f64 {
        sigmoid(self.slope * log_odds(score) + self.intercept)
    }

    /// One Newton step, halved until it lowers the loss.
    fn improved(&self, points: &[(f64, f64)]) -> Option<Self> {
        let (mut by_slope, mut by_intercept) = (SLOPE_PRIOR * (self.slope - 1.0), 0.0);
        let (mut xx, mut x1, mut ones) = (SLOPE_PRIOR, 0.0, 1e-9);
        for &(x, target) in points {
            let chance = sigmoid(self.slope * x + self.intercept);
            let curvature = chance * (1.0 - chance);
            by_slope += (chance - target) * x;
            by_intercept += chance - target;
            (xx, x1, ones) = (xx + curvature * x * x, x1 + curvature * x, ones + curvature);
        }
        let determinant = xx * ones - x1 * x1;
        let step =
            [(ones * by_slope - x1 * by_intercept) / determinant, (xx * by_intercept - x1 * by_slope) / determinant];
        if step[0].abs() + step[1].abs() < 1e-6 {
            return None;
        }
        let loss = self.loss(points);
        std::iter::successors(Some(1.0), |size| Some(size / 2.0))
            .take(20)
            .map(|size| Self { slope: self.slope - size * step[0], intercept: self.intercept - size * step[1] })
            .find(|line| line.loss(points) < loss)
    }

    fn loss(&self, points: &[(f64, f64)]) -> f64 {
        let log_loss = |&(x, target): &(f64, f64)| {
            let z = self.slope * x + self.intercept;
            z.max(0.0) + libm::log1p(libm::exp(-z.abs())) - target * z
        };
        points.iter().map(log_loss).sum::<f64>() + SLOPE_PRIOR / 2.0 * (self.slope - 1.0) * (self.slope - 1.0)
    }
}

fn log_odds(score: f64) -> f64 {
    logit((score + SCORE_MARGIN) / (1.0 + 2.0 * SCORE_MARGIN))
}

#[cfg(test)]
mod tests {
    use eapr_base::Random;

    use super::*;

    fn calibrate(truth: impl Fn(f64) -> f64) -> Calibration {
        let mut random = Random::new(1, "calibration");
        let mut draw = |_| {
            let score = random.unit();
            (score, random.unit() < truth(score))
        };
        Calibration::fit(&(0..20_000).map(&mut draw).collect::<Vec<_>>())
    }

    #[test]
    fn it_recovers_the_true_chances() {
        let truth = |score| sigmoid(0.5 * logit(score) - 2.0);
        let line = calibrate(truth);
        for score in [0.1, 0.5, 0.9] {
            assert!((line.chance(score) - truth(score)).abs() < 0.01);
        }
    }

    #[test]
    fn scores_that_point_the_wrong_way_give_the_base_rate() {
        let line = calibrate(|score| 0.4 * (1.0 - score));
        assert_eq!(line.chance(0.1), line.chance(0.9));
        assert!((line.chance(0.5) - 0.2).abs() < 0.01);
    }
}
