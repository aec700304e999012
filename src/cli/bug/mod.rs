//! The commands that run one bug's code: from a failing test to a patch.

mod assess;
mod attempt;
mod attempt_priors;
mod attempt_table;
mod history_file;
mod java;
mod localise;
mod localise_text;
mod patch_files;
mod patch_formats;
mod portfolio;
pub mod probe;
mod repair;
mod spending;
mod total;

use eapr_base::Result;
pub use java::BugArgs;

use super::{Answer, Context};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a project's tests, and rank the lines that the failing ones run
    #[command(visible_alias = "localize")]
    Localise(Box<localise::Args>),
    /// Search for a patch that makes a project's failing tests pass
    Repair(Box<repair::Args>),
    /// Run repair tools over a study's bugs, and write their outcomes
    Attempt(Box<attempt::Args>),
    /// Judge whether patches that pass the tests are likely to be right, and rank them
    Assess(Box<assess::Args>),
}

pub fn run(command: Command, context: &Context) -> Result<Answer> {
    match command {
        Command::Assess(args) => assess::run(*args, context),
        Command::Localise(args) => localise::run(*args, context),
        Command::Attempt(args) => attempt::run(*args, context),
        Command::Repair(args) => repair::run(*args, context),
    }
}
