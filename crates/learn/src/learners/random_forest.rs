//! The random forest, which also serves for costs and proximities.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::{EncodedRow, Matrix};
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::tree::{BinnedTree, Sample, TreeLimits, leaf_mean};

parameters! {
    /// `[training.random_forest]`
    pub struct ForestParams {
        trees: usize = 100 => 1..=10_000,
        /// The fewest bugs in a leaf.
        min_leaf: usize = 3 => 1..=1_000_000,
        /// 0 for no limit.
        max_depth: usize = 0,
        /// The share of the features that compete for each split; 0 for the square root of their number.
        feature_share: f64 = 0.0 => 0.0..=1.0,
    }
}

impl ForestParams {
    pub(crate) fn limits(&self, width: usize) -> TreeLimits {
        let width = width as f64;
        let tried = if self.feature_share > 0.0 { (width * self.feature_share).ceil() } else { width.sqrt() };
        TreeLimits {
            columns_tried: (tried as usize).max(1),
            max_depth: self.max_depth,
            min_leaf: self.min_leaf,
            l2: 0.0,
        }
    }
}

impl Learner for ForestParams {
    type Model = Forest;

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Forest> {
        let (matrix, samples) = (examples.matrix, &examples.samples);
        let (forest, out_of_bag) = Forest::grow(self, matrix, samples, examples.groups, random, |s| s.target);
        Fit { model: forest, held_out: Some(out_of_bag) }
    }

    fn candidates(&self) -> Vec<Self> {
        [1, 3, 9].map(|factor| Self { min_leaf: self.min_leaf * factor, ..self.clone() }).into()
    }
}

/// Trees whose answers are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<BinnedTree>,
}

impl Forest {
    /// Grows each tree on a bootstrap of whole `groups`. Splits fit the samples' targets, and leaves
    /// hold the mean of `value`. Also gives each sample's prediction by the trees that did not see its
    /// group, or NaN if all did.
    pub(crate) fn grow(
        params: &ForestParams,
        matrix: &Matrix,
        samples: &[Sample],
        groups: &[usize],
        random: &mut Random,
        value: impl Fn(&Sample) -> f32,
    ) -> (Self, Vec<f64>) {
        let limits = params.limits(matrix.width());
        let bootstrap = Bootstrap::new(&samples.iter().map(|sample| groups[sample.row as usize]).collect::<Vec<_>>());
        let mut out_of_bag = vec![(0.0, 0.0); samples.len()];
        let mut trees = Vec::with_capacity(params.trees);
        for _ in 0..params.trees {
            let draws = bootstrap.draw(random);
            let drawn = samples.iter().zip(&draws).filter(|&(_, &times)| times > 0.0);
            let mut bag: Vec<Sample> =
                drawn.map(|(sample, times)| Sample { weight: sample.weight * times, ..*sample }).collect();
            let tree = BinnedTree::grow(matrix, &mut bag, limits, random, |leaf| leaf_mean(leaf, &value));
            for ((sample, &times), (sum, votes)) in samples.iter().zip(&draws).zip(&mut out_of_bag) {
                if times == 0.0 {
                    *sum += f64::from(tree.value(matrix.row(sample.row as usize).bins));
                    *votes += 1.0;
                }
            }
            trees.push(tree);
        }
        (Self { trees }, out_of_bag.iter().map(|(sum, votes)| sum / votes).collect())
    }
}

impl Predict for Forest {
    fn predict(&self, row: EncodedRow) -> f64 {
        let sum: f64 = self.trees.iter().map(|tree| f64::from(tree.value(row.bins))).sum();
        sum / self.trees.len() as f64
    }
}

/// Draws whole groups of rows, with replacement.
pub(crate) struct Bootstrap {
    group_of: Vec<usize>,
    groups: usize,
}

impl Bootstrap {
    pub(crate) fn new(groups: &[usize]) -> Self {
        let (group_of, groups) = crate::folds::numbered(groups);
        Self { group_of, groups }
    }

    /// How many times each row is drawn.
    pub(crate) fn draw(&self, random: &mut Random) -> Vec<f32> {
        let mut times = vec![0.0; self.groups];
        (0..self.groups).for_each(|_| times[random.below(self.groups)] += 1.0);
        self.group_of.iter().map(|&group| times[group]).collect()
    }
}
