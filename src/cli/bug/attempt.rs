//! `eapr attempt`: run repair tools over a study's bugs, and write their outcomes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use eapr_base::words::counted;
use eapr_base::{Error, Hash, Record, Result, write_atomically};
use eapr_repair::{AttemptRecord, AttemptStatus, Campaign, RepairTool};
use eapr_source::Sources;
use eapr_study::Inputs;
use eapr_study::cluster::MAX_TASKS;
use eapr_study::pipeline::{PipelineFile, edit};
use eapr_tables::Bug;
use eapr_tables::write::{CsvWriter, unguard};
use serde_json::json;
use strum::VariantArray;

use super::java::JavaArgs;
use super::portfolio::{choose_tools, outcome};
use super::repair::joined;
use crate::cli::engines::{BUILT_IN_NAME, ServerArgs};
use crate::cli::study::{Executor, ExecutorArgs, SourcesArg};
use crate::cli::values::duration;
use crate::cli::{Answer, Context};
use crate::host::Eapr;

const FOLDER: &str = "attempts";
const TABLE: &str = "outcomes.csv";
const COLUMNS: [&str; 6] = ["bug", "tool", "status", "seconds", "tokens", "note"];

#[derive(clap::Args)]
pub struct Args {
    /// The pipeline file [default: eapr.toml, or else the built-in study]
    pipeline: Option<PathBuf>,
    /// The tools to run; `eapr` is the built-in repairer [default: those declared, or else that one]
    #[arg(long, visible_alias = "tool", value_name = "A,B", value_delimiter = ',')]
    tools: Vec<String>,
    /// Only the bugs whose id or benchmark matches, as in 'QuixBugs/*'; may be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    bugs: Vec<glob::Pattern>,
    /// Only this many of those bugs, drawn by the pipeline's seed
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Give each attempt this long, in place of its tool's own limit
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Also assess each patch, so that a study can take `passes-assessment` as its outcome
    #[arg(long)]
    assess: bool,
    /// Keep records, patches and outcomes.csv here [default: `attempts` beside the pipeline file]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sources: SourcesArg,
    #[command(flatten)]
    executor: ExecutorArgs,
    #[command(flatten)]
    java: JavaArgs,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let file = PipelineFile::find(&Eapr, args.pipeline.as_deref())?;
    let is_default = args.tools.is_empty() && file.pipeline.tools.is_empty();
    let mut tools =
        choose_tools(&file, &if is_default { vec![BUILT_IN_NAME.into()] } else { args.tools.clone() }, &args.server)?;
    tools.iter_mut().for_each(|tool| tool.limit = args.budget.unwrap_or(tool.limit));
    let bugs = Inputs::programs(&file)?;
    let mut chosen = args.choose(&bugs, file.pipeline.seed)?;
    if let Some(task) = args.executor.task {
        chosen = chosen.into_iter().skip(task).step_by(MAX_TASKS).collect();
    }
    let (folder, study) = (args.out.clone().unwrap_or_else(|| file.resolve(FOLDER)), file.resolve(""));
    let (sources, options) = (Sources::new(args.sources.sources.clone()), args.java.options());
    let store = context.store(file.cache_folder().as_deref());
    let campaign = Campaign::new(&folder, &study, &tools, &sources, &options, &store);

    let missing = |bug: &&Bug| Ok(campaign.recorded(bug)?.iter().filter(|record| record.is_none()).count());
    let missing: Vec<_> = chosen.iter().map(missing).collect::<Result<_>>()?;
    let places = || (0..chosen.len()).filter(|&place| missing[place] > 0);
    let (pending, to_make) = (Vec::from_iter(places().map(|place| chosen[place])), missing.iter().sum::<usize>());
    let reused = chosen.len() * tools.len() - to_make;
    context.note(format_args!("{} to make, {reused} already recorded", counted(to_make, "attempt")));
    let is_local = args.executor.executor == Executor::Local || args.executor.task.is_some();
    if is_local && to_make > 0 {
        options.check_jdk()?;
    }
    let ended = AtomicUsize::new(0);
    let tell = |attempt: &AttemptRecord| {
        let number = ended.fetch_add(1, Ordering::Relaxed) + 1;
        context.note(format_args!(
            "[{number}/{to_make}] {} on {}: {}",
            attempt.tool,
            attempt.bug,
            outcome(attempt.status, attempt.seconds, &attempt.note)
        ));
    };
    let made = if is_local {
        campaign.run(&pending, context.jobs(), &tell)
    } else {
        let tasks: BTreeSet<_> = places().map(|place| place % MAX_TASKS).collect();
        let note = "it could not be tried on the cluster; attempt it without --executor to see why";
        args.executor
            .submit(&Vec::from_iter(tasks), &[eapr_base::process::KEY_VARIABLE], &store, context)
            .and_then(|()| campaign.unrecorded(&pending, note))
    };
    if args.executor.task.is_some() {
        return made.map(|_| Answer::Yes);
    }

    let tell =
        |attempt: &AttemptRecord| context.note(format_args!("{} on {}: {}", attempt.tool, attempt.bug, attempt.note));
    let assessed = if args.assess && made.is_ok() { campaign.assess(&chosen, context.jobs(), &tell) } else { Ok(()) };

