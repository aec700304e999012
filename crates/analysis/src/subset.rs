//! A few bugs that stand for a whole study.
//!
//! The map's features are chosen by the outcomes, so the space here is that of all the features. It is cut into cells
//! with equally many bugs, and each cell gives its most typical bug. So a rate on the subset needs no weights.

use eapr_base::Random;
use eapr_learn::maths::{quantile, squared_distance};
use eapr_learn::scores::ratio;
use eapr_tables::{FeatureTable, ToolOutcomes};
use serde::Serialize;

use crate::inference::kendall_tau;
use crate::pairs::tried_by_all;
use crate::ranks::centred_ranks;

pub const RANDOM_SUBSETS: usize = 1_000;
/// Distances cost more than orders, so they are taken for fewer subsets, and from a sample of the bugs.
const MEASURED_SUBSETS: usize = 20;
const MEASURED_BUGS: usize = 200;
/// Rounds of power iteration, in search of the direction in which a cell is widest.
const ROUNDS: usize = 8;

/// The bugs that have some feature. It holds no outcome.
pub struct FeatureSpace {
    /// Their rows in the table, in the order of their ids, so that the table's order changes nothing.
    bugs: Vec<usize>,
    /// One for each of those: its ranks, with a missing one in the middle.
    points: Vec<Vec<f32>>,
}

/// A figure of the subset, beside the same figure of random subsets of its size.
#[derive(Clone, Copy, Serialize)]
pub struct BesideRandom {
    pub value: f64,
    pub random_median: f64,
    /// The middle 90% of the random subsets.
    pub random_range: (f64, f64),
    /// The share of the random subsets that do worse, with ties halved.
    pub beats: f64,
}

pub struct Subset {
    /// Rows of the table, in its order.
    pub bugs: Vec<usize>,
    /// The mean distance from a bug to the nearest one of the subset.
    pub distance: Option<BesideRandom>,
    /// Kendall's tau between the tools' successes on the subset and on the study, of the bugs that they all tried.
    pub order: Option<BesideRandom>,
}

impl FeatureSpace {
    pub fn new(table: &FeatureTable) -> Self {
        let mut bugs =
            Vec::from_iter((0..table.bugs.len()).filter(|&bug| table.row(bug).iter().any(|it| it.is_finite())));
        bugs.sort_by_key(|&bug| &table.bugs[bug]);
        let ranks = |feature: usize| centred_ranks(&Vec::from_iter(bugs.iter().map(|&bug| table.row(bug)[feature])));
        let columns: Vec<Vec<f64>> = (0..table.features.len()).map(ranks).collect();
        let point =
            |place: usize| columns.iter().map(|of| if of[place].is_nan() { 0.0 } else { of[place] as f32 }).collect();
        Self { points: (0..bugs.len()).map(point).collect(), bugs }
    }

    pub fn bugs(&self) -> usize {
        self.bugs.len()
    }

    /// `size` is from 1 to [`Self::bugs`]. The `tools` only judge the subset, once it is chosen.
    pub fn subset(&self, size: usize, tools: &[ToolOutcomes], seed: u64) -> Subset {
        let (mut places, mut chosen) = (Vec::from_iter(0..self.bugs.len()), Vec::new());
        self.pick(&mut places.clone(), size, &mut chosen);

        let mut random = Random::new(seed, "subsets");
        let mut draw = |size: usize| {
            (0..size).for_each(|place| places.swap(place, place + random.below(self.bugs.len() - place)));
            places[..size].to_vec()
        };
        let sample = draw(MEASURED_BUGS.min(self.bugs.len()));
        let drawn = Vec::from_iter((0..RANDOM_SUBSETS).map(|_| draw(size)));
        let distance = |subset: &[usize]| self.mean_distance(&sample, subset);
        let mut bugs = Vec::from_iter(chosen.iter().map(|&place| self.bugs[place]));
        bugs.sort_unstable();
        Subset {
            bugs,
            distance: BesideRandom::new(distance, &chosen, &drawn[..MEASURED_SUBSETS], false),
            order: BesideRandom::new(self.order_kept(tools), &chosen, &drawn, true),
        }
    }

