//! `eapr repair --engine llm`: a language model writes the candidates.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eapr_base::error::{Error, Result};
use eapr_base::store::write_atomically;
use eapr_base::words::counted;
use eapr_jvm::{Project, Spectrum};
use eapr_llm::{Ending, Guidance, LlmParams, Model, Place, Repaired, Task, repair};
use serde_json::json;

use super::assess::read_patch;
use super::java::{BugArgs, names};
use super::model::{HEADING, ModelArgs};
use super::repair::CAVEAT;
use crate::cli::context_command::read_text;
use crate::cli::{Answer, Context};

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct LlmArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// A bug report, as text
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Repair the method at this line, starting with the line itself
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<Place>,
    /// Use the JML in this file, such as an edited specification.jml of --out
    #[arg(long, value_name = "FILE")]
    specification: Option<PathBuf>,
    /// Start from this diff, such as an edited closest.patch of --out
    #[arg(long, value_name = "FILE")]
    from_patch: Option<PathBuf>,
    /// Check specifications with this OpenJML program
    #[arg(long, value_name = "PROGRAM", hide_short_help = true)]
    openjml: Option<PathBuf>,
    #[command(flatten)]
    params: LlmParams,
}

impl LlmArgs {
    /// Whether an option is given that only this engine reads.
    pub fn is_used(&self) -> bool {
        let files = [&self.report, &self.specification, &self.from_patch, &self.openjml];
        files.iter().any(|file| file.is_some()) || self.at.is_some() || self.params != LlmParams::default()
    }
}

pub fn run(
    args: &LlmArgs,
    bug: &BugArgs,
    budget: Option<Duration>,
    out: Option<&Path>,
    context: &Context,
) -> Result<Answer> {
    let start = Instant::now();
    let mut model = args.model.model(context)?.ok_or_else(|| {
        Error::new("no language model is named")
            .help("give --llm-model NAME and --llm-url URL; eapr has no default for either")
    })?;
    model.deadline = budget.map(|budget| start + budget);
    let params = LlmParams { model: model.name.clone(), ..args.params.clone() };
    params
        .check()
        .map_err(|bad| Error::new(format!("--{}: {}", bad.key.replace('_', "-"), bad.message)).help(bad.help))?;
    let read = |path: &Option<PathBuf>| {
        path.as_ref().map(|path| Ok((path.display().to_string(), read_text(path)?))).transpose()
    };
    let [report, specification, diff]: [Result<_>; 3] = [&args.report, &args.specification, &args.from_patch].map(read);
    let (report, specification, diff) = (report?.map(|(_, text)| text), specification?, diff?);

    let store = context.store(None);
    let (project, spectrum) = super::repair::failing_project(bug, &store, context)?;
    let patch = diff.map(|(name, diff)| read_patch(name, &diff, &project)).transpose()?;
    let guidance = Guidance { report, at: args.at.clone(), specification, patch, openjml: args.openjml.clone() };
    let task = Task {
        project: &project,
        spectrum: &spectrum,
        store: &store,
        params: &params,
        guidance,
        note: &|line| context.note(line),
    };
    let repaired = repair(&task, &mut model)?;

    if let Some(folder) = out {
        save(folder, &repaired, &model, &project, context)?;
    }
    summarise(&repaired, &model, context);
    if context.json {
        context.print_json(&describe(&repaired, &model, &project, &spectrum, start.elapsed()))?;
    } else if let Some(best) = repaired.patches.first() {
        context.print(best.patch.diff(&project))?;
    }
    Ok((!repaired.patches.is_empty()).into())
}

