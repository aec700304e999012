//! The files that a reviewer reads, against those that the study gives.

use std::collections::BTreeSet;
use std::path::PathBuf;

use eapr_base::{Hash, Result};
use eapr_tables::InputFile;

use super::difference::Difference;
use crate::bundle::Bundle;
use crate::claims::cells;
use crate::listing::visible_files;
use crate::lock::{FILE_NAME, Lock};
use crate::publish::{EARLIER_REPORT, EARLIER_RUN};
use crate::results::Results;
use crate::schedule::Study;
use crate::stages::Stage;
use crate::sweep_files;

/// The outputs that came with the lock file.
pub enum GivenResults<'a> {
    Folder(PathBuf),
    Bundle(&'a Bundle),
}

impl GivenResults<'_> {
    pub fn read(&self, name: &str) -> Result<InputFile> {
        match self {
            Self::Folder(out) => InputFile::read(&out.join(name)),
            Self::Bundle(bundle) => bundle.result(name),
        }
    }
}

/// The recomputed files that are missing or otherwise, and the locked ones that are not made.
pub fn compare(locked: &Lock, results: &Results, given: &GivenResults) -> Vec<Difference> {
    let (mut differences, hashes) = (Vec::new(), locked.files().collect::<std::collections::BTreeMap<_, _>>());
    let is_of_a_command = |place| matches!(results.stages.get(place), Some(Stage::Features | Stage::Steps));
    for (place, file) in results.files.iter().enumerate() {
        let (name, fresh) = (&file.name, Hash::of_content(&file.bytes));
        let is_locked = hashes.get(name) == Some(&fresh);
        let detail = match given.read(name) {
            Err(_) => format!("{name} is missing"),
            // A file that was taken on trust is its own recomputation, so only the lock can tell of an edit.
            Ok(kept) if Hash::of_content(&kept.bytes) == fresh && !is_locked && is_of_a_command(place) => {
                format!("{name} was edited after the run")
            }
            Ok(kept) if Hash::of_content(&kept.bytes) == fresh => continue,
            Ok(kept) => {
                let fact = if is_locked { "was edited after the run" } else { "differs" };
                format!("{name} {fact}{}", first_difference(name, &kept.bytes, &file.bytes))
            }
        };
        differences.push(of_file(results.stages.get(place).copied(), detail));
    }
    let unmade = hashes.keys().filter(|name| results.files.iter().all(|file| file.name != **name));
    differences.extend(unmade.map(|name| of_file(None, format!("{name} is no longer made"))));
    differences
}

/// A difference for each file that would pass for an output and is none; and the names of those that eapr has itself
/// left beside the outputs.
pub fn others(
    locked: &Lock,
    results: &Results,
    given: &GivenResults,
    study: &Study,
) -> Result<(Vec<Difference>, Vec<String>)> {
    let made = results.files.iter().map(|file| file.name.clone());
    let known: BTreeSet<String> =
        made.chain(locked.files().map(|(name, _)| name)).chain([FILE_NAME.to_owned()]).collect();
    let (mut present, mut beside) = (Vec::new(), Vec::new());
    match given {
        GivenResults::Bundle(bundle) => present = bundle.results(),
        GivenResults::Folder(out) => {
            let inputs: Vec<_> =
                study.inputs.paths(&study.file).iter().filter_map(|path| path.canonicalize().ok()).collect();
            let is_input = |name: &String| out.join(name).canonicalize().is_ok_and(|path| inputs.contains(&path));
            // Where the outputs share a folder with the study itself, only their own folders are theirs alone.
            let holds_study = out
                .canonicalize()
                .is_ok_and(|out| study.file.resolve(".").canonicalize().is_ok_and(|it| it.starts_with(out)));
            let tops = if holds_study { &["figures", "tables"][..] } else { &[""] };
            beside = sweep_files::intact(out)?;
            beside.extend(
                [EARLIER_RUN, EARLIER_REPORT]
                    .iter()
                    .filter(|name| out.join(name).is_dir())
                    .map(|name| format!("{name}/")),
            );
            let is_beside =
                |name: &String| beside.iter().any(|it| name == it || it.ends_with('/') && name.starts_with(it));
            present.extend(
                tops.iter().flat_map(|top| visible_files(out, top)).filter(|name| !is_beside(name) && !is_input(name)),
            );
        }
    }
    let extra = present.iter().filter(|name| !known.contains(*name));
    Ok((
        extra
            .map(|name| of_file(None, format!("{name} lies among the outputs, but the study does not make it")))
            .collect(),
        beside,
    ))
}

/// What no stage made comes last.
fn of_file(stage: Option<Stage>, detail: String) -> Difference {
    Difference { stage: stage.or(Some(Stage::Portfolio)), bug: None, detail }
}

/// A clause that says where a kept file and a recomputed one first differ, if they are text.
fn first_difference(name: &str, kept: &[u8], fresh: &[u8]) -> String {
    let found = if name.ends_with(".csv") {
        let (kept, fresh) = (cells(kept), cells(fresh));
        kept.iter().zip(&fresh).zip(1..).find_map(|((before, now), line)| {
            let column = before.iter().zip(now).position(|(before, now)| before != now)?;
            let (heading, before, now) = (fresh[0].get(column)?, &before[column], &now[column]);
            Some(format!(
                ": in row {line} ({}), `{heading}` is `{before}`, but recomputes as `{now}`",
                fresh[line - 1][0]
            ))
        })
    } else if name.ends_with(".json") || name.ends_with(".tex") {
        let (kept, fresh) = (eapr_base::text(kept).0, eapr_base::text(fresh).0);
        let found = (1..).zip(kept.lines().zip(fresh.lines())).find(|(_, (before, now))| before != now);
        found.map(|(line, (before, now))| {
            format!(": line {line} is `{:.60}`, but recomputes as `{:.60}`", before.trim(), now.trim())
        })
    } else {
        None
    };
    found.unwrap_or_default()
}
