//! `eapr repair --portfolio`: the declared tools, in the recommended order, until one gives a plausible patch.

use std::path::PathBuf;

use eapr_base::words::{counted, percent};
use eapr_base::{Error, ErrorKind, Result, did_you_mean};
use eapr_measure::features::{BuggyProgram, Measurer};
use eapr_repair::{AttemptStatus, Engine, Repair, RepairTask, RepairTool};
use eapr_select::selector::{Limits, ProjectHistory, Recommendation};
use eapr_source::Sources;
use eapr_study::pipeline::PipelineFile;
use eapr_tables::CostUnit;
use serde_json::json;

use super::history_file::HistoryFile;
use crate::cli::Context;
use crate::cli::engines::{self, ServerArgs};
use crate::host::Eapr;
use crate::models::Models;

#[derive(clap::Args)]
#[command(next_help_heading = "Running other tools")]
pub struct PortfolioArgs {
    /// Run the tools that the pipeline file declares, in the recommended order
    #[arg(long)]
    portfolio: bool,
    /// The pipeline file [default: eapr.toml]
    #[arg(long, value_name = "FILE", requires = "portfolio")]
    pipeline: Option<PathBuf>,
    /// Only these tools; `eapr` is the built-in repairer
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "portfolio")]
    tools: Vec<String>,
    /// The model that orders them [default: the study's own if it has been run, or else the built-in one]
    #[arg(long, value_name = "FILE", requires = "portfolio")]
    model: Option<PathBuf>,
    /// The table of this project's outcomes, which orders the tools and grows [default: in `attempts/history` beside the pipeline file]
    #[arg(long, value_name = "TABLE", requires = "portfolio")]
    history: Option<PathBuf>,
    /// Neither read nor keep such a table
    #[arg(long, requires = "portfolio", conflicts_with = "history")]
    no_history: bool,
}

pub struct Portfolio<'a> {
    /// The study's own.
    pub cache: Option<PathBuf>,
    tools: Vec<RepairTool>,
    models: Models,
    /// The folder of the pipeline file, unless no history is kept there.
    study: Option<PathBuf>,
    history: Option<PathBuf>,
    context: &'a Context,
}

/// The declared tools that `names` lists, or all of them.
pub fn choose_tools(file: &PipelineFile, names: &[String], server: &ServerArgs) -> Result<Vec<RepairTool>> {
    let (study, server) = (file.resolve(""), server.server()?);
    let ready = |table: &toml::Table| {
        engines::tool(table, &study, server.as_ref()).map_err(|bad| Error::new(bad.message).help(bad.help))
    };
    let mut known: Vec<_> = file.pipeline.tools.iter().map(ready).collect::<Result<_>>()?;
    let is_named = |tool: &RepairTool, name: &str| tool.declared.name.eq_ignore_ascii_case(name.trim());
    for (place, name) in known.iter().map(|tool| &tool.declared.name).enumerate() {
        if known[..place].iter().any(|tool| is_named(tool, name)) {
            let error = Error::new(format!("the tool {name} is declared twice")).help("give each its own name");
            return Err(file.at_key(&format!("tool.{place}.name"), error));
        }
    }
    let built_in = ready(&engines::built_in_tool())?;
    if !names.is_empty() && !known.iter().any(|tool| is_named(tool, &built_in.declared.name)) {
        known.push(built_in);
    }
    if let Some(unknown) = names.iter().find(|name| !known.iter().any(|tool| is_named(tool, name))) {
        let help = did_you_mean(unknown, known.iter().map(|tool| &*tool.declared.name))
            .unwrap_or("declare it under [[tool]], with its name and command".into());
        return Err(Error::new(format!("{} declares no tool called `{unknown}`", file.name())).help(help));
    }
    known.retain(|tool| names.is_empty() || names.iter().any(|name| is_named(tool, name)));
    Ok(known)
}

impl PortfolioArgs {
    /// `None` without `--portfolio`.
    pub fn open<'a>(&self, server: &ServerArgs, context: &'a Context) -> Result<Option<Portfolio<'a>>> {
        if !self.portfolio {
            return Ok(None);
        }
        let file = PipelineFile::find(&Eapr, self.pipeline.as_deref())?;
        let tools = choose_tools(&file, &self.tools, server)?;
        if tools.is_empty() {
            return Err(Error::new(format!("{} declares no tool to run", file.name()))
                .help("add a [[tool]] with a name and a command to eapr.toml, or name another file with --pipeline"));
        }
        let (models, history) = (Models::of_study(&file, self.model.as_deref())?, self.history.clone());
        let study = (history.is_some() || !self.no_history && file.path().is_some()).then(|| file.resolve(""));
        Ok(Some(Portfolio { cache: file.cache_folder(), tools, models, study, history, context }))
    }
}

