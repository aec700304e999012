//! `eapr fetch`: gets the sources that a study names.

use std::path::PathBuf;

use eapr_base::words::counted;
use eapr_base::{Error, Result, did_you_mean, interrupt};
use eapr_source::{Sources, fetch};
use eapr_study::Inputs;
use eapr_study::pipeline::PipelineFile;
use serde::Serialize;
use serde_json::json;

use crate::cli::study::SourcesArg;
use crate::cli::{Answer, Context};
use crate::host::Eapr;

#[derive(clap::Args)]
pub struct Args {
    /// The pipeline file [default: eapr.toml, or else the built-in study]
    pipeline: Option<PathBuf>,
    #[command(flatten)]
    clones: SourcesArg,
    /// Fetch only this benchmark; may be repeated
    #[arg(long, value_name = "NAME")]
    benchmark: Vec<String>,
    /// Say what is lacking, and fetch nothing; the exit status is 1 if anything is
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct FetchCounts {
    repository: String,
    present: usize,
    fetched: usize,
    lacking: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let mut bugs = Inputs::programs(&PipelineFile::find(&Eapr, args.pipeline.as_deref())?)?;
    if let Some(unknown) = args.benchmark.iter().find(|name| bugs.iter().all(|bug| bug.benchmark != **name)) {
        let help = did_you_mean(unknown, bugs.iter().map(|bug| bug.benchmark.as_str()))
            .unwrap_or("leave out --benchmark to fetch them all".into());
        return Err(Error::new(format!("the study has no benchmark `{unknown}`")).help(help));
    }
    bugs.retain(|bug| args.benchmark.is_empty() || args.benchmark.contains(&bug.benchmark));

    let sources = Sources::new(args.clones.sources.clone());
    sources.check_apart(&bugs)?;
    let before = fetch::wanted(&bugs, &sources);
    let pending: Vec<_> = before.iter().filter(|wanted| !args.dry_run && !wanted.lacking().is_empty()).collect();
    let mut failures = Vec::new();
    for wanted in &pending {
        let revisions = counted(wanted.lacking().len(), "revision");
        context.note(format!("fetching {revisions} of {} into {}", wanted.repository, wanted.folder().display()));
        // One repository that is gone must not cost the others.
        failures.extend(wanted.fetch().err());
        interrupt::check()?;
    }
    // What is there now is read afresh, not taken on git's word.
    let after = (!pending.is_empty()).then(|| fetch::wanted(&bugs, &Sources::new(args.clones.sources)));
    let tallies = before.iter().zip(after.as_ref().unwrap_or(&before)).map(|(before, after)| FetchCounts {
        repository: before.repository.clone(),
        present: before.needed() - before.lacking().len(),
        fetched: before.lacking().len().saturating_sub(after.lacking().len()),
        lacking: after.lacking().into_iter().map(String::from).collect(),
    });
    let tallies: Vec<FetchCounts> = tallies.collect();

    let incomplete = tallies.iter().find(|tally| !tally.lacking.is_empty());
    let unknown = incomplete.filter(|_| !args.dry_run).map(|FetchCounts { repository, lacking, .. }| {
        Error::new(format!(
            "{repository} does not have {} that the study names, such as {}",
            counted(lacking.len(), "revision"),
            lacking[0]
        ))
        .help("check the manifest: a revision is a branch, a tag, or a commit's full hash")
    });
    failures.iter().skip(1).for_each(|failure| context.warn(failure));
    let failure = failures.into_iter().next().or(unknown);
    if !context.json {
        context.print(as_text(&tallies, &sources))?;
    } else if failure.is_none() {
        context.print_json(&json!({ "sources": sources.clones().to_string_lossy(), "repositories": tallies }))?;
    }
    failure.map_or(Ok(incomplete.is_none().into()), Err)
}

fn as_text(tallies: &[FetchCounts], sources: &Sources) -> String {
    if tallies.is_empty() {
        return "The study names no git repository, so there is nothing to fetch.\n".to_owned();
    }
    let lines = tallies.iter().map(|FetchCounts { repository, present, fetched, lacking }| {
        format!("{repository}: {present} present, {fetched} fetched, {} lacking\n", lacking.len())
    });
    lines.collect::<String>() + &format!("The clones are in {}.\n", sources.clones().display())
}
