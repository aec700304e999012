//! Joins the tools' separate forecasts for a bug into one joint forecast, from which its plans follow.
//!
//! A tool's own models know nothing of the others, and most have few patches to learn from. So the
//! planner also looks at how all tools fared on the training bugs that are most like this one.

use std::borrow::Cow;
use std::collections::BTreeSet;

use eapr_base::{Random, parameters};
use eapr_learn::learners::ForestParams;
use eapr_learn::{EncodedRow, Proximity, TrainingRows};
use serde::{Deserialize, Serialize};

use crate::portfolio::adaptive::{Learning, Signals};
use crate::portfolio::{Forecast, JointForecast, PlannedAttempt, ToolTrial, TrainingOutcomes, TrialTable, patch_sets};

/// The exact order costs 2^n steps, which is too many to spend on every bug beyond this.
const EXACT_FOR_A_BUG: usize = 12;
const EXACT_FOR_ALL_BUGS: usize = 16;

/// A plan costs a pass over the planner's bugs, and many over their sets of patching tools. With a plan for every bug
/// of a study, that would be the square of its size, so a fold's planner has at most this many of each.
const MOST_BUGS_IN_A_FOLD: usize = 3000;
const MOST_SETS_IN_A_FOLD: usize = 600;

/// In judging proximity, a patch counts for as much as a cost 800 times higher.
const WEIGHT_OF_LOG_COST: f64 = 0.15;

parameters! {
    /// `[training.planner]`
    pub struct PlannerParams {
        trees: usize = 80 => 1..=10_000,
        /// The fewest bugs in a leaf.
        min_leaf: usize = 4 => 1..=1_000_000,
        /// The share of the features that are drawn for each split; 0 for half the square root of their number.
        feature_share: f64 = 0.0 => 0.0..=1.0,
        /// The share of the weight that is spread over all training bugs, like or not.
        even_share: f64 = 0.2 => 0.0..=1.0,
        /// How far a plan follows each tool's own models, and not the like bugs: from 0 to 1.
        learner_share: f64 = 0.5 => 0.0..=1.0,
    }
}

impl PlannerParams {
    fn forest(&self) -> ForestParams {
        ForestParams { trees: self.trees, min_leaf: self.min_leaf, max_depth: 0, feature_share: self.feature_share }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Planner {
    outcomes: TrainingOutcomes,
    proximity: Proximity,
    even_share: f64,
    learner_share: f64,
    /// An older model has none.
    #[serde(default)]
    learning: Option<Learning>,
}

impl Planner {
    /// `history` has the attempts on the real `rows`, and `projects` a number for each. `None` if there are no attempts.
    pub fn fit(
        params: &PlannerParams,
        rows: &TrainingRows,
        history: &TrialTable,
        projects: &[usize],
        random: &mut Random,
    ) -> Option<Self> {
        let outcomes = TrainingOutcomes::new(history);
        let tried = (0..history.bugs.len()).filter(|&bug| history.is_tried(bug));
        let targets: Vec<_> = tried.map(|bug| (bug, targets(&history.bugs[bug], outcomes.usual()))).collect();
        if targets.is_empty() {
            return None;
        }
        let (proximity, even_share) = (Proximity::fit(&params.forest(), rows, &targets, random), params.even_share);
        let learning = Some(Learning::fit(history, held_out_priors(&proximity, rows, history, even_share), projects));
        Some(Self { outcomes, proximity, even_share, learner_share: params.learner_share, learning })
    }

    /// The training bugs that a planner of all a fold's test bugs reads: an even sample, if they are many.
    pub fn sample_for_a_fold(history: &TrialTable) -> Vec<usize> {
        let tried: Vec<usize> = (0..history.bugs.len()).filter(|&bug| history.is_tried(bug)).collect();
        let sample = |step| tried.iter().copied().step_by(step);
        let patches = patch_sets(history);
        let sets = |step| BTreeSet::from_iter(sample(step).map(|bug| &patches[bug])).len();
        let least = tried.len().div_ceil(MOST_BUGS_IN_A_FOLD).max(1);
        sample((least..).find(|&step| sets(step) <= MOST_SETS_IN_A_FOLD).unwrap_or(least)).collect()
    }

    pub fn learning(&self) -> Cow<'_, Learning> {
        let usual = self.outcomes.usual().iter().map(|usual| Some((usual.chance, usual.cost?)));
        self.learning.as_ref().map_or_else(|| Cow::Owned(Learning::unfitted(usual)), Cow::Borrowed)
    }

    /// Where the adaptive queue starts from, for a bug with this `joint` forecast.
    pub fn priors(&self, row: EncodedRow, joint: &JointForecast, learning: &Learning) -> Vec<Signals> {
        if row.bins.is_empty() {
            return learning.usual().to_vec();
        }
        let (runs, even) = (self.outcomes.run_rates(&self.proximity(row)), self.even_share / 2.0);
        let prior = |(tool, usual): (usize, &Signals)| match self.outcomes.usual()[tool].cost {
            Some(_) => Signals::new(
                joint.chance(tool),
                joint.cost(tool),
                mix(runs[tool].unwrap_or(usual.runs()), usual.runs(), even),
            ),
            None => *usual,
        };
        learning.usual().iter().enumerate().map(prior).collect()
    }

    pub fn outcomes(&self) -> &TrainingOutcomes {
        &self.outcomes
    }

    /// How like each training bug this one is. The weights add up to 1.
    pub fn proximity(&self, row: EncodedRow) -> Vec<f64> {
        self.proximity.weights(row)
    }

    /// `forecasts` has an entry for each tool, which is `None` for a tool with no model.
    pub fn joint_forecast(&self, row: EncodedRow, forecasts: &[Option<Forecast>]) -> JointForecast<'_> {
        let mut weights = self.proximity(row);
        let like_share = (1.0 - self.even_share) * weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight = self.even_share + like_share * *weight);
        let (joint, alike) = self.outcomes.weighted(&weights);

