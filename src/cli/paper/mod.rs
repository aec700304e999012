//! The commands that answer a paper's questions. None waits for the map or for training.

mod compare;
mod explain;
mod output;
mod subset;

use eapr_base::Result;

use super::{Answer, Context};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compare two tools, or one with all the others; or two benchmarks
    Compare(compare::Args),
    /// Say what marks the bugs on which a tool succeeds
    Explain(explain::Args),
    /// Pick bugs that stand for a study, without reading outcomes
    Subset(subset::Args),
}

pub fn run(command: Command, context: &Context) -> Result<Answer> {
    match command {
        Command::Compare(args) => compare::run(args, context),
        Command::Explain(args) => explain::run(args, context),
        Command::Subset(args) => subset::run(args, context),
    }
    .map(|()| Answer::Yes)
}
