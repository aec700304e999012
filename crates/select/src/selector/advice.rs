//! What a model says of new bugs: each tool's chance and cost, why, and what to run first.

use eapr_learn::Matrix;

use super::{Limits, SelectorModel, ToolOrders};
use crate::portfolio::adaptive::Signals;
use crate::portfolio::{Forecast, JointForecast, PlannedAttempt, queue};
use crate::space::Point;

const REASONS: usize = 3;
/// A feature is a reason when it moves a chance by this share of itself.
const LEAST_EFFECT: f64 = 0.002;
const NEIGHBOURS: usize = 3;
/// Any new bug is extreme in a few of some hundred features. More than this share is a warning.
const STRANGE_SHARE: f64 = 0.05;

/// One new bug under a model.
pub struct BugForecast<'m> {
    pub(super) model: &'m SelectorModel,
    /// Its value for each of the model's features.
    values: Vec<f64>,
    encoded: Matrix,
    /// Whether the model has no skill on such a bug, so that each tool gets its usual figures.
    is_usual: bool,
    /// For each tool, unless it has no model.
    pub tools: Vec<Option<Forecast>>,
    /// The tools that cannot run its project.
    set_aside: Vec<usize>,
    /// Its place on the study's map.
    pub place: Option<Point>,
}

/// A feature that moved a chance.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// Its place among the model's features.
    pub feature: usize,
    pub value: f64,
    /// The chance, less what it would be if this feature alone had its median.
    pub effect: f64,
}

impl<'m> BugForecast<'m> {
    /// A feature of the model that is not among `names` is missing.
    pub fn new(model: &'m SelectorModel, names: &[String], row: &[f64], is_usual: bool) -> Self {
        let value =
            |wanted: &String| names.iter().position(|name| name == wanted).map_or(f64::NAN, |column| row[column]);
        let values: Vec<f64> = model.features.iter().map(|feature| value(&feature.name)).collect();
        let encoded = model.encoding.encode(&[&values]);
        let forecasts = model.tools.iter().zip(model.planner.outcomes().usual()).map(|(tool, usual)| {
            let chance = tool.classifier.as_ref()?.chance(encoded.row(0));
            let own = Forecast { chance, cost: tool.cost.as_ref().map(|cost| cost.expected(encoded.row(0))) };
            Some(if is_usual { Forecast { chance: usual.chance, cost: own.cost.and(usual.cost) } } else { own })
        });
        let place = model.projection.place(&model.projection.pick(names, row));
        Self { model, values, tools: forecasts.collect(), encoded, is_usual, set_aside: Vec::new(), place }
    }

    /// Keeps the tools that `is_set_aside` knows by name out of every schedule.
    pub fn without(self, is_set_aside: impl Fn(&str) -> bool) -> Self {
        let set_aside = (0..self.tools.len()).filter(|&tool| is_set_aside(&self.model.tools[tool].name)).collect();
        Self { set_aside, ..self }
    }

    /// For each tool, the features that moved its chance most.
    pub fn causes(&self) -> Vec<Vec<Cause>> {
        let features = &self.model.features;
        let is_unusual =
            |&feature: &usize| self.values[feature].is_finite() && self.values[feature] != features[feature].median;
        let unusual: Vec<usize> = self.model.encoding.sources().filter(is_unusual).collect();
        let with_median = |&feature: &usize| {
            let mut values = self.values.clone();
            values[feature] = features[feature].median;
            values
        };
        let variants: Vec<Vec<f64>> = unusual.iter().map(with_median).collect();
        let variants = self.model.encoding.encode(&variants.iter().map(Vec::as_slice).collect::<Vec<_>>());

        let of_tool = |tool: &super::ToolModel| {
            let Some(classifier) = tool.classifier.as_ref().filter(|_| !self.is_usual) else { return Vec::new() };
            let chance = classifier.chance(self.encoded.row(0));
            let cause = |(variant, &feature): (usize, &usize)| Cause {
                feature,
                value: self.values[feature],
                effect: chance - classifier.chance(variants.row(variant)),
            };
            let mut causes: Vec<Cause> = unusual.iter().enumerate().map(cause).collect();
            causes.retain(|cause| cause.effect.abs() > LEAST_EFFECT * chance.min(1.0 - chance));
            causes.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
            causes.truncate(REASONS);
            causes
        };
        self.model.tools.iter().map(of_tool).collect()
    }

