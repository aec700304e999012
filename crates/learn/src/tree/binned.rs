//! A tree: how it is grown, read and saved.

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::split::{BestColumns, Rule, Sample, SplitSearch, TreeLimits};
use crate::encoding::Matrix;

/// A grown tree. Nodes lie in pre-order, so a split's left child follows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "SavedTree", try_from = "SavedTree")]
pub struct BinnedTree {
    nodes: Vec<TreeNode>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TreeNode {
    Leaf(f32),
    Split { rule: Rule, to_right: u32 },
}

/// A tree as a few lists, since a model has too many nodes to name each one's fields.
#[derive(Default, Serialize, Deserialize)]
struct SavedTree {
    /// For each node, the column that it splits on, or `None` for a leaf.
    columns: Vec<Option<u32>>,
    /// For each split, its cut and whether a missing value goes left.
    cuts: Vec<u8>,
    missing_goes_left: Vec<bool>,
    leaves: Vec<f32>,
}

impl From<BinnedTree> for SavedTree {
    fn from(tree: BinnedTree) -> Self {
        let mut saved = Self::default();
        for node in tree.nodes {
            match node {
                TreeNode::Leaf(value) => {
                    saved.columns.push(None);
                    saved.leaves.push(value);
                }
                TreeNode::Split { rule, .. } => {
                    saved.columns.push(Some(rule.column));
                    saved.cuts.push(rule.cut);
                    saved.missing_goes_left.push(rule.missing_goes_left);
                }
            }
        }
        saved
    }
}

impl TryFrom<SavedTree> for BinnedTree {
    type Error = &'static str;

    fn try_from(saved: SavedTree) -> Result<Self, Self::Error> {
        const BROKEN: &str = "a tree's nodes do not fit together";
        let (mut rules, mut leaves) = (saved.cuts.into_iter().zip(saved.missing_goes_left), saved.leaves.into_iter());
        let (mut nodes, mut lacking_right) = (Vec::with_capacity(saved.columns.len()), Vec::new());
        for (here, column) in saved.columns.into_iter().enumerate() {
            if let Some(TreeNode::Leaf(_)) = nodes.last() {
                link_right(&mut nodes, lacking_right.pop().ok_or(BROKEN)?);
            }
            nodes.push(match column {
                None => TreeNode::Leaf(leaves.next().ok_or(BROKEN)?),
                Some(column) => {
                    let (cut, missing_goes_left) = rules.next().ok_or(BROKEN)?;
                    lacking_right.push(here);
                    TreeNode::Split { rule: Rule { column, cut, missing_goes_left }, to_right: 0 }
                }
            });
        }
        if nodes.is_empty() || !lacking_right.is_empty() { Err(BROKEN) } else { Ok(Self { nodes }) }
    }
}

/// Makes the node that is added next the right child of `parent`.
fn link_right(nodes: &mut [TreeNode], parent: usize) {
    let distance = (nodes.len() - parent) as u32;
    if let TreeNode::Split { to_right, .. } = &mut nodes[parent] {
        *to_right = distance;
    }
}

impl BinnedTree {
    /// Grows a tree on `samples`, which it reorders. `leaf` gives the value of the samples in a leaf.
    pub fn grow(
        matrix: &Matrix,
        samples: &mut [Sample],
        limits: TreeLimits,
        random: &mut Random,
        mut leaf: impl FnMut(&[Sample]) -> f32,
    ) -> Self {
        let mut search = SplitSearch::new(matrix, samples, limits);
        let mut nodes = Vec::new();
        // A stack and not recursion, since a tree may be as deep as it has rows.
        let mut pending = vec![(samples, 0, None, BestColumns::default())];
        while let Some((samples, depth, right_child_of, mut best_columns)) = pending.pop() {
            let here = nodes.len();
            if let Some(parent) = right_child_of {
                link_right(&mut nodes, parent);
            }
            let may_split = limits.max_depth == 0 || depth < limits.max_depth;
            match may_split.then(|| search.best_rule(samples, &mut best_columns, random)).flatten() {
                None => nodes.push(TreeNode::Leaf(leaf(samples))),
                Some(rule) => {
                    nodes.push(TreeNode::Split { rule, to_right: 0 });
                    let (left, right) = partition(samples, |sample| sample.row, matrix, rule);
                    pending.push((right, depth + 1, Some(here), best_columns));
                    pending.push((left, depth + 1, None, best_columns));
                }
            }
        }
        Self { nodes }
    }

