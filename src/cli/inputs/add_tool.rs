//! `eapr add tool`: writes a tool's outcomes under the study's ids, and names the table in the pipeline file.

use std::path::{Path, PathBuf};

use eapr_base::words::counted;
use eapr_base::{Error, Result};
use eapr_source::import;
use eapr_tables::{InputFile, Outcomes};
use serde::Serialize;
use serde_json::json;

use super::study::{EditedStudy, PipelineArg};
use crate::cli::{Answer, Context};

#[derive(clap::Args)]
pub struct Args {
    /// An outcomes table, a list of fixed bugs, or a folder of RepairBench's or RepairThemAll's results
    source: PathBuf,
    /// What to call the tool, if SOURCE has only one [default: from SOURCE]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The bugs that the tool tried: a file that lists them, a benchmark of the study, or `all`
    #[arg(long, value_name = "BUGS")]
    tried: Option<String>,
    #[command(flatten)]
    study: PipelineArg,
}

#[derive(Serialize)]
struct ToolCounts<'a> {
    tool: &'a str,
    tried: usize,
    good: usize,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let study = args.study.open()?;
    let ids = &study.inputs.ids;
    if ids.is_empty() {
        return Err(Error::new(format!("{} has no bugs for a tool to have tried", study.file.name()))
            .help("run `eapr add benchmark SOURCE` first, or start again with `eapr init --built-in`"));
    }
    let tried = args.tried.map(|tried| tried_bugs(&tried, &study)).transpose()?;
    let (mut rows, kind) = import::tool(&args.source, tried.as_deref())?;
    if let Some(name) = &args.name {
        rows.rename_tool(name.trim())?;
    }
    let (outcomes, warnings) =
        eapr_tables::join_outcomes(ids, std::slice::from_ref(&rows), &study.file.pipeline.outcomes)?;
    if outcomes.tools.is_empty() {
        return Err(Error::new(format!("{} holds no outcome", args.source.display()))
            .help("give each bug that was tried a status"));
    }
    check_is_new(&study, &outcomes)?;

    let name = if let [only] = &outcomes.tools[..] { &only.tool } else { "tools" };
    let table = study.free_path(name, ".csv");
    study.add(&[(table.clone(), rows.to_csv(ids)?)], "results", &[("outcomes", table.clone())])?;

    warnings.iter().for_each(|warning| context.warn(warning));
    let tallies = outcomes.tools.iter().map(|tool| {
        let attempts = || tool.attempts.iter().flatten();
        ToolCounts {
            tool: &tool.tool,
            tried: attempts().count(),
            good: attempts().filter(|attempt| attempt.good).count(),
        }
    });
    if context.json {
        context.print_json(&json!({ "outcomes": table, "tools": tallies.collect::<Vec<_>>() }))?;
    } else {
        let (tools, table) = (counted(outcomes.tools.len(), "tool"), study.file.resolve(&table));
        let heading =
            format!("Added {tools} to {}, from {kind}. The outcomes are in {}.\n", study.file.name(), table.display());
        let lines = tallies
            .map(|ToolCounts { tool, tried, good }| format!("  {tool}: good on {good} of {}\n", counted(tried, "bug")));
        context.print(heading + &lines.collect::<String>())?;
    }
    Ok(Answer::Yes)
}

fn tried_bugs(tried: &str, study: &EditedStudy) -> Result<Vec<String>> {
    if Path::new(tried).is_file() {
        return import::read_ids(&InputFile::read(Path::new(tried))?);
    }
    let benchmarks = &study.inputs.groups.benchmarks;
    let is_meant = |benchmark: &str| tried == "all" || benchmark.eq_ignore_ascii_case(tried);
    let bugs = study.inputs.ids.iter().zip(benchmarks).filter(|(_, benchmark)| is_meant(benchmark));
    let ids: Vec<String> = bugs.map(|(id, _)| id.clone()).collect();
    if ids.is_empty() {
        return Err(Error::new(format!("--tried {tried} is neither a file nor a benchmark of the study"))
            .help(format!("give a file with one id a line, a benchmark such as {}, or `all`", benchmarks[0])));
    }
    Ok(ids)
}

/// Refuses a second outcome of one tool on one bug, which the next run would stop at.
fn check_is_new(study: &EditedStudy, new: &Outcomes) -> Result<()> {
    let (ids, known) = (&study.inputs.ids, &study.inputs.outcomes);
    for (tool, old) in new.tools.iter().flat_map(|tool| known.tools.iter().map(move |old| (tool, old))) {
        let shared = (0..ids.len()).find(|&bug| tool.attempts[bug].is_some() && old.attempts[bug].is_some());
        let clash = match shared {
            Some(bug) if tool.tool == old.tool => format!("an outcome of `{}` on `{}`", old.tool, ids[bug]),
            _ if tool.tool != old.tool && tool.tool.eq_ignore_ascii_case(&old.tool) => format!("a tool `{}`", old.tool),
            _ => continue,
        };
        return Err(Error::new(format!("{} already has {clash}", study.file.name()))
            .help("give this run another --name, or remove the earlier outcomes from the pipeline file"));
    }
    Ok(())
}
