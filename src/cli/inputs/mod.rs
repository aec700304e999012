//! The commands that start a study and bring it benchmarks, tools and sources.

mod add_benchmark;
mod add_features;
mod add_tool;
mod fetch;
mod init;
mod study;

use eapr_base::Result;

use super::{Answer, Context};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a study: write a commented pipeline file
    Init(init::Args),
    /// Add a benchmark, a tool's results or your own features to a study
    #[command(subcommand)]
    Add(Addition),
    /// Get the git revisions that a study names
    Fetch(fetch::Args),
}

#[derive(clap::Subcommand)]
pub enum Addition {
    /// Add bugs: folders, single files, git branches, GitBug-Java's records or a manifest
    Benchmark(add_benchmark::Args),
    /// Add outcomes: a table, a list of fixed bugs, a folder of patches, JSON records, or RepairBench's or RepairThemAll's results
    Tool(add_tool::Args),
    /// Add columns of your own: a table with a row for each bug
    Features(add_features::Args),
}

pub fn run(command: Command, context: &Context) -> Result<Answer> {
    match command {
        Command::Init(args) => init::run(args, context),
        Command::Add(Addition::Benchmark(args)) => add_benchmark::run(args, context),
        Command::Add(Addition::Tool(args)) => add_tool::run(args, context),
        Command::Add(Addition::Features(args)) => add_features::run(args, context),
        Command::Fetch(args) => fetch::run(args, context),
    }
}
