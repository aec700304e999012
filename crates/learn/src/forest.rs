//! The random forest and the single decision tree, which is a forest of one without the chance.

use eapr_base::error::BadParameter;
use eapr_base::random::Random;
use serde::{Deserialize, Serialize};

use super::encoding::Matrix;
use super::tree::{Limits, Sample, Tree, leaf_mean};
use super::{Examples, Fit, Learner, Predictor, check};

/// `[training.random_forest]`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForestParams {
    pub trees: usize,
    /// The fewest bugs in a leaf.
    pub min_leaf: usize,
    /// 0 for no limit.
    pub max_depth: usize,
    /// The share of the features that compete for each split; 0 for the square root of their number.
    pub feature_share: f64,
}

impl Default for ForestParams {
    fn default() -> Self {
        Self { trees: 100, min_leaf: 3, max_depth: 0, feature_share: 0.0 }
    }
}

impl ForestParams {
    pub(super) fn limits(&self, width: usize) -> Limits {
        let width = width as f64;
        let tried = if self.feature_share > 0.0 { (width * self.feature_share).ceil() } else { width.sqrt() };
        Limits { columns_tried: (tried as usize).max(1), max_depth: self.max_depth, min_leaf: self.min_leaf, l2: 0.0 }
    }
}

impl Learner for ForestParams {
    fn check(&self) -> Result<(), BadParameter> {
        check::between("trees", self.trees, 1, 10_000)?;
        check::between("min_leaf", self.min_leaf, 1, 1_000_000)?;
        check::between("feature_share", self.feature_share, 0.0, 1.0)
    }

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit {
        let (matrix, samples) = (examples.matrix, &examples.samples);
        let (forest, out_of_bag) = Forest::grow(self, matrix, samples, examples.groups, random, |s| s.target);
        Fit { predictor: Predictor::Forest(forest), held_out: Some(out_of_bag) }
    }

    fn candidates(&self) -> Vec<Box<dyn Learner>> {
        let with = |factor| Box::new(Self { min_leaf: self.min_leaf * factor, ..self.clone() }) as _;
        [1, 3, 9].map(with).into()
    }
}

/// `[training.decision_tree]`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeParams {
    /// The fewest bugs in a leaf.
    pub min_leaf: usize,
    /// 0 for no limit.
    pub max_depth: usize,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self { min_leaf: 1, max_depth: 0 }
    }
}

impl Learner for TreeParams {
    fn check(&self) -> Result<(), BadParameter> {
        check::between("min_leaf", self.min_leaf, 1, 1_000_000)
    }

    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit {
        let Self { min_leaf, max_depth } = *self;
        let limits = Limits { columns_tried: usize::MAX, max_depth, min_leaf, l2: 0.0 };
        let leaf = |samples: &[Sample]| leaf_mean(samples, |sample| sample.target);
        let tree = Tree::grow(examples.matrix, &mut examples.samples.clone(), limits, random, leaf);
        Predictor::Forest(Forest { trees: vec![tree] }).into()
    }

    fn candidates(&self) -> Vec<Box<dyn Learner>> {
        let with = |factor| Box::new(Self { min_leaf: self.min_leaf * factor, ..self.clone() }) as _;
        [1, 5, 25].map(with).into()
    }
}

/// Trees whose answers are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<Tree>,
}

impl Forest {
    /// Grows each tree on a bootstrap of whole `groups`. Splits fit the samples' targets, and leaves
    /// hold the mean of `value`. Also gives each sample's prediction by the trees that did not see its
    /// group, or NaN if all did.
    pub(super) fn grow(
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
            let tree = Tree::grow(matrix, &mut bag, limits, random, |leaf| leaf_mean(leaf, &value));
            for ((sample, &times), (sum, votes)) in samples.iter().zip(&draws).zip(&mut out_of_bag) {
                if times == 0.0 {
                    *sum += f64::from(tree.predict(matrix.row(sample.row as usize).bins));
                    *votes += 1.0;
                }
            }
            trees.push(tree);
        }
        (Self { trees }, out_of_bag.iter().map(|(sum, votes)| sum / votes).collect())
    }

    pub(super) fn predict(&self, bins: &[u8]) -> f64 {
        let sum: f64 = self.trees.iter().map(|tree| f64::from(tree.predict(bins))).sum();
        sum / self.trees.len() as f64
    }
}

/// Draws whole groups of rows, with replacement.
pub(super) struct Bootstrap {
    group_of: Vec<usize>,
    groups: usize,
}

impl Bootstrap {
    pub(super) fn new(groups: &[usize]) -> Self {
        let (group_of, groups) = super::folds::numbered(groups);
        Self { group_of, groups }
    }

    /// How many times each row is drawn.
    pub(super) fn draw(&self, random: &mut Random) -> Vec<f32> {
        let mut times = vec![0.0; self.groups];
        (0..self.groups).for_each(|_| times[random.below(self.groups)] += 1.0);
        self.group_of.iter().map(|&group| times[group]).collect()
    }
}
