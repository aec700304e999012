//! `eapr run`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eapr_base::guard::SingleOutput;
use eapr_base::{Error, Result};
use eapr_study::nodes::{Database, NodeCounts};
use eapr_study::pipeline::PipelineFile;
use eapr_study::stages::Stage;
use eapr_study::{Measuring, Published, prepare};
use eapr_tables::write::aligned;
use serde_json::json;

use super::arguments::{
    ExecutorArgs, StudyArgs, claims_as_text, database, looking_database, stage_parser, store_of, warn_of_run,
};
use crate::cli::{Answer, Context};

const REPORT: &str = "report.html";

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    study: StudyArgs,
    /// Stop after this stage
    #[arg(long, value_name = "STAGE", value_parser = stage_parser())]
    until: Option<Stage>,
    /// Write the outputs here [default: NAME-results beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show the report in a browser
    #[arg(long)]
    open: bool,
    /// Also keep the measured rows in FILE (.csv or .csv.gz), for a benchmark's `features` key
    #[arg(long, value_name = "FILE")]
    save_features: Option<PathBuf>,
    #[command(flatten)]
    executor: ExecutorArgs,
}

pub fn run(args: RunArgs, context: &Context) -> Result<Answer> {
    if args.open && args.until.is_some_and(|last| last < Stage::Footprints) {
        return Err(Error::new("a run that stops before the footprints has no report to open")
            .help("use --until footprints, or leave out --open"));
    }
    let file = args.study.file()?;
    let (db, options) = (database(store_of(&file, context), context), args.study.source_options());
    if let Some(task) = args.executor.task {
        let inputs = prepare(&db, &file, &options)?;
        Measuring::new(&db, &file, &inputs, &options).run_task(&db, task)?;
        return Ok(Answer::Yes);
    }
    measure_on_cluster(&args, &file, &db, context)?;
    let until = args.until.map(|last| if args.save_features.is_some() { last.max(Stage::Aggregation) } else { last });
    let claim_rows = |inputs: &[PathBuf]| {
        args.save_features.as_ref().map(|path| SingleOutput::claim("rows", path, inputs, None)).transpose()
    };
    claim_rows(&[])?;
    let study = eapr_study::run(&db, &file, &options, until)?;
    if let (Some(rows), Some(path)) = (claim_rows(&study.inputs.paths(&file))?, &args.save_features) {
        rows.write(study.stored_rows(path.extension().is_some_and(|end| end == "gz")))?;
    }
    let (counts, out) = (Stage::counts(&db), args.out.unwrap_or_else(|| file.results_folder()));
    let mut published = eapr_study::publish(&db, &study, &out, eapr_report::render)?;
    // A run that stops early has not made every table yet.
    published.claims.retain(|claim| study.until.is_none() || claim.problem.is_none());
    let unheld = published.claims.iter().filter(|claim| !claim.held);
    published.notes.extend(unheld.map(|claim| format!("the claim `{}` does not hold", claim.name)));
    let warnings = warn_of_run(&study, &published, &db, context);
    if context.json {
        let files: Vec<_> = published.files.iter().map(|(name, _)| name).collect();
        context.print_json(
            &json!({ "stages": counts, "out": out.to_string_lossy(), "files": files, "warnings": warnings, "claims": published.claims }),
        )?;
    } else {
        context.print(summary(&counts, &published, &out))?;
    }
    if args.open
        && let Err(error) = open::that_detached(out.join(REPORT))
    {
        context
            .warn(format_args!("no browser could be started ({error}); open {} yourself", out.join(REPORT).display()));
    }
    Ok(Answer::Yes)
}

fn measure_on_cluster(args: &RunArgs, file: &PipelineFile, db: &Database, context: &Context) -> Result<()> {
    let (store, options) = (&db.settings.store, args.study.source_options());
    let work = format!("run {}", args.study.variant());
    let Some(cluster) = args.executor.cluster(file, &work, store, context)? else { return Ok(()) };
    let inputs = prepare(db, file, &options)?;
    let stale = Measuring::new(db, file, &inputs, &options).stale_tasks(&looking_database(store.clone(), context))?;
    cluster.submit(&stale, None, &[])
}

fn summary(counts: &BTreeMap<Stage, NodeCounts>, published: &Published, out: &Path) -> String {
    let visited = counts.iter().filter(|(_, count)| **count != NodeCounts::default());
    let rows = visited
        .map(|(stage, count)| vec![stage.name().to_owned(), count.computed.to_string(), count.reused.to_string()]);
    let mut paragraphs = [published.summary.clone(), vec![claims_as_text(&published.claims)]].concat();
    paragraphs.retain(|paragraph| !paragraph.trim().is_empty());
    paragraphs.insert(paragraphs.len().min(1), aligned(&["stage", "computed", "reused"], rows, 0..1, 2));
    let mut last = format!("The outputs are in {}", out.display());
    if published.files.iter().any(|(name, _)| name == REPORT) {
        last += &format!("; start with {}", out.join(REPORT).display());
    }
    paragraphs.push(last);
    paragraphs.iter().map(|paragraph| paragraph.trim_matches('\n')).collect::<Vec<_>>().join("\n\n") + "\n"
}
