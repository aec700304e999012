//! Rankings from running a benchmark's tests.

use eapr_base::{Conditions, Error, Hash, Record, Result};
use eapr_source::Sources;
use eapr_tables::{Bug, Suspicious};
use serde::{Deserialize, Serialize};

use super::recording::{self, RunRecord};
use crate::inputs::Inputs;
use crate::nodes::RunSettings;
use crate::pipeline::PipelineFile;

#[derive(Serialize, Deserialize)]
pub struct CoverageRecord {
    bug: String,
    program: Hash,
    /// Version 1 lists none, and so stands under any.
    #[serde(default)]
    conditions: Conditions,
    spectrum: Box<serde_json::value::RawValue>,
}

impl Record for CoverageRecord {
    const NAME: &str = "coverage record";
    const VERSION: u32 = 2;
    const REMAKE: &str = "run the tests again";
}

impl RunRecord for CoverageRecord {
    const FOLDER: &str = "coverage";
    const MISHAP: &str = "cannot be run";

    fn run(
        file: &PipelineFile,
        bug: &Bug,
        (program, conditions): (Hash, Conditions),
        sources: &Sources,
        run: &RunSettings,
    ) -> Result<Self> {
        Ok(Self { bug: bug.id.clone(), program, conditions, spectrum: file.host.spectrum(bug, sources, &run.store)? })
    }

    fn subject(&self) -> (Hash, &Conditions) {
        (self.program, &self.conditions)
    }
}

/// Gives each program its recorded ranking.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, is_current: &dyn Fn(&str) -> bool) -> Result<()> {
    for bug in inputs.programs.iter_mut().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        let Some((record, recorded, declared)) = recording::read::<CoverageRecord>(file, bug, is_current)? else {
            // The cause goes into outputs, and so cannot be the compiler's words, which `verify` never hears.
            inputs.unranked.insert(bug.id.clone(), Error::new("its tests could not be run for their coverage"));
            continue;
        };
        let ranked = file.host.rank(&record.spectrum, file.pipeline.localisation.formula);
        let (lines, failures) = ranked.map_err(|error| CoverageRecord::damaged(&recorded.name, error))?;
        inputs.files.insert(declared, Hash::of_content(&recorded.bytes));
        bug.suspicious = Some(Suspicious::Lines(lines));
        if bug.failures.is_empty() {
            bug.failures = failures;
        }
    }
    Ok(())
}
