//! What the binary carries, so that it works from any folder.

use eapr_base::Result;
use eapr_study::pipeline::BUILT_IN_PREFIX;
use eapr_tables::{Bug, InputFile, read_manifest};

const PIPELINE: &str = include_str!("../pipelines/e-apr.toml");

macro_rules! corpus {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../datasets/corpus/", $name)))),*] };
}

/// The built-in study's tables, by name.
pub static TABLES: &[(&str, &[u8])] =
    corpus!("bugs.csv", "outcomes.csv", "failures.csv", "suspicious.csv.gz", "features.csv.gz");

pub static SKETCHES: &[&[u8]] = &[include_bytes!("../datasets/corpus/sketches.csv.gz")];

pub fn corpus_bugs() -> Result<Vec<Bug>> {
    let (name, bytes) = TABLES[0];
    Ok(read_manifest(&InputFile { name: name.into(), bytes: bytes.into() }, "".as_ref(), "")?.0)
}

/// The checkout's pipeline file, with the embedded tables and no cache folder of its own.
pub fn pipeline() -> String {
    let lines = PIPELINE.lines().filter(|line| !line.starts_with("cache ="));
    lines.map(|line| line.replace("../datasets/corpus/", BUILT_IN_PREFIX) + "\n").collect()
}
