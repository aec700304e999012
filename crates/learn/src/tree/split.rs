//! The search for a node's best split, where a study spends most of its time.
//!
//! Most nodes are small, so a wrongly guessed branch costs more than the sums. The search therefore lists every cut of
//! every column first, and then judges them all in one loop with no branch.

use eapr_base::Random;
use serde::Serialize;

use crate::encoding::{BINS, MISSING, Matrix};

/// A row of the matrix, as one tree sees it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sample {
    pub row: u32,
    pub weight: f32,
    pub target: f32,
}

/// How far a tree may grow.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct TreeLimits {
    /// The varying columns, drawn at random, that compete for each split.
    pub columns_tried: usize,
    /// 0 for no limit.
    pub max_depth: usize,
    pub min_leaf: usize,
    /// Added to each side's weight, which makes light leaves less attractive.
    pub l2: f64,
    /// A node's best few columns compete in its children too, and the root tries more. Where few columns matter, that
    /// finds them with a quarter of the tries.
    pub inherits: bool,
}

const INHERITED: usize = 4;
const TRIES_AT_THE_ROOT: usize = 4;

/// A node's best columns, with the bits of their merits, the best first.
#[derive(Clone, Copy, Default)]
pub(super) struct BestColumns([Option<(i32, u32)>; INHERITED]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    pub column: u32,
    /// The last bin that goes left.
    pub cut: u8,
    pub missing_goes_left: bool,
}

impl Rule {
    pub fn goes_left(self, bin: u8) -> bool {
        (bin <= self.cut) | ((bin == MISSING) & self.missing_goes_left)
    }
}

/// Weight, weighted target, count and padding: one vector addition a sample.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Sums([f32; 4]);

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    fn weight(self) -> f32 {
        self.0[0]
    }
}

/// Columns that are summed in one pass. In a sparse column each addition waits for the last, so the others fill the gaps.
const TOGETHER: usize = 4;

/// A column that varies in the node.
struct Contender {
    column: u32,
    /// The bins that hold a sample, one bit each.
    occupied: u64,
    /// The place of its first cut in the list.
    first: usize,
}

/// The buffers that a tree's nodes share.
pub(super) struct SplitSearch<'a> {
    matrix: &'a Matrix,
    limits: TreeLimits,
    columns: Vec<u32>,
    rows: Vec<u32>,
    terms: Vec<Sums>,
    /// All zero between columns.
    histograms: [[Sums; BINS]; TOGETHER],
    contenders: Vec<Contender>,
    /// What each cut sends left: a column's cuts with its missing values on the right, and then with them on the left.
    lefts: Vec<Sums>,
    /// The squared error that each cut explains, as bits: they are in the same order, and quicker to compare.
    merits: Vec<i32>,
}

impl<'a> SplitSearch<'a> {
    pub fn new(matrix: &'a Matrix, limits: TreeLimits) -> Self {
        let (columns, histograms) = ((0..matrix.width() as u32).collect(), [[Sums::default(); BINS]; TOGETHER]);
        let (rows, terms, contenders, lefts, merits) = Default::default();
        Self { matrix, limits, columns, rows, terms, histograms, contenders, lefts, merits }
    }

    /// `best_columns` are the parent's, and become this node's.
    pub fn best_rule(
        &mut self,
        samples: &[Sample],
        best_columns: &mut BestColumns,
        random: &mut Random,
    ) -> Option<Rule> {
        if samples.len() < 2 * self.limits.min_leaf || samples.iter().all(|it| it.target == samples[0].target) {
            return None;
        }
        self.rows.clear();
        self.rows.extend(samples.iter().map(|sample| sample.row));
        self.terms.clear();
        self.terms.extend(samples.iter().map(|s| Sums([s.weight, s.weight * s.target, 1.0, 0.0])));
        let total = self.terms.iter().fold(Sums::default(), |sum, &term| sum.plus(term));

        self.contenders.clear();
        self.lefts.clear();
        let inherited = self.put_first(best_columns);
        let times = if self.limits.inherits && inherited == 0 { TRIES_AT_THE_ROOT } else { 1 };
        let (mut drawn, wanted) = (0, self.limits.columns_tried.max(1).saturating_mul(times));
        while drawn < self.columns.len() && self.contenders.len() < wanted {
            let many = (self.columns.len() - drawn).min(wanted - self.contenders.len()) >= TOGETHER;
            let next = drawn..drawn + if many { TOGETHER } else { 1 };
            for place in next.start.max(inherited)..next.end {
                let pick = place + random.below(self.columns.len() - place);
                self.columns.swap(place, pick);
            }
            if many {
                self.list_cuts::<TOGETHER>(drawn)
            } else {
                self.list_cuts::<1>(drawn)
            }
            drawn = next.end;
        }
        let cut = self.best_cut(total)?;
        if self.limits.inherits {
            *best_columns = self.best_columns();
        }
        Some(self.rule(cut, total))
    }

