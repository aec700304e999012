//! The one rule for a file from a later eapr.

use eapr_base::{Error, Result};

/// Called before the rest of a file is read, since a newer format's keys would only look misspelt.
pub fn check(file: &str, version: Option<i64>, known: u32) -> Result<()> {
    let Some(version) = version.filter(|&version| version > known.into()) else { return Ok(()) };
    Err(Error::new(format!("{file} has format version {version}, and this eapr reads up to {known}"))
        .help("upgrade eapr"))
}
