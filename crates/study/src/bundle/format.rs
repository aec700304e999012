//! The entries of a bundle.

use std::collections::BTreeMap;

use eapr_base::{Hash, hexadecimal};
use eapr_source::SourceFile;
use eapr_tables::{Formula, RankedLine};
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 2;
pub const INDEX: &str = "bundle.json";
pub const PIPELINE: &str = "pipeline.toml";
pub const ROWS: &str = "rows.csv";
pub const RESULTS: &str = "results";
/// Folders beside the pipeline file that hold what cannot be recomputed.
pub const RECORD_FOLDERS: [&str; 2] = ["attempts", "replies"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BundleIndex {
    pub version: u32,
    /// The entry for each file that the pipeline names.
    pub files: BTreeMap<String, String>,
    /// Each bug's ranking, where its row names a file of its own.
    pub rankings: BTreeMap<String, Vec<RankedLine>>,
    /// What scored those of them that were spectra.
    #[serde(default)]
    pub formula: Option<Formula>,
    /// The entry that lists each bug's source files, if they are packed.
    pub listings: BTreeMap<String, String>,
    /// Every other entry. Version 1 has only the attempts and replies.
    #[serde(alias = "records")]
    pub entries: BTreeMap<String, Hash>,
    /// Of all the above. Version 1 has none.
    #[serde(default)]
    pub digest: Option<Hash>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedSource {
    pub main: Vec<PackedFile>,
    pub test: Vec<PackedFile>,
    /// What the listing passed over, which is among the bug's problems.
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedFile {
    pub path: String,
    /// Its git blob id.
    pub id: String,
}

impl BundleIndex {
    pub fn own_digest(&self) -> Hash {
        Hash::of(&Self { digest: None, ..self.clone() })
    }
}

impl PackedFile {
    pub fn new(file: &SourceFile) -> Self {
        Self { path: file.path.clone(), id: hexadecimal(&file.id.0) }
    }

    /// Files are kept by content, since a project's bugs share most of theirs.
    pub fn entry(&self) -> String {
        format!("sources/{}.java", self.id)
    }
}
