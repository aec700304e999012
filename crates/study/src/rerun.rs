//! The options of an earlier run, for the commands that repeat it.

use std::path::Path;

use eapr_base::Result;

use crate::lock::{FILE_NAME, Lock};
use crate::pipeline::{Override, PipelineFile};
use crate::stages::Stage;

/// The `--set` options and the `--until` of the run whose outputs are in `out`, if there was one.
pub fn last_options(out: &Path) -> Result<Option<(Vec<Override>, Option<Stage>)>> {
    Lock::in_folder(out)?.map(|(lock, _)| Ok((lock.overrides()?, lock.until))).transpose()
}

/// A bundle's study is its pipeline file with its author's `--set` options. Any other stays as it is.
pub fn as_bundled(file: PipelineFile) -> Result<PipelineFile> {
    let Some(bundle) = &file.bundle else { return Ok(file) };
    file.with(&Lock::read(&bundle.result(FILE_NAME)?)?.overrides()?)
}
