//! C4.5, release 8: splits by gain ratio, then prunes by a pessimistic estimate of the errors, with subtree raising
//! (Quinlan, "C4.5: Programs for Machine Learning", 1993, and JAIR 4, 1996).

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::{EncodedRow, Matrix};
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::tree::Sample;

/// Keeps the recursion here, and in serde, within any thread's stack.
const MAX_DEPTH: usize = 100;
/// A simpler tree is preferred even if it is this much worse.
const SLACK: f64 = 0.1;
const EPSILON: f64 = 1e-6;

parameters! {
    /// `[training.c45]`
    pub struct C45Params {
        /// The fewest rows in a leaf.
        min_leaf: usize = 2 => 1..=1_000_000,
        /// A lower one prunes more.
        confidence: f64 = 0.25 => 0.001..=0.5,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct C45 {
    /// The weight of the bad and of the good training rows that come here.
    classes: ClassWeights,
    split: Option<(SplitTest, Box<[C45; 2]>)>,
}

type ClassWeights = [f64; 2];

/// Values up to the threshold go left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SplitTest {
    column: usize,
    threshold: f32,
}

impl Predict for C45 {
    /// A missing value goes both ways, as the training rows did.
    fn predict(&self, row: EncodedRow) -> f64 {
        let Some((test, sides)) = &self.split else { return self.classes[1] / total(self.classes) };
        match test.side(row.values) {
            Some(side) => sides[side].predict(row),
            None => {
                let weights = sides.each_ref().map(|side| total(side.classes));
                (weights[0] * sides[0].predict(row) + weights[1] * sides[1].predict(row)) / total(weights)
            }
        }
    }
}

impl Learner for C45Params {
    type Model = C45;

    fn fit(&self, Examples { matrix, samples, .. }: &Examples, _: &mut Random) -> Fit<C45> {
        let grower = Grower { params: self, matrix, deviate: normal_deviate(self.confidence) };
        grower.prune(grower.grow(samples, 0), samples).into()
    }

    fn candidates(&self) -> Vec<Self> {
        [1, 4, 12].map(|factor| Self { min_leaf: self.min_leaf * factor, ..*self }).into()
    }
}

impl SplitTest {
    fn side(self, values: &[f32]) -> Option<usize> {
        let value = values[self.column];
        (!value.is_nan()).then_some(usize::from(value > self.threshold))
    }
}

struct Grower<'a> {
    params: &'a C45Params,
    matrix: &'a Matrix,
    deviate: f64,
}

struct Cut {
    test: SplitTest,
    gain: f64,
    ratio: f64,
}

impl Grower<'_> {
    fn grow(&self, samples: &[Sample], depth: usize) -> C45 {
        let classes = classes_of(samples);
        let may_split = depth < MAX_DEPTH && errors(classes) > EPSILON;
        let test = may_split.then(|| self.best_test(samples)).flatten();
        let grow = |test| (test, Box::new(self.divide(test, samples).map(|side| self.grow(&side, depth + 1))));
        let tree = C45 { classes, split: test.map(grow) };
        if sum_over_leaves(&tree, &errors) < errors(classes) - 1e-3 { tree } else { C45 { classes, split: None } }
    }

    /// Of the tests whose gain is at least the mean, the one with the best ratio.
    fn best_test(&self, samples: &[Sample]) -> Option<SplitTest> {
        let cuts: Vec<Cut> = (0..self.matrix.width()).filter_map(|column| self.best_cut(column, samples)).collect();
        let mean = cuts.iter().map(|cut| cut.gain).sum::<f64>() / cuts.len() as f64;
        let able = cuts.into_iter().filter(|cut| cut.gain >= mean - 1e-3);
        able.reduce(|best, cut| if cut.ratio > best.ratio + EPSILON { cut } else { best }).map(|best| best.test)
    }

    /// A column's cut with the most gain, which pays for the number of cuts that it was chosen from.
    fn best_cut(&self, column: usize, samples: &[Sample]) -> Option<Cut> {
        let value = |sample: &Sample| self.matrix.row(sample.row as usize).values[column];
        let mut known: Vec<Sample> = samples.iter().filter(|sample| !value(sample).is_nan()).copied().collect();
        known.sort_by(|a, b| value(a).total_cmp(&value(b)));
        let (all, weight) = (classes_of(&known), total(classes_of(samples)));
        let least = (total(all) / 20.0).min(25.0).max(self.params.min_leaf as f64) - EPSILON;

        let (mut left, mut cuts, mut best) = ([0.0; 2], 0.0, None::<(f64, f32, f64)>);
        for pair in known.windows(2) {
            left[pair[0].target as usize] += f64::from(pair[0].weight);
            let right = [all[0] - left[0], all[1] - left[1]];
            if value(&pair[0]) < value(&pair[1]) && total(left) >= least && total(right) >= least {
                cuts += 1.0;
                let saved = bits(&all) - bits(&left) - bits(&right);
                if best.is_none_or(|(most, ..)| saved > most + EPSILON) {
                    best = Some((saved, value(&pair[0]), total(left)));
                }
            }
        }
        let (saved, threshold, left) = best?;
        let saved = saved - libm::log2(cuts);
        let ratio = saved / bits(&[left, total(all) - left, weight - total(all)]);
        (saved > EPSILON).then_some(Cut { test: SplitTest { column, threshold }, gain: saved / weight, ratio })
    }

    /// A row that lacks the value goes both ways, with a share of its weight.
    fn divide(&self, test: SplitTest, samples: &[Sample]) -> [Vec<Sample>; 2] {
        let (mut sides, mut unknown) = ([Vec::new(), Vec::new()], Vec::new());
        for &sample in samples {
            test.side(self.matrix.row(sample.row as usize).values)
                .map_or(&mut unknown, |side| &mut sides[side])
                .push(sample);
        }
        let weights = sides.each_ref().map(|side| total(classes_of(side)));
        for (side, weight) in sides.iter_mut().zip(weights) {
            let share = (weight / total(weights)) as f32;
            side.extend(unknown.iter().map(|&sample| Sample { weight: sample.weight * share, ..sample }));
        }
        sides
    }

    /// Keeps the best of the tree, a leaf, and its larger branch raised into its place.
    fn prune(&self, tree: C45, samples: &[Sample]) -> C45 {
        let leaf = C45 { classes: classes_of(samples), split: None };
        let Some((test, sides)) = tree.split else { return leaf };
        let ([left, right], [to_left, to_right]) = (*sides, self.divide(test, samples));
        let sides = [self.prune(left, &to_left), self.prune(right, &to_right)];
        let larger = usize::from(total(sides[1].classes) > total(sides[0].classes));
        let raised = self.refill(&sides[larger], samples);
        let whole = C45 { split: Some((test, Box::new(sides))), ..leaf };
        let [as_leaf, as_raised, as_whole] =
            [&leaf, &raised, &whole].map(|tree| sum_over_leaves(tree, &|classes| self.likely_errors(classes)));
        if as_leaf <= as_whole.min(as_raised) + SLACK {
            leaf
        } else if as_raised <= as_whole + SLACK {
            self.prune(raised, samples)
        } else {
            whole
        }
    }

    /// The same tests, with other rows sent through them.
    fn refill(&self, tree: &C45, samples: &[Sample]) -> C45 {
        let split = tree.split.as_ref().map(|(test, sides)| {
            let divided = self.divide(*test, samples);
            (*test, Box::new([0, 1].map(|side| self.refill(&sides[side], &divided[side]))))
        });
        C45 { classes: classes_of(samples), split }
    }

    /// The upper confidence limit on a leaf's errors.
    fn likely_errors(&self, classes: ClassWeights) -> f64 {
        let (rows, z) = (total(classes), self.deviate);
        let by_normal = |errors: f64| {
            let rate = ((errors + 0.5) / rows).min(1.0);
            let spread = (rate * (1.0 - rate) / rows + z * z / (4.0 * rows * rows)).sqrt();
            rows * (rate + z * z / (2.0 * rows) + z * spread) / (1.0 + z * z / rows)
        };
        let with_none = rows * (1.0 - libm::pow(self.params.confidence, 1.0 / rows));
        match errors(classes) {
            few @ ..1.0 => with_none + few * (by_normal(1.0) - with_none),
            errors => by_normal(errors),
        }
    }
}

