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
use eapr_base::{BadParameter, parameters};
use eapr_tables::Formula;
pub use lines::{LineMap, RankedCode, rank_lines};
pub use paths::test_file;
pub use ranking::{Ranking, RankingOrigin, Suspect};
use serde::{Deserialize, Serialize};

/// Changes whenever the same inputs give another ranking.
pub const VERSION: u32 = 2;

parameters! {
    pub struct LocalisationParams {
        /// How a spectrum is scored.
        formula: Formula = Formula::default(),
        /// How many statements are kept.
        top: usize = 100,
        evidence: Evidence = Evidence::default(),
    } also check_top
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

fn check_top(params: &LocalisationParams) -> Result<(), BadParameter> {
    let bad = BadParameter::new("top", "`top` is 0, which keeps no statement", "use 1 or more; the paper keeps 100");
    if params.top == 0 { Err(bad) } else { Ok(()) }
}
