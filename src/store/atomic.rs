//! Files that appear whole or not at all.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// Marks a file that is still being written, or whose writer was killed.
pub const UNFINISHED_PREFIX: &str = ".eapr-unfinished-";

/// Replaces `path`, making its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::write(path, bytes)?.commit()
}

/// A file that is on disk but not yet under its name. Staging several files before committing
/// any means that a full disk leaves all the old ones.
pub struct Staged {
    written: TempPath,
    path: PathBuf,
}

impl Staged {
    pub fn write(path: &Path, bytes: &[u8]) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let write = || {
            fs::create_dir_all(folder)?;
            // `create_new` gives ordinary permissions; tempfile's own 0600 would break a shared cache.
            let mut file = tempfile::Builder::new()
                .prefix(UNFINISHED_PREFIX)
                .make_in(folder, |name| fs::File::create_new(name))?;
            file.as_file_mut().write_all(bytes)?;
            Ok(file.into_temp_path())
        };
        Ok(Self { written: write().map_err(|error| Error::io(path, error))?, path: path.to_owned() })
    }

    pub fn commit(self) -> Result<()> {
        self.written.persist(&self.path).map_err(|failure| Error::io(&self.path, failure.error))
    }
}
