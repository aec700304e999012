//! `eapr bundle`.

use std::path::PathBuf;

use eapr_base::Result;
use eapr_base::guard::SingleOutput;
use eapr_source::Sources;
use eapr_study::bundle;
use eapr_study::bundle::{Bundle, BundleContents};
use indicatif::HumanBytes;
use serde_json::json;

use super::arguments::{StudyArgs, claims_as_text, database, store_of, warn_of_run};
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
    let last = if args.study.settings.overrides.is_empty() { eapr_study::last_options(&out)? } else { None };
    let (overrides, until) = last.unwrap_or_default();
    let file = file.with(&overrides)?;
    let path = args.to.unwrap_or_else(|| file.beside("bundle.zip"));
    let claim = |inputs: &[PathBuf]| SingleOutput::claim("bundle", &path, inputs, Some(Bundle::is_intact));
    claim(&[])?;

    let db = database(store_of(&file, context), context);
    let until = until.map(|last| last.max(eapr_study::stages::Stage::Aggregation));
    let study = eapr_study::run(&db, &file, &args.study.source_options(), until)?;
    let published = eapr_study::publish(&db, &study, &out, eapr_report::render)?;
    let mut warnings = warn_of_run(&study, &published, &db, context);
    let claims = &published.claims;
    if claims.iter().any(|claim| !claim.held) {
        if context.json {
            context.print_json(&json!({ "bundle": null, "warnings": warnings, "claims": claims }))?;
        } else {
            let remedy =
                "No bundle was written, since it would not verify. Correct or remove each claim that does not hold.";
            context.print(format!("{}\n{remedy}\n", claims_as_text(claims)))?;
        }
        return Ok(Answer::No);
    }

    let sources = args.with_sources.then(|| Sources::new(args.study.settings.sources.sources));
    let (bytes, unpacked) = bundle::pack(&BundleContents {
        file: &file,
        inputs: &study.inputs,
        rows: &study.stored_rows(false),
        out: &out,
        published: &published,
        sources: sources.as_ref(),
    })?;
    let size = bytes.len() as u64;
    claim(&study.inputs.paths(&file))?.write(bytes)?;
    unpacked.iter().take(WARNINGS_SHOWN).for_each(|warning| context.warn(warning));
    if unpacked.len() > WARNINGS_SHOWN {
        context
            .warn(format_args!("{} programs in all are not packed; `eapr fetch` gets their sources", unpacked.len()));
    }
    warnings.extend(unpacked);
    if context.json {
        let path = path.to_string_lossy();
        context.print_json(&json!({ "bundle": path, "bytes": size, "warnings": warnings, "claims": claims }))?;
    } else {
        let (claims, path, size) = (claims_as_text(claims), path.display(), HumanBytes(size));
        context.print(format!("{claims}Wrote {path} ({size}). Anyone can check it with `eapr verify {path}`.\n"))?;
    }
    Ok(Answer::Yes)
}
