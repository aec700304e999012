//! The selector's plans replayed on the recorded attempts, against the plans that need no features.

use std::collections::BTreeMap;

use eapr_base::{Random, keyed_draw};
use eapr_learn::folds::numbered;
use eapr_learn::scores::{interval, ratio, resamples};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::replays::{Planned, Replay};
use crate::portfolio::cascade::{self, Yield};
use crate::portfolio::{TrialTable, replay};

/// Budgets, as shares of the cost of all attempts.
pub const BUDGET_SHARES: [f64; 3] = [0.01, 0.05, 0.10];
/// Limits on the number of tools that a bug gets.
pub const TOOL_LIMITS: [usize; 4] = [1, 3, 5, 9];
const RANDOM_ORDERS: usize = 20;

/// Who chooses the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Strategy {
    Selector,
    /// The best order for the fold's training bugs.
    #[strum(serialize = "best-fixed")]
    Fixed,
    /// The mean of many random orders.
    Random,
    /// The cheapest tool that patches, known beforehand.
    Oracle,
    /// The selector's forecasts, corrected after every attempt.
    Adaptive,
    /// The best order for the training bugs of the bug's own project.
    ProjectFixed,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One protocol's replay. Costs are in the study's unit, or count attempts if it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderComparison {
    /// The selector's attempts, as (row of the feature table, tool), of those that were recorded.
    pub queue: Vec<(usize, usize)>,
    /// The same for the adaptive queue, which has none on a bug after its patch.
    pub adaptive_queue: Vec<(usize, usize)>,
    /// The bugs with a recorded attempt, and those of them that some tool patches.
    pub bugs: usize,
    pub patched: usize,
    /// The cost of all attempts.
    pub full_cost: f64,
    /// One for each [`Strategy`], in its order.
    pub results: Vec<StrategyResult>,
    pub cascades: Option<Cascades>,
}

/// The cheapest orders that match the best single tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cascades {
    /// The tool that patches most of the replayed bugs, in hindsight.
    pub best_single: (usize, Yield),
    /// The order that most folds chose, and how many did.
    pub commonest: (Vec<usize>, usize),
    pub folds: usize,
    /// Of each fold's own order on its held-out bugs.
    pub held_out: Yield,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StrategyResult {
    pub strategy: Strategy,
    /// The cost of trying each bug until its first patch: of all bugs, and of those that get one.
    pub cost_all: f64,
    pub cost_patched: f64,
    /// The share of the way from the fixed order's cost to the oracle's.
    pub gap_closed: BootstrapEstimate,
    /// Bugs patched within each of [`TOOL_LIMITS`].
    pub with_tools: [f64; TOOL_LIMITS.len()],
    /// Bugs that the queue patches within each of [`BUDGET_SHARES`].
    pub within: [BootstrapEstimate; BUDGET_SHARES.len()],
    /// How many more those are than the best fixed order's.
    pub lead: [BootstrapEstimate; BUDGET_SHARES.len()],
    /// As `within`, when each project has that share of the cost of its own attempts.
    pub within_each_project: [BootstrapEstimate; BUDGET_SHARES.len()],
    /// The cost that the queue has spent at its first patch, its second, and so on.
    pub curve: Vec<f64>,
}

/// A figure, if it is defined, and its 90% bootstrap interval by project.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BootstrapEstimate {
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
}

/// Of two bugs that promise as much, the one with the lower goes first.
pub fn tie_break(seed: u64, bug: &str) -> u64 {
    keyed_draw(seed, &format!("tie {bug}"))
}

impl OrderComparison {
    /// `history` has the recorded attempts on the `planned` bugs.
    pub fn new(planned: &[Planned], history: &TrialTable, seed: u64) -> Self {
        let tie_breaks: Vec<u64> = planned.iter().map(|bug| tie_break(seed, bug.id)).collect();
        let run = |plans: Vec<_>| Replay::of_plans(&plans, history, &tie_breaks);
        let selector = run(planned.iter().map(|bug| &bug.own.orders).collect());
        let fixed = run(planned.iter().map(|bug| &bug.fold.1.fixed).collect());
        let project_fixed = run(planned.iter().map(Planned::fixed_for_its_project).collect());
        let (oracle, adaptive) =
            (Replay::oracle(history, &tie_breaks), Replay::adaptive(planned, history, &tie_breaks));
        let mut random = Random::new(seed, "random orders");
        let random_runs = Vec::from_iter((0..RANDOM_ORDERS).map(|_| Replay::random(history, &tie_breaks, &mut random)));

        let (project_of, projects) = numbered(&planned.iter().map(|bug| bug.unit).collect::<Vec<_>>());
        let full_costs: Vec<f64> = (0..planned.len()).map(|bug| history.full_cost(bug)).collect();
        let scorer = Scorer {
            history,
            full_costs,
            project_of,
            projects,
            resamples: resamples(projects, seed),
            fixed: &fixed,
            oracle: &oracle,
        };
        let results = vec![
            scorer.result(Strategy::Selector, std::slice::from_ref(&selector)),
            scorer.result(Strategy::Fixed, std::slice::from_ref(&fixed)),
            scorer.result(Strategy::Random, &random_runs),
            scorer.result(Strategy::Oracle, std::slice::from_ref(&oracle)),
            scorer.result(Strategy::Adaptive, std::slice::from_ref(&adaptive)),
            scorer.result(Strategy::ProjectFixed, std::slice::from_ref(&project_fixed)),
        ];
        let by_row = |run: &Replay| run.queue.iter().map(|&(bug, tool)| (planned[bug].own.row, tool)).collect();
        Self {
            queue: by_row(&selector),
            adaptive_queue: by_row(&adaptive),
            cascades: Cascades::new(planned, history),
            bugs: planned.len(),
            patched: (0..planned.len()).filter(|&bug| history.is_patched(bug)).count(),
            full_cost: scorer.full_costs.iter().sum(),
            results,
        }
    }

