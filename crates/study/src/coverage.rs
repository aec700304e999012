//! Rankings from running a benchmark's tests. A test run cannot be recomputed byte for byte, so
//! each spectrum is recorded beside the study and is an input from then on.

use eapr_base::{Error, Hash, Record, Records, Result, Store};
use eapr_source::Sources;
use eapr_tables::{Bug, Suspicious};
use serde::{Deserialize, Serialize};

use crate::inputs::{Inputs, ReadInput, fault_of_input, if_present};
use crate::pipeline::PipelineFile;

#[derive(Serialize, Deserialize)]
struct CoverageRecord {
    bug: String,
    /// Of the program and of the tests that should fail.
    program: Hash,
    spectrum: Box<serde_json::value::RawValue>,
}

impl Record for CoverageRecord {
    const NAME: &str = "coverage record";
    const VERSION: u32 = 1;
    const REMAKE: &str = "run the tests again";
}

/// Runs the tests of each program that has no current record. One that cannot run is unmeasured.
pub fn record(file: &PipelineFile, inputs: &mut Inputs, sources: &Sources, store: &Store) -> Result<()> {
    let records = Records::<CoverageRecord>::new(file.resolve(""));
    for bug in inputs.programs.iter().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        // With no source at hand, any record stands.
        let Some(tree) = if_present(sources.open(&bug.source))? else { continue };
        let program = Hash::of(&(tree.fingerprint(), &bug.failures));
        if records.read(&name(bug))?.is_some_and(|record| record.program == program) {
            continue;
        }
        match file.host.spectrum(bug, sources, store) {
            Ok(spectrum) => records.write(&name(bug), &CoverageRecord { bug: bug.id.clone(), program, spectrum })?,
            Err(error) => drop(inputs.unranked.insert(bug.id.clone(), fault_of_input(error)?)),
        }
    }
    Ok(())
}

/// Gives each program its recorded ranking. This runs nothing.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, reader: ReadInput<'_>) -> Result<()> {
    for bug in inputs.programs.iter_mut().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        let declared = name(bug) + ".json";
        let Some(recorded) = if_present(reader(&declared))? else {
            let error = Error::new("its tests have not been run").help("`eapr run` runs them");
            inputs.unranked.entry(bug.id.clone()).or_insert(error);
            continue;
        };
        let record = CoverageRecord::parse(&recorded.name, &recorded.bytes)?;
        let ranked = file.host.rank(&record.spectrum, file.pipeline.localisation.formula);
        let (lines, failures) = ranked.map_err(|error| CoverageRecord::damaged(&recorded.name, error))?;
        inputs.files.insert(declared, Hash::of_bytes(&recorded.bytes));
        bug.suspicious = Some(Suspicious::Lines(lines));
        if bug.failures.is_empty() {
            bug.failures = failures;
        }
    }
    Ok(())
}

/// By hash, since an id may hold any character.
fn name(bug: &Bug) -> String {
    format!("coverage/{:.16}", Hash::of(&bug.id))
}
