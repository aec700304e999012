//! How well a set of features sorts the bugs: project it to two axes, and predict each tool's outcome on held-out bugs
//! from their nearest neighbours. Scaling and the projection are fitted on the other folds alone.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Fitness, SelectionParams};
use crate::space::Point;
use crate::space::neighbours::{KdTree, NearPoint};
use crate::space::statistics::{dot, eigenpairs, spread, z_score};

/// Bugs are nudged by this much, so that those at one spot take turns as neighbours in an order that the seed decides.
const NUDGE: f64 = 1e-7;

/// One split of the bugs into folds, with everything that does not depend on the subset worked out once.
pub struct Evaluator {
    fitness: Fitness,
    neighbours: usize,
    folds: Vec<ScaledFold>,
    tools: usize,
    /// A vote for each tool, bug after bug.
    votes: Vec<Votes>,
    nudges: Vec<Point>,
}

/// How many bugs a tool tried, and on how many it was good.
#[derive(Clone, Copy, Default)]
struct Votes {
    good: u32,
    tried: u32,
}

struct ScaledFold {
    /// The training bugs, then the held-out ones.
    bugs: Vec<u32>,
    training: usize,
    /// Each feature's z-scores, in the order of `bugs`.
    columns: Vec<Vec<f64>>,
    /// The training covariance of each pair of features that some subset has held so far, and NaN for the others.
    covariances: Vec<f64>,
    /// Each tool's record on the training bugs.
    base: Vec<Votes>,
}

impl Evaluator {
    /// `features` and `verdicts` have a column a feature and a column a tool. There are at least two bugs.
    /// `projects` has each bug's, if they are to stay whole.
    pub fn new(
        features: &[Vec<f64>],
        verdicts: &[Vec<Option<bool>>],
        projects: Option<&[usize]>,
        params: &SelectionParams,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let count = verdicts[0].len();
        let votes: Vec<Votes> =
            (0..count).flat_map(|bug| verdicts.iter().map(move |tool| Votes::of(tool[bug]))).collect();
        let mut order: Vec<u32> = (0..count as u32).collect();
        order.shuffle(rng);
        let held_out: Vec<Vec<u32>> = match projects {
            Some(projects) => {
                // The projects are dealt in the order in which the shuffle meets them.
                let mut fold_of = BTreeMap::new();
                let mut held_out = vec![Vec::new(); params.folds];
                for &bug in &order {
                    let next = fold_of.len() % params.folds;
                    held_out[*fold_of.entry(projects[bug as usize]).or_insert(next)].push(bug);
                }
                held_out
            }
            None => (0..params.folds)
                .map(|fold| order[fold * count / params.folds..(fold + 1) * count / params.folds].to_vec())
                .collect(),
        };
        let fold = |place: usize| {
            let bugs = [&held_out[..place], &held_out[place + 1..], &held_out[place..=place]].concat().concat();
            ScaledFold::new(bugs, count - held_out[place].len(), features, verdicts)
        };
        let folds = (0..params.folds).filter(|&place| !held_out[place].is_empty()).map(fold).collect();
        let nudges = (0..count).map(|_| [NUDGE * rng.random::<f64>(), NUDGE * rng.random::<f64>()]).collect();
        Self { fitness: params.fitness, neighbours: params.neighbours, folds, tools: verdicts.len(), votes, nudges }
    }

