//! `eapr bundle`.

use std::path::PathBuf;

use eapr_base::{Error, Result};
use eapr_source::Sources;
use eapr_study::bundle::BundleContents;
use eapr_study::{bundle, verify};
use indicatif::HumanBytes;
use serde_json::json;

use super::arguments::{StudyArgs, database, store_of, warn_of_cache};
use crate::cli::{Answer, Context};

/// Programs that could not be packed and are named, before the rest are only counted.
const WARNINGS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct BundleArgs {
    #[command(flatten)]
    study: StudyArgs,
    /// The file to write [default: NAME-bundle.zip beside NAME.toml]
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Pack the programs too, so that a reviewer can derive every row offline
    #[arg(long)]
    with_sources: bool,
    /// The study's outputs; with no --set, that run's options are kept [default: NAME-results beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: BundleArgs, context: &Context) -> Result<Answer> {
    let file = args.study.file()?;
    let out = args.out.unwrap_or_else(|| file.results_folder());
    let last = if args.study.overrides.is_empty() { verify::last_options(&out)? } else { None };
    let (overrides, until) = last.unwrap_or_default();
    let file = file.with(&overrides)?;

    let db = database(store_of(&file, context), context);
    let until = until.map(|last| last.max(eapr_study::stages::Stage::Aggregation));
    let study = eapr_study::run(&db, &file, &args.study.source_options(), until)?;
    let published = eapr_study::publish(&db, &study, &out, eapr_report::render)?;
    let sources = args.with_sources.then(|| Sources::new(args.study.sources.sources));
    let path = args.to.unwrap_or_else(|| file.beside("bundle.zip"));
    let contents = BundleContents {
        file: &file,
        inputs: &study.inputs,
        rows: &study.stored_rows(false),
        out: &out,
        published: &published,
        sources: sources.as_ref(),
    };
    let warnings = bundle::write(&path, &contents)?;

    warn_of_cache(&db, context);
    warnings.iter().take(WARNINGS_SHOWN).for_each(|warning| context.warn(warning));
    if warnings.len() > WARNINGS_SHOWN {
        context
            .warn(format_args!("{} programs in all are not packed; `eapr fetch` gets their sources", warnings.len()));
    }
    let bytes = path.metadata().map_err(|error| Error::io(&path, error))?.len();
    if context.json {
        context.print_json(&json!({ "bundle": path.to_string_lossy(), "bytes": bytes, "warnings": warnings }))?;
    } else {
        context.print(format!(
            "Wrote {0} ({1}). Anyone can check it with `eapr verify {0}`.\n",
            path.display(),
            HumanBytes(bytes)
        ))?;
    }
    Ok(Answer::Yes)
}