    /// Gives the number of the `best` columns.
    fn put_first(&mut self, best: &BestColumns) -> usize {
        for (place, (_, column)) in best.0.iter().flatten().enumerate() {
            let present = self.columns.iter().position(|other| other == column).unwrap_or(place);
            self.columns.swap(place, present);
        }
        best.0.iter().flatten().count()
    }

    fn best_columns(&self) -> BestColumns {
        let (mut best, mut end) = (BestColumns::default(), self.merits.len());
        for contender in self.contenders.iter().rev() {
            let mut own =
                self.merits[contender.first..end].iter().copied().max().map(|merit| (merit, contender.column));
            for kept in &mut best.0 {
                (*kept, own) = (own.max(*kept), own.min(*kept));
            }
            end = contender.first;
        }
        best
    }

    /// Lists the cuts of those that vary, of the `N` columns from `drawn` on.
    fn list_cuts<const N: usize>(&mut self, drawn: usize) {
        let columns: [u32; N] = std::array::from_fn(|next| self.columns[drawn + next]);
        let occupied = sum(
            &self.rows,
            &self.terms,
            columns.map(|column| self.matrix.column(column as usize)),
            &mut self.histograms,
        );
        for ((column, occupied), histogram) in columns.into_iter().zip(occupied).zip(&mut self.histograms) {
            if occupied.is_power_of_two() {
                histogram[occupied.trailing_zeros() as usize % BINS] = Sums::default();
                continue;
            }
            let (first, mut bins, mut left) = (self.lefts.len(), occupied & !(1 << MISSING), Sums::default());
            self.contenders.push(Contender { column, occupied, first });
            let missing = std::mem::take(&mut histogram[usize::from(MISSING)]);
            self.lefts.extend((0..bins.count_ones()).map(move |_| {
                left = left.plus(std::mem::take(&mut histogram[bins.trailing_zeros() as usize % BINS]));
                bins &= bins.wrapping_sub(1);
                left
            }));
            if occupied >> MISSING == 1 {
                let again = self.lefts.len();
                self.lefts.extend_from_within(first..);
                self.lefts[again..].iter_mut().for_each(|left| *left = left.plus(missing));
            }
        }
    }

    fn best_cut(&mut self, Sums([weight, target, count, _]): Sums) -> Option<usize> {
        let (min_leaf, l2) = (self.limits.min_leaf.max(1) as f32, self.limits.l2 as f32);
        self.merits.clear();
        self.merits.extend(self.lefts.iter().map(|&Sums([left_weight, left, left_count, _])| {
            let (right, below_left, below_right) = (target - left, left_weight + l2, weight - left_weight + l2);
            let merit = left * left / below_left + right * right / below_right;
            let is_allowed =
                (left_count >= min_leaf) & (left_count <= count - min_leaf) & (below_left > 0.0) & (below_right > 0.0);
            if is_allowed { merit.to_bits() as i32 } else { -1 }
        }));
        // With a penalty a split must pay for it. Without one, a split that gains nothing may still
        // open the way to one that does.
        let unsplit = if l2 > 0.0 { (target * target / (weight + l2)).to_bits() as i32 } else { -1 };
        let best = self.merits.iter().copied().max().filter(|&best| best > unsplit)?;
        self.merits.iter().position(|&merit| merit == best)
    }

    fn rule(&self, cut: usize, total: Sums) -> Rule {
        let place = self.contenders.partition_point(|contender| contender.first <= cut) - 1;
        let Contender { column, occupied, first } = self.contenders[place];
        let known = occupied & !(1 << MISSING);
        let (round, step) = ((cut - first) / known.count_ones() as usize, (cut - first) % known.count_ones() as usize);
        let from_here = (0..step).fold(known, |bins, _| bins & (bins - 1));
        let (bin, next) = (from_here.trailing_zeros(), (from_here & (from_here - 1)).trailing_zeros());
        let is_left_heavier = 2.0 * self.lefts[cut].weight() > total.weight();
        Rule {
            column,
            // In the middle of the empty bins, as unseen values may fall there.
            cut: if next >= u32::from(MISSING) { MISSING - 1 } else { ((bin + next - 1) / 2) as u8 },
            missing_goes_left: if known == occupied { is_left_heavier } else { round == 1 },
        }
    }
}

/// Adds each row's term to its bin of each column, and gives the bins that were met.
fn sum<const N: usize>(
    rows: &[u32],
    terms: &[Sums],
    columns: [&[u8]; N],
    histograms: &mut [[Sums; BINS]; TOGETHER],
) -> [u64; N] {
    // One length lets one check of a row serve all the columns.
    let (height, mut occupied) = (columns[0].len(), [0u64; N]);
    let columns = columns.map(|column| &column[..height]);
    for (&row, &term) in rows.iter().zip(terms) {
        for place in 0..N {
            let bin = usize::from(columns[place][row as usize]) % BINS;
            histograms[place][bin] = histograms[place][bin].plus(term);
            occupied[place] |= 1 << bin;
        }
    }
    occupied
}
