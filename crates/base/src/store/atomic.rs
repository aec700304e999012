//! Files that appear whole or not at all.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::error::{Error, Result};

/// Marks a file that is still being written, or whose writer was killed.
pub const UNFINISHED_PREFIX: &str = ".eapr-unfinished-";

/// Replaces `path`, making its folder if need be. It is for the cache, records and scratch folders: a path that a user
/// chose goes through [`crate::guard`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::write(path, bytes)?.commit()
}

/// A new file beside `path`, to be persisted under that name once it is whole.
fn create_unfinished(path: &Path) -> Result<NamedTempFile> {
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

    /// As [`Self::write`], but through any symbolic link, and with the mode and owner of the file that is there.
    pub fn in_place_of(path: &Path, bytes: &'a [u8]) -> Result<Self> {
        let (Ok(real), Ok(old)) = (path.canonicalize(), path.metadata()) else { return Self::write(path, bytes) };
        let staged = Self::write(&real, bytes)?;
        // Only root may give a file away, and some file systems have no modes.
        #[cfg(unix)]
        let _ = {
            use std::os::unix::fs::MetadataExt;
            std::os::unix::fs::chown(&staged.written, Some(old.uid()), Some(old.gid()))
        };
        let _ = fs::set_permissions(&staged.written, old.permissions());
        Ok(staged)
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
