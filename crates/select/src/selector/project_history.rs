//! A project's attempts so far, and the advice that follows from them.

use std::path::Path;

use eapr_base::Result;
use eapr_tables::{CostUnit, InputFile, OutcomeParams, Outcomes, join_outcomes, read_outcomes};

use super::advice::BugForecast;
use super::limits::Limits;
use super::model::is_same_tool;
use crate::portfolio::Forecast;
use crate::portfolio::adaptive::{Dispatcher, Outcome, Signals, WaitingBug};

/// Every row is taken to be of one project.
#[derive(Default)]
pub struct ProjectHistory {
    bugs: Vec<String>,
    outcomes: Outcomes,
    pub warnings: Vec<String>,
}

/// One attempt, as the history leaves it.
pub struct Corrected {
    pub bug: usize,
    pub tool: usize,
    pub forecast: Signals,
}

impl ProjectHistory {
    /// Reads a table of outcomes, with its costs in `unit` if it has such.
    pub fn read(file: &InputFile, unit: Option<CostUnit>) -> Result<Self> {
        let rows = [read_outcomes(file)?];
        let bugs = Vec::from_iter(rows[0].bugs().map(|(id, _)| id));
        let cost = unit.filter(|&unit| rows[0].has_costs_in(unit));
        let (outcomes, warnings) = join_outcomes(&bugs, &rows, &OutcomeParams { cost, ..OutcomeParams::default() })?;
        Ok(Self { bugs, outcomes, warnings })
    }

    pub fn attempts(&self) -> usize {
        self.outcomes.tools.iter().flat_map(|tool| tool.attempts.iter().flatten()).count()
    }

    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.outcomes.tools.iter().map(|tool| tool.tool.as_str())
    }

    pub fn cost_unit(&self) -> Option<CostUnit> {
        self.outcomes.cost_unit
    }

    /// The tools that have been tried on the bug at `path`, each with whether it succeeded.
    pub fn tried_on(&self, path: &str) -> Vec<(&str, bool)> {
        let row = self.row_of(path);
        let tried =
            self.outcomes.tools.iter().map(|tool| Some((tool.tool.as_str(), tool.attempts[row?].as_ref()?.good)));
        tried.flatten().collect()
    }

    /// The attempts of `tools` on the `bugs` at `paths` that are still to be made, in the adaptive queue's order.
    pub fn order(
        &self,
        bugs: &[BugForecast],
        paths: &[&str],
        tools: &[&str],
        unit: Option<CostUnit>,
    ) -> Vec<Corrected> {
        corrected(&self.dispatcher(bugs, paths, tools, unit))
    }

    /// As [`Self::order`], for the model's own tools within `limits`. It also corrects the `bugs`' forecasts.
    pub(super) fn schedule(&self, bugs: &mut [BugForecast], paths: &[&str], limits: &Limits) -> Vec<(usize, usize)> {
        let Some(model) = bugs.first().map(|bug| bug.model) else { return Vec::new() };
        let tools = Vec::from_iter(model.tools.iter().map(|tool| tool.name.as_str()));
        let mut dispatcher = self.dispatcher(bugs, paths, &tools, model.cost_unit);
        for Corrected { bug, tool, forecast } in corrected(&dispatcher) {
            let correct =
                |own: Forecast| Forecast { chance: forecast.chance(), cost: own.cost.map(|_| forecast.cost()) };
            bugs[bug].tools[tool] = bugs[bug].tools[tool].map(correct);
        }
        for (place, allowed) in bugs.iter().map(|bug| bug.allowed_tools(limits)).enumerate() {
            dispatcher.bar(place, |tool| !allowed.contains(&tool));
        }
        dispatcher.with_queue(|queue| queue.into_order())
    }

    /// The `bugs` come first. Of the earlier ones only the outcomes are known, so they are taken to be like these.
    fn dispatcher(&self, bugs: &[BugForecast], paths: &[&str], tools: &[&str], unit: Option<CostUnit>) -> Dispatcher {
        let (model, mut priors) = (bugs[0].model, Vec::from_iter(bugs.iter().map(BugForecast::priors)));
        let learning = model.planner.learning();
        let mean = |(tool, usual): (usize, &Signals)| {
            Signals::mean(priors.iter().map(|it| it.as_ref().map_or(*usual, |it| it[tool])))
        };
        let alike = Vec::from_iter(learning.usual().iter().enumerate().map(mean));
        // Skill that does not hold on new projects shows that the model knows a bug of this one.
        let is_known = priors.iter().any(Option::is_some) && model.skill.on_new_projects == Some(false);
        let mut rows = Vec::from_iter(paths.iter().map(|path| self.row_of(path)));
        rows.extend(Vec::from_iter((0..self.bugs.len()).map(Some).filter(|row| !rows[..bugs.len()].contains(row))));
        priors.resize(rows.len(), Some(alike));

        let waiting =
            priors.into_iter().zip(0..).map(|(priors, tie_break)| WaitingBug { project: 0, tie_break, priors });
        let known = tools.iter().map(|name| model.known_tool(name, unit)).collect();
        let mut dispatcher = Dispatcher::new(&learning, known, vec![usize::from(is_known)], waiting.collect());
        (bugs.len()..rows.len()).for_each(|earlier| dispatcher.bar(earlier, |_| true));
        for past in &self.outcomes.tools {
            let Some(tool) = tools.iter().position(|name| is_same_tool(name, &past.tool)) else { continue };
            for (bug, row) in rows.iter().enumerate() {
                let Some(attempt) = row.and_then(|row| past.attempts[row].as_ref()) else { continue };
                let cost = attempt.cost.filter(|_| self.outcomes.cost_unit == unit);
                dispatcher.finish(bug, tool, Outcome { good: attempt.good, is_error: attempt.is_error(), cost });
            }
        }
        dispatcher
    }

    /// A row names a bug by its path as it is given, or by its folder's name.
    fn row_of(&self, path: &str) -> Option<usize> {
        let named = |name: &Path| self.bugs.iter().position(|id| Path::new(id) == name);
        named(Path::new(path)).or_else(|| named(Path::new(Path::new(path).file_name()?)))
    }
}

fn corrected(dispatcher: &Dispatcher) -> Vec<Corrected> {
    dispatcher.with_queue(|queue| {
        let order = queue.clone().into_order().into_iter();
        order.map(|(bug, tool)| Corrected { bug, tool, forecast: queue.forecast(bug, tool) }).collect()
    })
}