    /// Sorts `rows` into leaves, and tells `leaf` each one's value and rows. For many rows it beats [`Self::value`].
    pub fn route(&self, matrix: &Matrix, rows: &mut [u32], mut leaf: impl FnMut(f32, &[u32])) {
        let mut pending = vec![(0, rows)];
        while let Some((at, rows)) = pending.pop() {
            match self.nodes[at] {
                _ if rows.is_empty() => {}
                TreeNode::Leaf(value) => leaf(value, rows),
                TreeNode::Split { rule, to_right } => {
                    let (left, right) = partition(rows, |&row| row, matrix, rule);
                    pending.extend([(at + to_right as usize, right), (at + 1, left)]);
                }
            }
        }
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The value of the leaf that a row falls in.
    pub fn value(&self, bins: &[u8]) -> f32 {
        let mut at = 0;
        loop {
            match self.nodes[at] {
                TreeNode::Leaf(value) => return value,
                TreeNode::Split { rule, .. } if rule.goes_left(bins[rule.column as usize]) => at += 1,
                TreeNode::Split { to_right, .. } => at += to_right as usize,
            }
        }
    }
}

/// The weighted mean of `value` over `samples`, cut to three digits so that saved trees pack well.
pub fn leaf_mean(samples: &[Sample], value: impl Fn(&Sample) -> f32) -> f32 {
    const DROPPED_BITS: u32 = 16;
    let weight: f64 = samples.iter().map(|sample| f64::from(sample.weight)).sum();
    let sum: f64 = samples.iter().map(|s| f64::from(s.weight) * f64::from(value(s))).sum();
    let mean = if weight > 0.0 { (sum / weight) as f32 } else { 0.0 };
    f32::from_bits((mean.to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS << DROPPED_BITS)
}

fn partition<'a, T>(
    samples: &'a mut [T],
    row: impl Fn(&T) -> u32,
    matrix: &Matrix,
    rule: Rule,
) -> (&'a mut [T], &'a mut [T]) {
    let bins = matrix.column(rule.column as usize);
    let mut left = 0;
    for at in 0..samples.len() {
        // Always swapping costs less than a branch that cannot be predicted.
        let goes_left = rule.goes_left(bins[row(&samples[at]) as usize]);
        samples.swap(left, at);
        left += usize::from(goes_left);
    }
    samples.split_at_mut(left)
}

#[cfg(test)]
mod tests {
    use smartcore::linalg::basic::matrix::DenseMatrix;
    use smartcore::tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters};

    use super::*;
    use crate::encoding::Encoding;

    fn fitted(rows: &[Vec<f64>], targets: &[f64], weights: &[f64], max_depth: usize) -> Vec<f64> {
        let rows: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
        let columns: Vec<usize> = (0..rows[0].len()).collect();
        let matrix = Encoding::fit(&rows, &columns).encode(&rows);
        let sample = |row: usize| Sample { row: row as u32, weight: weights[row] as f32, target: targets[row] as f32 };
        let mut samples: Vec<Sample> = (0..rows.len()).map(sample).collect();
        let limits = TreeLimits { columns_tried: usize::MAX, max_depth, min_leaf: 1, ..TreeLimits::default() };
        let leaf = |samples: &[Sample]| leaf_mean(samples, |sample| sample.target);
        let tree = BinnedTree::grow(&matrix, &mut samples, limits, &mut Random::new(1, "tree"), leaf);
        let value = |row: usize| tree.value(matrix.row(row).bins);
        tree.route(&matrix, &mut Vec::from_iter(0..rows.len() as u32), |routed, rows| {
            assert!(rows.iter().all(|&row| value(row as usize) == routed));
        });
        (0..rows.len()).map(|row| f64::from(value(row))).collect()
    }

    /// With fewer distinct values than bins, binning loses nothing and the two must agree.
    #[test]
    fn it_grows_the_same_weighted_tree_as_smartcore() {
        for seed in 0..10 {
            let mut random = Random::new(seed, "oracle");
            let rows: Vec<Vec<f64>> = (0..300).map(|_| (0..5).map(|_| random.below(40) as f64).collect()).collect();
            let targets: Vec<f64> = rows.iter().map(|row| (row[0] - row[1]).abs() / 40.0 + random.unit()).collect();
            let weights: Vec<f64> = rows.iter().map(|_| 0.5 + 3.0 * random.unit()).collect();

            let x = DenseMatrix::from_2d_vec(&rows).unwrap();
            // smartcore counts the root as a level.
            let parameters = DecisionTreeRegressorParameters::default().with_max_depth(4);
            let oracle = DecisionTreeRegressor::fit_with_weights(&x, &targets, &weights, parameters).unwrap();
            for (ours, theirs) in fitted(&rows, &targets, &weights, 3).iter().zip(oracle.predict(&x).unwrap()) {
                assert!((ours - theirs).abs() < 0.005 * theirs, "seed {seed}: {ours} against {theirs}");
            }
        }
    }

    #[test]
    fn missing_values_go_to_the_side_that_they_resemble() {
        let rows = [1.0, 2.0, 3.0, 4.0, f64::NAN, f64::NAN].map(|value| vec![value]);
        for targets in [[1., 1., 0., 0., 1., 1.], [0., 0., 1., 1., 1., 1.], [0., 0., 0., 0., 1., 1.]] {
            assert_eq!(fitted(&rows, &targets, &[1.0; 6], 1), targets);
        }
    }

    #[test]
    fn a_saved_tree_with_too_few_or_too_many_nodes_is_refused() {
        let read = |columns: &[Option<u32>]| {
            let (cuts, missing_goes_left, leaves) = (vec![0; 2], vec![true; 2], vec![0.0, 1.0]);
            BinnedTree::try_from(SavedTree { columns: columns.to_vec(), cuts, missing_goes_left, leaves })
        };
        assert_eq!(read(&[Some(0), None, None]).unwrap().value(&[1]), 1.0);
        for columns in [&[][..], &[Some(0), None], &[None, None], &[Some(0), Some(0), None, None, None]] {
            assert!(read(columns).is_err(), "{columns:?}");
        }
    }

    #[test]
    fn a_split_that_gains_nothing_can_lead_to_one_that_does() {
        let rows = [[0., 0.], [0., 1.], [1., 0.], [1., 1.]].map(Vec::from);
        assert_eq!(fitted(&rows, &[0., 1., 1., 0.], &[1.0; 4], 0), [0., 1., 1., 0.]);
    }
}
