//! Rankings from running a benchmark's tests. A test run cannot be recomputed byte for byte, so
//! each spectrum is recorded beside the study and is an input from then on.

use std::collections::HashSet;

use eapr_base::{Conditions, Error, Hash, Record, Records, Result, if_present};
use eapr_source::Sources;
use eapr_tables::{Bug, Suspicious};
use serde::{Deserialize, Serialize};

use crate::inputs::Inputs;
use crate::nodes::RunSettings;
use crate::pipeline::PipelineFile;

#[derive(Serialize, Deserialize)]
struct CoverageRecord {
    bug: String,
    /// Of the program and of the tests that should fail.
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

/// Runs the tests of each program that has no current record, unless the run only looks. Gives the names of the
/// records that are still not current.
pub fn record(
    file: &PipelineFile,
    inputs: &mut Inputs,
    sources: &Sources,
    run: &RunSettings,
) -> Result<HashSet<String>> {
    let (records, mut stale) = (Records::<CoverageRecord>::new(file.resolve("")), HashSet::new());
    let mut programs = Vec::new();
    // No code of a bundle's is ever run. With no source at hand, any record stands.
    for bug in inputs.programs.iter().filter(|bug| inputs.to_cover.contains(&bug.id) && file.bundle.is_none()) {
        let hashes = if_present(sources.open(&bug.source))?.map(|tree| [tree.identity(), tree.fingerprint()]);
        programs.extend(hashes.map(|hashes| (bug, hashes.map(|hash| Hash::of(&(hash, &bug.failures))))));
    }
    let bugs: Vec<&Bug> = programs.iter().map(|(bug, _)| *bug).collect();
    let conditions = file.host.conditions(&bugs, sources, &run.store, &file.own_files(), run.look_only)?;
    for ((bug, hashes), conditions) in programs.into_iter().zip(conditions) {
        if records.read(&name(bug))?.is_some_and(|it| hashes.contains(&it.program) && it.conditions.agree(&conditions))
        {
            continue;
        }
        match (!run.look_only).then(|| file.host.spectrum(bug, sources, &run.store)) {
            Some(Ok(spectrum)) => {
                records.write(
                    &name(bug),
                    &CoverageRecord { bug: bug.id.clone(), program: hashes[0], conditions, spectrum },
                )?;
                continue;
            }
            Some(Err(error)) => {
                inputs.mishaps.push(format!("the tests of {} cannot be run: {}", bug.id, error.of_input()?))
            }
            None => {}
        }
        stale.insert(name(bug) + ".json");
    }
    Ok(stale)
}

/// Gives each program its recorded ranking, if `is_current` takes the record's name. This runs nothing.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, is_current: impl Fn(&str) -> bool) -> Result<()> {
    for bug in inputs.programs.iter_mut().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        let declared = name(bug) + ".json";
        let Some(recorded) = if_present(file.input(&declared))?.filter(|_| is_current(&declared)) else {
            // The cause goes into outputs, and so cannot be the compiler's words, which `verify` never hears.
            inputs.unranked.insert(bug.id.clone(), Error::new("its tests could not be run for their coverage"));
            continue;
        };
        let record = CoverageRecord::parse(&recorded.name, &recorded.bytes)?;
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

/// By hash, since an id may hold any character.
fn name(bug: &Bug) -> String {
    format!("coverage/{:.16}", Hash::of(&bug.id))
}
