//! Joins the tools' separate forecasts for a bug into one joint forecast, from which its plans follow.
//!
//! A tool's own models know nothing of the others, and most have few patches to learn from. So the
//! planner also looks at how all tools fared on the training bugs that are most like this one.

use std::collections::BTreeSet;

use eapr_base::{Random, parameters};
use eapr_learn::learners::ForestParams;
use eapr_learn::{EncodedRow, Proximity, TrainingRows};
use serde::{Deserialize, Serialize};

use crate::portfolio::{Forecast, JointForecast, PlannedAttempt, ToolTrial, TrainingOutcomes, TrialTable};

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
        trees: usize = 150 => 1..=10_000,
        /// The fewest bugs in a leaf.
        min_leaf: usize = 4 => 1..=1_000_000,
        /// The share of the features that compete for each split.
        feature_share: f64 = 0.1 => 0.0..=1.0,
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
}

impl Planner {
    /// `history` has the attempts on the real `rows`. `None` if there are none.
    pub fn fit(params: &PlannerParams, rows: &TrainingRows, history: &TrialTable, random: &mut Random) -> Option<Self> {
        let outcomes = TrainingOutcomes::new(history);
        let tried = (0..history.bugs.len()).filter(|&bug| history.is_tried(bug));
        let targets: Vec<_> = tried.map(|bug| (bug, targets(&history.bugs[bug], outcomes.usual()))).collect();
        if targets.is_empty() {
            return None;
        }
        let proximity = Proximity::fit(&params.forest(), rows, &targets, random);
        Some(Self { outcomes, proximity, even_share: params.even_share, learner_share: params.learner_share })
    }

    /// As [`Self::fit`], for planning all the test bugs of a fold. Of many training bugs, it reads an even sample.
    pub fn fit_for_a_fold(
        params: &PlannerParams,
        rows: &TrainingRows,
        history: &TrialTable,
        random: &mut Random,
    ) -> Option<Self> {
        let tried: Vec<usize> = (0..history.bugs.len()).filter(|&bug| history.is_tried(bug)).collect();
        let sample = |step| tried.iter().step_by(step).map(|&bug| &history.bugs[bug]);
        let patches = |bug: &Vec<Option<ToolTrial>>| bug.iter().map(|trial| trial.is_some_and(|it| it.good)).collect();
        let sets = |step| sample(step).map(patches).collect::<BTreeSet<Vec<bool>>>().len();
        let least = tried.len().div_ceil(MOST_BUGS_IN_A_FOLD).max(1);
        let step = (least..).find(|&step| sets(step) <= MOST_SETS_IN_A_FOLD)?;
        if step == 1 && history.bugs.len() <= MOST_BUGS_IN_A_FOLD {
            return Self::fit(params, rows, history, random);
        }
        let rows = rows.only(&tried.iter().copied().step_by(step).collect::<Vec<_>>());
        Self::fit(params, &rows, &TrialTable { tools: history.tools, bugs: sample(step).cloned().collect() }, random)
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

    fn new(joint: &JointForecast, tools: &[usize], exact_up_to: usize) -> Self {
        let by_chance = joint.by_chance(tools).iter().map(|step| step.tool).collect();
        Self { by_rate: joint.by_rate(tools), quickest: joint.quickest(tools, exact_up_to), by_chance }
    }
}
