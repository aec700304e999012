//! `--probe`, for the commands that otherwise only read a program.

use std::path::Path;

use eapr_base::words::counted;
use eapr_base::{Result, Store};
use eapr_jvm::Project;
use eapr_source::{Discovered, discover};
use eapr_tables::Probe;

use super::java::RunningArgs;
use crate::cli::Context;
use crate::cli::program::ProgramArgs;

#[derive(clap::Args)]
pub struct ProbeArgs {
    /// Build the project, and rerun its failing tests with one small change at a time
    #[arg(long, conflicts_with = "trace")]
    pub probe: bool,
    #[command(flatten)]
    running: RunningArgs,
}

impl ProbeArgs {
    /// `None` unless a probe was asked for.
    pub fn run(&self, folder: &Path, program: &ProgramArgs, store: &Store, context: &Context) -> Result<Option<Probe>> {
        if !self.probe {
            return Ok(None);
        }
        let options = self.running.options(&program.classpath);
        options.check_confinement()?;
        let Discovered { whole, failures, .. } = discover(folder, &program.failing)?;
        let project = Project::open(&whole, &options, store)?;
        project.warnings.iter().for_each(|warning| context.warn(warning));
        let probe = match eapr_jvm::probe(&project, &failures, store) {
            // The build's reports may be of an earlier bug.
            Err(error) if program.failing.is_empty() && !failures.is_empty() => {
                error.of_input().and_then(|_| eapr_jvm::probe(&project, &[], store))?
            }
            probed => probed?,
        };
        note_probe(&probe, context);
        Ok(Some(probe))
    }
}

pub fn note_probe(probe: &Probe, context: &Context) {
    context.note(format_args!(
        "probed {} with {} of {} switches; {} made them pass",
        counted(probe.failing_tests, "failing test"),
        probe.tried,
        probe.switches,
        probe.angelic.len()
    ));
}
