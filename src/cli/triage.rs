//! `eapr triage`: will this crash be easy or hard to reproduce?

use std::path::{Path, PathBuf};

use eapr_base::words::percent;
use eapr_base::{Error, Result};
use eapr_measure::localise::trace::{Crash, Trace};
use eapr_select::selector::LearnerName;
use eapr_source::Sources;
use eapr_study::pipeline::{Pipeline, PipelineFile};
use eapr_tables::Source;
use eapr_tables::write::aligned;
use serde_json::{Value, json};

use super::bug::BugArgs;
use super::{Answer, Context};
use crate::host::Eapr;
use crate::triage::{
    Accuracy, Contribution, CrashClassifier, CrashFeatures, CrashLabel, CrashPrediction, Crashes, NewRow,
};

/// Its learners, their settings and its folds are those of the command.
const PIPELINE: &str = include_str!("../../pipelines/crash-triage.toml");

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The source of the program that crashed. Nothing is built or run
    #[arg(value_name = "DIR", required = true)]
    folder: Option<PathBuf>,
    /// A stack trace, or a log, issue or mail that holds one; `-` reads standard input
    #[arg(long, value_name = "FILE", required = true)]
    trace: Option<PathBuf>,
    /// Learn from this table of labelled crashes [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    crashes: Option<PathBuf>,
    /// Predict with this classifier, however often it is right [default: naive-bayes, if it beats the majority class]
    #[arg(long, value_name = "NAME", value_parser = learner)]
    learner: Option<LearnerName>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Slice a project's crashing tests, and print the crash as a labelled row
    Label(Box<LabelArgs>),
    /// Say how often each classifier is right on crashes that it has not seen
    Evaluate {
        /// A table of labelled crashes [default: the built-in one]
        #[arg(long, value_name = "FILE")]
        crashes: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
struct LabelArgs {
    /// What the table calls this crash [default: the folder's name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// The project, whose crashes are held out together
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Also add the row to this table, which is made if there is none
    #[arg(long, value_name = "FILE")]
    append: Option<PathBuf>,
    #[command(flatten)]
    bug: BugArgs,
}

fn learner(name: &str) -> Result<LearnerName, String> {
    let known = LearnerName::ALL.into_iter().find(|learner| learner.name() == name);
    known.ok_or_else(|| format!("use one of {}", LearnerName::ALL.map(LearnerName::name).join(", ")))
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match (&args.command, args.folder.as_deref().zip(args.trace.as_deref())) {
        (Some(Command::Label(args)), _) => label(args, context),
        (Some(Command::Evaluate { crashes }), _) => evaluate(crashes.as_deref(), context),
        (None, Some((folder, trace))) => predict(folder, trace, &args, context),
        (None, None) => unreachable!("clap requires both"),
    }
    .map(|()| Answer::Yes)
}

fn study(crashes: Option<&Path>, context: &Context) -> Result<(Crashes, Pipeline)> {
    let crashes = Crashes::read(crashes)?;
    crashes.warnings.iter().for_each(|warning| context.warn(warning));
    Ok((crashes, PipelineFile::parse(&Eapr, PIPELINE, None)?.pipeline))
}

fn predict(folder: &Path, trace: &Path, args: &Args, context: &Context) -> Result<()> {
    let (crashes, Pipeline { training: params, seed, .. }) = study(args.crashes.as_deref(), context)?;
    let (trace, tree) = (Trace::read(trace)?, Sources::new(None).open(&Source::of_folder(folder))?);
    let crash = Crash::locate(trace, &tree)?;
    tree.notes().iter().chain(&crash.trace.warnings).for_each(|warning| context.warn(warning));

    let is_assertion = crash.trace.is_failed_assertion();
    let features = if is_assertion { None } else { CrashFeatures::measure(&crash, &tree)? };
    let judge = CrashClassifier { crashes: &crashes, params: &params, seed };
    let chosen = args.learner.unwrap_or_else(|| learner("naive-bayes").expect("it is a learner"));
    let accuracy = features.as_ref().and_then(|_| judge.accuracy(chosen, params.protocols[0]).ok());
    let is_wanted = args.learner.is_some() || accuracy.as_ref().is_some_and(|accuracy| accuracy.beats_majority);
    let verdict = features.as_ref().filter(|_| is_wanted).map(|features| judge.predict(chosen, features));
    let note = match (&verdict, &accuracy) {
        (None, _) if is_assertion => "No prediction: a failed assertion is no crash.".to_owned(),
        (None, _) if features.is_some() => {
            let evidence = accuracy.as_ref().map_or(format!("{} has too few labels to tell.", crashes.name), trust);
            format!(
                "No prediction: the classifier has not been shown to beat the majority class. --learner gives one.\n{evidence}"
            )
        }
        (None, _) => "No prediction: no frame lies in the main source.".to_owned(),
        (Some(_), None) => format!("{} has too few labels to say how often this is right.", crashes.name),
        (Some(_), Some(accuracy)) => trust(accuracy),
    };

    let (trace, cause) = (&crash.trace, &crash.direct_cause);
    if context.json {
        return context.print_json(&json!({
            "file": trace.name,
            "exception": trace.outermost().class,
            "root_cause_exception": trace.root_cause().class,
            "frames": trace.root_cause().depth,
            "direct_cause_class": cause.class,
            "direct_cause_method": cause.method,
            "direct_cause_line": cause.line,
            "project_frame": features.as_ref().map(|CrashFeatures { frame, file, .. }| {
                json!({ "class": frame.class, "method": frame.method, "file": file, "line": frame.line })
            }),
            "features": features,
            "prediction": verdict.as_ref().map(|verdict| verdict.difficulty),
            "chance_hard": verdict.as_ref().map(|verdict| verdict.chance_hard),
            "reasons": verdict.as_ref().map_or(&[][..], |verdict| &verdict.reasons),
            "model": accuracy,
            "note": note,
            "warnings": trace.warnings,
        }));
    }
    context.print(format!(
        "{}\n{}{note}\n",
        describe(&crash, features.as_ref()),
        verdict.as_ref().map(explain).unwrap_or_default()
    ))
}

fn describe(Crash { trace, direct_cause, .. }: &Crash, features: Option<&CrashFeatures>) -> String {
    let mut text = format!("Exception     {}\n", trace.outermost().class);
    if trace.chain.len() > 1 {
        text += &format!("Root cause    {}\n", trace.root_cause().class);
    }
    text += &format!("Frames        {}\nDirect cause  {direct_cause}\n", trace.root_cause().depth);
    if let Some(CrashFeatures { frame, file, .. }) = features {
        text += &format!("Source        {file}{}\n", frame.line.map(|line| format!(":{line}")).unwrap_or_default());
    }
    text
}

fn explain(CrashPrediction { difficulty, chance_hard, reasons }: &CrashPrediction) -> String {
    let plain = |value: &Value| {
        value.as_f64().map_or_else(|| value.as_str().unwrap_or("").to_owned(), |number| number.to_string())
    };
    let mut text = format!("Predicted {difficulty} to reproduce (the model gives hard {}).\n", percent(*chance_hard));
    for Contribution { feature, name, value, typical, .. } in reasons {
        text += &format!("  {name} ({feature}): {}, against a typical {}\n", plain(value), plain(typical));
    }
    if reasons.is_empty() {
        text += "  No one feature decides it: a typical crash gets the same answer.\n";
    }
    text + "\n"
}

fn trust(score: &Accuracy) -> String {
    let Accuracy { learner, crashes, right, accuracy, interval: [low, high], majority, majority_rate, .. } = *score;
    let comparison = match (score.beats_majority, accuracy > majority_rate) {
        (true, _) => "That is better than",
        (false, true) => "A prediction is a guess: within that interval, it is no better than",
        (false, false) => "A prediction is a guess: it is no better than",
    };
    format!(
        "{} is right on {right} of {crashes} held-out crashes ({}; 95% interval {} to {}).\n\
         {comparison} the majority class (always \"{majority}\", {}).",
        learner.name(),
        percent(accuracy),
        percent(low),
        percent(high),
        percent(majority_rate)
    )
}

fn evaluate(crashes: Option<&Path>, context: &Context) -> Result<()> {
    let (crashes, Pipeline { training: params, seed, .. }) = study(crashes, context)?;
    let judge = CrashClassifier { crashes: &crashes, params: &params, seed };
    let mut scores = Vec::new();
    for &protocol in &params.protocols {
        match params.learners.iter().map(|&learner| judge.accuracy(learner, protocol)).collect::<Result<Vec<_>, _>>() {
            Ok(found) => scores.extend(found),
            Err(why) => context.note(format_args!("{} is left out, since {why}", protocol.name())),
        }
    }
    if context.json {
        return context.print_json(&json!({ "scores": scores }));
    }
    let header =
        ["protocol", "learner", "right", "accuracy", "95% interval", "majority class", "gain by project", "better"];
    let rows = scores.iter().map(|score @ Accuracy { interval: [low, high], .. }| {
        vec![
            score.protocol.name().to_owned(),
            score.learner.name().to_owned(),
            format!("{} of {}", score.right, score.crashes),
            format!("{:.3}", score.accuracy),
            format!("{low:.2} to {high:.2}"),
            format!("{:.3} ({})", score.majority_rate, score.majority),
            score
                .gain
                .and_then(|gain| gain.interval)
                .map_or(String::new(), |(low, high)| format!("{low:.2} to {high:.2}")),
            if score.beats_majority { "yes" } else { "no" }.to_owned(),
        ]
    });
    context.print(aligned(&header, rows, 0..header.len(), 1))
}

fn label(args: &LabelArgs, context: &Context) -> Result<()> {
    let (project, spectrum) = args.bug.run_tests(&context.store(None), context)?;
    let tree = Sources::new(None).open(&project.source)?;
    let labelled = CrashLabel::of(&project, &tree, spectrum.failing())?;
    labelled.warnings.iter().for_each(|warning| context.warn(warning));
    let features = CrashFeatures::measure(&labelled.crash, &tree)?.expect("a labelled crash is in the main source");
    let (simplest, difficulty) = (labelled.simplest(), labelled.difficulty());
    let dependencies = simplest.calls.len();
    context.note(format_args!("{difficulty}: the slice of {} keeps {dependencies} of its calls", simplest.test));
    simplest.calls.iter().for_each(|call| context.note(format_args!("  {}:{}: {}", call.file, call.line, call.name)));

    let folder = project.folder.canonicalize().map_err(|error| Error::io(&project.folder, error))?;
    let id = args.id.clone().unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let row = NewRow {
        id: &id,
        project: args.project.as_deref().unwrap_or(""),
        dependencies,
        difficulty,
        features: &features,
    };
    if let Some(path) = &args.append {
        row.append(path)?;
    }
    if context.json {
        let tests = &labelled.tests;
        context.print_json(&json!({ "id": id, "label": difficulty, "dependencies": dependencies, "tests": tests, "features": features }))
    } else {
        context.print(row.csv())
    }
}
