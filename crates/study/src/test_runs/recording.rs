//! What comes of running a bug's tests cannot be recomputed byte for byte. So it is recorded beside the study, and is an
//! input from then on.

use std::collections::HashSet;

use eapr_base::{Conditions, Hash, Record, Records, Result, if_present, map_in_order};
use eapr_source::Sources;
use eapr_tables::{Bug, InputFile};

use crate::nodes::RunSettings;
use crate::pipeline::PipelineFile;

/// The record of one kind of run.
pub trait RunRecord: Record {
    const FOLDER: &str;
    /// What a message says of a bug whose run fails, after "the tests of ID".
    const MISHAP: &str;

    /// `subject` is what [`Self::subject`] is to give.
    fn run(
        file: &PipelineFile,
        bug: &Bug,
        subject: (Hash, Conditions),
        sources: &Sources,
        run: &RunSettings,
    ) -> Result<Self>;

    /// A hash of the program and of the tests that should fail, and all else that decided the run.
    fn subject(&self) -> (Hash, &Conditions);

    /// By hash, since an id may hold any character.
    fn name_of(bug: &Bug) -> String {
        format!("{}/{:.16}", Self::FOLDER, Hash::of(&bug.id))
    }
}

/// Runs those of `bugs` that have no current record, unless the run only looks. Gives the files of the records that are
/// still not current, and what went wrong.
pub fn record<R: RunRecord>(
    file: &PipelineFile,
    bugs: &[&Bug],
    sources: &Sources,
    run: &RunSettings,
) -> Result<(HashSet<String>, Vec<String>)> {
    let (records, mut programs) = (Records::<R>::new(file.resolve("")), Vec::new());
    // No code of a bundle's is ever run. With no source at hand, any record stands.
    for &bug in bugs.iter().filter(|_| file.bundle.is_none()) {
        let hashes = if_present(sources.open(&bug.source))?.map(|tree| [tree.identity(), tree.fingerprint()]);
        programs.extend(hashes.map(|hashes| (bug, hashes.map(|hash| Hash::of(&(hash, &bug.failures))))));
    }
    let bugs: Vec<&Bug> = programs.iter().map(|(bug, _)| *bug).collect();
    let conditions = file.host.conditions(&bugs, sources, &run.store, &file.own_files(), run.look_only)?;
    let stale = map_in_order(&programs, run.jobs, |place, (bug, hashes)| {
        let (name, conditions) = (R::name_of(bug), &conditions[place]);
        let is_current = |record: R| hashes.contains(&record.subject().0) && record.subject().1.agree(conditions);
        if records.read(&name)?.is_some_and(is_current) {
            return Ok(None);
        }
        match (!run.look_only).then(|| R::run(file, bug, (hashes[0], conditions.clone()), sources, run)) {
            Some(Ok(record)) => records.write(&name, &record).map(|()| None),
            Some(Err(error)) => {
                Ok(Some((name, Some(format!("the tests of {} {}: {}", bug.id, R::MISHAP, error.of_input()?)))))
            }
            None => Ok(Some((name, None))),
        }
    })?;
    let (names, mishaps): (Vec<_>, Vec<_>) = stale.into_iter().flatten().unzip();
    Ok((names.into_iter().map(|name| name + ".json").collect(), mishaps.into_iter().flatten().collect()))
}

/// The bug's record with its file and that file's declared name, if `is_current` takes the name. This runs nothing.
pub fn read<R: RunRecord>(
    file: &PipelineFile,
    bug: &Bug,
    is_current: &dyn Fn(&str) -> bool,
) -> Result<Option<(R, InputFile, String)>> {
    let declared = R::name_of(bug) + ".json";
    let recorded = if_present(file.input(&declared))?.filter(|_| is_current(&declared));
    recorded.map(|recorded| Ok((R::parse(&recorded.name, &recorded.bytes)?, recorded, declared))).transpose()
}
