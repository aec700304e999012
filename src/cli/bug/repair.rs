//! `eapr repair`: from a failing test to a plausible patch. The result of every engine is printed here.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eapr_base::{Error, Result};
use eapr_repair::{PlausiblePatch, Repair, RepairTask, StopReason};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::java::{BugArgs, describe_left_out, names};
use super::patch_files;
use super::portfolio::PortfolioArgs;
use crate::cli::engines::{EngineArgs, ModelArgs};
use crate::cli::values::duration;
use crate::cli::{Answer, Context};

const CAVEAT: &str = "but may still be wrong, so read it before you apply it";

#[derive(clap::Args)]
pub struct Args {
    /// Stop after this long; run again to go on from there [default: 2m, none for a model, or each tool's own limit]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Also write each patch here, as 1.patch, 2.patch and so on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    bug: BugArgs,
    #[command(flatten)]
    portfolio: PortfolioArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let start = Instant::now();
    let portfolio = args.portfolio.open(&args.model.server, context)?;
    let store = context.store(portfolio.as_ref().and_then(|portfolio| portfolio.cache.as_deref()));
    let engine = match portfolio {
        Some(portfolio) => {
            args.engine.refuse_others(None).map(|()| Box::new(portfolio) as Box<dyn eapr_repair::Engine>)?
        }
        None => args.engine.engine(&args.model, store.folder())?,
    };
    args.out.as_deref().map(patch_files::check).transpose()?;
    args.bug.java.options().check_confinement()?;
    let (project, spectrum) = args.bug.run_tests(&store, context)?;
    if spectrum.failing().next().is_none() {
        return Err(Error::new("no test fails, so there is nothing to repair").help("add a test that shows the bug"));
    }

    let bar = if context.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    let style = ProgressStyle::with_template("{spinner} {human_pos} candidates tried in {elapsed}");
    bar.set_style(style.expect("the template is valid"));
    // It shows only for an engine that reports its progress.
    let progress = |tried| {
        if bar.position() == 0 {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar.inc(tried as u64);
    };
    let (bug, limit) = (args.bug.folder.display().to_string(), args.budget.or(engine.default_budget()));
    let task = RepairTask::new(&bug, &project, &spectrum, &store);
    let task = RepairTask {
        jobs: context.jobs(),
        start,
        limit,
        note: &|line| context.note(line),
        progress: &progress,
        ..task
    };
    let repair = engine.repair(&task);
    bar.finish_and_clear();
    let repair = repair?;

    let saved =
        args.out.as_ref().map(|folder| patch_files::save(folder, &repair, &project, &args.engine.files(), context));
    repair.summary.iter().for_each(|line| context.note(line));
    for plausible in &repair.patches {
        context.note(format_args!("plausible patch {}", plausible.description));
        plausible.assessment.iter().for_each(|assessment| context.note(format_args!("  {assessment}")));
    }
    match describe_left_out(&project, &spectrum).len() {
        _ if repair.patches.is_empty() => context.note(repair.advice),
        0 => context.note(format_args!("it passes every test, {CAVEAT}")),
        count => context.note(format_args!("it passes the tests that ran ({count} left out), {CAVEAT}")),
    }
    if context.json {
        context.print_json(&describe(&repair, &task))?;
    } else if let Some(best) = repair.patches.first() {
        context.print(best.patch.diff(&project))?;
    }
    // Only now, so that a patch that could not be saved has still been printed.
    saved.transpose()?;
    Ok((!repair.patches.is_empty()).into())
}

fn describe(repair: &Repair, task: &RepairTask) -> Value {
    let patches = repair.patches.iter().map(|PlausiblePatch { patch, details, assessment, .. }| {
        let (verdict, score) = assessment.as_ref().map(|assessment| (assessment.verdict, assessment.score)).unzip();
        let judged =
            json!({ "diff": String::from_utf8_lossy(&patch.diff(task.project)), "verdict": verdict, "score": score });
        joined(&[&json!({ "file": patch.files[0].path }), details, &judged])
    });
    let status = match repair.stop {
        _ if !repair.patches.is_empty() => "plausible",
        StopReason::Finished | StopReason::Crashed => "no-patch",
        StopReason::OutOfTokens | StopReason::OutOfTime => "out-of-budget",
    };
    let run = json!({ "flaky": names(&[task.spectrum.flaky.clone(), task.project.unsteady(&[])].concat()), "left_out": describe_left_out(task.project, task.spectrum), "seconds": task.start.elapsed().as_millis() as f64 / 1000.0 });
    joined(&[
        &json!({ "status": status, "patches": Vec::from_iter(patches) }),
        &json!(repair.counts),
        &repair.details,
        &run,
    ])
}

/// One object with the fields of all.
pub fn joined(objects: &[&Value]) -> Value {
    Value::Object(objects.iter().filter_map(|object| object.as_object()).flat_map(Clone::clone).collect())
}
