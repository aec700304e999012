//! What `eapr attempt --total` expects of a study's bugs before any attempt.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use eapr_base::Result;
use eapr_repair::RepairTool;
use eapr_select::portfolio::adaptive::{Dispatcher, Signals, WaitingBug};
use eapr_select::selector::{BugForecast, SelectorModel};
use eapr_study::pipeline::PipelineFile;
use eapr_study::stages::Stage;
use eapr_study::{SourceOptions, Study};
use eapr_tables::{Bug, CostUnit, Groups};

use crate::cli::Context;
use crate::cli::study::{database, store_of};
use crate::models::Models;

pub struct Priors<'a> {
    pub file: &'a PipelineFile,
    /// The model that was named, if any.
    pub model: Option<&'a Path>,
    pub sources: SourceOptions,
    /// All of the study's bugs.
    pub bugs: &'a [Bug],
}

impl Priors<'_> {
    pub fn dispatcher(
        &self,
        chosen: &[&Bug],
        tools: &[RepairTool],
        unit: CostUnit,
        context: &Context,
    ) -> Result<Dispatcher> {
        let models = Models::of_study(self.file, self.model)?;
        let model = models.own_or_plainest()?;
        let known = Vec::from_iter(tools.iter().map(|tool| model.known_tool(&tool.declared.name, Some(unit))));
        // The built-in models have no skill on new projects without a probe, so nothing is measured for them.
        let mut priors = HashMap::new();
        if !models.are_built_in() && known.iter().any(Option::is_some) {
            let db = database(store_of(self.file, context), context);
            let mut file = self.file.clone();
            file.pipeline.steps.clear();
            let study = eapr_study::run(&db, &file, &self.sources, Some(Stage::Aggregation))?;
            priors = forecasts(&study, model, chosen);
            if priors.is_empty() {
                context.note("starting from the tools' usual rates, since the model can say no more of these bugs");
            }
        }

        let names = |name: fn(&Bug) -> &String| self.bugs.iter().map(move |bug| name(bug).clone());
        let groups = Groups::new(names(|bug| &bug.benchmark).collect(), names(|bug| &bug.project).map(Some).collect());
        let (projects, count) = eapr_learn::folds::numbered(&groups.projects);
        let project_of: HashMap<&String, usize> = self.bugs.iter().map(|bug| &bug.id).zip(projects).collect();
        let mut known_bugs = vec![0; count];
        if !priors.is_empty() {
            model.tried_bugs().filter_map(|id| project_of.get(id)).for_each(|&project| known_bugs[project] += 1);
        }
        let waiting = |bug: &&Bug| WaitingBug {
            project: project_of[&bug.id],
            tie_break: eapr_select::selector::tie_break(self.file.pipeline.seed, &bug.id),
            priors: priors.remove(&bug.id),
        };
        Ok(Dispatcher::new(&model.planner.learning(), known, known_bugs, chosen.iter().map(waiting).collect()))
    }
}

/// For those of the `chosen` bugs on which `model` has skill. It has none on bugs that are measured unlike its own.
fn forecasts(study: &Study, model: &SelectorModel, chosen: &[&Bug]) -> HashMap<String, Vec<Signals>> {
    let is_measured_alike =
        study.model_origin(&study.file.pipeline).is_some_and(|own| own.measuring == model.origin.measuring);
    let Some((table, records)) = study.rows().filter(|_| is_measured_alike) else { return HashMap::new() };
    let wanted: BTreeSet<&String> = chosen.iter().map(|bug| &bug.id).collect();
    let forecast = |(row, id): (usize, &String)| {
        let classes = records[row].suspicious.iter().map(|position| position.class.clone()).collect();
        let forecast = BugForecast::new(model, &table.features, table.row(row), !model.skill.holds_for(&classes));
        Some((id.clone(), forecast.priors()?))
    };
    table.bugs.iter().enumerate().filter(|(_, id)| wanted.contains(id)).filter_map(forecast).collect()
}
