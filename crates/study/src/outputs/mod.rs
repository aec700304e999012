//! The files that a study leaves in `--out`.

pub mod features;
pub mod map;
pub mod training;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputFile {
    /// Relative to `--out`, with `/` between its parts.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl OutputFile {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// What one stage hands to the user.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outputs {
    pub files: Vec<OutputFile>,
    /// The stage's part of the summary that `eapr run` prints: plain text, whole lines.
    pub summary: String,
    pub warnings: Vec<String>,
    /// The figures that a sweep can sort by, the most telling first.
    pub figures: Vec<SweepScore>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepScore {
    /// In snake_case, and the same for every point of a sweep, such as `micro_f1`.
    pub name: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub higher_is_better: bool,
}