    /// The mean over the tools of the accuracy on held-out bugs, from 0 to 1.
    pub fn score(&mut self, subset: &[usize]) -> f64 {
        // For each tool: counts by the true outcome, then by the predicted one.
        let mut confusion = vec![[[0u32; 2]; 2]; self.tools];
        let mut poll = vec![Votes::default(); self.tools];
        let votes_of = |bug: u32| &self.votes[bug as usize * self.tools..][..self.tools];
        for fold in &mut self.folds {
            let mut points = fold.project(subset, &self.nudges);
            let held_out = points.split_off(fold.training);
            let tree = KdTree::new(points);
            let mut nearest = vec![NearPoint::NONE; self.neighbours.min(fold.training)];
            for (point, bug) in held_out {
                tree.search(point, &mut nearest);
                poll.fill(Votes::default());
                // A held-out value can be so extreme that every distance overflows, and nothing is found.
                for neighbour in nearest.iter().filter(|neighbour| neighbour.id != NearPoint::NONE.id) {
                    poll.iter_mut().zip(votes_of(neighbour.id)).for_each(|(total, vote)| total.add(*vote));
                }
                for (((counts, truth), near), base) in
                    confusion.iter_mut().zip(votes_of(bug)).zip(&poll).zip(&fold.base)
                {
                    counts[truth.good as usize][usize::from(predict(self.fitness, *near, *base))] += truth.tried;
                }
            }
        }
        confusion.iter().map(|counts| accuracy(self.fitness, counts)).sum::<f64>() / self.tools as f64
    }
}

/// Each measure has its own best rule. For balanced accuracy it is "good more often here than overall", since a rare
/// success would never win a majority.
fn predict(fitness: Fitness, near: Votes, base: Votes) -> bool {
    match fitness {
        Fitness::BalancedAccuracy => {
            u64::from(near.good) * u64::from(base.tried) > u64::from(base.good) * u64::from(near.tried)
        }
        Fitness::Accuracy => 2 * near.good > near.tried,
    }
}

fn accuracy(fitness: Fitness, counts: &[[u32; 2]; 2]) -> f64 {
    let [[rejected, false_alarms], [missed, found]] = counts.map(|row| row.map(f64::from));
    match fitness {
        Fitness::BalancedAccuracy => (found / (found + missed) + rejected / (rejected + false_alarms)) / 2.0,
        Fitness::Accuracy => (found + rejected) / (found + missed + rejected + false_alarms),
    }
}

impl Votes {
    fn of(verdict: Option<bool>) -> Self {
        Self { good: u32::from(verdict == Some(true)), tried: u32::from(verdict.is_some()) }
    }

    fn add(&mut self, other: Self) {
        self.good += other.good;
        self.tried += other.tried;
    }
}

impl ScaledFold {
    fn new(bugs: Vec<u32>, training: usize, features: &[Vec<f64>], verdicts: &[Vec<Option<bool>>]) -> Self {
        let scale = |feature: &Vec<f64>| {
            let values: Vec<f64> = bugs.iter().map(|&bug| feature[bug as usize]).collect();
            let spread = spread(values[..training].iter().copied());
            values.iter().map(|&value| spread.map_or(0.0, |spread| z_score(value, spread))).collect()
        };
        let record = |tool: &Vec<Option<bool>>| {
            let mut total = Votes::default();
            bugs[..training].iter().for_each(|&bug| total.add(Votes::of(tool[bug as usize])));
            total
        };
        Self {
            columns: features.iter().map(scale).collect(),
            covariances: vec![f64::NAN; features.len() * features.len()],
            base: verdicts.iter().map(record).collect(),
            bugs,
            training,
        }
    }

    /// Every bug on the two principal axes of the training bugs.
    fn project(&mut self, subset: &[usize], nudges: &[Point]) -> Vec<(Point, u32)> {
        let axes = eigenpairs(subset.len(), |a, b| self.covariance(subset[a], subset[b]));
        let mut points: Vec<(Point, u32)> = self.bugs.iter().map(|&bug| (nudges[bug as usize], bug)).collect();
        for (place, &feature) in subset.iter().enumerate() {
            let [across, up] = [0, 1].map(|axis| axes.get(axis).map_or(0.0, |pair| pair.vector[place]));
            for ((point, _), value) in points.iter_mut().zip(&self.columns[feature]) {
                *point = [point[0] + across * value, point[1] + up * value];
            }
        }
        points
    }

    fn covariance(&mut self, a: usize, b: usize) -> f64 {
        let known = &mut self.covariances[a * self.columns.len() + b];
        if known.is_nan() {
            *known = dot(&self.columns[a][..self.training], &self.columns[b][..self.training]) / self.training as f64;
        }
        *known
    }
}