    pub fn result(&self, strategy: Strategy) -> &StrategyResult {
        &self.results[strategy as usize]
    }
}

impl Cascades {
    fn new(planned: &[Planned], history: &TrialTable) -> Option<Self> {
        let (mut held_out, mut of_folds) = (Yield::default(), BTreeMap::new());
        for (Planned { fold: (fold, plans), .. }, trials) in planned.iter().zip(&history.bugs) {
            let order = plans.cascade.as_ref()?;
            held_out.add(trials, order);
            of_folds.insert(fold, order);
        }
        let times = |order: &&Vec<usize>| (order.to_vec(), of_folds.values().filter(|other| *other == order).count());
        let commonest = of_folds.values().rev().map(times).max_by_key(|(_, times)| *times)?;
        Some(Self { best_single: cascade::best_single(history)?, commonest, folds: of_folds.len(), held_out })
    }
}

impl StrategyResult {
    /// What the queue has spent once it has patched so many bugs.
    pub fn cost_of(&self, patched: usize) -> Option<f64> {
        self.curve.get(patched.checked_sub(1)?).copied()
    }
}

/// How many times each bug counts.
type Weights<'a> = &'a dyn Fn(usize) -> f64;

struct Scorer<'a> {
    history: &'a TrialTable,
    full_costs: Vec<f64>,
    project_of: Vec<usize>,
    projects: usize,
    resamples: Vec<Vec<f64>>,
    fixed: &'a Replay,
    oracle: &'a Replay,
}

impl Scorer<'_> {
    /// The mean figures of one or more runs.
    fn result(&self, strategy: Strategy, runs: &[Replay]) -> StrategyResult {
        let mean = |figure: &dyn Fn(&Replay) -> f64| runs.iter().map(figure).sum::<f64>() / runs.len() as f64;
        let gap_closed = self.estimate(|weights| {
            let (fixed, oracle) = (total(&self.fixed.costs, weights), total(&self.oracle.costs, weights));
            // Sums that are equal but for rounding leave no gap.
            let gap = if fixed - oracle > 1e-9 * fixed { fixed - oracle } else { 0.0 };
            ratio(fixed - mean(&|run| total(&run.costs, weights)), gap)
        });
        let [within, lead] = [None, Some(self.fixed)].map(|baseline| {
            BUDGET_SHARES.map(|share| {
                self.estimate(|weights| {
                    let budget = share * total(&self.full_costs, weights);
                    let patched = |run: &Replay| replay::patched_within(&run.made, budget, weights);
                    Some(mean(&patched) - baseline.map_or(0.0, patched))
                })
            })
        });
        let curves: Vec<Vec<f64>> = runs.iter().map(Replay::curve).collect();
        let mean_at = |patch: usize| curves.iter().map(|curve| curve[patch]).sum::<f64>() / runs.len() as f64;
        StrategyResult {
            strategy,
            cost_all: mean(&|run| run.costs.iter().sum()),
            cost_patched: mean(&|run| total(&run.costs, &|bug| f64::from(self.history.is_patched(bug)))),
            gap_closed,
            with_tools: TOOL_LIMITS
                .map(|limit| mean(&|run| run.tools_needed.iter().flatten().filter(|&&n| n <= limit).count() as f64)),
            within,
            lead,
            within_each_project: BUDGET_SHARES.map(|share| self.within_each_project(share, runs)),
            curve: (0..curves[0].len()).map(mean_at).collect(),
        }
    }

    fn within_each_project(&self, share: f64, runs: &[Replay]) -> BootstrapEstimate {
        let (mut budgets, mut patched) = (vec![0.0; self.projects], vec![0.0; self.projects]);
        self.project_of.iter().zip(&self.full_costs).for_each(|(&project, cost)| budgets[project] += share * cost);
        for run in runs {
            let of_run = replay::patched_within_each(&run.made, &self.project_of, budgets.clone());
            patched.iter_mut().zip(of_run).for_each(|(mean, patched)| *mean += patched / runs.len() as f64);
        }
        let resampled = self.resamples.iter().map(|draws| Some(total(&patched, &|project| draws[project])));
        BootstrapEstimate { value: Some(patched.iter().sum()), interval: interval(resampled) }
    }

    fn estimate(&self, figure: impl Fn(Weights) -> Option<f64>) -> BootstrapEstimate {
        let resampled = self.resamples.iter().map(|draws| figure(&|bug| draws[self.project_of[bug]]));
        BootstrapEstimate { value: figure(&|_| 1.0), interval: interval(resampled) }
    }
}

fn total(costs: &[f64], weights: Weights) -> f64 {
    costs.iter().enumerate().map(|(bug, cost)| weights(bug) * cost).sum()
}
