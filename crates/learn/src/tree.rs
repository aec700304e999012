//! The one tree grower, under the decision tree, the forests and boosting.
//!
//! It fits weighted least squares on binned columns. On 0/1 targets that is the Gini criterion, and
//! on Newton steps weighted by curvature it is boosting's.

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::encoding::{BINS, MISSING, Matrix};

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

#[derive(Clone, Copy, Debug, PartialEq)]
struct Rule {
    column: u32,
    /// The last bin that goes left.
    cut: u8,
    missing_goes_left: bool,
}

impl Rule {
    fn goes_left(self, bin: u8) -> bool {
        bin <= self.cut || (bin == MISSING && self.missing_goes_left)
    }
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

/// A row of the matrix, as one tree sees it.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub row: u32,
    pub weight: f32,
    pub target: f32,
}

/// How far a tree may grow.
#[derive(Clone, Copy, Debug)]
pub struct TreeLimits {
    /// The varying columns, drawn at random, that compete for each split.
    pub columns_tried: usize,
    /// 0 for no limit.
    pub max_depth: usize,
    pub min_leaf: usize,
    /// Added to each side's weight, which makes light leaves less attractive.
    pub l2: f64,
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
        let mut search = SplitSearch::new(matrix, limits);
        let mut nodes = Vec::new();
        // A stack and not recursion, since a tree may be as deep as it has rows.
        let mut pending: Vec<(&mut [Sample], usize, Option<usize>)> = vec![(samples, 0, None)];
        while let Some((samples, depth, right_child_of)) = pending.pop() {
            let here = nodes.len();
            if let Some(parent) = right_child_of {
                link_right(&mut nodes, parent);
            }
            let may_split = limits.max_depth == 0 || depth < limits.max_depth;
            match may_split.then(|| search.best_rule(samples, random)).flatten() {
                None => nodes.push(TreeNode::Leaf(leaf(samples))),
                Some(rule) => {
                    nodes.push(TreeNode::Split { rule, to_right: 0 });
                    let (left, right) = partition(samples, matrix, rule);
                    pending.push((right, depth + 1, Some(here)));
                    pending.push((left, depth + 1, None));
                }
            }
        }
        Self { nodes }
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

fn partition<'a>(samples: &'a mut [Sample], matrix: &Matrix, rule: Rule) -> (&'a mut [Sample], &'a mut [Sample]) {
    let bins = matrix.column(rule.column as usize);
    let mut left = 0;
    for at in 0..samples.len() {
        // Always swapping costs less than a branch that cannot be predicted.
        let goes_left = rule.goes_left(bins[samples[at].row as usize]);
        samples.swap(left, at);
        left += usize::from(goes_left);
    }
    samples.split_at_mut(left)
}

/// Weight, weighted target, count and padding: one vector addition a sample.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Sums([f32; 4]);

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }

    fn weight(self) -> f32 {
        self.0[0]
    }

    fn count(self) -> f32 {
        self.0[2]
    }
}

/// Columns that are summed in one pass. In a sparse column each addition waits for the last, so the others fill the gaps.
const TOGETHER: usize = 4;

/// The search for a node's best split, with the buffers that nodes share.
struct SplitSearch<'a> {
    matrix: &'a Matrix,
    limits: TreeLimits,
    columns: Vec<u32>,
    rows: Vec<u32>,
    terms: Vec<Sums>,
    /// All zero between columns.
    histograms: [[Sums; BINS]; TOGETHER],
}

impl<'a> SplitSearch<'a> {
    fn new(matrix: &'a Matrix, limits: TreeLimits) -> Self {
        let columns = (0..matrix.width() as u32).collect();
        let histograms = [[Sums::default(); BINS]; TOGETHER];
        Self { matrix, limits, columns, rows: Vec::new(), terms: Vec::new(), histograms }
    }

    fn best_rule(&mut self, samples: &[Sample], random: &mut Random) -> Option<Rule> {
        let is_pure = samples.iter().all(|sample| sample.target == samples[0].target);
        if is_pure || samples.len() < 2 * self.limits.min_leaf {
            return None;
        }
        self.rows.clear();
        self.rows.extend(samples.iter().map(|sample| sample.row));
        self.terms.clear();
        self.terms.extend(samples.iter().map(|s| Sums([s.weight, s.weight * s.target, 1.0, 0.0])));
        let total = self.terms.iter().fold(Sums::default(), |sum, &term| sum.plus(term));

        // With a penalty a split must pay for it. Without one, a split that gains nothing may still
        // open the way to one that does.
        let unsplit = Fraction::of(total, self.limits.l2);
        let mut best = (if self.limits.l2 > 0.0 { unsplit } else { Fraction::NONE }, None);
        let (mut drawn, mut tried) = (0, 0);
        while drawn < self.columns.len() && tried < self.limits.columns_tried.max(1) {
            let many = (self.columns.len() - drawn).min(self.limits.columns_tried - tried) >= TOGETHER;
            let try_next = if many { Self::try_next::<TOGETHER> } else { Self::try_next::<1> };
            tried += try_next(self, drawn, total, random, &mut best);
            drawn += if many { TOGETHER } else { 1 };
        }
        best.1
    }

