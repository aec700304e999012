//! A whole study in one zip file, for a reviewer to verify.
//!
//! A bundle is only ever read: its pipeline sees the files in it and no others, and the only
//! thing unpacked is a bug's source, into a temporary folder.

mod read;
mod write;

use std::collections::BTreeMap;

use eapr_base::store::Hash;
use eapr_source::SourceFile;
use eapr_tables::RankedLine;
pub use read::Bundle;
use serde::{Deserialize, Serialize};
pub use write::{Contents, write};

const FORMAT_VERSION: u32 = 1;
const INDEX: &str = "bundle.json";
const PIPELINE: &str = "pipeline.toml";
const ROWS: &str = "rows.csv";
const RESULTS: &str = "results";

#[derive(Default, Serialize, Deserialize)]
struct Index {
    version: u32,
    /// The entry for each file that the pipeline names.
    files: BTreeMap<String, String>,
    /// Each bug's ranking, where its row names a file of its own.
    rankings: BTreeMap<String, Vec<RankedLine>>,
    /// The entry that lists each bug's source files, if they are packed.
    listings: BTreeMap<String, String>,
    /// Repair attempts and models' replies, which cannot be recomputed.
    records: BTreeMap<String, Hash>,
}

#[derive(Serialize, Deserialize)]
struct Listing {
    main: Vec<Listed>,
    test: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    path: String,
    /// Its git blob id.
    id: String,
}

impl Listed {
    fn new(file: &SourceFile) -> Self {
        Self { path: file.path.clone(), id: hexadecimal(&file.id.0) }
    }

    /// Files are kept by content, since a project's bugs share most of theirs.
    fn entry(&self) -> String {
        format!("sources/{}.java", self.id)
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
