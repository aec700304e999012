//! `eapr repair`: from a failing test to a plausible patch. The result of every engine is printed here.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use eapr_assess::{Assessment, Chance, Ranker};
use eapr_base::words::counted;
use eapr_base::{Cause, Error, Result};
use eapr_repair::{PlausiblePatch, Repair, RepairTask, StopReason, Verifier, VerifyCommand};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::java::{BugArgs, describe_left_out, names};
use super::patch_files;
use super::patch_formats::Findings;
use super::portfolio::PortfolioArgs;
use crate::cli::engines::{EngineArgs, ModelArgs};
use crate::cli::values::duration;
use crate::cli::{Answer, Context};

const CAVEAT: &str = "but may still be wrong, so read it before you apply it";

#[derive(clap::Args)]
pub struct Args {
    /// Stop after this long; run again to go on from there [default: none, but see --search-time]
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "search_time")]
    budget: Option<Duration>,
    /// Also write each patch here, as 1.patch, 2.patch and so on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Accept a patch only if this command succeeds in a patched copy, as in --verify 'mvn -B test'. No shell runs it
    #[arg(long, value_name = "COMMAND")]
    verify: Option<VerifyCommand>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    bug: BugArgs,
    #[command(flatten)]
    portfolio: PortfolioArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The best patch, for `git apply`
    #[default]
    Diff,
    /// A comment for a pull request
    Markdown,
    /// A code-scanning result with its fixes
    Sarif,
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
        return Err(Error::new("no test fails, so there is nothing to repair")
            .because(Cause::NoTestFails)
            .help("add a test that shows the bug"));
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
    let (bug, limit) = (args.bug.folder.display().to_string(), args.budget);
    let verifier = args.verify.clone().map(|command| Verifier::new(command, &project)).transpose()?;
    let task = RepairTask::new(&bug, &project, &spectrum, &store);
    let task = RepairTask {
        jobs: context.jobs(),
        start,
        limit,
        verifier: verifier.as_ref(),
        note: &|line| context.note(line),
        progress: &progress,
        ..task
    };
    let repair = engine.repair(&task);
    bar.finish_and_clear();
    let mut repair = repair?;
    for plausible in std::mem::take(&mut repair.patches) {
        repair.patches.extend(task.is_verified(&plausible.patch)?.then_some(plausible));
    }
    if verifier.as_ref().is_some_and(|verifier| verifier.refused() > 0) {
        repair.advice = "no patch: the command of --verify refused those that pass the tests";
    }
    let ranker = LazyCell::new(|| Ranker::of_project(&project));
    let chance = |it: &PlausiblePatch| it.chance.clone().or_else(|| ranker.judge(&it.patch));
    let patches = repair.patches.iter().map(|it| (it, chance(it), checks(it, &task))).collect();
    let findings =
        Findings { project: &project, failing: spectrum.failing().collect(), patches, advice: repair.advice };

    let saved =
        args.out.as_ref().map(|folder| patch_files::save(folder, &repair, &project, &args.engine.files(), context));
    repair.summary.iter().for_each(|line| context.note(line));
    for (plausible, chance, _) in &findings.patches {
        context.note(format_args!("plausible patch {}", plausible.description));
        chance.iter().for_each(|chance| context.note(format_args!("  {chance}")));
        plausible.assessment.iter().for_each(|assessment| context.note(format_args!("  {assessment}")));
    }
    context.note(findings.patches.first().map_or(repair.advice, |(.., checks)| checks));
    match (args.format, repair.patches.first()) {
        _ if context.json => context.print_json(&describe(&repair, &findings, &task))?,
        (Format::Markdown, _) => context.print(findings.markdown())?,
        (Format::Sarif, _) => context.print_json(&findings.sarif())?,
        (Format::Diff, Some(best)) => context.print(best.patch.diff(&project))?,
        (Format::Diff, None) => {}
    }
    // Only now, so that a patch that could not be saved has still been printed.
    saved.transpose()?;
    Ok((!repair.patches.is_empty()).into())
}

/// What a patch has passed, as a clause.
fn checks(plausible: &PlausiblePatch, task: &RepairTask) -> String {
    let passed = match (plausible.unchecked, describe_left_out(task.project, task.spectrum).len()) {
        (0, 0) => "every test".to_owned(),
        (0, count) => format!("the tests that ran ({count} left out)"),
        (count, _) => {
            format!("the tests that ran (the budget left no time for {} in its last check)", counted(count, "test"))
        }
    };
    format!("it passes {passed}{}, {CAVEAT}", if task.verifier.is_some() { " and the command of --verify" } else { "" })
}

fn describe(repair: &Repair, findings: &Findings, task: &RepairTask) -> Value {
    let patches =
        findings.patches.iter().map(|(PlausiblePatch { patch, details, assessment, unchecked, .. }, chance, _)| {
            let verdict = assessment.as_ref().map(Assessment::verdict);
            let score = assessment.as_ref().and_then(|assessment| assessment.evidence()?.paths.score());
            let diff = String::from_utf8_lossy(&patch.diff(task.project)).into_owned();
            let judged = json!({ "diff": diff, "verdict": verdict, "score": score, "unchecked": unchecked });
            joined(&[&json!({ "file": patch.files[0].path }), details, &judged, &describe_chance(chance.as_ref())])
        });
    let status = match repair.stop {
        _ if repair.patches.first().is_some_and(|best| best.unchecked > 0) => "partly-checked",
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

pub fn describe_chance(chance: Option<&Chance>) -> Value {
    let (value, in_favour, against) =
        (chance.map(|it| it.value), chance.map(|it| &it.in_favour), chance.map(|it| &it.against));
    json!({ "chance": value, "in_favour": in_favour, "against": against })
}

/// One object with the fields of all.
pub fn joined(objects: &[&Value]) -> Value {
    Value::Object(objects.iter().filter_map(|object| object.as_object()).flat_map(Clone::clone).collect())
}
