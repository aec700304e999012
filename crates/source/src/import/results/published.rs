//! The forms in which papers name the bugs that a tool fixed. Each may also serve as `--correct` or `--tried`.

use std::path::Path;

use eapr_base::Result;
use eapr_tables::{InputFile, OutcomeRows};

use super::grade::grade;
use super::listing::Listing;
use super::options::ResultOptions;
use super::{json_file, list_file, patch_folder};
use crate::import::paths::stem;

pub fn import_folder(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    path.is_dir().then(|| {
        options.refuse_fields(path)?;
        finish(patch_folder::read(path, options.bugs)?, &patch_folder::tool_name(path), options)
    })
}

pub fn import_json(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    let file = InputFile::read(path).ok().filter(json_file::is_json)?;
    let is_list = options.status.is_some();
    Some(json_file::read(&file, options.fields, is_list).and_then(|listing| finish(listing, &stem(path), options)))
}

pub fn import_list(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    Some(InputFile::read(path).and_then(|file| {
        options.refuse_fields(path)?;
        finish(list_file::read(&file)?, &stem(path), options)
    }))
}

/// Every bug that `path` names, in whichever form. `bugs` are the study's.
pub fn ids_in(path: &Path, bugs: &[String]) -> Result<Vec<String>> {
    match InputFile::read(path) {
        Ok(file) if json_file::is_json(&file) => json_file::read_ids(&file),
        Ok(file) => list_file::read_ids(&file),
        Err(_) => read(path, bugs).map(Listing::into_ids),
    }
}

fn read(path: &Path, bugs: &[String]) -> Result<Listing> {
    if path.is_dir() {
        return patch_folder::read(path, bugs);
    }
    let file = InputFile::read(path)?;
    if json_file::is_json(&file) { json_file::read(&file, &[], true) } else { list_file::read(&file) }
}

fn finish(listing: Listing, tool: &str, options: &ResultOptions<'_>) -> Result<OutcomeRows> {
    let correct = options.correct.map(|path| read(path, options.bugs)).transpose()?;
    grade(&listing, correct.as_ref(), tool, options)
}
