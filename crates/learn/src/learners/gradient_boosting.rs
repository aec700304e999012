//! Gradient-boosted trees: each tree is one Newton step on the weighted log loss.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::{logit, sigmoid};
use crate::tree::{BinnedTree, Sample, TreeLimits};

parameters! {
    /// `[training.gradient_boosting]`
    pub struct BoostingParams {
        rounds: usize = 100 => 1..=10_000,
        learning_rate: f64 = 0.05 => 1e-6..=1.0,
        max_depth: usize = 4 => 1..=64,
        /// The fewest bugs in a leaf.
        min_leaf: usize = 5 => 1..=1_000_000,
        /// The share of the features that compete for each split.
        feature_share: f64 = 0.2 => 1e-6..=1.0,
        /// Shrinks the values of light leaves.
        l2: f64 = 1.0 => 1e-6..=1e6,
    }
}

/// Trees whose answers add up to log odds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boosted {
    start: f64,
    trees: Vec<BinnedTree>,
}

impl Predict for Boosted {
    fn predict(&self, row: EncodedRow) -> f64 {
        sigmoid(self.start + self.trees.iter().map(|tree| f64::from(tree.value(row.bins))).sum::<f64>())
    }
}

impl Learner for BoostingParams {
    type Model = Boosted;

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Boosted> {
        let columns_tried = (examples.matrix.width() as f64 * self.feature_share).ceil() as usize;
        let limits = TreeLimits {
            columns_tried,
            max_depth: self.max_depth,
            min_leaf: self.min_leaf,
            l2: self.l2,
            inherits: false,
        };
        let weight = |sample: &Sample| f64::from(sample.weight);
        let good: f64 = examples.samples.iter().filter(|sample| sample.target > 0.0).map(weight).sum();
        let start = logit(good / examples.samples.iter().map(weight).sum::<f64>());
        let mut log_odds = vec![start; examples.matrix.height()];
        let mut trees = Vec::with_capacity(self.rounds);
        let series =
            examples.trees.series(examples.matrix, random, ("boosting", limits, &examples.samples, self.learning_rate));
        let mut rows: Vec<u32> = examples.samples.iter().map(|sample| sample.row).collect();
        for round in 0..self.rounds {
            let newton_step = |sample: &Sample| {
                let chance = sigmoid(log_odds[sample.row as usize]);
                let curvature = (chance * (1.0 - chance)).max(1e-6);
                let target = ((f64::from(sample.target) - chance) / curvature) as f32;
                Sample { row: sample.row, weight: sample.weight * curvature as f32, target }
            };
            let leaf = |leaf: &[Sample]| {
                let weight: f64 = leaf.iter().map(weight).sum();
                let pull: f64 = leaf.iter().map(|sample| f64::from(sample.weight * sample.target)).sum();
                (self.learning_rate * pull / (weight + self.l2)) as f32
            };
            let mut random = random.fork();
            let tree = series.tree(round, || {
                let mut steps: Vec<Sample> = examples.samples.iter().map(newton_step).collect();
                BinnedTree::grow(examples.matrix, &mut steps, limits, &mut random, leaf)
            });
            tree.route(examples.matrix, &mut rows, |value, rows| {
                rows.iter().for_each(|&row| log_odds[row as usize] += f64::from(value));
            });
            trees.push(tree);
        }
        Boosted { start, trees }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        let depths = [self.max_depth, self.max_depth.div_ceil(2), self.max_depth + 2];
        depths.map(|max_depth| Self { max_depth, ..self.clone() }).into()
    }
}
