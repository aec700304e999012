//! A recommendation as users get it, from the library and as `eapr recommend --json`.

use eapr_tables::CostUnit;
use serde::Serialize;

use super::advice::{BugForecast, Cause};
use super::{Limits, ProjectHistory, SelectorModel, advice, wording};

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
    /// Whether the model has no held-out skill on such a bug, so that the figures are only the tools' usual ones.
    pub usual_rates: bool,
    /// The tools that cannot run its project, and so have no attempt.
    pub set_aside: Vec<SetAside>,
    /// What a probe found, in sentences. It is empty for a bug that was not probed.
    pub findings: Vec<String>,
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

/// A tool that a project's source or build files rule out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SetAside {
    /// The tool's name in the model.
    pub tool: String,
    /// The tool's limit, and what in the project goes beyond it.
    pub reason: String,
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
pub struct MeasuredBug<'m> {
    pub name: String,
    pub model: &'m SelectorModel,
    pub columns: Vec<String>,
    pub row: Vec<f64>,
    /// Whether the model can say more of it than the tools' usual rates.
    pub has_skill: bool,
    /// For some features, what their values mean for this bug.
    pub evidence: Vec<(String, String)>,
    pub findings: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub set_aside: Vec<SetAside>,
}

impl<'m> MeasuredBug<'m> {
    pub fn forecast(&self) -> BugForecast<'m> {
        BugForecast::new(self.model, &self.columns, &self.row, !self.has_skill)
            .without(|tool| self.set_aside.iter().any(|unfit| unfit.tool == tool))
    }
}

impl SetAside {
    #[doc(hidden)]
    pub fn new(tool: String, reason: String) -> Self {
        Self { tool, reason }
    }
}

impl Recommendation {
    /// `label` says a feature in plain words.
    #[doc(hidden)]
    pub fn new(
        bugs: &[MeasuredBug],
        limits: &Limits,
        history: Option<&ProjectHistory>,
        label: fn(&str) -> String,
    ) -> Self {
        let mut forecasts: Vec<BugForecast> = bugs.iter().map(MeasuredBug::forecast).collect();
        let causes: Vec<_> = forecasts.iter().map(BugForecast::causes).collect();
        let mut schedule = match history {
            Some(history) => {
                history.schedule(&mut forecasts, &Vec::from_iter(bugs.iter().map(|bug| &*bug.name)), limits)
            }
            None => advice::schedule(&forecasts, limits),
        };
        limits.budget.into_iter().for_each(|budget| advice::keep_within(&mut schedule, &forecasts, budget));

        let attempt = |&(bug, tool): &(usize, usize)| {
            let (model, forecast) = (bugs[bug].model, forecasts[bug].tools[tool]?);
            let cost_in = |unit| forecast.cost.filter(|_| model.cost_unit == Some(unit));
            Some(Attempt {
                bug: bugs[bug].name.clone(),
                tool: model.tools[tool].name.clone(),
                chance: forecast.chance,
                seconds: cost_in(CostUnit::Seconds),
                tokens: cost_in(CostUnit::Tokens),
                money: cost_in(CostUnit::Money),
                reasons: causes[bug][tool].iter().map(|cause| Reason::new(&bugs[bug], cause, label)).collect(),
            })
        };
        let outlook = |bug: usize| {
            let tools: Vec<usize> =
                schedule.iter().filter(|attempt| attempt.0 == bug).map(|attempt| attempt.1).collect();
            Outlook::new(&bugs[bug], &forecasts[bug], &tools)
        };
        Self { tools: schedule.iter().filter_map(attempt).collect(), bugs: (0..bugs.len()).map(outlook).collect() }
    }
}

impl Reason {
    fn new(bug: &MeasuredBug, &Cause { feature, value, effect }: &Cause, label: fn(&str) -> String) -> Self {
        let (feature, typical) = (bug.model.features[feature].name.clone(), bug.model.features[feature].median);
        let in_general = || {
            let [own, usual] = [value, typical].map(wording::number);
            format!(
                "{} is {} ({own}, typically {usual})",
                label(&feature),
                if value > typical { "high" } else { "low" }
            )
        };
        let text = format!(
            "{}, which {} the chance by {} points",
            bug.evidence.iter().find(|(id, _)| *id == feature).map_or_else(in_general, |(_, seen)| seen.clone()),
            if effect > 0.0 { "raises" } else { "lowers" },
            wording::number((1e5 * effect.abs()).round() / 1e3),
        );
        Self { feature, value, typical, effect, text }
    }
}

impl Outlook {
    fn new(bug: &MeasuredBug, forecast: &BugForecast, tools: &[usize]) -> Self {
        let model = bug.model;
        let neighbour = |known: usize| {
            let patches = model.tools.iter().zip(model.planner.outcomes().patches(known));
            let patched_by = patches.filter(|(_, patched)| *patched).map(|(tool, _)| tool.name.clone()).collect();
            Neighbour { bug: model.bugs[known].clone(), patched_by }
        };
        let (outside, beyond_range) = (forecast.is_outside(), forecast.beyond_range());
        let mut warnings = bug.warnings.clone();
        if outside && bug.has_skill {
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
            chance: forecast.chance_of_any(tools),
            usual_rates: !bug.has_skill,
            set_aside: bug.set_aside.clone(),
            findings: bug.findings.clone(),
            place: forecast.place,
            nearest: forecast.nearest().into_iter().map(neighbour).collect(),
            outside,
            beyond_range: beyond_range.into_iter().map(String::from).collect(),
            notes: bug.notes.clone(),
            warnings,
        }
    }
}
