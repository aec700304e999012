//! Textbook tests and intervals, in arithmetic that gives the same bits on every machine.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, SQRT_2};

use eapr_learn::scores::ratio;
use serde::Serialize;

/// A difference with a p-value under this is called real. Every interval misses this often.
pub const LEVEL: f64 = 0.05;
/// The normal quantile of an interval at that level.
pub(crate) const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;

/// A value, with its 95% interval if the data allow one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

/// Some bugs, and on how many of them a thing happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub bugs: usize,
    pub hits: usize,
}

impl Estimate {
    /// For a difference of two rates, which lies between −1 and 1.
    pub(crate) fn of_difference(value: f64, margin: Option<f64>) -> Self {
        Self { value, interval: margin.map(|margin| ((value - margin).max(-1.0), (value + margin).min(1.0))) }
    }

    pub fn may_be_zero(&self) -> bool {
        self.interval.is_none_or(|(low, high)| low <= 0.0 && 0.0 <= high)
    }
}

impl Tally {
    pub fn add(&mut self, is_hit: bool) {
        self.bugs += 1;
        self.hits += usize::from(is_hit);
    }

    pub fn plus(self, other: Self) -> Self {
        Self { bugs: self.bugs + other.bugs, hits: self.hits + other.hits }
    }

    pub fn rate(self) -> Option<f64> {
        ratio(self.hits as f64, self.bugs as f64)
    }

    /// Wilson's interval for the rate.
    pub fn interval(self) -> Option<(f64, f64)> {
        let (rate, bugs) = (self.rate()?, self.bugs as f64);
        let pull = NORMAL_QUANTILE * NORMAL_QUANTILE / bugs;
        let centre = (rate + pull / 2.0) / (1.0 + pull);
        let margin = NORMAL_QUANTILE * ((rate * (1.0 - rate) + pull / 4.0) / bugs).sqrt() / (1.0 + pull);
        Some((if self.hits == 0 { 0.0 } else { centre - margin }, if rate == 1.0 { 1.0 } else { centre + margin }))
    }
}

/// The exact, two-sided p-value of McNemar's test, from the two kinds of disagreement.
pub fn mcnemar(wins: usize, losses: usize) -> f64 {
    let (all, fewer) = ((wins + losses) as f64, wins.min(losses));
    let log_factorial = |count: f64| libm::lgamma(count + 1.0);
    let log_last = log_factorial(all) - log_factorial(fewer as f64) - log_factorial(all - fewer as f64) - all * LN_2;
    let (mut term, mut tail) = (libm::exp(log_last), 0.0);
    for count in (0..=fewer).rev() {
        tail += term;
        term *= count as f64 / (all - count as f64 + 1.0);
    }
    if wins.abs_diff(losses) <= 1 { 1.0 } else { 2.0 * tail }
}

/// Holm's correction: each p-value, made the chance that any of them is so small by luck.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut floor) = (vec![1.0; p_values.len()], 0.0);
    for (rank, &test) in order.iter().enumerate() {
        floor = f64::max(floor, p_values[test] * (p_values.len() - rank) as f64).min(1.0);
        corrected[test] = floor;
    }
    corrected
}

/// The mean of differences that come in clusters, each given as its size and its sum. The interval is Student's, on
/// the cluster-robust standard error. It needs two clusters, and some variation between them.
pub fn clustered_mean(clusters: &[(usize, f64)]) -> Option<Estimate> {
    let size = clusters.iter().map(|cluster| cluster.0).sum::<usize>() as f64;
    let mean = ratio(clusters.iter().map(|cluster| cluster.1).sum(), size)?;
    let squares: f64 = clusters.iter().map(|&(size, sum)| sum - size as f64 * mean).map(|rest| rest * rest).sum();
    let margin = (clusters.len() > 1 && squares > 1e-18).then(|| {
        let freedom = clusters.len() - 1;
        student_quantile(freedom) * (squares * clusters.len() as f64 / freedom as f64).sqrt() / size
    });
    Some(Estimate::of_difference(mean, margin))
}

/// Kendall's tau-b between two scorings of the same things: 1 for the same order, and −1 for its reverse. `None` if
/// either ties them all.
pub fn kendall_tau(first: &[usize], second: &[usize]) -> Option<f64> {
    let (mut agreement, mut untied) = (0_i64, [0_i64; 2]);
    for later in 0..first.len() {
        for earlier in 0..later {
            let [a, b] = [first, second].map(|scores| scores[later].cmp(&scores[earlier]) as i64);
            agreement += a * b;
            untied = [untied[0] + a.abs(), untied[1] + b.abs()];
        }
    }
    ratio(agreement as f64, (untied[0] as f64 * untied[1] as f64).sqrt())
}

/// The chance that a standard normal value lies further from 0 than `z`.
pub(crate) fn normal_tails(z: f64) -> f64 {
    libm::erfc(z.abs() / SQRT_2)
}

fn student_quantile(freedom: usize) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        *(if student_centre(middle, freedom) < 1.0 - LEVEL { &mut low } else { &mut high }) = middle;
    }
    (freedom as f64).sqrt() * libm::tan(low)
}

/// The chance that |t| is under √freedom × tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4.
fn student_centre(angle: f64, freedom: usize) -> f64 {
    let ((sin, cos), is_odd) = (libm::sincos(angle), freedom % 2 == 1);
    let (mut term, mut sum) = (if is_odd { cos } else { 1.0 }, 0.0);
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { FRAC_2_PI * (angle + sin * sum) } else { sin * sum }
}
