//! A sweep's files, which lie among a study's results and must not pass for those of a later study.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::guard::{OutputFolder, Owner};
use eapr_base::{Hash, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::lock::Lock;
use crate::outputs::OutputFile;

const SET: &str = "sweep";
const OUTDATED: &str = "outdated sweep";
const NAMES: [&str; 2] = ["sweep.csv", "sweep.html"];

/// What all of a sweep's points have in common.
#[derive(Serialize, Deserialize)]
pub struct SweepBasis {
    keys: Vec<String>,
    rest: Hash,
}

impl SweepBasis {
    /// `lock` is that of any point.
    pub(crate) fn new(keys: &[String], lock: &Lock) -> Self {
        let is_swept = |key: &str| keys.iter().any(|swept| key == swept || key.starts_with(&format!("{swept}.")));
        let parameters = lock.parameters.iter().filter(|(key, _)| !is_swept(key));
        let parameters: Vec<_> = parameters.map(|(key, value)| (key, value.to_string())).collect();
        let sources: Vec<_> = lock.bugs.values().map(|bug| bug.source).collect();
        Self { keys: keys.to_vec(), rest: Hash::of(&(parameters, &lock.inputs, sources)) }
    }
}

/// Refuses, before a sweep starts, a folder in which its files could not be written.
pub fn check(out: &Path) -> Result<()> {
    let folder = OutputFolder::look(out, &[])?;
    NAMES.iter().try_for_each(|name| folder.check(SET, name))
}

pub fn write(out: &Path, inputs: &[PathBuf], [table, page]: [String; 2], basis: &SweepBasis) -> Result<()> {
    let mut folder = OutputFolder::open(out, inputs)?;
    let basis = serde_json::to_value(basis).expect("a basis has no maps");
    folder.replace(SET, &[OutputFile::new(NAMES[0], table), OutputFile::new(NAMES[1], page)], basis)?;
    if folder.check_all(OUTDATED, &[]).is_ok() { folder.replace(OUTDATED, &[], Value::Null) } else { Ok(()) }
}

/// The files of sweeps in `out` that are as eapr wrote them.
pub(crate) fn intact(out: &Path) -> Result<Vec<String>> {
    let folder = OutputFolder::look(out, &[])?;
    let of_set = |set| folder.names(set).into_iter().filter(|name| folder.owner(set, name) == Owner::Eapr).collect();
    Ok([SET, OUTDATED].map::<_, Vec<_>>(of_set).concat())
}

/// Renames the files of a sweep that is not of the study of `lock`, and says so.
pub(crate) fn mark_if_outdated(out: &Path, inputs: &[PathBuf], lock: &Lock) -> Result<Option<String>> {
    if NAMES.iter().all(|name| !out.join(name).exists()) {
        return Ok(None);
    }
    let mut folder = OutputFolder::open(out, inputs)?;
    let basis = SweepBasis::deserialize(folder.basis(SET)).ok();
    if basis.as_ref().is_some_and(|basis| basis.rest == SweepBasis::new(&basis.keys, lock).rest) {
        return Ok(None);
    }
    let renamed = |name: &str| Some(OutputFile::new(name.replace('.', "-outdated."), fs::read(out.join(name)).ok()?));
    let files: Vec<_> = NAMES.into_iter().filter_map(renamed).collect();
    if basis.is_none() || folder.check_all(SET, &[]).and(folder.check_all(OUTDATED, &files)).is_err() {
        return Ok(Some(format!(
            "the sweep in {} is not known to be of this study; sweep again, or delete it",
            out.display()
        )));
    }
    folder.replace(OUTDATED, &files, Value::Null)?;
    folder.replace(SET, &[], Value::Null)?;
    Ok(Some("the sweep was of other inputs or settings, so its files are now sweep-outdated.csv and .html".to_owned()))
}
