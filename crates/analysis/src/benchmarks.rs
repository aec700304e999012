//! Whether two benchmarks hold different kinds of bug.
//!
//! Any two projects differ, so a test that shuffles bugs always says yes. This one shuffles whole projects, and asks
//! whether the benchmarks differ by more than their projects do anyway.

use std::collections::BTreeMap;

use eapr_base::Random;
use eapr_learn::maths::quantile;
use eapr_learn::scores::ratio;
use eapr_tables::{FeatureTable, Groups};

use crate::inference::holm;
use crate::ranks::centred_ranks;

/// Up to this many deals of the projects are all tried. Of more, this many are drawn, with the true one among them.
const DEALS: usize = 2_000;

pub struct BenchmarkComparison {
    pub benchmarks: [String; 2],
    pub bugs: [usize; 2],
    pub projects: [usize; 2],
    /// `None` if no feature is known in both and varies.
    pub p_value: Option<f64>,
    /// For all the pairs that were compared.
    pub corrected: Option<f64>,
    /// The least p-value that so few projects could give.
    pub least_p_value: f64,
    /// Every feature that was tested, the most different first.
    pub features: Vec<FeatureDifference>,
}

pub struct FeatureDifference {
    pub feature: usize,
    pub medians: [f64; 2],
    /// How much higher the first benchmark's projects rank on it, in standard deviations of all their projects.
    pub shift: f64,
    /// Corrected for all the features, by the greatest shift of each deal (Westfall and Young).
    pub p_value: f64,
}

/// The bugs of two benchmarks by project. A project that is in both makes two units, which only trade places.
struct Units {
    bugs: Vec<Vec<usize>>,
    /// The first benchmark's units come first, up to this one. Then come the second's, up to `own`, and then the pairs.
    first: usize,
    own: usize,
}

pub fn compare(table: &FeatureTable, groups: &Groups, pairs: &[[&str; 2]], seed: u64) -> Vec<BenchmarkComparison> {
    let projects = groups.units();
    let one = |pair: &[&str; 2]| one_pair(table, *pair, &Units::new(groups, &projects, *pair), seed);
    let mut compared: Vec<BenchmarkComparison> = pairs.iter().map(one).collect();
    let corrected = holm(&Vec::from_iter(compared.iter().filter_map(|pair| pair.p_value)));
    let tested = compared.iter_mut().filter(|pair| pair.p_value.is_some());
    tested.zip(corrected).for_each(|(pair, corrected)| pair.corrected = Some(corrected));
    compared
}

fn one_pair(table: &FeatureTable, names: [&str; 2], units: &Units, seed: u64) -> BenchmarkComparison {
    let sides = units.sides();
    let bugs = sides.each_ref().map(|side| Vec::from_iter(side.iter().flat_map(|&unit| units.bugs[unit].clone())));
    let scored = (0..table.features.len()).filter_map(|feature| Some((feature, units.scores(table, feature)?)));
    let (features, columns): (Vec<usize>, Vec<Vec<f64>>) = scored.unzip();
    let rows = Vec::from_iter((0..units.bugs.len()).map(|unit| Vec::from_iter(columns.iter().map(|of| of[unit]))));
    // Each feature's scores add up to 0, so one side's sum gives the difference of the means.
    let scale = 1.0 / sides[0].len() as f64 + 1.0 / sides[1].len() as f64;
    let shifts = |side: &[usize]| {
        let mut sums = vec![0.0; features.len()];
        side.iter().for_each(|&unit| sums.iter_mut().zip(&rows[unit]).for_each(|(sum, score)| *sum += scale * score));
        sums
    };
    let total = |shifts: &[f64]| shifts.iter().map(|shift| shift * shift).sum::<f64>();
    let (mut totals, mut greatest) = (Vec::new(), Vec::new());
    units.deal(seed, |side| {
        let shifts = shifts(side);
        totals.push(total(&shifts));
        greatest.push(shifts.iter().fold(0.0, |greatest: f64, shift| greatest.max(shift.abs())));
    });
    // Deals that tie must count, whatever the order of their sums.
    let reaching = |dealt: &[f64], seen: f64| {
        dealt.iter().filter(|&&other| other >= seen - 1e-9 * (1.0 + seen)).count() as f64 / dealt.len() as f64
    };
    let seen = shifts(&sides[0]);
    let difference = |(&feature, &shift): (&usize, &f64)| FeatureDifference {
        feature,
        medians: bugs.each_ref().map(|bugs| median(bugs.iter().map(|&bug| table.row(bug)[feature]))),
        shift,
        p_value: reaching(&greatest, shift.abs()),
    };
    let mut differences: Vec<FeatureDifference> = features.iter().zip(&seen).map(difference).collect();
    differences.sort_by(|a, b| b.shift.abs().total_cmp(&a.shift.abs()));
    // With sides of one size, each deal has its mirror image.
    let ties = if sides[0].len() == sides[1].len() && totals.len() < DEALS { 2.0 } else { 1.0 };
    BenchmarkComparison {
        benchmarks: names.map(str::to_owned),
        bugs: bugs.each_ref().map(Vec::len),
        projects: sides.each_ref().map(Vec::len),
        p_value: (!features.is_empty()).then(|| reaching(&totals, total(&seen))),
        corrected: None,
        least_p_value: ties / totals.len() as f64,
        features: differences,
    }
}

