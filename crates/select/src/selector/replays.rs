//! Each strategy's attempts, made on the recorded outcomes.

use std::collections::BTreeMap;

use eapr_base::Random;

use super::fold_plans::{BugPlans, FoldPlans};
use super::planner::ToolOrders;
use crate::portfolio::adaptive::{AdaptiveQueue, QueuedBug, QueuedProject};
use crate::portfolio::replay::Replayed;
use crate::portfolio::{PlannedAttempt, TrialTable, queue, replay};

/// A held-out bug with its plans.
pub struct Planned<'a> {
    pub id: &'a str,
    /// The bugs that its attempts are news of.
    pub project: &'a str,
    /// The bugs that it is resampled with.
    pub unit: &'a str,
    pub own: &'a BugPlans,
    /// Its fold's number, and plans.
    pub fold: (usize, &'a FoldPlans),
}

/// What came of one strategy.
pub(super) struct Replay {
    /// As (bug, tool).
    pub queue: Vec<(usize, usize)>,
    pub made: Vec<Replayed>,
    /// For each bug.
    pub costs: Vec<f64>,
    pub tools_needed: Vec<Option<usize>>,
}

impl Planned<'_> {
    pub(super) fn fixed_for_its_project(&self) -> &ToolOrders {
        let plans = self.fold.1;
        plans.known_projects.get(self.project).map_or(&plans.fixed, |(_, orders)| orders)
    }
}

impl Replay {
    /// `plans` has one for each bug.
    pub fn of_plans(plans: &[&ToolOrders], history: &TrialTable, tie_breaks: &[u64]) -> Self {
        let entries = queue(plans.iter().map(|plan| plan.by_rate.as_slice()), tie_breaks);
        let attempts = entries.iter().map(|entry| (entry.bug, entry.step.tool));
        let queue: Vec<_> = attempts.filter(|&(bug, tool)| history.bugs[bug][tool].is_some()).collect();
        let bugs = || plans.iter().zip(&history.bugs);
        Self {
            made: replay::follow(history, queue.iter().copied()),
            queue,
            costs: bugs().map(|(plan, trials)| replay::cost_until_patch(trials, &plan.quickest)).collect(),
            tools_needed: bugs().map(|(plan, trials)| replay::tools_until_patch(trials, &plan.by_chance)).collect(),
        }
    }

    pub fn random(history: &TrialTable, tie_breaks: &[u64], random: &mut Random) -> Self {
        let shuffled = |_| {
            let mut order: Vec<usize> = (0..history.tools).collect();
            random.shuffle(&mut order);
            plan_of(order, 0.0)
        };
        Self::of_plans(&Vec::from_iter(Vec::from_iter(history.bugs.iter().map(shuffled)).iter()), history, tie_breaks)
    }

    pub fn oracle(history: &TrialTable, tie_breaks: &[u64]) -> Self {
        let plans = Vec::from_iter(history.bugs.iter().map(|trials| match replay::oracle(trials) {
            Some((tool, cost)) => plan_of(vec![tool], 1.0 / cost),
            None => plan_of((0..history.tools).collect(), 0.0),
        }));
        Self::of_plans(&Vec::from_iter(&plans), history, tie_breaks)
    }

    /// A project learns in each fold apart, since another fold's priors were trained on this one's outcomes.
    pub fn adaptive(planned: &[Planned], history: &TrialTable, tie_breaks: &[u64]) -> Self {
        let (mut places, mut projects, mut bugs) = (BTreeMap::new(), Vec::new(), Vec::new());
        for ((Planned { project, own, fold: (fold, plans), .. }, trials), &tie_break) in
            planned.iter().zip(&history.bugs).zip(tie_breaks)
        {
            let project = *places.entry((fold, project)).or_insert_with(|| {
                let known_bugs = plans.known_projects.get(*project).map_or(0, |(bugs, _)| *bugs);
                projects.push(QueuedProject { learning: &plans.learning, known_bugs });
                projects.len() - 1
            });
            let is_open = trials.iter().map(Option::is_some).collect();
            bugs.push(QueuedBug { project, tie_break, priors: own.priors.clone(), is_open });
        }
        let queue = replay::adapt(history, AdaptiveQueue::new(&projects, bugs));
        let mut orders = vec![Vec::new(); planned.len()];
        queue.iter().for_each(|&(bug, tool)| orders[bug].push(tool));
        let bugs = || history.bugs.iter().zip(&orders);
        Self {
            made: replay::follow(history, queue.iter().copied()),
            queue,
            costs: bugs().map(|(trials, order)| replay::cost_until_patch(trials, order)).collect(),
            tools_needed: bugs().map(|(trials, order)| replay::tools_until_patch(trials, order)).collect(),
        }
    }

    /// The cost that has been spent at each patch.
    pub fn curve(&self) -> Vec<f64> {
        let mut spent = 0.0;
        let at_patch = |made: &Replayed| {
            spent += made.trial.cost;
            made.trial.good.then_some(spent)
        };
        self.made.iter().filter_map(at_patch).collect()
    }
}

fn plan_of(order: Vec<usize>, rate: f64) -> ToolOrders {
    let by_rate =
        order.iter().map(|&tool| PlannedAttempt { tool, reached: 1.0, chance: 0.0, cost: 0.0, rate }).collect();
    ToolOrders { by_rate, quickest: order.clone(), by_chance: order }
}