        let share = self.learner_share;
        let blend = |(alike, own): (&Forecast, &Option<Forecast>)| {
            let own = own.unwrap_or(*alike);
            let cost =
                own.cost.zip(alike.cost).map(|(own, alike)| libm::pow(own, share) * libm::pow(alike, 1.0 - share));
            Forecast { chance: share * own.chance + (1.0 - share) * alike.chance, cost: cost.or(alike.cost) }
        };
        joint.agreeing_with(&alike.iter().zip(forecasts).map(blend).collect::<Vec<_>>())
    }
}

/// The training bugs' forecasts by the trees that did not see their groups, which stand in for a new bug's.
fn held_out_priors(
    proximity: &Proximity,
    rows: &TrainingRows,
    history: &TrialTable,
    even_share: f64,
) -> Vec<Vec<Signals>> {
    let mean_of = |tool: usize| Signals::mean(history.bugs.iter().filter_map(|trials| trials[tool]).map(Signals::of));
    let usual: Vec<Signals> = (0..history.tools).map(mean_of).collect();
    if rows.matrix.width() == 0 {
        return vec![usual; history.bugs.len()];
    }
    let numbers = |it: Signals| [it.chance(), it.cost(), it.runs()];
    let seen = history
        .bugs
        .iter()
        .flat_map(|trials| trials.iter().zip(&usual))
        .map(|(trial, usual)| trial.map_or(*usual, Signals::of));
    let values: Vec<f32> = seen.flat_map(numbers).map(|value| value as f32).collect();
    // The tools' own models, which make half of a real forecast, spread no weight evenly.
    let prior = |(alike, usual): (&[f32], &Signals)| {
        let [chance, cost, runs] =
            std::array::from_fn(|at| mix(f64::from(alike[at]), numbers(*usual)[at], even_share / 2.0));
        Signals::new(chance, cost, runs)
    };
    let means = proximity.held_out_means(&rows.matrix, &values, 3 * history.tools);
    means.chunks(3 * history.tools).map(|of_bug| of_bug.chunks(3).zip(&usual).map(prior).collect()).collect()
}

fn mix(own: f64, other: f64, share_of_other: f64) -> f64 {
    own + share_of_other * (other - own)
}

/// How a bug fared, as numbers. A tool that was not tried counts as usual.
fn targets(trials: &[Option<ToolTrial>], usual: &[Forecast]) -> Vec<f32> {
    // Differences below a thousandth of the dearest tool's usual cost matter to no plan.
    let floor = usual.iter().filter_map(|usual| usual.cost).fold(f64::MIN_POSITIVE, f64::max) / 1000.0;
    let of_tool = |(trial, usual): (&Option<ToolTrial>, &Forecast)| {
        let (good, cost) = trial.map_or((usual.chance, usual.cost.unwrap_or(0.0)), |t| (f64::from(t.good), t.cost));
        [good as f32, (WEIGHT_OF_LOG_COST * libm::log1p(cost / floor)) as f32]
    };
    trials.iter().zip(usual).flat_map(of_tool).collect()
}

/// One bug's orders. Each aim has its own best order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOrders {
    /// For a queue: most patches for their cost first.
    pub by_rate: Vec<PlannedAttempt>,
    /// For the least cost until a patch.
    pub quickest: Vec<usize>,
    /// For the fewest tools until a patch.
    pub by_chance: Vec<usize>,
}

impl ToolOrders {
    pub fn for_a_bug(joint: &JointForecast, tools: &[usize]) -> Self {
        Self::new(joint, tools, EXACT_FOR_A_BUG)
    }

    /// The best orders for bugs of which nothing is known.
    pub fn fixed(outcomes: &TrainingOutcomes) -> Self {
        let tools: Vec<usize> = (0..outcomes.usual().len()).collect();
        Self::new(&outcomes.joint_forecast(), &tools, EXACT_FOR_ALL_BUGS)
    }

    /// The best orders for a project, whose training bugs count fifty times as much as the others.
    pub fn of_project(outcomes: &TrainingOutcomes, is_own: impl Iterator<Item = bool>) -> Self {
        let (joint, forecasts) =
            outcomes.weighted(&Vec::from_iter(is_own.map(|is_own| if is_own { 1.0 } else { 0.02 })));
        Self::for_a_bug(&joint.agreeing_with(&forecasts), &Vec::from_iter(0..outcomes.usual().len()))
    }

    fn new(joint: &JointForecast, tools: &[usize], exact_up_to: usize) -> Self {
        let by_chance = joint.by_chance(tools).iter().map(|step| step.tool).collect();
        Self { by_rate: joint.by_rate(tools), quickest: joint.quickest(tools, exact_up_to), by_chance }
    }
}