fn classes_of(samples: &[Sample]) -> ClassWeights {
    let mut classes = [0.0; 2];
    samples.iter().for_each(|sample| classes[sample.target as usize] += f64::from(sample.weight));
    classes
}

fn total(classes: ClassWeights) -> f64 {
    classes[0] + classes[1]
}

fn errors(classes: ClassWeights) -> f64 {
    classes[0].min(classes[1])
}

fn sum_over_leaves(tree: &C45, of: &dyn Fn(ClassWeights) -> f64) -> f64 {
    match &tree.split {
        Some((_, sides)) => sum_over_leaves(&sides[0], of) + sum_over_leaves(&sides[1], of),
        None => of(tree.classes),
    }
}

/// The entropy of `parts`, times their sum.
fn bits(parts: &[f64]) -> f64 {
    let term = |part: f64| if part > EPSILON { part * libm::log2(part) } else { 0.0 };
    term(parts.iter().sum()) - parts.iter().map(|&part| term(part)).sum::<f64>()
}

/// The point of the standard normal distribution that has `tail` above it.
fn normal_deviate(tail: f64) -> f64 {
    let (mut low, mut high) = (0.0, 8.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *if libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0 > tail { &mut low } else { &mut high } = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Encoding;
    use crate::learners::tests::chance;

    /// Quinlan's own example: pure leaves of 6, 9 and 1 rows are likely to make 3.273 errors in all.
    #[test]
    fn likely_errors_are_the_books() {
        let matrix = Encoding::fit(&[], &[]).encode(&[]);
        let grower = Grower { params: &C45Params::default(), matrix: &matrix, deviate: normal_deviate(0.25) };
        assert!((grower.deviate - 0.6745).abs() < 1e-4);
        let pure: f64 = [6.0, 9.0, 1.0].map(|rows| grower.likely_errors([rows, 0.0])).iter().sum();
        assert!((pure - 3.273).abs() < 0.002 && grower.likely_errors([15.0, 1.0]) < pure);
    }

    #[test]
    fn a_split_that_mends_one_error_is_pruned_and_a_true_one_is_kept() {
        let table = |low: [usize; 2], high: [usize; 2]| {
            let cells = [
                (&[0.0][..], false, low[0]),
                (&[0.0], true, low[1]),
                (&[1.0], false, high[0]),
                (&[1.0], true, high[1]),
            ];
            cells.into_iter().flat_map(|(row, good, times)| vec![(row, good); times]).collect::<Vec<_>>()
        };
        let at = |rows: &[(&[f64], bool)], x| chance(C45Params::default(), rows, &[x]);
        assert_eq!(at(&table([7, 3], [2, 3]), 1.0), 0.4);
        assert_eq!([0.0, 1.0, f64::NAN].map(|x| at(&table([10, 0], [0, 6]), x)), [0.0, 1.0, 0.375]);
    }
}
