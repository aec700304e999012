//! What may happen to one bug: a chance for each set of tools that might patch it, and their costs.
//!
//! Tools fail together, so their own chances are not enough to plan by. The sets come from the
//! training bugs, and are then reweighted as little as possible to agree with each tool's forecast.

use eapr_learn::folds::numbered;
use serde::{Deserialize, Serialize};

use super::{ToolTrial, TrialTable, patch_sets};

/// The weight, in bugs, of the outcomes that are imagined so that any forecast can be met.
const IMAGINED: f64 = 1e-3;
/// The most tools that each get an imagined outcome of their own, and the most steps that a plan weighs one by one.
/// Either costs the square of the tools.
pub(super) const MOST_TOOLS_IN_DETAIL: usize = 40;
const RAKING_ROUNDS: usize = 50;
const RAKING_TOLERANCE: f64 = 1e-4;

/// What is expected of one tool on one bug.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub chance: f64,
    /// `None` if the tool has no recorded costs.
    pub cost: Option<f64>,
}

/// The training bugs, gathered by the set of tools that patched them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingOutcomes {
    /// For each case, whether each tool patches. For a tool that did not try a bug, that is only a stand-in.
    cases: Vec<Vec<bool>>,
    /// For each bug, its case and the cost of each tool that tried it.
    bugs: Vec<(usize, Vec<Option<f32>>)>,
    /// Each tool's share of patches and mean cost, on the bugs that it tried.
    usual: Vec<Forecast>,
    /// For each bug, the tools that failed to run. An older model lists none.
    #[serde(default)]
    errors: Vec<Vec<usize>>,
}

/// A weight for each case of a [`TrainingOutcomes`].
#[derive(Clone, Debug)]
pub struct JointForecast<'a> {
    pub(super) cases: Vec<WeightedCase<'a>>,
}

#[derive(Clone, Debug)]
pub(super) struct WeightedCase<'a> {
    pub patches: &'a [bool],
    pub weight: f64,
    /// Each tool's mean cost in this case.
    pub costs: Vec<f64>,
}

impl TrainingOutcomes {
    pub fn new(history: &TrialTable) -> Self {
        let tools = history.tools;
        let usual: Vec<Forecast> = (0..tools)
            .map(|tool| {
                let trials = || history.bugs.iter().filter_map(|bug| bug[tool]);
                let tried = trials().count().max(1) as f64;
                let chance = trials().filter(|trial| trial.good).count() as f64 / tried;
                Forecast { chance, cost: trials().map(|trial| trial.cost / tried).reduce(|a, b| a + b) }
            })
            .collect();

        let mut sets = patch_sets(history);
        if tools <= MOST_TOOLS_IN_DETAIL {
            sets.extend((0..tools).map(|only| (0..tools).map(|tool| tool == only).collect()));
        }
        sets.extend([vec![false; tools], vec![true; tools]]);
        let (case_of, count) = numbered(&sets);
        let mut cases = vec![Vec::new(); count];
        for (set, &case) in sets.into_iter().zip(&case_of) {
            cases[case] = set;
        }
        let costs =
            |bug: &Vec<Option<ToolTrial>>| bug.iter().map(|trial| trial.map(|trial| trial.cost as f32)).collect();
        let bugs = case_of.into_iter().zip(history.bugs.iter().map(costs)).collect();
        let errors =
            |bug: &Vec<Option<ToolTrial>>| (0..tools).filter(|&tool| bug[tool].is_some_and(|it| it.is_error)).collect();
        Self { cases, bugs, usual, errors: history.bugs.iter().map(errors).collect() }
    }

    pub fn usual(&self) -> &[Forecast] {
        &self.usual
    }

    pub fn is_tried(&self, bug: usize) -> bool {
        self.bugs[bug].1.iter().any(Option::is_some)
    }

    /// Whether each tool patched a training bug.
    pub fn patches(&self, bug: usize) -> Vec<bool> {
        let (case, costs) = &self.bugs[bug];
        self.cases[*case].iter().zip(costs).map(|(&patches, cost)| patches && cost.is_some()).collect()
    }

