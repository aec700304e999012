//! `eapr attempt`: run repair tools over a study's bugs, and write their outcomes.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use eapr_base::process::KEY_VARIABLE;
use eapr_base::words::counted;
use eapr_base::{Error, Hash, Record, Result, Versioned, map_in_order};
use eapr_repair::{AttemptRecord, AttemptStatus, Campaign, CampaignPlaces, RepairTool};
use eapr_source::Sources;
use eapr_study::cluster::MAX_TASKS;
use eapr_study::pipeline::PipelineFile;
use eapr_study::pipeline::edit::Addition;
use eapr_study::{Inputs, SourceOptions};
use eapr_tables::Bug;
use eapr_tables::write::CsvWriter;
use serde_json::json;
use strum::VariantArray;

use super::attempt_priors::Priors;
use super::attempt_table::{AttemptTable, TABLE};
use super::java::JavaArgs;
use super::portfolio::{choose_tools, outcome};
use super::spending::{NOT_ON_THE_CLUSTER, Pair, Spending};
use super::total::Total;
use crate::cli::engines::{BUILT_IN_NAME, ServerArgs};
use crate::cli::study::{Cluster, ExecutorArgs, SourcesArg};
use crate::cli::values::duration;
use crate::cli::{Answer, Context};
use crate::host::Eapr;

