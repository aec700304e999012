//! What the commands that act on a whole study share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use eapr_base::{Hash, Result, Store};
use eapr_study::cluster::Slurm;
use eapr_study::nodes::{Database, RunSettings};
use eapr_study::pipeline::{Override, PipelineFile};
use eapr_study::stages::Stage;
use eapr_study::{ClaimResult, Observations, Published, SourceOptions, Study};

use crate::cli::Context;
use crate::host::Eapr;

#[derive(clap::Args)]
pub struct SourcesArg {
    /// The folder of clones, as OWNER/NAME [default: in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "EAPR_SOURCES")]
    pub sources: Option<PathBuf>,
}

/// Which study, and where its programs come from.
#[derive(clap::Args)]
pub struct StudyArgs {
    /// The pipeline file, or a bundle [default: eapr.toml, or else the built-in study]
    pub pipeline: Option<PathBuf>,
    #[command(flatten)]
    pub settings: StudySettings,
}

#[derive(clap::Args)]
pub struct StudySettings {
    /// Override a key of the pipeline file, such as localisation.top=50; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<Override>,
    /// Measure every bug from its source, ignoring stored feature tables
    #[arg(long)]
    from_source: bool,
    #[command(flatten)]
    pub sources: SourcesArg,
}

#[derive(clap::Args)]
pub struct ExecutorArgs {
    /// Where the work is done
    #[arg(long, value_enum, default_value_t)]
    executor: Executor,
    /// An option for sbatch, such as --sbatch=--mem=8G; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Do only this task of a job array
    #[arg(long, hide = true)]
    pub task: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Executor {
    /// On this machine's cores
    #[default]
    Local,
    /// As Slurm job arrays, over a cache that every node can reach
    Slurm,
}

/// Reads the stage of `--until`.
pub fn stage_parser() -> impl TypedValueParser<Value = Stage> {
    let value = |stage: Stage| {
        PossibleValue::new(stage.name()).aliases((stage == Stage::Localisation).then_some("localization"))
    };
    PossibleValuesParser::new(Stage::stops().map(value))
        .try_map(|name| name.replace("localiz", "localis").parse::<Stage>())
}

impl StudyArgs {
    pub fn file(&self) -> Result<PipelineFile> {
        eapr_study::as_bundled(PipelineFile::find(&Eapr, self.pipeline.as_deref())?)?.with(&self.settings.overrides)
    }

    pub fn source_options(&self) -> SourceOptions {
        SourceOptions { clones: self.settings.sources.sources.clone(), from_source: self.settings.from_source }
    }

    /// What tells this study from others of the same file.
    pub fn variant(&self) -> String {
        format!("{:?} {}", self.settings.overrides, self.settings.from_source)
    }

    /// The study's outcomes and features, measuring what is stale.
    pub fn observe(&self, context: &Context) -> Result<Observations> {
        let file = self.file()?;
        let db = database(store_of(&file, context), context);
        let observed = eapr_study::observe(&db, &file, &self.source_options());
        db.settings.store.seal();
        warn_of_cache(&db, context);
        observed
    }
}

impl ExecutorArgs {
    /// The cluster, if this process is to submit to one. A job that an earlier run of the same `work` on `file` left
    /// has ended by then, and `store` has its results.
    pub fn cluster<'a>(
        &'a self,
        file: &PipelineFile,
        work: &str,
        store: &'a Store,
        context: &'a Context,
    ) -> Result<Option<Cluster<'a>>> {
        if self.executor == Executor::Local || self.task.is_some() {
            return Ok(None);
        }
        let study = file.path().and_then(|path| path.canonicalize().ok()).map(PathBuf::into_os_string);
        let note = Box::new(|line: &str| context.note(line));
        let slurm = Slurm::open(Hash::of(&(study, work)), &self.sbatch, store.folder(), note)?;
        store.refresh();
        Ok(Some(Cluster { slurm, store }))
    }
}

pub struct Cluster<'a> {
    slurm: Slurm<'a>,
    store: &'a Store,
}

impl Cluster<'_> {
    /// Runs this very command once for each of `tasks`, with `more` and `--task N` added, and waits for them all.
    /// The tasks are handed the environment variables that `secrets` names.
    pub fn submit(&self, tasks: &[usize], more: Option<String>, secrets: &[&str]) -> Result<()> {
        self.store.seal();
        let arguments: Vec<OsString> = std::env::args_os().skip(1).chain(more.map(OsString::from)).collect();
        self.slurm.run(&arguments, secrets, tasks)?;
        self.store.refresh();
        Ok(())
    }
}

pub fn store_of(file: &PipelineFile, context: &Context) -> Store {
    context.store(file.cache_folder().as_deref())
}

pub fn database(store: Store, context: &Context) -> Database {
    Database::new(RunSettings { store, jobs: context.jobs(), look_only: false, show_progress: !context.quiet })
}

/// A database that computes nothing.
pub fn looking_database(store: Store, context: &Context) -> Database {
    Database::new(RunSettings { store, jobs: context.jobs(), look_only: true, show_progress: false })
}

/// Says all that a run has to warn of, and gives the warnings.
pub fn warn_of_run(study: &Study, published: &Published, db: &Database, context: &Context) -> Vec<String> {
    let warnings = [&study.inputs.mishaps[..], &published.warnings, &published.notes].concat();
    warnings.iter().for_each(|warning| context.warn(warning));
    warn_of_cache(db, context);
    warnings
}

/// The claims under a heading, or nothing if there are none.
pub fn claims_as_text(claims: &[ClaimResult]) -> String {
    let lines: String = claims.iter().map(|claim| format!("  {claim}\n")).collect();
    if claims.is_empty() { lines } else { format!("Claims:\n{lines}") }
}

pub fn warn_of_cache(db: &Database, context: &Context) {
    db.settings.store.take_warnings().iter().for_each(|warning| context.warn(warning));
}
