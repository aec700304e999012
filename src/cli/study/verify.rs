//! `eapr verify`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use eapr_base::{Error, Result, Store};
use eapr_study::pipeline::PipelineFile;
use eapr_study::verify;
use eapr_study::verify::{Difference, RowCounts, Verification, VerifyOptions};

use super::arguments::{SourcesArg, claims_as_text, database};
use crate::cli::{Answer, Context};
use crate::host::Eapr;

/// Differences that are printed. `--json` has them all.
const DIFFERENCES_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// A pipeline file, or a bundle, unpacked or not [default: eapr.toml, or else the built-in study]
    study: Option<PathBuf>,
    /// The folder that holds the study's eapr.lock [default: NAME-results beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Derive only a seeded sample of the bugs that have stored rows, for about this long, such as 20m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    /// Also run the study's own steps and commands of features, which are its author's code
    #[arg(long)]
    run_steps: bool,
    #[command(flatten)]
    sources: SourcesArg,
}

pub fn run(args: VerifyArgs, context: &Context) -> Result<Answer> {
    let file = PipelineFile::find(&Eapr, args.study.as_deref())?;
    let empty_cache = tempfile::tempdir().map_err(Error::temporary)?;
    let options =
        VerifyOptions { out: args.out, clones: args.sources.sources, budget: args.budget, runs_steps: args.run_steps };
    let verification =
        verify::verify(&database(Store::open(empty_cache.path()), context), file, options, eapr_report::render)?;
    verification.warnings.iter().for_each(|warning| context.warn(warning));
    if context.json {
        context.print_json(&verification)?;
    } else {
        context.print(text(&verification))?;
    }
    Ok(verification.verified.into())
}

fn text(verification: &Verification) -> String {
    let mut text = coverage(&verification.bugs);
    let until = verification.until.map(|last| format!("--until {}", last.name()));
    let options: Vec<_> =
        verification.overrides.iter().map(|setting| format!("--set {setting}")).chain(until).collect();
    for (heading, lines) in
        [("Options of the run, which overrule the pipeline file", &options), ("Taken on trust", &verification.trusted)]
    {
        if !lines.is_empty() {
            text += &format!("{heading}:\n  {}\n", lines.join("\n  "));
        }
    }
    if verification.locked_version != verification.version {
        let Verification { locked_version, version, .. } = verification;
        let _ = writeln!(
            text,
            "eapr {locked_version} wrote the lock file, and this is {version}: another version may give other results."
        );
    }
    if verification.differences.is_empty() {
        let _ = writeln!(
            text,
            "All {} recomputed outputs match the lock file and the files beside it.",
            verification.outputs_compared
        );
    } else {
        text += "\nThe study differs from its lock file, first at:\n";
        verification.differences.iter().take(DIFFERENCES_SHOWN).for_each(|one| text += &difference(one));
        if verification.differences.len() > DIFFERENCES_SHOWN {
            let _ =
                writeln!(text, "  and {} more, which --json lists", verification.differences.len() - DIFFERENCES_SHOWN);
        }
    }
    if !verification.claims.is_empty() {
        text += &format!("\n{}", claims_as_text(&verification.claims));
    }
    text + if verification.verified { "\nVerified.\n" } else { "\nNot verified.\n" }
}

fn coverage(bugs: &RowCounts) -> String {
    let ways = [
        (bugs.derived, "Derived from source"),
        (bugs.without_source, "Not derived, as their source is not at hand; their stored rows are trusted"),
        (bugs.beyond_budget, "Not derived, as the budget was spent; their stored rows are trusted"),
        (bugs.ready, "Not derived, as they came in a metadata table"),
        (bugs.unmeasured, "Could not be measured"),
    ];
    let total: usize = ways.iter().map(|(count, _)| count).sum();
    ways.iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, way)| format!("{way}: {count} of {total} bugs.\n"))
        .collect()
}

fn difference(Difference { stage, bug, detail }: &Difference) -> String {
    let bug = bug.as_ref().map(|bug| format!("{bug}: ")).unwrap_or_default();
    format!("  {:<12} {bug}{detail}\n", stage.map_or("input", |stage| stage.name()))
}