    /// Each tool's share of attempts that ran, on the bugs that it tried by their weights; `None` if it tried none.
    pub fn run_rates(&self, weights: &[f64]) -> Vec<Option<f64>> {
        let mut sums = vec![(0.0, 0.0); self.usual.len()];
        let weighed = self.bugs.iter().zip(&self.errors).zip(weights).filter(|(_, weight)| **weight > 0.0);
        for (((_, costs), errors), weight) in weighed {
            sums.iter_mut().zip(costs).for_each(|((tried, _), cost)| *tried += weight * f64::from(cost.is_some()));
            errors.iter().for_each(|&tool| sums[tool].1 += weight);
        }
        sums.into_iter().map(|(tried, erred)| (tried > 0.0).then(|| 1.0 - erred / tried)).collect()
    }

    /// The joint forecast of a bug of which nothing is known.
    pub fn joint_forecast(&self) -> JointForecast<'_> {
        let (joint, forecasts) = self.weighted(&vec![1.0; self.bugs.len()]);
        joint.agreeing_with(&forecasts)
    }

    /// The joint forecast of a bug that is like each training bug by its weight, and each tool's forecast
    /// from the bugs that it tried. The joint forecast also counts the stand-ins for those that it did not.
    pub fn weighted(&self, weights: &[f64]) -> (JointForecast<'_>, Vec<Forecast>) {
        // A tool that was never tried goes last.
        let usual_costs: Vec<f64> = self.usual.iter().map(|usual| usual.cost.unwrap_or(f64::from(f32::MAX))).collect();
        let imagined: Vec<f64> = usual_costs.iter().map(|cost| IMAGINED * cost).collect();
        let mut cases: Vec<WeightedCase> = self
            .cases
            .iter()
            .map(|patches| WeightedCase { patches, weight: IMAGINED, costs: imagined.clone() })
            .collect();
        let mut untried = vec![0.0; self.usual.len()];
        let mut stand_in_patches = untried.clone();
        for ((case, costs), &weight) in self.bugs.iter().zip(weights) {
            if costs.iter().all(Option::is_none) {
                continue;
            }
            let case = &mut cases[*case];
            case.weight += weight;
            for (tool, cost) in costs.iter().enumerate() {
                case.costs[tool] += weight * cost.map_or(usual_costs[tool], f64::from);
                if cost.is_none() {
                    untried[tool] += weight;
                    stand_in_patches[tool] += weight * f64::from(case.patches[tool]);
                }
            }
        }
        let total: f64 = cases.iter().map(|case| case.weight).sum();
        for WeightedCase { weight, costs, .. } in &mut cases {
            costs.iter_mut().for_each(|cost| *cost /= *weight);
            *weight /= total;
        }

        let joint = JointForecast { cases };
        let forecast = |(tool, usual): (usize, &Forecast)| match usual.cost {
            Some(_) => {
                let chance = (joint.chance(tool) - stand_in_patches[tool] / total) / (1.0 - untried[tool] / total);
                Forecast { chance, cost: Some(joint.cost(tool)) }
            }
            None => *usual,
        };
        let forecasts = self.usual.iter().enumerate().map(forecast).collect();
        (joint, forecasts)
    }
}

impl JointForecast<'_> {
    /// The nearest joint forecast in which each tool has its forecast chance and cost, by iterative
    /// proportional fitting.
    pub fn agreeing_with(mut self, forecasts: &[Forecast]) -> Self {
        for _ in 0..RAKING_ROUNDS {
            let mut worst: f64 = 0.0;
            for (tool, forecast) in forecasts.iter().enumerate() {
                let (wanted, present) = (forecast.chance.clamp(1e-6, 1.0 - 1e-6), self.chance(tool));
                let factors = [(1.0 - wanted) / (1.0 - present), wanted / present];
                self.cases.iter_mut().for_each(|case| case.weight *= factors[usize::from(case.patches[tool])]);
                worst = worst.max((factors[1] - 1.0).abs());
            }
            if worst < RAKING_TOLERANCE {
                break;
            }
        }
        for (tool, forecast) in forecasts.iter().enumerate() {
            let present = self.cost(tool);
            if let Some(wanted) = forecast.cost.filter(|_| present > 0.0) {
                self.cases.iter_mut().for_each(|case| case.costs[tool] *= wanted / present);
            }
        }
        self
    }

    pub fn chance(&self, tool: usize) -> f64 {
        self.cases.iter().map(|case| case.weight * f64::from(case.patches[tool])).sum()
    }

    pub fn cost(&self, tool: usize) -> f64 {
        self.cases.iter().map(|case| case.weight * case.costs[tool]).sum()
    }
}