    /// Draws `N` more columns and scans them. Returns how many of them vary in this node.
    fn try_next<const N: usize>(
        &mut self,
        drawn: usize,
        total: Sums,
        random: &mut Random,
        best: &mut BestSplit,
    ) -> usize {
        let columns: [u32; N] = std::array::from_fn(|next| {
            let pick = drawn + next + random.below(self.columns.len() - drawn - next);
            self.columns.swap(drawn + next, pick);
            self.columns[drawn + next]
        });
        // Most nodes are small, so only the bins that hold a sample are visited.
        let (bins, mut occupied) = (columns.map(|column| self.matrix.column(column as usize)), [0u64; N]);
        for (&row, &term) in self.rows.iter().zip(&self.terms) {
            for ((bins, histogram), occupied) in bins.iter().zip(&mut self.histograms).zip(&mut occupied) {
                let bin = usize::from(bins[row as usize]) % BINS;
                histogram[bin] = histogram[bin].plus(term);
                *occupied |= 1 << bin;
            }
        }
        for (place, (column, occupied)) in columns.into_iter().zip(occupied).enumerate() {
            if occupied.count_ones() > 1 {
                self.scan(column, &self.histograms[place], occupied, total, best);
            }
            members(occupied).for_each(|bin| self.histograms[place][bin] = Sums::default());
        }
        occupied.iter().filter(|bins| bins.count_ones() > 1).count()
    }

    fn scan(&self, column: u32, histogram: &[Sums; BINS], occupied: u64, total: Sums, best: &mut BestSplit) {
        let (min_leaf, l2) = (self.limits.min_leaf.max(1) as f32, self.limits.l2);
        let missing = histogram[usize::from(MISSING)];
        let has_missing = occupied >> MISSING == 1;
        for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
            let mut left = if missing_left { missing } else { Sums::default() };
            for bin in members(occupied & !(1 << MISSING)) {
                left = left.plus(histogram[bin]);
                let right = total.minus(left);
                if right.count() < min_leaf {
                    break;
                }
                let merit = Fraction::of(left, l2).plus(Fraction::of(right, l2));
                if merit.exceeds(best.0) && left.count() >= min_leaf {
                    // Cut in the middle of the empty bins, as unseen values may fall there.
                    let next = bin + 1 + (occupied >> (bin + 1)).trailing_zeros() as usize;
                    let cut = if next >= usize::from(MISSING) { MISSING - 1 } else { ((bin + next - 1) / 2) as u8 };
                    let missing_goes_left = if has_missing { missing_left } else { left.weight() > right.weight() };
                    *best = (merit, Some(Rule { column, cut, missing_goes_left }));
                }
            }
        }
    }
}

type BestSplit = (Fraction, Option<Rule>);

/// Squared error explained, kept as a fraction since division would be the slowest step of a scan.
#[derive(Clone, Copy)]
struct Fraction {
    above: f64,
    below: f64,
}

impl Fraction {
    const NONE: Self = Self { above: -1.0, below: 1.0 };

    fn of(sums: Sums, l2: f64) -> Self {
        let (weight, target) = (f64::from(sums.0[0]), f64::from(sums.0[1]));
        Self { above: target * target, below: weight + l2 }
    }

    fn plus(self, other: Self) -> Self {
        let above = self.above * other.below + other.above * self.below;
        Self { above, below: self.below * other.below }
    }

    fn exceeds(self, other: Self) -> bool {
        self.above * other.below > other.above * self.below && self.below > 0.0
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize % BINS);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use smartcore::linalg::basic::matrix::DenseMatrix;
    use smartcore::tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters};

    use super::super::encoding::Encoding;
    use super::*;

    fn fitted(rows: &[Vec<f64>], targets: &[f64], weights: &[f64], max_depth: usize) -> Vec<f64> {
        let rows: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
        let columns: Vec<usize> = (0..rows[0].len()).collect();
        let matrix = Encoding::fit(&rows, &columns).encode(&rows);
        let sample = |row: usize| Sample { row: row as u32, weight: weights[row] as f32, target: targets[row] as f32 };
        let mut samples: Vec<Sample> = (0..rows.len()).map(sample).collect();
        let limits = TreeLimits { columns_tried: usize::MAX, max_depth, min_leaf: 1, l2: 0.0 };
        let leaf = |samples: &[Sample]| leaf_mean(samples, |sample| sample.target);
        let tree = BinnedTree::grow(&matrix, &mut samples, limits, &mut Random::new(1, "tree"), leaf);
        (0..rows.len()).map(|row| f64::from(tree.value(matrix.row(row).bins))).collect()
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
