//! The study that the binary carries, so that `eapr run` works from any folder.

use std::borrow::Cow;

use crate::dataset::InputFile;

/// How any pipeline file names one of these tables: `built-in:bugs.csv`.
pub const PREFIX: &str = "built-in:";

const PIPELINE: &str = include_str!("../../pipelines/e-apr.toml");

macro_rules! corpus {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../datasets/corpus/", $name)))),*] };
}

const TABLES: &[(&str, &[u8])] =
    corpus!("bugs.csv", "outcomes.csv", "failures.csv", "suspicious.csv.gz", "features.csv.gz");

/// The checkout's pipeline file, with the embedded tables and no cache folder of its own.
pub fn pipeline_text() -> String {
    let lines = PIPELINE.lines().filter(|line| !line.starts_with("cache ="));
    lines.map(|line| line.replace("../datasets/corpus/", PREFIX) + "\n").collect()
}

pub fn table(name: &str) -> Option<InputFile> {
    let (_, bytes) = TABLES.iter().find(|(known, _)| *known == name)?;
    Some(InputFile { name: format!("{PREFIX}{name}"), bytes: Cow::Borrowed(bytes) })
}

pub fn table_names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|(name, _)| *name)
}
