//! A recommendation as users get it, from the library and as `eapr recommend --json`.

use eapr_base::error::{Error, Result, nearest};
use eapr_tables::CostUnit;
use serde::Serialize;

use super::advice::{Cause, Prospect};
use super::{Model, advice, wording};
use crate::portfolio::Entry;

/// Limits on what may be recommended. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Only these tools, in any letter case; all of the model's if it is empty.
    pub tools: Vec<String>,
    /// Leaves out attempts with a lower chance than this, from 0 to 1.
    pub min_chance: f64,
    /// The most that the attempts' expected costs may add up to, in the model's unit: seconds for the
    /// built-in models.
    pub budget: Option<f64>,
}

/// Which tools to run on some bugs, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The attempts to make, in order. Skip a bug's later ones once it is patched. It is empty when no
    /// tool is worth running within the limits.
    pub tools: Vec<Attempt>,
    /// Each bug, in the order given.
    pub bugs: Vec<Outlook>,
}

/// One tool on one bug.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The bug's path, as it was given.
    pub bug: String,
    /// The tool's name in the model.
    pub tool: String,
    /// The calibrated chance that the tool succeeds, from 0 to 1.
    pub chance: f64,
    /// Its expected run time, if the model knows times.
    pub seconds: Option<f64>,
    /// Its expected tokens, if the model counts those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<f64>,
    /// Its expected price, if the model counts money.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub money: Option<f64>,
    /// The features that moved its chance most, the strongest first.
    pub reasons: Vec<Reason>,
}

/// A feature that moved a chance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// Its id, as in `eapr features`.
    pub feature: String,
    /// This bug's value.
    pub value: f64,
    /// The known bugs' median.
    pub typical: f64,
    /// The chance, less what it would be if this feature alone were typical.
    pub effect: f64,
    /// The same in plain words.
    pub text: String,
}

/// How one bug stands among the known ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlook {
    /// The bug's path, as it was given.
    pub bug: String,
    /// The chance that at least one of its recommended attempts succeeds.
    pub chance: f64,
    /// Its place on the study's map.
    pub place: Option<[f64; 2]>,
    /// The known bugs that are most like it.
    pub nearest: Vec<Neighbour>,
    /// Whether it lies outside the known space, so that its chances are guesses.
    pub outside: bool,
    /// The features in which it lies beyond every known bug.
    pub beyond_range: Vec<String>,
    /// What was found in its folder, in sentences.
    pub notes: Vec<String>,
    /// Reasons to doubt the recommendation, in sentences.
    pub warnings: Vec<String>,
}

/// A bug that the model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its id in the study.
    pub bug: String,
    /// The tools that succeeded on it.
    pub patched_by: Vec<String>,
}

