//! Files that appear whole or not at all.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::error::{Error, Result};

/// Marks a file that is still being written, or whose writer was killed.
pub const UNFINISHED_PREFIX: &str = ".eapr-unfinished-";

/// Replaces `path`, making its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::write(path, bytes)?.commit()
}

/// A new file beside `path`, to be persisted under that name once it is whole.
pub fn create_unfinished(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `create_new` gives ordinary permissions; tempfile's own 0600 would break a shared cache.
    let create =
        |()| tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |name| fs::File::create_new(name));
    fs::create_dir_all(folder).and_then(create).map_err(|error| Error::io(path, error))
}

/// A file that is on disk but not yet under its name. Staging several files before committing
/// any means that a full disk leaves all the old ones.
pub struct Staged<'a> {
    written: TempPath,
    path: PathBuf,
    bytes: &'a [u8],
}

impl<'a> Staged<'a> {
    pub fn write(path: &Path, bytes: &'a [u8]) -> Result<Self> {
        let mut file = create_unfinished(path)?;
        file.as_file_mut().write_all(bytes).map_err(|error| Error::io(path, error))?;
        Ok(Self { written: file.into_temp_path(), path: path.to_owned(), bytes })
    }

    pub fn commit(mut self) -> Result<()> {
        loop {
            match self.written.persist(&self.path) {
                // Another process took it for the remains of a killed run, and cleared it away.
                Err(failure) if failure.error.kind() == ErrorKind::NotFound && !failure.path.exists() => {
                    self = Self::write(&self.path, self.bytes)?;
                }
                renamed => return renamed.map_err(|failure| Error::io(&self.path, failure.error)),
            }
        }
    }
}
