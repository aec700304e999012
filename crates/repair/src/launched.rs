//! A program that the user names: where it lies, and what it last printed.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// How much of the end of a tool's output is kept, and searched for a diff.
const LOG_BYTES: u64 = 1 << 20;

/// A path starts at `folder`, and a bare name is on the `PATH`.
pub fn program(named: &str, folder: &Path) -> PathBuf {
    if named.contains(std::path::is_separator) { folder.join(named) } else { named.into() }
}

pub fn tail(log: &Path) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
