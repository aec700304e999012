//! One decision tree, in which every column competes for each split.

use eapr_base::{Random, parameters};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::tree::{BinnedTree, Sample, TreeLimits, leaf_mean};

parameters! {
    /// `[training.decision_tree]`
    pub struct TreeParams {
        /// The fewest bugs in a leaf.
        min_leaf: usize = 1 => 1..=1_000_000,
        /// 0 for no limit.
        max_depth: usize = 0,
    }
}

impl Learner for TreeParams {
    type Model = BinnedTree;

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<BinnedTree> {
        let Self { min_leaf, max_depth } = *self;
        let limits = TreeLimits { columns_tried: usize::MAX, max_depth, min_leaf, ..TreeLimits::default() };
        let leaf = |samples: &[Sample]| leaf_mean(samples, |sample| sample.target);
        BinnedTree::grow(examples.matrix, &mut examples.samples.clone(), limits, random, leaf).into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1, 5, 25].map(|factor| Self { min_leaf: self.min_leaf * factor, ..self.clone() }).into()
    }
}

impl Predict for BinnedTree {
    fn predict(&self, row: EncodedRow) -> f64 {
        f64::from(self.value(row.bins))
    }
}
