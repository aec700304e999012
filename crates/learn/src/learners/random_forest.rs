//! The random forest, which also serves for costs and proximities.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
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
            ..TreeLimits::default()
        }
    }

    /// For trees whose nodes inherit columns, and so by default draw only half as many.
    pub(crate) fn inheriting_limits(&self, width: usize) -> TreeLimits {
        let limits = self.limits(width);
        let columns_tried = limits.columns_tried.div_ceil(if self.feature_share > 0.0 { 1 } else { 2 });
        TreeLimits { columns_tried, inherits: true, ..limits }
    }
}

impl Learner for ForestParams {
    type Model = Forest;

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Forest> {
        let (matrix, mut votes) = (examples.matrix, vec![(0.0, 0.0); examples.matrix.height()]);
        let vote = |tree: &BinnedTree, out_of_bag: &mut [u32]| {
            tree.route(matrix, out_of_bag, |value, rows| {
                for &row in rows {
                    let (sum, count) = votes[row as usize];
                    votes[row as usize] = (sum + f64::from(value), count + 1.0);
                }
            });
        };
        let model = Forest::grow(self.trees, self.limits(matrix.width()), examples, random, |it| it.target, vote);
        // NaN for a sample that every tree saw.
        let held_out = examples.samples.iter().map(|sample| votes[sample.row as usize]).map(|(sum, count)| sum / count);
        Fit { model, held_out: Some(held_out.collect()) }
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
    /// Grows each tree on a bootstrap of whole groups. Splits fit the samples' targets, and leaves hold the mean of
    /// `value`. `grown` is told of each tree, with the rows that it did not see.
    pub(crate) fn grow(
        count: usize,
        limits: TreeLimits,
        Examples { matrix, groups, samples, trees }: &Examples,
        random: &mut Random,
        value: impl Fn(&Sample) -> f32,
        mut grown: impl FnMut(&BinnedTree, &mut [u32]),
    ) -> Self {
        let bootstrap = Bootstrap::new(&samples.iter().map(|sample| groups[sample.row as usize]).collect::<Vec<_>>());
        let values: Vec<f32> = samples.iter().map(&value).collect();
        let series = trees.series(matrix, random, ("forest", limits, samples, groups, values));
        let tree = |place| {
            let mut random = random.fork();
            let (mut bag, mut out_of_bag) = bootstrap.draw(samples, &mut random);
            let leaf = |leaf: &[Sample]| leaf_mean(leaf, &value);
            let tree = series.tree(place, || BinnedTree::grow(matrix, &mut bag, limits, &mut random, leaf));
            grown(&tree, &mut out_of_bag);
            tree
        };
        Self { trees: (0..count).map(tree).collect() }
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

    /// The samples that are drawn, each as heavy as it was drawn often, and the rows of the others.
    pub(crate) fn draw(&self, samples: &[Sample], random: &mut Random) -> (Vec<Sample>, Vec<u32>) {
        let mut times = vec![0.0; self.groups];
        (0..self.groups).for_each(|_| times[random.below(self.groups)] += 1.0);
        let (mut bag, mut others, mut drawn) = (samples.to_vec(), vec![0; samples.len()], 0);
        for (place, (sample, &group)) in samples.iter().zip(&self.group_of).enumerate() {
            // Writing to both lists costs less than a branch that cannot be predicted.
            bag[drawn] = Sample { weight: sample.weight * times[group], ..*sample };
            others[place - drawn] = sample.row;
            drawn += usize::from(times[group] > 0.0);
        }
        bag.truncate(drawn);
        others.truncate(samples.len() - drawn);
        (bag, others)
    }
}
