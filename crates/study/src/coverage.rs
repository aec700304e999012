//! Rankings from running a benchmark's tests. A test run cannot be recomputed byte for byte, so
//! each spectrum is recorded beside the study and is an input from then on.

use eapr_base::error::{Error, Kind, Result};
use eapr_base::store::{Hash, Store, write_atomically};
use eapr_source::Sources;
use eapr_tables::{Bug, InputFile, Suspicious};
use serde::{Deserialize, Serialize};

use super::Inputs;
use super::inputs::Reader;
use crate::pipeline::PipelineFile;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    bug: String,
    /// Of the program and of the tests that should fail.
    program: Hash,
    spectrum: Box<serde_json::value::RawValue>,
}

/// Runs the tests of each program that has no current record. One that cannot run is unmeasured.
pub fn record(file: &PipelineFile, inputs: &mut Inputs, sources: &Sources, store: &Store) -> Result<()> {
    for bug in inputs.programs.iter().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        // With no source at hand, any record stands.
        let Ok(tree) = sources.open(&bug.source) else { continue };
        let program = Hash::of(&(tree.fingerprint(), &bug.failures));
        let path = file.resolve(&name(bug));
        if path.exists() && parse(&InputFile::read(&path)?)?.program == program {
            continue;
        }
        match file.host.spectrum(bug, sources, store) {
            Ok(spectrum) => {
                let record = Record { version: FORMAT_VERSION, bug: bug.id.clone(), program, spectrum };
                write_atomically(&path, &serde_json::to_vec(&record).expect("a spectrum has no maps"))?;
            }
            Err(error) if error.kind() == Kind::Input => drop(inputs.unranked.insert(bug.id.clone(), error)),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Gives each program its recorded ranking. This runs nothing.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, reader: Reader<'_>) -> Result<()> {
    for bug in inputs.programs.iter_mut().filter(|bug| inputs.to_cover.contains(&bug.id)) {
        let Ok(recorded) = reader(&name(bug)) else {
            let error = Error::new("its tests have not been run").help("`eapr run` runs them");
            inputs.unranked.entry(bug.id.clone()).or_insert(error);
            continue;
        };
        let ranked = file.host.rank(&parse(&recorded)?.spectrum, file.pipeline.localisation.formula);
        let (lines, failures) = ranked.map_err(|error| unreadable(&recorded, error.to_string()))?;
        inputs.files.insert(name(bug), Hash::of_bytes(&recorded.bytes));
        bug.suspicious = Some(Suspicious::Lines(lines));
        if bug.failures.is_empty() {
            bug.failures = failures;
        }
    }
    Ok(())
}

/// By hash, since an id may hold any character.
fn name(bug: &Bug) -> String {
    format!("coverage/{:.16}.json", Hash::of(&bug.id))
}

fn parse(file: &InputFile) -> Result<Record> {
    let record: Record = serde_json::from_slice(&file.bytes).map_err(|error| unreadable(file, error.to_string()))?;
    if record.version == FORMAT_VERSION {
        Ok(record)
    } else {
        Err(unreadable(file, format!("it has version {}", record.version)))
    }
}

fn unreadable(file: &InputFile, cause: String) -> Error {
    Error::new(format!("{} is not a coverage record of version {FORMAT_VERSION}: {cause}", file.name))
        .help("delete it to run the tests again, or upgrade eapr")
}
