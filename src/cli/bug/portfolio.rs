//! `eapr repair --portfolio`: the declared tools, in the recommended order, until one gives a plausible patch.

use std::path::PathBuf;
use std::time::Instant;

use eapr_assess::Patch;
use eapr_base::error::{Error, Kind, Result, nearest};
use eapr_base::words::percent;
use eapr_measure::features::{BuggyProgram, Measurer};
use eapr_repair::{BUILT_IN_NAME, DeclaredTool, Status, Subject};
use eapr_select::selector::{Limits, Recommendation};
use eapr_source::Sources;
use eapr_study::pipeline::PipelineFile;
use eapr_tables::Formula;
use serde::Serialize;

use crate::cli::Context;
use crate::host::Eapr;
use crate::models::Models;

#[derive(clap::Args)]
#[command(next_help_heading = "Running other tools")]
pub struct PortfolioArgs {
    /// Run the tools that the pipeline file declares, in the recommended order
    #[arg(long, conflicts_with_all = ["max_candidates", "patches", "without", "audit"])]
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
}

pub struct Portfolio {
    pub file: PipelineFile,
    tools: Vec<DeclaredTool>,
    models: Models,
}

#[derive(Serialize)]
pub struct Tried {
    pub tool: String,
    /// `None` if the model does not know the tool.
    chance: Option<f64>,
    status: Status,
    seconds: Option<f64>,
    note: String,
}

/// The declared tools that `names` lists, or all of them.
pub fn choose_tools(file: &PipelineFile, names: &[String]) -> Result<Vec<DeclaredTool>> {
    let declared: Vec<_> = file.pipeline.tools.iter().map(crate::host::declared_tool).collect();
    let is_named = |tool: &DeclaredTool, name: &str| tool.name.eq_ignore_ascii_case(name.trim());
    if let Some(place) =
        (0..declared.len()).find(|&place| declared[..place].iter().any(|tool| is_named(tool, &declared[place].name)))
    {
        let error =
            Error::new(format!("the tool {} is declared twice", declared[place].name)).help("give each its own name");
        return Err(file.at_key(&format!("tool.{place}.name"), error));
    }
    let mut known = declared.clone();
    if !names.is_empty() && !known.iter().any(|tool| is_named(tool, BUILT_IN_NAME)) {
        known.push(DeclaredTool::built_in());
    }
    if let Some(unknown) = names.iter().find(|name| !known.iter().any(|tool| is_named(tool, name))) {
        let guess = nearest(unknown, known.iter().map(|tool| &*tool.name));
        let help = guess.map_or("declare it under [[tool]], with its name and command".into(), |name| {
            format!("did you mean `{name}`?")
        });
        return Err(Error::new(format!("{} declares no tool called `{unknown}`", file.name())).help(help));
    }
    known.retain(|tool| names.is_empty() || names.iter().any(|name| is_named(tool, name)));
    Ok(known)
}

impl PortfolioArgs {
    /// `None` without `--portfolio`.
    pub fn open(&self) -> Result<Option<Portfolio>> {
        if !self.portfolio {
            return Ok(None);
        }
        let file = PipelineFile::find(&Eapr, self.pipeline.as_deref())?;
        let tools = choose_tools(&file, &self.tools)?;
        if tools.is_empty() {
            return Err(Error::new(format!("{} declares no tool to run", file.name()))
                .help("add a [[tool]] with a name and a command to eapr.toml, or name another file with --pipeline"));
        }
        let of_study = file.path().map(|_| file.results_folder().join("model.eapr")).filter(|path| path.is_file());
        let models = self.model.clone().or(of_study).map_or(Ok(Models::built_in()), |path| Models::open(&path))?;
        Ok(Some(Portfolio { file, tools, models }))
    }
}

impl Portfolio {
    pub fn run(
        &self,
        subject: &Subject,
        deadline: Option<Instant>,
        context: &Context,
    ) -> Result<(Option<Patch>, Vec<Tried>)> {
        let mut tried = Vec::new();
        for (tool, chance) in self.in_order(subject, context)? {
            let left = deadline.map_or(tool.limit(), |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                context.note(format_args!("the budget ran out before {}", tool.name));
                break;
            }
            let odds = chance.map(|chance| format!(", with a chance of {}", percent(chance))).unwrap_or_default();
            context.note(format_args!("running {}{odds}", tool.name));
            let (status, seconds, note, patch) = match subject.attempt(&tool.with_limit(left.min(tool.limit()))) {
                Ok(attempted) => (attempted.status, Some(attempted.seconds), attempted.note, attempted.patch),
                Err(error) if error.kind() == Kind::Input => (Status::Error, None, error.to_string(), None),
                Err(error) => return Err(error),
            };
            context.note(format_args!("  {}", outcome(status, seconds, &note)));
            tried.push(Tried { tool: tool.name.clone(), chance, status, seconds, note });
            if patch.is_some() {
                return Ok((patch, tried));
            }
        }
        Ok((None, tried))
    }

    /// The tools that the model recommends, then the rest as they are declared.
    fn in_order(&self, subject: &Subject, context: &Context) -> Result<Vec<(&DeclaredTool, Option<f64>)>> {
        let advice = match self.advice(subject, context) {
            Err(error) if error.kind() == Kind::Input => {
                context.warn(format_args!(
                    "the tools run as they are declared, since no order can be recommended: {error}"
                ));
                Vec::new()
            }
            advice => advice?,
        };
        let place = |tool: &DeclaredTool| advice.iter().position(|(name, _)| name.eq_ignore_ascii_case(&tool.name));
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| place(tool).unwrap_or(usize::MAX));
        Ok(tools.into_iter().map(|tool| (tool, place(tool).map(|place| advice[place].1))).collect())
    }

    /// Each tool that the model knows, with its chance, from the spectrum that was just measured.
    fn advice(&self, subject: &Subject, context: &Context) -> Result<Vec<(String, f64)>> {
        let tree = Sources::new(None).open(&subject.project.source)?;
        let program = BuggyProgram {
            notes: Vec::new(),
            failures: subject.spectrum.failures(),
            ranked_lines: Some(subject.spectrum.ranked_lines(Formula::Ochiai)),
            subject: Measurer::new(Some(subject.store.clone())).in_parallel().subject(tree),
        };
        let mut limits = Limits::default();
        limits.tools = self.tools.iter().map(|tool| tool.name.clone()).collect();
        let recommendation = Recommendation::new(
            &[self.models.measure(subject.id.to_owned(), &program)?],
            &limits,
            crate::models::feature_label,
        );
        if !recommendation.tools.is_empty() {
            recommendation.bugs.iter().flat_map(|bug| &bug.warnings).for_each(|warning| context.warn(warning));
        }
        Ok(recommendation.tools.into_iter().map(|attempt| (attempt.tool, attempt.chance)).collect())
    }
}

/// As in `patched after 1.5 s (note)`.
pub fn outcome(status: Status, seconds: Option<f64>, note: &str) -> String {
    let time = seconds.map(|seconds| format!(" after {seconds:.1} s")).unwrap_or_default();
    format!("{}{time}{}", status.name(), if note.is_empty() { String::new() } else { format!(" ({note})") })
}
