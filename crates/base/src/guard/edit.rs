//! Files that are the user's from the moment that they exist.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::store::atomic::{Staged, write_atomically};

/// Writes a file where there is none.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::new(format!("{} already exists", path.display())).help("give another name, or move it away"));
    }
    write_atomically(path, bytes)
}

/// Gives a file that still holds `before` the content `after`, which must keep all that the user wrote. Its mode and
/// its links stay.
pub fn edit(path: &Path, before: &[u8], after: &[u8]) -> Result<()> {
    let io = |error| Error::io(path, error);
    // Staged in any case, so that a full disk is met before the file is touched.
    let staged = Staged::in_place_of(path, after)?;
    if fs::read(path).map_err(io)? != before {
        let message = format!("{} changed while eapr was adding to it", path.display());
        return Err(Error::new(message).help("run the command again"));
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&path.metadata().map_err(io)?) > 1 {
        drop(staged);
        return fs::write(path, after).map_err(io);
    }
    staged.commit()
}
