//! What eapr has written into one folder. It lies in that folder, so that it moves with the files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::records::{Record, Records};
use crate::store::Hash;

const NAME: &str = ".eapr-written";

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub sets: BTreeMap<String, OutputSet>,
}

/// Files that are replaced together.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OutputSet {
    /// While a set is being replaced, a name has both its old hash and its new one.
    pub files: BTreeSet<(String, Hash)>,
    /// What they were made from, in their writer's own terms.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub basis: serde_json::Value,
}

impl Record for Ledger {
    const NAME: &str = "list of written files";
    const VERSION: u32 = 1;
    const REMAKE: &str = "make eapr leave the files beside it alone";
}

impl Ledger {
    pub fn read(folder: &Path) -> Result<Self> {
        if folder.is_dir() { Ok(Records::new(folder).read(NAME)?.unwrap_or_default()) } else { Ok(Self::default()) }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let records = Records::new(folder);
        let path = records.path(NAME);
        match self.sets.is_empty() {
            false => records.write(NAME, self),
            true if path.exists() => std::fs::remove_file(&path).map_err(|error| Error::io(&path, error)),
            true => Ok(()),
        }
    }
}
