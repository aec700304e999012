//! The commands that act on a whole study, and the arguments that they share.

mod arguments;
mod bundle;
mod cache;
mod run;
mod status;
mod sweep;
mod verify;

pub use arguments::{Cluster, ExecutorArgs, SourcesArg, StudyArgs, StudySettings, database, store_of};
use eapr_base::Result;

use super::{Answer, Context};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a study, computing only what is stale
    Run(run::RunArgs),
    /// Say what a run would compute, and why
    Status(status::StatusArgs),
    /// Run a study under many settings, and compare them
    Sweep(sweep::SweepArgs),
    /// Recompute a study or a bundle from nothing, and compare it with its lock file
    Verify(verify::VerifyArgs),
    /// Pack a study into one file, for a reviewer to verify
    Bundle(bundle::BundleArgs),
    /// Inspect, check or shrink the cache
    Cache(cache::CacheArgs),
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