impl Units {
    fn new(groups: &Groups, projects: &[String], names: [&str; 2]) -> Self {
        let mut of_project = BTreeMap::<&str, [Vec<usize>; 2]>::new();
        for (bug, benchmark) in groups.benchmarks.iter().enumerate() {
            if let Some(side) = names.iter().position(|name| name == benchmark) {
                of_project.entry(&projects[bug]).or_default()[side].push(bug);
            }
        }
        let (mut first, mut second, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        for [a, b] in of_project.into_values() {
            match (a.is_empty(), b.is_empty()) {
                (false, true) => first.push(a),
                (true, _) => second.push(b),
                (false, false) => pairs.extend([a, b]),
            }
        }
        Self { first: first.len(), own: first.len() + second.len(), bugs: [first, second, pairs].concat() }
    }

    /// The units of each benchmark.
    fn sides(&self) -> [Vec<usize>; 2] {
        let of_pairs = |side: usize| (self.own + side..self.bugs.len()).step_by(2);
        [(0..self.first).chain(of_pairs(0)).collect(), (self.first..self.own).chain(of_pairs(1)).collect()]
    }

    /// Each unit's mean rank as a z-score, and 0 where it has no value. `None` for a feature that does not vary, or
    /// that most units of one benchmark lack.
    fn scores(&self, table: &FeatureTable, feature: usize) -> Option<Vec<f64>> {
        let ranks = centred_ranks(&Vec::from_iter(self.bugs.iter().flatten().map(|&bug| table.row(bug)[feature])));
        let mut ranks = ranks.into_iter();
        let means = Vec::from_iter(self.bugs.iter().map(|bugs| mean(ranks.by_ref().take(bugs.len()))));
        let is_known = |side: &Vec<usize>| 2 * side.iter().filter(|&&unit| means[unit].is_some()).count() > side.len();
        let centre = mean(means.iter().flatten().copied()).filter(|_| self.sides().iter().all(is_known))?;
        let deviation = mean(means.iter().flatten().map(|mean| (mean - centre) * (mean - centre)))?.sqrt();
        (deviation > 1e-12).then(|| means.iter().map(|it| it.map_or(0.0, |it| (it - centre) / deviation)).collect())
    }

    /// Calls `visit` with the smaller side of each deal.
    fn deal(&self, seed: u64, mut visit: impl FnMut(&[usize])) {
        let (taken, pairs) = (self.first.min(self.own - self.first), (self.bugs.len() - self.own) / 2);
        let choices = (0..taken).fold(1.0, |count, done| count * (self.own - done) as f64 / (done + 1) as f64);
        if choices * libm::exp2(pairs as f64) < DEALS as f64 {
            return each_choice(&mut Vec::new(), taken, self.own, &mut |own| {
                for swaps in 0..1_usize << pairs {
                    let of_pairs = (0..pairs).map(|pair| self.own + 2 * pair + (swaps >> pair & 1));
                    visit(&Vec::from_iter(own.iter().copied().chain(of_pairs)));
                }
            });
        }
        visit(&self.sides()[0]);
        let (mut random, mut own) = (Random::new(seed, "benchmarks"), Vec::from_iter(0..self.own));
        for _ in 1..DEALS {
            (0..taken).for_each(|place| own.swap(place, place + random.below(self.own - place)));
            let of_pairs = (0..pairs).map(|pair| self.own + 2 * pair + random.below(2));
            visit(&Vec::from_iter(own[..taken].iter().copied().chain(of_pairs)));
        }
    }
}

/// Calls `visit` with every way to add `more` numbers under `limit` to `chosen`.
fn each_choice(chosen: &mut Vec<usize>, more: usize, limit: usize, visit: &mut dyn FnMut(&[usize])) {
    if more == 0 {
        return visit(chosen);
    }
    for next in more - 1..limit {
        chosen.push(next);
        each_choice(chosen, more - 1, next, visit);
        chosen.pop();
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.filter(|value| value.is_finite()).fold((0.0, 0.0), |(sum, n), it| (sum + it, n + 1.0));
    ratio(sum, count)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut known: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    known.sort_by(f64::total_cmp);
    quantile(&known, 0.5)
}
