//! The `probe` family, from probing a benchmark's bugs.

use eapr_base::{Conditions, Hash, Record, Result};
use eapr_measure::features;
use eapr_source::Sources;
use eapr_tables::{Bug, Probe};
use serde::{Deserialize, Serialize};

use super::recording::{self, RunRecord};
use crate::inputs::Inputs;
use crate::nodes::RunSettings;
use crate::pipeline::PipelineFile;

#[derive(Serialize, Deserialize)]
pub struct ProbeRecord {
    bug: String,
    program: Hash,
    conditions: Conditions,
    probe: Probe,
}

impl Record for ProbeRecord {
    const NAME: &str = "probe record";
    const VERSION: u32 = 1;
    const REMAKE: &str = "probe the bug again";
}

impl RunRecord for ProbeRecord {
    const FOLDER: &str = "probes";
    const MISHAP: &str = "cannot be probed";

    fn run(
        file: &PipelineFile,
        bug: &Bug,
        (program, conditions): (Hash, Conditions),
        sources: &Sources,
        run: &RunSettings,
    ) -> Result<Self> {
        Ok(Self { bug: bug.id.clone(), program, conditions, probe: file.host.probe(bug, sources, &run.store)? })
    }

    fn subject(&self) -> (Hash, &Conditions) {
        (self.program, &self.conditions)
    }
}

/// Gives each program the features of its recorded probe.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, is_current: &dyn Fn(&str) -> bool) -> Result<()> {
    for bug in inputs.programs.iter().filter(|bug| inputs.to_probe.contains(&bug.id)) {
        if let Some((record, recorded, declared)) = recording::read::<ProbeRecord>(file, bug, is_current)? {
            inputs.files.insert(declared, Hash::of_content(&recorded.bytes));
            inputs.probes.insert(bug.id.clone(), features::probe::row(&record.probe));
        }
    }
    Ok(())
}
