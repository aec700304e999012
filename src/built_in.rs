//! What the binary carries, so that it works from any folder.

use eapr_base::Result;
use eapr_study::pipeline::{BUILT_IN_PREFIX, Base};
use eapr_tables::{Bug, InputFile, read_manifest};

macro_rules! dataset {
    ($($path:literal),+) => { include_bytes!(concat!("../datasets/", $($path),+)) };
}

/// The corpus's tables go by their names alone, and the others by their folder too.
macro_rules! tables {
    ([$($corpus:literal),*], [$($other:literal),* $(,)?]) => {
        &[$(($corpus, dataset!("corpus/", $corpus)),)* $(($other, dataset!($other)),)*]
    };
}

/// What a pipeline file may name after `built-in:`.
pub static TABLES: &[(&str, &[u8])] = tables!(
    ["bugs.csv", "outcomes.csv", "failures.csv", "suspicious.csv.gz", "features.csv.gz"],
    [
        "modern/bugs.csv",
        "modern/failures.csv",
        "modern/features.csv.gz",
        "modern/repairbench.csv",
        "modern/agent.csv",
        "humaneval-java/bugs.csv",
        "humaneval-java/failures.csv",
        "humaneval-java/features.csv.gz",
    ]
);

pub static SKETCHES: &[&[u8]] = &[
    dataset!("corpus/sketches.csv.gz"),
    dataset!("modern/sketches.csv.gz"),
    dataset!("humaneval-java/sketches.csv.gz"),
];

pub fn corpus_bugs() -> Result<Vec<Bug>> {
    let (name, bytes) = TABLES.iter().find(|(name, _)| *name == "bugs.csv").expect("the corpus has a manifest");
    Ok(read_manifest(&InputFile { name: (*name).into(), bytes: (*bytes).into() }, "".as_ref(), "")?.0)
}

/// The checkout's pipeline file, with the embedded tables and no cache folder of its own.
pub fn pipeline(study: Base) -> String {
    let text = match study {
        Base::BuiltIn => include_str!("../pipelines/e-apr.toml"),
        Base::Modern => include_str!("../pipelines/modern.toml"),
    };
    let lines = text.lines().filter(|line| !line.starts_with("cache ="));
    lines.map(|line| line.replace("../datasets/corpus/", BUILT_IN_PREFIX) + "\n").collect()
}
