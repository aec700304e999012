//! Which statements are suspicious: those of a ranking, those near the failing tests, or all.

mod call_graph;
mod distance;
pub mod formats;
mod lines;
mod paths;
mod ranking;
pub mod trace;

pub use call_graph::{CallGraph, GraphClass};
pub use distance::rank_by_distance;
use eapr_base::error::BadParameter;
use eapr_tables::Formula;
pub use lines::{LineMap, RankedCode, rank_lines};
pub use paths::test_file;
pub use ranking::{Origin, Ranking, Suspect};
use serde::{Deserialize, Serialize};

/// Changes whenever the same inputs give another ranking.
pub const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocalisationParams {
    /// How a spectrum is scored.
    pub formula: Formula,
    /// How many statements are kept.
    pub top: usize,
    pub evidence: Evidence,
}

/// The most that may be known of a bug.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// A ranking, or else failing tests, or else the source.
    #[default]
    Best,
    Failures,
    Source,
}

impl Default for LocalisationParams {
    fn default() -> Self {
        Self { formula: Formula::default(), top: 100, evidence: Evidence::default() }
    }
}

impl LocalisationParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        match self.top {
            0 => Err(BadParameter::new(
                "top",
                "`top` is 0, which keeps no statement",
                "use 1 or more; the paper keeps 100",
            )),
            _ => Ok(()),
        }
    }
}
