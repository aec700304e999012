//! Predicts what an attempt will cost, from costs of which some are only lower bounds.
//!
//! Costs span four orders of magnitude, so the trees split on a damped scale. Budgets are spent in
//! plain units, so the leaves hold plain means.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use super::encoding::EncodedRow;
use super::learner::{Examples, Predict};
use super::learners::random_forest::{Forest, ForestParams};
use super::training_rows::TrainingRows;
use super::tree::Sample;

parameters! {
    /// `[training.cost]`
    pub struct CostParams {
        trees: usize = 20 => 1..=10_000,
        /// The fewest bugs in a leaf.
        min_leaf: usize = 5 => 1..=1_000_000,
        /// The share of the features that are drawn for each split; 0 for half the square root of their number.
        feature_share: f64 = 0.0 => 0.0..=1.0,
        /// The seconds that a time-out costs when its time was not recorded.
        time_limit: f64 = 7200.0 => 0.0..=1e9,
    }
}

impl CostParams {
    fn forest(&self) -> ForestParams {
        ForestParams { trees: self.trees, min_leaf: self.min_leaf, max_depth: 0, feature_share: self.feature_share }
    }
}

/// What one attempt cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observed {
    pub cost: f64,
    /// It was cut short, and would have cost more.
    pub censored: bool,
}

/// Gives a row's expected cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostModel {
    forest: Forest,
    /// The trees work in shares of the largest cost, whatever its unit.
    scale: f64,
}

impl CostModel {
    /// Fits the rows that have a cost; `None` if none has.
    pub fn fit(params: &CostParams, rows: &TrainingRows, costs: &[Option<Observed>], random: &Random) -> Option<Self> {
        let (places, observed): (Vec<usize>, Vec<Observed>) =
            costs.iter().enumerate().filter_map(|(row, cost)| Some((row, (*cost)?))).unzip();
        let completed = complete(&observed);
        let scale = completed.iter().copied().max_by(f64::total_cmp)?.max(f64::MIN_POSITIVE);
        let mut shares = vec![0.0; costs.len()];
        let mut samples = Vec::with_capacity(places.len());
        for (&row, cost) in places.iter().zip(completed) {
            shares[row] = (cost / scale) as f32;
            samples.push(Sample { row: row as u32, weight: 1.0, target: libm::log1pf(shares[row] * 1000.0) });
        }
        let share = |sample: &Sample| shares[sample.row as usize];
        let limits = params.forest().inheriting_limits(rows.matrix.width());
        let examples = Examples::new(rows, samples);
        let forest = Forest::grow(params.trees, limits, &examples, &mut random.clone(), share, |_, _| {});
        Some(Self { forest, scale })
    }

    pub fn expected(&self, row: EncodedRow) -> f64 {
        self.forest.predict(row) * self.scale
    }
}

/// Replaces each censored cost by the mean of the attempts that outlasted it, themselves completed.
/// That is the Kaplan-Meier estimate of its true cost, held to the longest attempt that finished:
/// nothing is known beyond that, and a time limit ends the spending there anyway.
fn complete(observed: &[Observed]) -> Vec<f64> {
    let horizon = observed.iter().filter(|seen| !seen.censored).map(|seen| seen.cost).fold(0.0, f64::max);
    let mut longest_first: Vec<usize> = (0..observed.len()).collect();
    longest_first.sort_by(|&a, &b| observed[b].cost.total_cmp(&observed[a].cost));

    let mut completed = vec![0.0; observed.len()];
    let (mut sum, mut count) = (0.0, 0.0);
    for equals in longest_first.chunk_by(|&a, &b| observed[a].cost == observed[b].cost) {
        let beyond = if count > 0.0 { sum / count } else { 0.0 };
        for &at in equals {
            let Observed { cost, censored } = observed[at];
            completed[at] = if censored { cost.max(beyond) } else { cost };
            sum += completed[at].min(horizon);
            count += 1.0;
        }
    }
    completed
}

#[cfg(test)]
mod tests {
    use super::super::Encoding;
    use super::*;

    fn seen(cost: f64, censored: bool) -> Observed {
        Observed { cost, censored }
    }

    #[test]
    fn completed_costs_have_the_kaplan_meier_mean() {
        let observed = [seen(1.0, false), seen(2.0, true), seen(3.0, false), seen(4.0, true), seen(8.0, false)];
        assert_eq!(complete(&observed), [1.0, 19.0 / 3.0, 3.0, 8.0, 8.0]);
        // Survival is 1 until 1, 4/5 until 3, and 4/5 × 2/3 until 8.
        let area = 1.0 + 2.0 * 0.8 + 5.0 * 0.8 * 2.0 / 3.0;
        assert!((complete(&observed).iter().sum::<f64>() / 5.0 - area).abs() < 1e-12);
    }

    #[test]
    fn a_time_out_that_outlasts_every_finished_attempt_costs_what_it_took() {
        assert_eq!(complete(&[seen(5.0, false), seen(60.0, true), seen(70.0, true)]), [5.0, 60.0, 70.0]);
    }

    #[test]
    fn early_time_outs_do_not_make_a_slow_tool_look_fast() {
        let values: Vec<f64> = (0..200).map(|row| f64::from(row % 2)).collect();
        let table: Vec<&[f64]> = values.chunks(1).collect();
        let rows = TrainingRows::new(Encoding::fit(&table, &[0]).encode(&table));
        let costs = [seen(10.0, false), seen(1000.0, false), seen(10.0, false), seen(100.0, true)];
        let costs: Vec<_> = costs.into_iter().cycle().take(200).map(Some).collect();
        let model = CostModel::fit(&CostParams::default(), &rows, &costs, &Random::new(1, "cost")).unwrap();
        assert!((model.expected(rows.matrix.row(0)) - 10.0).abs() < 0.1);
        assert!((model.expected(rows.matrix.row(1)) - 1000.0).abs() < 10.0);
        assert_eq!(CostModel::fit(&CostParams::default(), &rows, &[None; 200], &Random::new(1, "cost")), None);
    }
}
