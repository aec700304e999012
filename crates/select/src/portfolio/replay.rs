//! What a plan would have got, had it been followed on the recorded attempts.
//! An attempt runs to its recorded end, and one that was never made is passed over.

use super::adaptive::AdaptiveQueue;
use super::{ToolTrial, TrialTable};

/// An attempt that a queue makes: those on a bug that is already patched are skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replayed {
    pub bug: usize,
    pub trial: ToolTrial,
}

/// The cost of trying tools in `order` until one patches the bug.
pub fn cost_until_patch(trials: &[Option<ToolTrial>], order: &[usize]) -> f64 {
    let mut cost = 0.0;
    for trial in order.iter().filter_map(|&tool| trials[tool]) {
        cost += trial.cost;
        if trial.good {
            break;
        }
    }
    cost
}

/// How many tools of `order` it takes to patch the bug.
pub fn tools_until_patch(trials: &[Option<ToolTrial>], order: &[usize]) -> Option<usize> {
    order.iter().filter_map(|&tool| trials[tool]).position(|trial| trial.good).map(|before| before + 1)
}

/// The cheapest tool that patches the bug, if any does, and its cost.
pub fn oracle(trials: &[Option<ToolTrial>]) -> Option<(usize, f64)> {
    let patches = trials.iter().enumerate().filter_map(|(tool, trial)| Some((tool, trial.filter(|t| t.good)?.cost)));
    patches.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Follows a queue of (bug, tool) to its end.
pub fn follow(history: &TrialTable, queue: impl IntoIterator<Item = (usize, usize)>) -> Vec<Replayed> {
    let mut patched = vec![false; history.bugs.len()];
    let attempt = |(bug, tool): (usize, usize)| {
        let trial = history.bugs[bug][tool].filter(|_| !patched[bug])?;
        patched[bug] = trial.good;
        Some(Replayed { bug, trial })
    };
    queue.into_iter().filter_map(attempt).collect()
}

/// The attempts that `queue` makes, as (bug, tool). It is told each one's outcome only once it has chosen it.
pub fn adapt(history: &TrialTable, mut queue: AdaptiveQueue) -> Vec<(usize, usize)> {
    let next = || {
        let (bug, tool) = queue.best()?;
        queue.record(bug, tool, history.bugs[bug][tool]?.into());
        Some((bug, tool))
    };
    std::iter::from_fn(next).collect()
}

/// For each group of bugs, those that are patched before its first attempt that overruns its own budget.
pub fn patched_within_each(made: &[Replayed], group_of: &[usize], mut budgets: Vec<f64>) -> Vec<f64> {
    let mut patched = vec![0.0; budgets.len()];
    for Replayed { bug, trial } in made {
        budgets[group_of[*bug]] -= trial.cost;
        patched[group_of[*bug]] += f64::from(trial.good && budgets[group_of[*bug]] >= 0.0);
    }
    patched
}

/// The bugs patched before the first attempt that overruns `budget`. Each bug counts `weight` times.
pub fn patched_within(made: &[Replayed], budget: f64, weight: impl Fn(usize) -> f64) -> f64 {
    let (mut spent, mut patched) = (0.0, 0.0);
    for Replayed { bug, trial } in made {
        spent += weight(*bug) * trial.cost;
        if spent > budget {
            break;
        }
        patched += weight(*bug) * f64::from(trial.good);
    }
    patched
}