    /// The known bugs that are most like this one, as places in the model's list.
    pub fn nearest(&self) -> Vec<usize> {
        let proximity = self.model.planner.proximity(self.encoded.row(0));
        let mut bugs: Vec<usize> = (0..proximity.len()).filter(|&bug| proximity[bug] > 0.0).collect();
        bugs.sort_by(|&a, &b| proximity[b].total_cmp(&proximity[a]));
        bugs.truncate(NEIGHBOURS);
        bugs
    }

    /// The features in which it lies beyond every known bug.
    pub fn beyond_range(&self) -> Vec<&'m str> {
        let beyond = self.model.encoding.sources().map(|feature| (&self.model.features[feature], self.values[feature]));
        beyond
            .filter(|(known, value)| *value < known.least || *value > known.most)
            .map(|(known, _)| known.name.as_str())
            .collect()
    }

    /// Whether it lies off the known bugs' map, or beyond them in many features.
    pub fn is_outside(&self) -> bool {
        let hull = &self.model.plane.hull;
        let is_off_the_map = self.place.is_some_and(|place| !hull.is_empty() && !hull.covers()(place));
        is_off_the_map
            || self.beyond_range().len() as f64 > STRANGE_SHARE * self.model.encoding.sources().count() as f64
    }

    /// The chance that at least one of `tools` succeeds, allowing for their failing together.
    pub fn chance_of_any(&self, tools: &[usize]) -> f64 {
        let own = self.tools.iter().map(|forecast| forecast.unwrap_or(Forecast { chance: 0.0, cost: None }));
        let steps = self.joint_forecast().agreeing_with(&own.collect::<Vec<_>>()).follow(tools);
        steps.iter().fold(0.0, |sum, step| sum + step.reached * step.chance)
    }

    /// Where the adaptive queue starts from; `None` for the usual figures.
    pub fn priors(&self) -> Option<Vec<Signals>> {
        let planner = &self.model.planner;
        (!self.is_usual).then(|| planner.priors(self.encoded.row(0), &self.joint_forecast(), &planner.learning()))
    }

    fn joint_forecast(&self) -> JointForecast<'m> {
        if self.is_usual {
            return self.model.planner.outcomes().joint_forecast();
        }
        self.model.planner.joint_forecast(self.encoded.row(0), &self.tools)
    }

    pub(super) fn allowed_tools(&self, limits: &Limits) -> Vec<usize> {
        let is_allowed =
            |&tool: &usize| self.tools[tool].is_some_and(|own| limits.allows(&self.model.tools[tool].name, own.chance));
        (0..self.tools.len()).filter(|tool| !self.set_aside.contains(tool)).filter(is_allowed).collect()
    }
}

/// The attempts to make, as (bug, tool), in order. Skip those on a bug once it is patched.
///
/// One bug with no budget gets the order that reaches a patch soonest. Otherwise the attempts with the
/// most patches for their cost come first. A tool whose cost is unknown comes after the others.
pub fn schedule(bugs: &[BugForecast], limits: &Limits) -> Vec<(usize, usize)> {
    let steps = |bug: &BugForecast| -> Vec<PlannedAttempt> {
        let is_costed = |&tool: &usize| bug.model.cost_unit.is_none() || bug.model.tools[tool].cost.is_some();
        let (tools, uncosted): (Vec<_>, Vec<_>) = bug.allowed_tools(limits).into_iter().partition(is_costed);
        let joint = bug.joint_forecast();
        let mut steps = if bugs.len() == 1 && limits.budget.is_none() && bug.model.cost_unit.is_some() {
            joint.follow(&ToolOrders::for_a_bug(&joint, &tools).quickest)
        } else {
            joint.by_rate(&tools)
        };
        let last = joint.by_chance(&uncosted).into_iter().map(|step| PlannedAttempt { rate: 0.0, ..step });
        steps.extend(last);
        steps
    };
    let plans: Vec<Vec<PlannedAttempt>> = bugs.iter().map(steps).collect();
    let entries = queue(plans.iter().map(Vec::as_slice), &vec![0; plans.len()]);
    entries.iter().map(|entry| (entry.bug, entry.step.tool)).collect()
}

/// Keeps the attempts whose expected costs add up to no more than the `budget`. An unknown cost fits none.
pub fn keep_within(attempts: &mut Vec<(usize, usize)>, bugs: &[BugForecast], mut budget: f64) {
    attempts.retain(|&(bug, tool)| {
        let cost = bugs[bug].tools[tool].and_then(|forecast| forecast.cost).filter(|&cost| cost <= budget);
        budget -= cost.unwrap_or(0.0);
        cost.is_some()
    });
}
