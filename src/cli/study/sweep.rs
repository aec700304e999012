//! `eapr sweep`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use eapr_base::{Error, Result, guard};
use eapr_report::SweepPoint;
use eapr_study::cluster::MAX_TASKS;
use eapr_study::nodes::Database;
use eapr_study::pipeline::Override;
use eapr_study::stages::Stage;
use eapr_study::sweep::{ScoredPoint, Sweep, Swept};
use eapr_study::{sweep, sweep_files};
use eapr_tables::write::{CsvWriter, aligned};
use serde_json::json;

use super::arguments::{ExecutorArgs, StudyArgs, database, looking_database, stage_parser, store_of, warn_of_cache};
use crate::cli::{Answer, Context};

/// Figures beside the sorting one that fit a terminal. The files have them all.
const OTHER_FIGURES_SHOWN: usize = 2;
const OPTIMISM: &str = "the winner's score is optimistic, since it is the best of many tries on the same bugs; \
                        confirm it on bugs that the sweep did not see";

#[derive(clap::Args)]
pub struct SweepArgs {
    #[command(flatten)]
    study: StudyArgs,
    /// Try these values of a key, beside the file's [sweep] table; may be repeated
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Vec<Override>,
    /// Try a seeded sample of N points in place of the whole grid
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Sort by this figure [default: the last stage's main one]
    #[arg(long, value_name = "FIGURE")]
    sort: Option<String>,
    /// Stop each point after this stage
    #[arg(long, value_name = "STAGE", value_parser = stage_parser())]
    until: Option<Stage>,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write the winning point as a pipeline file
    #[arg(long, value_name = "FILE")]
    write_best: Option<PathBuf>,
    /// Write sweep.csv and sweep.html here [default: NAME-results beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    executor: ExecutorArgs,
}

pub fn run(args: SweepArgs, context: &Context) -> Result<Answer> {
    let file = args.study.file()?;
    let plan = Sweep::new(&file, &args.vary, args.sample.map(NonZeroUsize::get))?;
    let out = args.out.clone().unwrap_or_else(|| file.results_folder());
    if let Some(path) = &args.write_best {
        if path.symlink_metadata().is_ok() {
            return Err(Error::new(format!("{} already exists", path.display())).help("give --write-best a new name"));
        }
        file.settled_text(path)?;
    }
    sweep_files::check(&out)?;
    let mut db = database(store_of(&file, context), context);
    let total = plan.points.len();
    let run_points = |db: &mut Database, places: &[usize]| {
        let starting = |place: usize| {
            context.note(format_args!("point {} of {total}: {}", place + 1, describe(&plan.points[place])))
        };
        plan.run(db, &file, &args.study.source_options(), args.until, places, &starting)
    };
    let points_of = |task: usize| (task..total).step_by(MAX_TASKS).collect::<Vec<_>>();
    if let Some(task) = args.executor.task {
        return run_points(&mut db, &points_of(task)).map(|_| Answer::Yes);
    }
    let store = db.settings.store.clone();
    let work = format!("sweep {} {:?}", args.study.variant(), (&args.vary, args.sample, args.until.map(Stage::name)));
    if let Some(cluster) = args.executor.cluster(&file, &work, &store, context)? {
        // The first point runs here, so that the tasks find what they share and do not each compute it.
        run_points(&mut db, &[0])?;
        let (options, until) = (args.study.source_options(), args.until);
        let is_stale = |&task: &usize| {
            plan.run(&mut looking_database(store.clone(), context), &file, &options, until, &points_of(task), &drop)
                .is_err()
        };
        cluster.submit(&(0..total.min(MAX_TASKS)).filter(is_stale).collect::<Vec<_>>(), None, &[])?;
    }
    let Swept { mut points, warnings, basis, inputs } = run_points(&mut db, &(0..total).collect::<Vec<_>>())?;
    warnings.iter().for_each(|warning| context.warn(warning));
    let measure = sweep::sort(&mut points, args.sort.as_deref())?;
    let mut measures = sweep::measures(&points);
    measures.sort_by_key(|name| *name != measure);

    let csv = csv(&plan.keys, &measures, &points);
    let files = [csv.clone(), page(&plan.keys, &points, &measure, &warnings)?];
    sweep_files::write(&out, &Vec::from_iter(inputs), files, &basis.expect("a sweep has a point"))?;
    if let Some(path) = &args.write_best {
        guard::create(path, file.with(&points[0].settings)?.settled_text(path)?.as_bytes())?;
    }
    warn_of_cache(&db, context);
    if context.json {
        let points: Vec<_> = points.iter().map(point_as_json).collect();
        context.print_json(
            &json!({ "sorted_by": measure, "points": points, "stages": Stage::counts(&db), "warning": OPTIMISM, "warnings": warnings }),
        )?;
    } else {
        context.print(if args.csv { csv } else { table(&plan.keys, &measures, &points) })?;
    }
    context.warn(OPTIMISM);
    context.note(format_args!("sweep.csv and sweep.html are in {}", out.display()));
    Ok(Answer::Yes)
}

fn describe(settings: &[Override]) -> String {
    settings.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn values(point: &ScoredPoint) -> Vec<String> {
    point
        .settings
        .iter()
        .map(|Override { value, .. }| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        .collect()
}

fn table(keys: &[String], measures: &[String], points: &[ScoredPoint]) -> String {
    let shown = &measures[..measures.len().min(1 + OTHER_FIGURES_SHOWN)];
    let cell =
        |point: &ScoredPoint, name: &String| match point.figure(name).map(|figure| (figure.value, figure.interval)) {
            Some((value, Some((low, high)))) => format!("{} ({} to {})", rounded(value), rounded(low), rounded(high)),
            Some((value, None)) => rounded(value),
            None => "-".to_owned(),
        };
    let row = |point| values(point).into_iter().chain(shown.iter().map(|name| cell(point, name))).collect();
    aligned(&[keys, shown].concat(), points.iter().map(row), 0..keys.len(), 2)
}

fn rounded(value: f64) -> String {
    format!("{value:.*}", if value.fract() == 0.0 || value.abs() >= 100.0 { 0 } else { 3 })
}

fn csv(keys: &[String], measures: &[String], points: &[ScoredPoint]) -> String {
    let figure_columns = measures.iter().flat_map(|name| [name.clone(), format!("{name}_low"), format!("{name}_high")]);
    let mut csv = CsvWriter::new(keys.iter().cloned().chain(figure_columns));
    for point in points {
        values(point).iter().for_each(|value| _ = csv.text(value));
        for figure in measures.iter().map(|name| point.figure(name)) {
            let (low, high) = figure.and_then(|figure| figure.interval).unwrap_or((f64::NAN, f64::NAN));
            csv.number(figure.map_or(f64::NAN, |figure| figure.value)).number(low).number(high);
        }
        csv.end_row();
    }
    csv.finish()
}

fn point_as_json(point: &ScoredPoint) -> serde_json::Value {
    let settings: toml::Table =
        point.settings.iter().map(|setting| (setting.key.clone(), setting.value.clone())).collect();
    json!({ "settings": settings, "figures": point.figures })
}

fn page(keys: &[String], points: &[ScoredPoint], measure: &str, warnings: &[String]) -> Result<String> {
    let values: Vec<_> = points.iter().map(values).collect();
    let points: Vec<_> =
        points.iter().zip(&values).map(|(point, values)| SweepPoint { values, figures: &point.figures }).collect();
    eapr_report::sweep(keys, &points, measure, warnings)
}