    // Even after Ctrl-C, the table holds what was finished.
    let untried = made.iter().flatten().filter(|attempt| attempt.seconds.is_none()).cloned();
    let recorded: Vec<_> = bugs.iter().map(|bug| campaign.recorded(bug)).collect::<Result<_>>()?;
    let mut rows: Vec<_> = recorded.into_iter().flatten().flatten().chain(untried).collect();
    let table = folder.join(TABLE);
    write_table(&table, &rows, &tools)?;
    made.and(assessed)?;
    rows.retain(|row| chosen.iter().any(|bug| bug.id == row.bug));
    if args.out.is_none() {
        join_study(&file, context)?;
    }
    if context.json {
        let rows = Vec::from_iter(
            rows.iter().map(|row| joined(&[&json!({ "version": AttemptRecord::VERSION }), &json!(row)])),
        );
        context.print_json(&json!({ "outcomes": table, "computed": to_make, "reused": reused, "attempts": rows }))?;
    } else {
        context.print(summary(&rows, &tools))?;
        context.note(format_args!("wrote {}", table.display()));
    }
    Ok(Answer::Yes)
}

impl Args {
    fn choose<'a>(&self, bugs: &'a [Bug], seed: u64) -> Result<Vec<&'a Bug>> {
        let matches = |pattern: &glob::Pattern, bug: &Bug| pattern.matches(&bug.id) || pattern.matches(&bug.benchmark);
        let Some(first) = bugs.first() else {
            return Err(Error::new("the study has no bugs with sources").help("add a benchmark with `eapr add`"));
        };
        if let Some(idle) = self.bugs.iter().find(|pattern| !bugs.iter().any(|bug| matches(pattern, bug))) {
            return Err(Error::new(format!("no bug or benchmark matches `{idle}`"))
                .help(format!("ids look like `{}`", first.id)));
        }
        let mut chosen: Vec<_> = bugs
            .iter()
            .filter(|bug| self.bugs.is_empty() || self.bugs.iter().any(|pattern| matches(pattern, bug)))
            .collect();
        if let Some(size) = self.sample {
            // A larger sample then holds every smaller one.
            chosen.sort_by_cached_key(|bug| Hash::of(&(seed, &bug.id)));
            chosen.truncate(size);
        }
        Ok(chosen)
    }
}

/// Replaces the rows of `tools`, and keeps those of any others.
fn write_table(path: &Path, rows: &[AttemptRecord], tools: &[RepairTool]) -> Result<()> {
    let mut table = BTreeMap::new();
    if path.exists() {
        let unreadable = |error| {
            Error::new(format!("cannot read {}: {error}", path.display()))
                .help("delete it; the records beside it rebuild it")
        };
        for row in csv::Reader::from_path(path).map_err(unreadable)?.into_deserialize::<[String; COLUMNS.len()]>() {
            let [bug, tool, rest @ ..] = row.map_err(unreadable)?.map(|cell| unguard(&cell).to_owned());
            if tools.iter().all(|run| run.declared.name != tool) {
                table.insert((bug, tool), rest);
            }
        }
    }
    for row in rows {
        let seconds = row.seconds.map(|seconds| seconds.to_string()).unwrap_or_default();
        let tokens = row.tokens.map(|tokens| tokens.to_string()).unwrap_or_default();
        table
            .insert((row.bug.clone(), row.tool.clone()), [row.outcome().to_owned(), seconds, tokens, row.note.clone()]);
    }
    let mut csv = CsvWriter::new(COLUMNS);
    for ((bug, tool), rest) in &table {
        rest.iter().fold(csv.text(bug).text(tool), |csv, cell| csv.text(cell)).end_row();
    }
    write_atomically(path, csv.finish().as_bytes())
}

/// Lists the table in the pipeline file, so that the next `eapr run` maps these tools too.
fn join_study(file: &PipelineFile, context: &Context) -> Result<()> {
    let declared = format!("{FOLDER}/{TABLE}");
    let Some(path) = file.path() else {
        context.note(format_args!("to map these outcomes, list {declared} under [[results]] in a pipeline file that extends the built-in study"));
        return Ok(());
    };
    let of_benchmarks = file.pipeline.benchmarks.iter().filter_map(|benchmark| benchmark.outcomes.as_ref());
    let mut tables = file.pipeline.results.iter().map(|results| &results.outcomes).chain(of_benchmarks);
    if tables.all(|table| file.resolve(table.trim_start_matches("./")) != file.resolve(&declared)) {
        // Read again, since a benchmark takes long enough for the file to have been edited.
        let text = std::fs::read_to_string(path).map_err(|error| Error::io(path, error))?;
        if !text.contains(&format!("\"{declared}\"")) {
            write_atomically(path, edit::append(&text, "results", &[("outcomes", declared)]).as_bytes())?;
            context.note(format_args!("added the outcomes to {}, so `eapr run` now maps these tools", path.display()));
        }
    }
    Ok(())
}

fn summary(rows: &[AttemptRecord], tools: &[RepairTool]) -> String {
    let mut csv = CsvWriter::new(std::iter::once("tool").chain(AttemptStatus::VARIANTS.iter().map(<&str>::from)));
    for tool in tools {
        let count = |status| rows.iter().filter(|row| row.tool == tool.declared.name && row.status == status).count();
        AttemptStatus::VARIANTS
            .iter()
            .fold(csv.text(&tool.declared.name), |csv, &status| csv.count(count(status)))
            .end_row();
    }
    csv.finish()
}
