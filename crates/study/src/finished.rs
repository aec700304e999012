//! A study that has run to its end, or at least to its footprints: all that the report shows.

use eapr_select::space::Selection;
use eapr_tables::FeatureTable;

use crate::lock::Provenance;
use crate::nodes::Stored;
use crate::observations::Observations;
use crate::stages::bugs::BugRecord;
use crate::stages::footprints::Footprints;
use crate::stages::projection::Map;
use crate::stages::training::Trained;

pub struct Finished {
    pub observed: Observations,
    /// In the feature table's order.
    pub bugs: Vec<BugRecord>,
    /// The user's columns that no learner saw.
    pub descriptions: FeatureTable,
    pub selection: Stored<Selection>,
    pub map: Map,
    pub footprints: Footprints,
    pub trained: Option<Trained>,
    pub provenance: Provenance,
    /// Those that `eapr run` gives.
    pub warnings: Vec<String>,
}

impl std::ops::Deref for Finished {
    type Target = Observations;

    fn deref(&self) -> &Observations {
        &self.observed
    }
}