    /// Adds `count` bugs of `cell` to `chosen`.
    fn pick(&self, cell: &mut [usize], count: usize, chosen: &mut Vec<usize>) {
        let mut centre = vec![0.0; self.points[cell[0]].len()];
        cell.iter().for_each(|&place| add(&mut centre, &self.points[place], 1.0 / cell.len() as f32));
        let reach = |place: &usize| squared_distance(&self.points[*place], &centre);
        let by_reach = |a: &&usize, b: &&usize| reach(a).total_cmp(&reach(b)).then(a.cmp(b));
        if count == 1 {
            return chosen.extend(cell.iter().min_by(by_reach));
        }
        let offset =
            |place: &usize| Vec::from_iter(self.points[*place].iter().zip(&centre).map(|(at, mean)| at - mean));
        let offsets: Vec<Vec<f32>> = cell.iter().map(offset).collect();
        let direction = widest_direction(&offsets, offset(cell.iter().max_by(by_reach).unwrap_or(&cell[0])));
        let mut along = Vec::from_iter(offsets.iter().map(|offset| dot(offset, &direction)).zip(cell.iter().copied()));
        along.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        cell.iter_mut().zip(along).for_each(|(place, (_, sorted))| *place = sorted);
        let (low, high) = cell.split_at_mut(cell.len() * (count / 2) / count);
        self.pick(low, count / 2, chosen);
        self.pick(high, count - count / 2, chosen);
    }

    fn mean_distance(&self, sample: &[usize], subset: &[usize]) -> Option<f64> {
        let nearest = |place: &usize| {
            let distances = subset.iter().map(|&other| squared_distance(&self.points[*place], &self.points[other]));
            f64::from(distances.fold(f32::INFINITY, f32::min)).sqrt()
        };
        ratio(sample.iter().map(nearest).sum(), sample.len() as f64)
    }

    /// A subset on which all the tools tie keeps nothing of their order, so it gets 0.
    fn order_kept(&self, tools: &[ToolOutcomes]) -> impl Fn(&[usize]) -> Option<f64> {
        let mut successes = vec![Vec::new(); tools.first().map_or(0, |tool| tool.attempts.len())];
        for bug in tried_by_all(tools, &Vec::from_iter(0..tools.len())) {
            successes[bug]
                .extend((0..tools.len()).filter(|&at| tools[at].attempts[bug].as_ref().is_some_and(|it| it.good)));
        }
        let all_bugs = 0..successes.len();
        let counts = move |bugs: &mut dyn Iterator<Item = usize>| {
            let mut counts = vec![0; tools.len()];
            bugs.filter_map(|bug| successes.get(bug)).flatten().for_each(|&tool| counts[tool] += 1);
            counts
        };
        let whole = counts(&mut all_bugs.into_iter());
        let has_order = whole.iter().any(|count| *count != whole[0]);
        move |subset| {
            has_order.then(|| kendall_tau(&whole, &counts(&mut subset.iter().map(|&at| self.bugs[at]))).unwrap_or(0.0))
        }
    }
}

impl BesideRandom {
    fn new(
        figure: impl Fn(&[usize]) -> Option<f64>,
        chosen: &[usize],
        drawn: &[Vec<usize>],
        is_more_better: bool,
    ) -> Option<Self> {
        let value = figure(chosen)?;
        let mut random: Vec<f64> = drawn.iter().filter_map(|subset| figure(subset)).collect();
        random.sort_by(f64::total_cmp);
        let below = (random.partition_point(|&it| it < value) + random.partition_point(|&it| it <= value)) as f64;
        let share_below = below / (2 * random.len()) as f64;
        Some(Self {
            value,
            random_median: quantile(&random, 0.5),
            random_range: (quantile(&random, 0.05), quantile(&random, 0.95)),
            beats: if is_more_better { share_below } else { 1.0 - share_below },
        })
    }
}

fn widest_direction(offsets: &[Vec<f32>], mut direction: Vec<f32>) -> Vec<f32> {
    for _ in 0..ROUNDS {
        let (mut next, length) = (vec![0.0; direction.len()], dot(&direction, &direction).sqrt());
        if length == 0.0 {
            break;
        }
        offsets.iter().for_each(|offset| add(&mut next, offset, dot(offset, &direction) / length));
        direction = next;
    }
    direction
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f32], vector: &[f32], weight: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
}
