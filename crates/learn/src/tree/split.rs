//! The search for a node's best split, where a study spends most of its time.
//!
//! Most nodes are small, so a wrongly guessed branch costs more than the sums. The search therefore lists every cut of
//! every column first, and then judges them all in one loop with no branch.

use std::ops::Range;

use eapr_base::Random;
use serde::Serialize;

use super::sums::{Packing, Sums};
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
    /// A node's best few columns compete in its children too, and the root draws more. Where few columns matter, that
    /// finds them with far fewer draws.
    pub inherits: bool,
}

const INHERITED: usize = 4;
const TRIES_AT_THE_ROOT: usize = 6;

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

/// Columns that are summed in one pass. In a sparse column each addition waits for the last, so the others fill the gaps.
const TOGETHER: usize = 4;

/// With a place for any byte, so that no bin needs a check.
type Histogram = [Sums; 256];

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
    packing: Packing,
    /// For each row of the matrix.
    all_terms: Vec<Sums>,
    columns: Vec<u32>,
    rows: Vec<u32>,
    terms: Vec<Sums>,
    /// All zero between columns.
    histograms: [Histogram; TOGETHER],
    contenders: Vec<Contender>,
    /// What each cut sends left: a column's cuts with its missing values on the right, and then with them on the left.
    lefts: Vec<Sums>,
    /// The squared error that each cut explains, as bits: they are in the same order, and quicker to compare.
    merits: Vec<i32>,
}

impl<'a> SplitSearch<'a> {
    pub fn new(matrix: &'a Matrix, samples: &[Sample], limits: TreeLimits) -> Self {
        let (packing, terms) = Packing::new(samples.iter().map(|sample| (sample.weight, sample.target)));
        let mut all_terms = vec![Sums::default(); matrix.height()];
        samples.iter().zip(terms).for_each(|(sample, term)| all_terms[sample.row as usize] = term);
        let (columns, histograms) = ((0..matrix.width() as u32).collect(), [[Sums::default(); 256]; TOGETHER]);
        let (rows, terms, contenders, lefts, merits) = Default::default();
        Self { matrix, limits, packing, all_terms, columns, rows, terms, histograms, contenders, lefts, merits }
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
        self.terms.extend(self.rows.iter().map(|&row| self.all_terms[row as usize]));
        let total = self.terms.iter().fold(Sums::default(), |sum, &term| sum.plus(term));

        self.contenders.clear();
        self.lefts.clear();
        let inherited = self.put_first(best_columns);
        let times = if self.limits.inherits && inherited == 0 { TRIES_AT_THE_ROOT } else { 1 };
        let (mut drawn, wanted) = (0, self.limits.columns_tried.max(1).saturating_mul(times).saturating_add(inherited));
        while drawn < self.columns.len() && self.contenders.len() < wanted {
            let next = drawn..self.columns.len().min(drawn + TOGETHER);
            for place in next.start.max(inherited)..next.end {
                let pick = place + random.below(self.columns.len() - place);
                self.columns.swap(place, pick);
            }
            self.list_cuts(next.clone(), wanted);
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

    /// Lists the cuts of those of the `drawn` columns that vary, until there are `wanted` contenders.
    fn list_cuts(&mut self, drawn: Range<usize>, wanted: usize) {
        let columns: [u32; TOGETHER] =
            std::array::from_fn(|next| self.columns[(drawn.start + next).min(drawn.end - 1)]);
        let bins = columns.map(|column| self.matrix.column(column as usize));
        let occupied = sum(&self.rows, &self.terms, bins, &mut self.histograms);
        for (place, histogram) in self.histograms.iter_mut().enumerate() {
            let (column, occupied) = (columns[place], occupied[place]);
            if occupied.is_power_of_two() || place >= drawn.len() || self.contenders.len() == wanted {
                histogram[..BINS].fill(Sums::default());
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

    #[inline(never)]
    fn best_cut(&mut self, total: Sums) -> Option<usize> {
        let (packing, min_leaf) = (self.packing, self.limits.min_leaf.max(1) as i32);
        let ((weight, target, count), l2) = (packing.unpack(total), self.limits.l2 as f32 * packing.per_weight);
        // A weight may have been rounded to 0.
        let explained = |weight: i32, target: i32| target as f32 * target as f32 / (weight as f32 + (l2 + 0.5));
        self.merits.clear();
        self.merits.extend(self.lefts.iter().map(|&left| {
            let (left_weight, left, left_count) = packing.unpack(left);
            let merit = explained(left_weight, left) + explained(weight - left_weight, target - left);
            // -1 if either side has too few samples.
            merit.to_bits() as i32 | ((left_count - min_leaf) | (count - min_leaf - left_count)) >> 31
        }));
        // With a penalty a split must pay for it. Without one, a split that gains nothing may still
        // open the way to one that does.
        let unsplit = if l2 > 0.0 { explained(weight, target).to_bits() as i32 } else { -1 };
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
        let is_left_heavier = self.packing.unpack(self.lefts[cut]).0 > self.packing.unpack(total).0 / 2;
        Rule {
            column,
            // In the middle of the empty bins, as unseen values may fall there.
            cut: if next >= u32::from(MISSING) { MISSING - 1 } else { ((bin + next - 1) / 2) as u8 },
            missing_goes_left: if known == occupied { is_left_heavier } else { round == 1 },
        }
    }
}

/// Adds each row's term to its bin of each column, and gives the bins that were met.
#[inline(never)]
fn sum(
    rows: &[u32],
    terms: &[Sums],
    columns: [&[u8]; TOGETHER],
    histograms: &mut [Histogram; TOGETHER],
) -> [u64; TOGETHER] {
    // One length lets one check of a row serve all the columns.
    let (height, mut occupied) = (columns[0].len(), [0u64; TOGETHER]);
    let columns = columns.map(|column| &column[..height]);
    let mut add = |row: u32, term: Sums| {
        let bins = columns.map(|column| column[row as usize]);
        for (histogram, bin) in histograms.iter_mut().zip(bins) {
            histogram[usize::from(bin)] = histogram[usize::from(bin)].plus(term);
        }
        bins
    };
    if rows.len() > 2 * BINS {
        rows.iter().zip(terms).for_each(|(&row, &term)| _ = add(row, term));
        let met = |histogram: &Histogram| {
            histogram[..BINS].iter().rev().fold(0, |met, sums| 2 * met + u64::from(*sums != Sums::default()))
        };
        return histograms.each_ref().map(met);
    }
    for (&row, &term) in rows.iter().zip(terms) {
        occupied.iter_mut().zip(add(row, term)).for_each(|(met, bin)| *met |= 1 << (usize::from(bin) % BINS));
    }
    occupied
}
