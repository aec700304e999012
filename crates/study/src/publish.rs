//! Writing a study's outputs. The folder never holds half a file, or the files of two runs side by side.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::guard::OutputFolder;
use eapr_base::{Hash, Result};
use eapr_tables::InputFile;
use serde_json::Value;

use crate::history::{LastRun, RunHistory};
use crate::lock::{self, Lock, Rendered};
use crate::nodes::Database;
use crate::outputs::OutputFile;
use crate::results::{Published, Render, Results, hashes};
use crate::schedule::Study;
use crate::sweep_files;

/// Where a run goes when a shorter run of another study takes its place.
pub const EARLIER_RUN: &str = "earlier-run";
/// Where a report goes if its lock has no hashes by which to tell whether it was edited.
pub const EARLIER_REPORT: &str = "earlier-report";
const SET: &str = "results";
const TOPIC: &str = "outputs";

/// Brings `out` up to date with `study`. This empties the database's log into the history.
pub fn publish(db: &Database, study: &Study, out: &Path, render: Render) -> Result<Published> {
    let store = &db.settings.store;
    store.seal();
    let (history, inputs, lock) =
        (RunHistory::of(&study.file, store.folder()), study.inputs.paths(&study.file), study.lock());
    let mut visits = db.log.take();
    visits.iter_mut().for_each(|visit| visit.reused = true);
    let last_run = LastRun { inputs: lock.givens(), visits };
    let stamp = stamp(study, &last_run);

    let is_there =
        |(name, hash): &(String, Hash)| fs::read(out.join(name)).is_ok_and(|it| Hash::of_content(&it) == *hash);
    let last = history
        .read::<(Hash, Published)>(TOPIC)
        .filter(|(made_from, it)| *made_from == stamp && it.files.iter().all(is_there));
    let mut published = match last {
        Some((_, published)) => published,
        None => {
            history.write(LastRun::TOPIC, &last_run);
            let published = write(Results::of(study, render, lock::EAPR_VERSION)?, study, out, &inputs)?;
            history.write(TOPIC, &(stamp, &published));
            published
        }
    };
    published.notes.extend(sweep_files::mark_if_outdated(out, &inputs, &lock)?);
    Ok(published)
}

/// Of all that the files are made from.
fn stamp(study: &Study, run: &LastRun) -> Hash {
    // Another build of eapr may write the same results differently.
    let program = std::env::current_exe().and_then(fs::metadata).ok().map(|file| (file.len(), file.modified().ok()));
    let rows: Vec<_> = study.measured.rows.iter().map(|row| (row.source, row.key, &row.record)).collect();
    let data = study.data().map(|data| [data.table.hash(), data.groups.hash(), data.outcomes.hash()]);
    let overrides: Vec<_> = study.file.overrides.iter().map(ToString::to_string).collect();
    Hash::of(&(program, &study.file.text, overrides, study.until, run, rows, data))
}

fn write(results: Results, study: &Study, out: &Path, inputs: &[PathBuf]) -> Result<Published> {
    let Results { mut files, lock, summary, warnings, claims, .. } = results;
    let mut folder = OutputFolder::open(out, inputs)?;
    let (earlier, mut notes) = (Lock::in_folder(out)?, Vec::new());
    let fuller = earlier.as_ref().filter(|(earlier, _)| earlier.is_fuller_than(&lock));
    let agrees = |earlier: &Lock| {
        earlier.changes(&lock).is_empty()
            && lock.outputs.iter().all(|(name, hash)| earlier.outputs.get(name) == Some(hash))
    };
    if let Some((_, lock_file)) = fuller.filter(|(earlier, _)| agrees(earlier)) {
        // The fuller run holds all that this one made, and stays as it is, with its fuller report.
        files.retain(|file| lock.outputs.contains_key(&file.name));
        folder.vouch(SET, lock.outputs.clone());
        folder.replace(SET, &files, Value::Null)?;
        files.push(OutputFile::new(lock::FILE_NAME, lock_file.bytes.clone()));
        return Ok(Published { files: hashes(&files).collect(), summary, warnings, claims, notes });
    }

    files.push(lock.to_file());
    let unhashed = vouch(&mut folder, earlier.as_ref());
    folder.check_all(SET, &files)?;
    for (name, _) in &unhashed {
        folder.set_aside(name, &format!("{EARLIER_REPORT}/{name}"))?;
    }
    if !unhashed.is_empty() {
        notes.push(format!(
            "an older eapr's report is now in {}, in case you had edited it",
            out.join(EARLIER_REPORT).display()
        ));
    }
    let frozen_from = study.file.pipeline.freeze.iter().map(|declared| study.file.resolve(declared));
    let shelf = EarlierRun { path: out.join(EARLIER_RUN), inputs: frozen_from.chain(inputs.to_vec()).collect() };
    if let Some((fuller, _)) = fuller
        && shelf.keep(&folder, fuller)?
    {
        notes.push(format!("a fuller run of other inputs was here, and is now in {}", shelf.path.display()));
    }
    folder.replace(SET, &files, Value::Null)?;
    shelf.clear_if_outdone(&lock)?;
    Ok(Published { files: hashes(&files).collect(), summary, warnings, claims, notes })
}

/// Tells `folder` which files the run of `lock` wrote, and gives those of them that it did not hash.
fn vouch(folder: &mut OutputFolder, lock: Option<&(Lock, InputFile)>) -> Vec<(String, Hash)> {
    let Some((lock, file)) = lock else {
        folder.vouch(SET, []);
        return Vec::new();
    };
    let named = if let Rendered::Named(names) = &lock.rendered { &names[..] } else { &[] };
    let as_it_is = |name: &String| Some((name.clone(), Hash::of_content(&fs::read(folder.path().join(name)).ok()?)));
    let mut unhashed: Vec<_> = named.iter().filter_map(as_it_is).collect();
    let own = (lock::FILE_NAME.to_owned(), Hash::of_content(&file.bytes));
    folder.vouch(SET, lock.files().chain([own]).chain(unhashed.clone()));
    let inside = folder.names(SET);
    unhashed.retain(|(name, _)| inside.contains(name));
    unhashed
}

/// The fullest run that a shorter one has displaced, whole and with its lock.
struct EarlierRun {
    path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl EarlierRun {
    /// Copies the run of `lock` from `from`, unless a still fuller one is kept.
    fn keep(&self, from: &OutputFolder, lock: &Lock) -> Result<bool> {
        let kept = Lock::in_folder(&self.path)?;
        if kept.as_ref().is_some_and(|(kept, _)| kept.is_fuller_than(lock)) {
            return Ok(false);
        }
        let read = |name: String| Some(OutputFile::new(&name, fs::read(from.path().join(&name)).ok()?));
        let files: Vec<_> = from.names(SET).into_iter().filter_map(read).collect();
        let mut folder = OutputFolder::open(&self.path, &self.inputs)?;
        vouch(&mut folder, kept.as_ref());
        folder.replace(SET, &files, Value::Null).map(|()| true)
    }

    /// Once a run goes as far, the kept one is replaced as it would have been, unless it is in use or was edited.
    fn clear_if_outdone(&self, by: &Lock) -> Result<()> {
        let kept = Lock::in_folder(&self.path).ok().flatten().filter(|(kept, _)| !kept.is_fuller_than(by));
        if kept.is_some() {
            let mut folder = OutputFolder::open(&self.path, &self.inputs)?;
            vouch(&mut folder, kept.as_ref());
            if folder.check_all(SET, &[]).is_ok() {
                folder.replace(SET, &[], Value::Null)?;
                let _ = fs::remove_dir(&self.path);
            }
        }
        Ok(())
    }
}
