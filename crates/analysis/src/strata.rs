//! Whether some bugs' rate differs from the others', when only bugs of one stratum, such as a project, are compared.

use eapr_learn::scores::ratio;

use crate::inference::{Estimate, NORMAL_QUANTILE, Tally, normal_tails};

/// With more variance than this, the count of hits is as good as normal.
const MOST_EXACT_VARIANCE: f64 = 100.0;

/// One stratum's bugs on the two sides of a split.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fourfold {
    pub above: Tally,
    pub rest: Tally,
}

/// How many more hits lie above the split than its share of the bugs would get, and the variance of that by luck.
#[derive(Clone, Copy, Default)]
pub(crate) struct Excess {
    pub hits: f64,
    pub variance: f64,
}

impl Fourfold {
    pub(crate) fn pooled(strata: &[Self]) -> Self {
        let add = |sum: Self, one: &Self| Self { above: sum.above.plus(one.above), rest: sum.rest.plus(one.rest) };
        strata.iter().fold(Self::default(), add)
    }

    pub(crate) fn excess(&self) -> Excess {
        if self.above.bugs == 0 || self.rest.bugs == 0 {
            return Excess::default();
        }
        let (above, rest, all) = (self.above.bugs as f64, self.rest.bugs as f64, self.above.plus(self.rest));
        let (bugs, hits) = (all.bugs as f64, all.hits as f64);
        Excess {
            hits: self.above.hits as f64 - above * hits / bugs,
            variance: above * rest * hits * (bugs - hits) / (bugs * bugs * (bugs - 1.0)),
        }
    }

    /// The least count of hits that could lie above the split, and the hypergeometric chance of each from there on.
    fn chances(&self) -> (usize, Vec<f64>) {
        let (above, rest, hits) = (self.above.bugs, self.rest.bugs, self.above.hits + self.rest.hits);
        let (least, most) = (hits.saturating_sub(rest), hits.min(above));
        let step =
            |count: usize| ((above - count) * (hits - count)) as f64 / ((count + 1) * (rest + count + 1 - hits)) as f64;
        // From the likeliest count outwards, so that nothing overflows.
        let mode = ((above + 1) * (hits + 1) / (above + rest + 2)).clamp(least, most);
        let mut chances = vec![1.0; most - least + 1];
        (mode..most).for_each(|count| chances[count + 1 - least] = chances[count - least] * step(count));
        (least..mode).rev().for_each(|count| chances[count - least] = chances[count + 1 - least] / step(count));
        let total: f64 = chances.iter().sum();
        (least, chances.iter().map(|chance| chance / total).collect())
    }
}

impl Excess {
    pub fn of(strata: &[Fourfold]) -> Self {
        let add = |sum: Self, one: Self| Self { hits: sum.hits + one.hits, variance: sum.variance + one.variance };
        strata.iter().map(Fourfold::excess).fold(Self::default(), add)
    }

    pub fn without(self, part: Self) -> Self {
        Self { hits: self.hits - part.hits, variance: self.variance - part.variance }
    }

    /// Of the Cochran–Mantel–Haenszel test, with its correction for continuity.
    pub fn p_value(self) -> f64 {
        if self.variance < 1e-9 { 1.0 } else { normal_tails((self.hits.abs() - 0.5).max(0.0) / self.variance.sqrt()) }
    }
}

/// Twice the smaller tail of the hits above the split, were each stratum's hits dealt at random. It is exact where hits
/// are few, since the normal curve would then call luck significant.
pub fn p_value(strata: &[Fourfold]) -> f64 {
    let excess = Excess::of(strata);
    if excess.variance > MOST_EXACT_VARIANCE {
        return excess.p_value();
    }
    let (mut seen, mut chances) = (0, vec![1.0]);
    for stratum in strata {
        let (least, own) = stratum.chances();
        seen += stratum.above.hits - least;
        let mut sums = vec![0.0; chances.len() + own.len() - 1];
        for (shift, weight) in own.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            sums[shift..].iter_mut().zip(&chances).for_each(|(sum, chance)| *sum += weight * chance);
        }
        chances = sums;
    }
    (2.0 * f64::min(chances[..=seen].iter().sum(), chances[seen..].iter().sum())).min(1.0)
}

/// The rate above the split less the rest's, within strata: Mantel and Haenszel's risk difference. That is the slope of
/// a regression with a term for each stratum, whose robust (HC0) standard error gives the interval.
pub fn difference(strata: &[Fourfold]) -> Option<Estimate> {
    let split = || strata.iter().filter(|one| one.above.bugs > 0 && one.rest.bugs > 0);
    let share_above = |one: &Fourfold| one.above.bugs as f64 / (one.above.bugs + one.rest.bugs) as f64;
    let weight: f64 = split().map(|one| share_above(one) * one.rest.bugs as f64).sum();
    let slope = ratio(Excess::of(strata).hits, weight)?;
    let mut squares = 0.0;
    for stratum in split() {
        let rate = stratum.above.plus(stratum.rest).rate()?;
        for (side, offset) in [(stratum.above, 1.0 - share_above(stratum)), (stratum.rest, -share_above(stratum))] {
            let fitted = rate + slope * offset;
            let (hits, misses) = (side.hits as f64, (side.bugs - side.hits) as f64);
            squares += offset * offset * (hits * (1.0 - fitted) * (1.0 - fitted) + misses * fitted * fitted);
        }
    }
    Some(Estimate::of_difference(slope, Some(NORMAL_QUANTILE * squares.sqrt() / weight)))
}