fn save(folder: &Path, repaired: &Repaired, model: &Model, project: &Project, context: &Context) -> Result<()> {
    for (number, ranked) in (1..).zip(&repaired.patches) {
        write_atomically(&folder.join(format!("{number}.patch")), &ranked.patch.diff(project))?;
    }
    if let Some(tests) = &repaired.tests {
        write_atomically(&folder.join(tests.path.rsplit('/').next().unwrap_or_default()), tests.source.as_bytes())?;
    }
    write_atomically(&folder.join("transcript.txt"), model.transcript.as_bytes())?;

    let specification = repaired.specification.as_ref().filter(|specified| specified.rounds > 0);
    let closest = repaired.closest.as_ref().filter(|_| repaired.patches.is_empty());
    let editable = [
        ("specification.jml", "--specification", specification.map(|specified| specified.file().into_bytes())),
        ("closest.patch", "--from-patch", closest.map(|patch| patch.diff(project))),
    ];
    for (name, flag, bytes) in editable {
        let (path, Some(bytes)) = (folder.join(name), bytes) else { continue };
        if fs::read(&path).is_ok_and(|there| there != bytes) {
            context.warn(format_args!(
                "{} may hold your edits, so it is left as it is; use it with {flag}, or delete it",
                path.display()
            ));
        } else {
            write_atomically(&path, &bytes)?;
            context.note(format_args!("to steer the model, edit {0} and run again with {flag} {0}", path.display()));
        }
    }
    Ok(())
}

fn summarise(repaired: &Repaired, model: &Model, context: &Context) {
    let (usage, counts) = (model.usage, repaired.counts);
    context.note(format_args!(
        "replies: {} ({} recorded earlier); tokens: {} of prompts, {} of replies",
        usage.replies, usage.replayed, usage.prompt_tokens, usage.reply_tokens
    ));
    context.note(format_args!(
        "{} ({} did not compile), {} skipped, {}",
        counted(counts.candidates, "candidate"),
        counts.not_compiling,
        counted(counts.duplicates, "duplicate"),
        counted(counts.test_runs, "test run")
    ));
    for (number, ranked) in (1..).zip(&repaired.patches) {
        let tests = ranked.generated_tests_passed.zip(repaired.tests.as_ref());
        let tests = tests
            .map(|(passed, tests)| format!("; it passes {passed} of {}", counted(tests.kept.len(), "generated test")));
        context.note(format_args!("plausible patch {number} ({}){}", ranked.origin, tests.unwrap_or_default()));
        if let Some(assessment) = &ranked.assessment {
            context.note(format_args!("  {}: {}", assessment.verdict.name(), assessment.explain()));
        }
    }
    context.note(match repaired.ending {
        Ending::Plausible => CAVEAT,
        Ending::NoPatch => "no patch; try more --rounds, another --seed, or --at FILE:LINE",
        Ending::OutOfTokens => {
            "no patch within the tokens; run again with a larger --max-tokens, and the replies so far are free"
        }
        Ending::OutOfTime => "no patch within the budget; run the same command again to go on from here",
    });
}

fn describe(
    repaired: &Repaired,
    model: &Model,
    project: &Project,
    spectrum: &Spectrum,
    time: Duration,
) -> serde_json::Value {
    let patches = repaired.patches.iter().map(|ranked| {
        json!({
            "file": ranked.patch.files[0].path,
            "origin": ranked.origin,
            "verdict": ranked.assessment.as_ref().map(|assessment| assessment.verdict),
            "generated_tests_passed": ranked.generated_tests_passed,
            "diff": String::from_utf8_lossy(&ranked.patch.diff(project)),
        })
    });
    json!({
        "status": match repaired.ending {
            Ending::Plausible => "plausible",
            Ending::NoPatch => "no-patch",
            Ending::OutOfTokens | Ending::OutOfTime => "out-of-budget",
        },
        "patches": patches.collect::<Vec<_>>(),
        "specification": repaired.specification,
        "generated_tests": repaired.tests,
        "tokens": model.usage.tokens(),
        "usage": model.usage,
        "candidates": repaired.counts.candidates,
        "duplicates": repaired.counts.duplicates,
        "not_compiling": repaired.counts.not_compiling,
        "test_runs": repaired.counts.test_runs,
        "flaky": names(&spectrum.flaky),
        "seconds": time.as_millis() as f64 / 1000.0,
    })
}