/// A new bug's features, and the model that is to judge them.
pub struct Measured<'m> {
    pub name: String,
    pub model: &'m Model,
    pub columns: Vec<String>,
    pub row: Vec<f64>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Limits {
    /// Refuses limits that make no sense for `model`.
    #[doc(hidden)]
    pub fn check(&self, model: &Model) -> Result<()> {
        let names: Vec<&str> = model.tools.iter().map(|tool| tool.name.as_str()).collect();
        if let Some(unknown) = self.tools.iter().find(|tool| !names.iter().any(|name| is_same_tool(name, tool))) {
            let guess = nearest(unknown, names.iter().copied()).map(|name| format!("did you mean `{name}`? "));
            let help = format!("{}it knows {}", guess.unwrap_or_default(), names.join(", "));
            return Err(Error::new(format!("the model knows no tool called `{unknown}`")).help(help));
        }
        if !(0.0..=1.0).contains(&self.min_chance) {
            return Err(Error::new(format!("{} is not a chance", self.min_chance))
                .help("give a number from 0 to 1, such as 0.05"));
        }
        match self.budget {
            Some(budget) if budget.is_nan() || budget < 0.0 => {
                Err(Error::new(format!("{budget} is not a budget")).help("give an amount of 0 or more"))
            }
            Some(_) if model.cost_unit.is_none() => {
                Err(Error::new("the model knows no costs, so it cannot keep to a budget")
                    .help("leave the budget out, or add `seconds`, `tokens` or `money` to its study's outcomes"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn allows(&self, tool: &str, chance: f64) -> bool {
        chance >= self.min_chance && (self.tools.is_empty() || self.tools.iter().any(|name| is_same_tool(name, tool)))
    }
}

fn is_same_tool(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

impl Recommendation {
    /// `label` says a feature in plain words.
    #[doc(hidden)]
    pub fn new(bugs: &[Measured], limits: &Limits, label: fn(&str) -> String) -> Self {
        let prospects: Vec<Prospect> =
            bugs.iter().map(|bug| Prospect::new(bug.model, &bug.columns, &bug.row)).collect();
        let causes: Vec<_> = prospects.iter().map(Prospect::causes).collect();
        let schedule = advice::schedule(&prospects, limits);

        let attempt = |&Entry { bug, step }: &Entry| {
            let (model, forecast) = (bugs[bug].model, prospects[bug].forecasts[step.tool]?);
            let cost_in = |unit| forecast.cost.filter(|_| model.cost_unit == Some(unit));
            Some(Attempt {
                bug: bugs[bug].name.clone(),
                tool: model.tools[step.tool].name.clone(),
                chance: forecast.chance,
                seconds: cost_in(CostUnit::Seconds),
                tokens: cost_in(CostUnit::Tokens),
                money: cost_in(CostUnit::Money),
                reasons: causes[bug][step.tool].iter().map(|cause| Reason::new(model, cause, label)).collect(),
            })
        };
        let outlook = |bug: usize| {
            let tools: Vec<usize> =
                schedule.iter().filter(|entry| entry.bug == bug).map(|entry| entry.step.tool).collect();
            Outlook::new(&bugs[bug], &prospects[bug], &tools)
        };
        Self { tools: schedule.iter().filter_map(attempt).collect(), bugs: (0..bugs.len()).map(outlook).collect() }
    }
}

impl Reason {
    fn new(model: &Model, &Cause { feature, value, effect }: &Cause, label: fn(&str) -> String) -> Self {
        let (feature, typical) = (model.features[feature].name.clone(), model.features[feature].median);
        let text = format!(
            "{} is {} ({}, typically {}), which {} the chance by {} points",
            label(&feature),
            if value > typical { "high" } else { "low" },
            wording::number(value),
            wording::number(typical),
            if effect > 0.0 { "raises" } else { "lowers" },
            wording::number((1e5 * effect.abs()).round() / 1e3),
        );
        Self { feature, value, typical, effect, text }
    }
}

impl Outlook {
    fn new(bug: &Measured, prospect: &Prospect, tools: &[usize]) -> Self {
        let model = bug.model;
        let neighbour = |known: usize| {
            let patches = model.tools.iter().zip(model.planner.experience().patches(known));
            let patched_by = patches.filter(|(_, patched)| **patched).map(|(tool, _)| tool.name.clone()).collect();
            Neighbour { bug: model.bugs[known].clone(), patched_by }
        };
        let (outside, beyond_range) = (prospect.is_outside(), prospect.beyond_range());
        let mut warnings = bug.warnings.clone();
        if outside {
            let how = match beyond_range.as_slice() {
                [] => "no known bug has its mix of the map's features".to_owned(),
                few if few.len() <= 3 => format!("it is beyond them all in {}", few.join(", ")),
                many => {
                    format!("it is beyond them all in {} and {} more features", many[..3].join(", "), many.len() - 3)
                }
            };
            warnings.push(format!("this bug lies outside the space of known bugs, so its chances are guesses: {how}"));
        }
        Self {
            bug: bug.name.clone(),
            chance: prospect.chance_of_any(tools),
            place: prospect.place,
            nearest: prospect.nearest().into_iter().map(neighbour).collect(),
            outside,
            beyond_range: beyond_range.into_iter().map(String::from).collect(),
            notes: bug.notes.clone(),
            warnings,
        }
    }
}
