//! The files that a study leaves in `--out`.

mod cells;
pub mod features;
pub mod map;
pub mod outcomes;
mod replay;
pub mod training;

pub use eapr_base::guard::OutputFile;
use serde::{Deserialize, Serialize};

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