const FOLDER: &str = "attempts";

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
    /// Spend only this much in all, such as 8h, 500000tokens or 20usd, on the attempts that promise most
    #[arg(long, value_name = "AMOUNT", value_parser = Total::parse)]
    total: Option<Total>,
    /// The model that --total starts from [default: the study's own if it has been run, or else the built-in one]
    #[arg(long, value_name = "FILE", requires = "total")]
    model: Option<PathBuf>,
    /// For each task of a job array, the places of its bug and its tool
    #[arg(long, hide = true, value_delimiter = ',', requires = "task")]
    round: Vec<usize>,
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
    args.total.iter().try_for_each(|total| total.check(&tools))?;
    let bugs = Inputs::programs(&file)?;
    let mut chosen = args.choose(&bugs, file.pipeline.seed)?;
    match args.executor.task.map(|task| (task, args.round.get(2 * task..2 * task + 2))) {
        Some((_, Some(&[bug, tool]))) if bug < chosen.len() && tool < tools.len() => {
            (chosen, tools) = (vec![chosen[bug]], vec![tools.swap_remove(tool)]);
        }
        Some((task, _)) if args.round.is_empty() => chosen = chosen.into_iter().skip(task).step_by(MAX_TASKS).collect(),
        Some(_) => {
            return Err(Error::new("the study changed while its tasks were waiting").help("run the command again"));
        }
        None => {}
    }
    let (folder, study) = (args.out.clone().unwrap_or_else(|| file.resolve(FOLDER)), file.resolve(""));
    let (sources, options) = (Sources::new(args.sources.sources.clone()), args.java.options());
    let store = context.store(file.cache_folder().as_deref());
    let cluster = args.executor.cluster(&file, &work(&chosen, &tools, &folder), &store, context)?;
    let own_files = [file.own_files(), vec![folder.clone()]].concat();
    let places = CampaignPlaces { records: &folder, study: &study, own_files: &own_files };
    let mut campaign = Campaign::new(&places, &tools, &sources, &options, &store);
    sources.check_apart(&bugs)?;
    let known = map_in_order(&chosen, context.jobs(), |_, bug| campaign.recorded(bug))?;
    let pending: Vec<_> = known.iter().filter(|attempts| attempts.missing() > 0).collect();
    let to_make: usize = pending.iter().map(|attempts| attempts.missing()).sum();
    let reused = chosen.len() * tools.len() - to_make;
    if args.executor.task.is_none() {
        AttemptTable::read(&folder, &campaign, &tools)?.check(&pending)?;
    }
    let mut spending = None;
    if let Some(total) = args.total.filter(|_| args.executor.task.is_none()) {
        let sources = SourceOptions { clones: args.sources.sources.clone(), from_source: false };
        let priors = Priors { file: &file, model: args.model.as_deref(), sources, bugs: &bugs };
        let begun =
            Spending::new(priors.dispatcher(&chosen, &tools, total.unit, context)?, total, &known, &tools, context);
        context.note(format_args!("{} already recorded: {}", counted(reused, "attempt"), begun.progress()));
        spending = Some(begun);
    } else {
        context.note(format_args!("{} to make, {reused} already recorded", counted(to_make, "attempt")));
    }

    let is_local = cluster.is_none();
    if is_local && to_make > 0 {
        options.check_jdk()?;
        options.check_confinement()?;
    }
    let ended = Mutex::new(Vec::new());
    let tell = |attempt: &AttemptRecord| {
        let mut ended = ended.lock().unwrap_or_else(PoisonError::into_inner);
        ended.push(attempt.clone());
        let AttemptRecord { tool, bug, status, seconds, note, .. } = attempt;
        context.note(format_args!("[{}/{to_make}] {tool} on {bug}: {}", ended.len(), outcome(*status, *seconds, note)));
    };
    let made = match (&mut spending, &cluster) {
        (Some(spending), None) => spending.here(&campaign),
        (Some(spending), Some(cluster)) => spending.in_rounds(&mut campaign, |round| submit_round(round, cluster)),
        (None, None) => campaign.run(&pending, context.jobs(), &tell),
        (None, Some(cluster)) => {
            let places = (0..known.len()).filter(|&place| known[place].missing() > 0);
            let tasks = Vec::from_iter(places.map(|place| place % MAX_TASKS).collect::<BTreeSet<_>>());
            cluster.submit(&tasks, None, &[KEY_VARIABLE])
        }
    };
    if args.executor.task.is_some() {
        return made.map(|()| Answer::Yes);
    }
    campaign.refresh();
    let tell =
        |attempt: &AttemptRecord| context.note(format_args!("{} on {}: {}", attempt.tool, attempt.bug, attempt.note));
    let assessed = if args.assess && made.is_ok() { campaign.assess(&chosen, context.jobs(), &tell) } else { Ok(()) };

    // Even after Ctrl-C, the table holds what was finished.
    let mut rows = ended.into_inner().unwrap_or_else(PoisonError::into_inner);
    rows.extend(spending.iter().flat_map(|spending| &spending.ended).map(|(record, ..)| record.clone()));
    let computed = spending.as_ref().map_or(to_make, |spending| spending.ended.len());
    if made.is_ok() {
        rows.retain(|row| row.status == AttemptStatus::NotTried);
        for attempts in map_in_order(&chosen, context.jobs(), |_, bug| campaign.recorded(bug))? {
            rows.extend(
                campaign.untried(&attempts, NOT_ON_THE_CLUSTER).into_iter().filter(|_| !is_local && spending.is_none()),
            );
            rows.extend(attempts.records().flatten().cloned());
        }
    } else {
        rows.extend(known.iter().flat_map(|attempts| attempts.records().flatten().cloned()));
    }
    let order: HashMap<_, _> = bugs.iter().map(|bug| &bug.id).zip(0..).collect();
    rows.sort_by_key(|row| (order[&row.bug], tools.iter().position(|tool| tool.declared.name == row.tool)));
    let table = AttemptTable::read(&folder, &campaign, &tools)?.update(&rows, &bugs, &sources)?;
    made.and(assessed)?;
    if args.out.is_none() {
        join_study(&file, context)?;
    }
    if context.json {
        let version = AttemptRecord::VERSION;
        let rows = Vec::from_iter(rows.iter().map(|body| Versioned { version, body }));
        let mut report = json!({ "outcomes": table, "computed": computed, "reused": reused, "attempts": rows });
        spending.iter().for_each(|spending| report["total"] = spending.as_json());
        context.print_json(&report)?;
    } else {
        spending.iter().for_each(|spending| context.note(format_args!("spent {}", spending.progress())));
        context.print(summary(&rows, &tools))?;
        context.note(format_args!("wrote {}", table.display()));
    }
    Ok(Answer::Yes)
}

/// What two commands share if they would make the same attempts.
fn work(bugs: &[&Bug], tools: &[RepairTool], folder: &Path) -> String {
    let bugs = BTreeSet::from_iter(bugs.iter().map(|bug| &bug.id));
    let tools = BTreeSet::from_iter(tools.iter().map(|tool| &tool.declared.name));
    format!("attempt {:?}", (bugs, tools, std::path::absolute(folder).ok()))
}

fn submit_round(round: &[Pair], cluster: &Cluster) -> Result<()> {
    let places = Vec::from_iter(round.iter().map(|(bug, tool)| format!("{bug},{tool}"))).join(",");
    cluster.submit(&Vec::from_iter(0..round.len()), Some(format!("--round={places}")), &[KEY_VARIABLE])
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
        // The file may have been edited while the tools ran.
        if !std::fs::read(path).is_ok_and(|bytes| eapr_base::text(&bytes).0.contains(&format!("\"{declared}\""))) {
            Addition::new(&Eapr, path, "results", &[("outcomes", declared)])?.write()?;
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