impl Engine for Portfolio<'_> {
    fn repair(&self, task: &RepairTask) -> Result<Repair> {
        let mut all = Repair { advice: "no tool gave a patch that passes the tests", ..Repair::default() };
        let (mut tried, mut fault) = (Vec::new(), None);
        let history = self.study.as_ref().map(|study| HistoryFile::of(self.history.as_deref(), study, task));
        for (tool, chance) in self.in_order(task, history.as_ref())? {
            let (name, limit) =
                (&tool.declared.name, task.limit.map(|limit| limit.saturating_sub(task.start.elapsed())));
            if limit.is_some_and(|left| left.is_zero()) {
                self.context.note(format_args!("the budget ran out before {name}"));
                break;
            }
            let odds = chance.map(|chance| format!(", with a chance of {}", percent(chance))).unwrap_or_default();
            self.context.note(format_args!("running {name}{odds}"));
            let (status, seconds, note) =
                match tool.attempt(&RepairTask { limit, note: &|_| {}, progress: &|_| {}, ..*task }) {
                    Ok(repair) => {
                        all.counts.add(&repair.counts);
                        all.patches.extend(repair.patches.first().cloned());
                        // Stopped short of its own limit, it might yet have succeeded.
                        let is_cut_short =
                            repair.status() == AttemptStatus::Timeout && limit.is_some_and(|left| left < tool.limit);
                        if let Some(Err(error)) = history
                            .iter()
                            .find(|_| !is_cut_short)
                            .map(|it| it.add(name, repair.status(), repair.seconds))
                        {
                            self.context.warn(format_args!("the attempt is not in the project's history: {error}"));
                        }
                        (repair.status(), Some(repair.seconds), repair.note)
                    }
                    Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                    Err(error) => {
                        fault = fault.or(Some(error.clone()).filter(|error| error.kind() == ErrorKind::Environment));
                        (AttemptStatus::Error, None, error.to_string())
                    }
                };
            self.context.note(format_args!("  {}", outcome(status, seconds, &note)));
            tried.push(json!({ "tool": name, "chance": chance, "status": status, "seconds": seconds, "note": note }));
            if let Some(found) = all.patches.first_mut() {
                (found.description, found.details) = (format!("from {name}"), json!({ "tool": name }));
                break;
            }
        }
        // A tool that this machine cannot run does not hold up the others, but then "no patch" is not the answer.
        match fault {
            Some(error) if all.patches.is_empty() => Err(error),
            _ => Ok(Repair { details: json!({ "tools": tried }), ..all }),
        }
    }
}

impl Portfolio<'_> {
    /// The tools that the model recommends, then the rest as they are declared.
    fn in_order(&self, task: &RepairTask, file: Option<&HistoryFile>) -> Result<Vec<(&RepairTool, Option<f64>)>> {
        let history = file.map(|file| Ok::<_, Error>((file, file.read()?))).transpose()?;
        let advice = match self.advice(task, history.filter(|(_, history)| history.attempts() > 0)) {
            Err(error) if error.kind() == ErrorKind::Input => {
                self.context.warn(format_args!(
                    "the tools run as they are declared, since no order can be recommended: {error}"
                ));
                Vec::new()
            }
            advice => advice?,
        };
        let place =
            |tool: &RepairTool| advice.iter().position(|(name, _)| name.eq_ignore_ascii_case(&tool.declared.name));
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| place(tool).unwrap_or(usize::MAX));
        Ok(tools.into_iter().map(|tool| (tool, place(tool).and_then(|place| advice[place].1))).collect())
    }

    /// Each tool that the model or the history knows, with its chance, from the spectrum that was just measured.
    fn advice(
        &self,
        task: &RepairTask,
        history: Option<(&HistoryFile, ProjectHistory)>,
    ) -> Result<Vec<(String, Option<f64>)>> {
        let tree = Sources::new(None).open(&task.project.source)?;
        let program = BuggyProgram {
            notes: Vec::new(),
            failures: task.spectrum.failures(),
            ranked_lines: Some(task.spectrum.ranked_lines(self.models.formula()?)),
            subject: Measurer::new(Some(task.store.clone())).in_parallel().subject(tree),
        };
        let mut limits = Limits::default();
        limits.tools = self.tools.iter().map(|tool| tool.declared.name.clone()).collect();
        let bug = self.models.measure(task.bug.to_owned(), &program, None)?;
        if let Some((file, history)) = history {
            self.context.note(format_args!(
                "heeding {} in {}",
                counted(history.attempts(), "earlier attempt"),
                file.path().display()
            ));
            let tools = Vec::from_iter(limits.tools.iter().map(String::as_str));
            let order = history.order(&[bug.forecast()], &[file.bug()], &tools, Some(CostUnit::Seconds));
            let mut advice =
                Vec::from_iter(order.iter().map(|it| (tools[it.tool].to_owned(), Some(it.forecast.chance()))));
            // On this very bug, the tool that patched it before goes first, and those that failed go last.
            let patched_by = history.tried_on(file.bug()).into_iter().filter(|(_, good)| *good);
            advice.splice(..0, patched_by.map(|(tool, _)| (tool.to_owned(), None)));
            return Ok(advice);
        }
        let recommendation = Recommendation::new(&[bug], &limits, None, crate::models::feature_label);
        if !recommendation.tools.is_empty() {
            recommendation.bugs.iter().flat_map(|bug| &bug.warnings).for_each(|warning| self.context.warn(warning));
        }
        Ok(recommendation.tools.into_iter().map(|attempt| (attempt.tool, Some(attempt.chance))).collect())
    }
}

/// As in `patched after 1.5 s (note)`.
pub fn outcome(status: AttemptStatus, seconds: Option<f64>, note: &str) -> String {
    let time = seconds.map(|seconds| format!(" after {seconds:.1} s")).unwrap_or_default();
    format!("{}{time}{}", <&str>::from(status), if note.is_empty() { String::new() } else { format!(" ({note})") })
}
