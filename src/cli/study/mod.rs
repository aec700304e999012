//! The commands that act on a whole study, and the arguments that they share.

mod bundle;
mod cache;
mod run;
mod status;
mod sweep;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueEnum;
use eapr_base::error::Result;
use eapr_base::store::Store;
use eapr_study::SourceOptions;
use eapr_study::cluster::Slurm;
use eapr_study::pipeline::{Override, PipelineFile};
use eapr_study::stages::{Database, Db, Settings, Stage};

use super::{Answer, Context};
use crate::host::Eapr;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a study, computing only what is stale
    Run(run::Args),
    /// Say what a run would compute, and why
    Status(status::Args),
    /// Run a study under many settings, and compare them
    Sweep(sweep::Args),
    /// Recompute a study or a bundle from nothing, and compare it with its lock file
    Verify(verify::Args),
    /// Pack a study into one file, for a reviewer to verify
    Bundle(bundle::Args),
    /// Inspect, check or shrink the cache
    Cache(cache::Args),
}

pub fn run(command: Command, context: &Context) -> Result<Answer> {
    match command {
        Command::Run(args) => run::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Sweep(args) => sweep::run(args, context),
        Command::Verify(args) => verify::run(args, context),
        Command::Bundle(args) => bundle::run(args, context),
        Command::Cache(args) => cache::run(args, context),
    }
}

#[derive(clap::Args)]
pub struct SourcesArg {
    /// The folder of clones, as OWNER/NAME [default: in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "EAPR_SOURCES")]
    pub sources: Option<PathBuf>,
}

/// Which study, and where its programs come from.
#[derive(clap::Args)]
struct StudyArgs {
    /// The pipeline file [default: eapr.toml, or else the built-in study]
    pipeline: Option<PathBuf>,
    /// Override a key of the pipeline file, such as localisation.top=50; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    /// Measure every bug from its source, ignoring stored feature tables
    #[arg(long)]
    from_source: bool,
    #[command(flatten)]
    sources: SourcesArg,
}

#[derive(clap::Args)]
pub struct ExecutorArgs {
    /// Where the work is done
    #[arg(long, value_enum, default_value_t)]
    pub executor: Executor,
    /// An option for sbatch, such as --sbatch=--mem=8G; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Do only this task of a job array
    #[arg(long, hide = true)]
    pub task: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Executor {
    /// On this machine's cores
    #[default]
    Local,
    /// As Slurm job arrays, over a cache that every node can reach
    Slurm,
}

/// The stages that a user may stop at.
#[derive(Clone, Copy, ValueEnum)]
enum Until {
    #[value(alias = "localization")]
    Localisation,
    Extraction,
    Aggregation,
    Selection,
    Projection,
    Footprints,
    Training,
}

impl From<Until> for Stage {
    fn from(until: Until) -> Self {
        match until {
            Until::Localisation => Self::Localisation,
            Until::Extraction => Self::Extraction,
            Until::Aggregation => Self::Aggregation,
            Until::Selection => Self::Selection,
            Until::Projection => Self::Projection,
            Until::Footprints => Self::Footprints,
            Until::Training => Self::Training,
        }
    }
}

impl StudyArgs {
    fn file(&self) -> Result<PipelineFile> {
        PipelineFile::find(&Eapr, self.pipeline.as_deref())?.with(&self.overrides)
    }

    fn source_options(&self) -> SourceOptions {
        SourceOptions { clones: self.sources.sources.clone(), from_source: self.from_source }
    }
}

impl ExecutorArgs {
    /// Runs this very command once for each of `tasks`, with `--task N` added, and waits for them all.
    pub fn submit(&self, tasks: &[usize], store: &Store, context: &Context) -> Result<()> {
        store.seal();
        let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
        Slurm { options: &self.sbatch, cache: store.folder(), note: &|line| context.note(line) }
            .run(&arguments, tasks)?;
        store.refresh();
        Ok(())
    }
}

fn store_of(file: &PipelineFile, context: &Context) -> Store {
    context.store(file.cache_folder().as_deref())
}

fn database(store: Store, context: &Context) -> Database {
    Database::new(Settings { store, jobs: context.jobs(), look_only: false, show_progress: !context.quiet })
}

/// A database that computes nothing.
fn onlooker(store: Store, context: &Context) -> Database {
    Database::new(Settings { store, jobs: context.jobs(), look_only: true, show_progress: false })
}

fn warn_of_cache(db: &Database, context: &Context) {
    db.settings().store.take_warnings().iter().for_each(|warning| context.warn(warning));
}
