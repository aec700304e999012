//! The selector's plans replayed on the recorded attempts, against the plans that need no features.

use eapr_base::{Random, keyed_draw};
use eapr_learn::folds::numbered;
use eapr_learn::scores::{interval, ratio, resamples};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::ToolOrders;
use crate::portfolio::replay::Replayed;
use crate::portfolio::{PlannedAttempt, TrialTable, queue, replay};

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
    /// The bugs with a recorded attempt, and those of them that some tool patches.
    pub bugs: usize,
    pub patched: usize,
    /// The cost of all attempts.
    pub full_cost: f64,
    /// Selector, fixed, random and oracle, in that order.
    pub results: Vec<StrategyResult>,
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
    /// The cost that the queue has spent at its first patch, its second, and so on.
    pub curve: Vec<f64>,
}

/// A figure, if it is defined, and its 90% bootstrap interval by project.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BootstrapEstimate {
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
}

/// A held-out bug with its plans.
pub struct Planned<'a> {
    pub row: usize,
    pub id: &'a str,
    pub project: &'a str,
    pub selector: &'a ToolOrders,
    pub fixed: &'a ToolOrders,
}

impl OrderComparison {
    /// `history` has the recorded attempts on the `planned` bugs.
    pub fn new(planned: &[Planned], history: &TrialTable, seed: u64) -> Self {
        let tie_breaks: Vec<u64> = planned.iter().map(|bug| keyed_draw(seed, &format!("tie {}", bug.id))).collect();
        let run = |plans: Vec<ToolOrders>| Replay::new(&plans, history, &tie_breaks);
        let selector = run(planned.iter().map(|bug| bug.selector.clone()).collect());
        let fixed = run(planned.iter().map(|bug| bug.fixed.clone()).collect());
        let oracle = run((0..planned.len()).map(|bug| oracle_plan(history, bug)).collect());
        let mut random = Random::new(seed, "random orders");
        let shuffled = |_| run(planned.iter().map(|_| random_plan(history.tools, &mut random)).collect());
        let random_runs: Vec<Replay> = (0..RANDOM_ORDERS).map(shuffled).collect();

        let (project_of, projects) = numbered(&planned.iter().map(|bug| bug.project).collect::<Vec<_>>());
        let full_costs: Vec<f64> = (0..planned.len()).map(|bug| history.full_cost(bug)).collect();
        let scorer = Scorer {
            history,
            full_costs,
            project_of,
            resamples: resamples(projects, seed),
            fixed: &fixed,
            oracle: &oracle,
        };
        let results = vec![
            scorer.result(Strategy::Selector, std::slice::from_ref(&selector)),
            scorer.result(Strategy::Fixed, std::slice::from_ref(&fixed)),
            scorer.result(Strategy::Random, &random_runs),
            scorer.result(Strategy::Oracle, std::slice::from_ref(&oracle)),
        ];
        Self {
            queue: selector.queue.iter().map(|&(bug, tool)| (planned[bug].row, tool)).collect(),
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

fn plan_of(order: Vec<usize>, rate: f64) -> ToolOrders {
    let by_rate =
        order.iter().map(|&tool| PlannedAttempt { tool, reached: 1.0, chance: 0.0, cost: 0.0, rate }).collect();
    ToolOrders { by_rate, quickest: order.clone(), by_chance: order }
}

fn random_plan(tools: usize, random: &mut Random) -> ToolOrders {
    let mut order: Vec<usize> = (0..tools).collect();
    random.shuffle(&mut order);
    plan_of(order, 0.0)
}

fn oracle_plan(history: &TrialTable, bug: usize) -> ToolOrders {
    match replay::oracle(&history.bugs[bug]) {
        Some((tool, cost)) => plan_of(vec![tool], 1.0 / cost),
        None => plan_of((0..history.tools).collect(), 0.0),
    }
}

/// What came of one plan for each bug.
struct Replay {
    queue: Vec<(usize, usize)>,
    made: Vec<Replayed>,
    costs: Vec<f64>,
    tools_needed: Vec<Option<usize>>,
}

impl Replay {
    fn new(plans: &[ToolOrders], history: &TrialTable, tie_breaks: &[u64]) -> Self {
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

    fn curve(&self) -> Vec<f64> {
        let mut spent = 0.0;
        let at_patch = |made: &Replayed| {
            spent += made.trial.cost;
            made.trial.good.then_some(spent)
        };
        self.made.iter().filter_map(at_patch).collect()
    }
}

/// How many times each bug counts.
type Weights<'a> = &'a dyn Fn(usize) -> f64;

struct Scorer<'a> {
    history: &'a TrialTable,
    full_costs: Vec<f64>,
    project_of: Vec<usize>,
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
        let within = BUDGET_SHARES.map(|share| {
            self.estimate(|weights| {
                let budget = share * total(&self.full_costs, weights);
                Some(mean(&|run| replay::patched_within(&run.made, budget, weights)))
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
            curve: (0..curves[0].len()).map(mean_at).collect(),
        }
    }

    fn estimate(&self, figure: impl Fn(Weights) -> Option<f64>) -> BootstrapEstimate {
        let resampled = self.resamples.iter().map(|draws| figure(&|bug| draws[self.project_of[bug]]));
        BootstrapEstimate { value: figure(&|_| 1.0), interval: interval(resampled) }
    }
}

fn total(costs: &[f64], weights: Weights) -> f64 {
    costs.iter().enumerate().map(|(bug, cost)| weights(bug) * cost).sum()
}
