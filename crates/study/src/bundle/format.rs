//! The entries of a bundle.

use std::collections::BTreeMap;

use eapr_base::Hash;
use eapr_source::SourceFile;
use eapr_tables::RankedLine;
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;
pub const INDEX: &str = "bundle.json";
pub const PIPELINE: &str = "pipeline.toml";
pub const ROWS: &str = "rows.csv";
pub const RESULTS: &str = "results";

#[derive(Default, Serialize, Deserialize)]
pub struct BundleIndex {
    pub version: u32,
    /// The entry for each file that the pipeline names.
    pub files: BTreeMap<String, String>,
    /// Each bug's ranking, where its row names a file of its own.
    pub rankings: BTreeMap<String, Vec<RankedLine>>,
    /// The entry that lists each bug's source files, if they are packed.
    pub listings: BTreeMap<String, String>,
    /// Repair attempts and models' replies, which cannot be recomputed.
    pub records: BTreeMap<String, Hash>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedSource {
    pub main: Vec<PackedFile>,
    pub test: Vec<PackedFile>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedFile {
    pub path: String,
    /// Its git blob id.
    pub id: String,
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

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
