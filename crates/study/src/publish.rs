//! Writing a study's outputs, so that the folder never holds half a file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use eapr_base::{Error, Hash, Result, Staged, UNFINISHED_PREFIX};
use eapr_tables::InputFile;
use serde::{Deserialize, Serialize};

use crate::finished::Finished;
use crate::history::{LastRun, RunHistory};
use crate::lock::{self, Lock};
use crate::nodes::Database;
use crate::outputs::OutputFile;
use crate::schedule::Study;

/// Makes the report's files.
pub type Render = fn(&Finished) -> Result<Vec<OutputFile>>;

#[derive(Serialize, Deserialize)]
pub struct Published {
    /// Of all that the files were made from.
    stamp: Hash,
    pub files: Vec<(String, Hash)>,
    /// A paragraph for each stage.
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
}

impl Published {
    const TOPIC: &str = "outputs";

    fn is_in(&self, out: &Path) -> bool {
        self.files
            .iter()
            .all(|(name, hash)| fs::read(out.join(name)).is_ok_and(|bytes| Hash::of_bytes(&bytes) == *hash))
    }
}

/// Brings `out` up to date with `study`. This empties the database's log into the history.
pub fn publish(db: &Database, study: &Study, out: &Path, render: Render) -> Result<Published> {
    let store = &db.settings.store;
    store.seal();
    let history = RunHistory::of(&study.file, store.folder());
    let mut visits = db.log.take();
    visits.iter_mut().for_each(|visit| visit.reused = true);
    let last_run = LastRun { inputs: LastRun::named_inputs(&study.file, &study.inputs), visits };
    let stamp = stamp(study, &last_run);
    if let Some(published) =
        history.read::<Published>(Published::TOPIC).filter(|last| last.stamp == stamp && last.is_in(out))
    {
        return Ok(published);
    }
    history.write(LastRun::TOPIC, &last_run);

    let (mut files, mut summary, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (_, outputs) in study.outputs() {
        files.extend(outputs.files);
        summary.push(outputs.summary);
        warnings.extend(outputs.warnings);
    }
    refuse_to_overwrite_inputs(study, out, &files)?;
    let mut lock = study.lock(&files);
    if let Some(finished) = finish(study, &lock) {
        let rendered = render(&finished)?;
        lock.rendered = rendered.iter().map(|file| file.name.clone()).collect();
        files.extend(rendered);
    }
    files.push(lock.to_file());
    replace_files(out, &files)?;

    let files = files.iter().map(|file| (file.name.clone(), Hash::of_bytes(&file.bytes))).collect();
    let published = Published { stamp, files, summary, warnings };
    history.write(Published::TOPIC, &published);
    Ok(published)
}

fn stamp(study: &Study, run: &LastRun) -> Hash {
    // Another build of eapr may write the same results differently.
    let program = std::env::current_exe().and_then(fs::metadata).ok().map(|file| (file.len(), file.modified().ok()));
    let rows: Vec<_> = study.measured.rows.iter().map(|row| (row.source, row.key, &row.record)).collect();
    let data = study.data().map(|data| [data.table.hash(), data.groups.hash(), data.outcomes.hash()]);
    let overrides: Vec<_> = study.file.overrides.iter().map(ToString::to_string).collect();
    Hash::of(&(program, &study.file.text, overrides, study.until, run, rows, data))
}

fn finish(study: &Study, lock: &Lock) -> Option<Finished> {
    Some(Finished {
        pipeline: study.file.pipeline.clone(),
        bugs: study.results.as_ref()?.records.to_vec(),
        data: study.data()?.clone(),
        selection: study.result().cloned()?,
        map: study.result().cloned()?,
        footprints: study.result().cloned()?,
        trained: study.result().cloned()?,
        provenance: lock.provenance(),
    })
}

fn refuse_to_overwrite_inputs(study: &Study, out: &Path, files: &[OutputFile]) -> Result<()> {
    let inputs: BTreeSet<_> =
        study.inputs.files.keys().filter_map(|name| study.file.resolve(name).canonicalize().ok()).collect();
    let mut paths = files.iter().map(|file| out.join(&file.name));
    match paths.find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
        Some(path) => {
            Err(Error::new(format!("{} is one of the study's inputs, and an output would replace it", path.display()))
                .help("choose another folder with --out"))
        }
        None => Ok(()),
    }
}

/// Writes all of `files` before it renames any, in their order, so that the lock comes last.
fn replace_files(out: &Path, files: &[OutputFile]) -> Result<()> {
    let earlier = InputFile::read(&out.join(lock::FILE_NAME)).and_then(|file| Lock::read(&file)).ok();
    remove_unfinished(out, files);
    let changed = files.iter().filter(|file| !fs::read(out.join(&file.name)).is_ok_and(|old| old == file.bytes));
    let mut staged =
        changed.map(|file| Staged::write(&out.join(&file.name), &file.bytes)).collect::<Result<Vec<_>>>()?;
    let last = staged.pop();
    staged.into_iter().try_for_each(Staged::commit)?;
    if let Some(earlier) = earlier {
        remove_outdated(out, &earlier, files);
    }
    last.map_or(Ok(()), Staged::commit)
}

/// Outputs of the earlier run that this one does not make would pass for current. One that the
/// user has edited since is theirs, and stays.
fn remove_outdated(out: &Path, earlier: &Lock, files: &[OutputFile]) {
    let unedited = earlier
        .outputs
        .iter()
        .filter(|(name, hash)| fs::read(out.join(name)).is_ok_and(|old| Hash::of_bytes(&old) == **hash));
    for name in unedited.map(|(name, _)| name).chain(&earlier.rendered) {
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if is_inside && !files.iter().any(|file| file.name == *name) {
            let _ = fs::remove_file(out.join(name));
        }
    }
}

/// Clears what a killed run left. A live one that loses a file this way writes it again.
fn remove_unfinished(out: &Path, files: &[OutputFile]) {
    let folders: BTreeSet<_> =
        files.iter().filter_map(|file| Some(out.join(&file.name).parent()?.to_owned())).collect();
    for file in folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX) {
            let _ = fs::remove_file(file.path());
        }
    }
}
