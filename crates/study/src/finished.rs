//! A study that has run to its end: all that the report shows.

use eapr_base::Hash;
use eapr_select::space::Selection;
use eapr_tables::FeatureTable;
use serde::Serialize;

use crate::nodes::Stored;
use crate::pipeline::Pipeline;
use crate::stages::bugs::BugRecord;
use crate::stages::footprints::Footprints;
use crate::stages::inputs::StudyData;
use crate::stages::projection::Map;
use crate::stages::training::Trained;

pub struct Finished {
    pub pipeline: Pipeline,
    /// In the feature table's order.
    pub bugs: Vec<BugRecord>,
    pub data: StudyData,
    /// The user's columns that no learner saw.
    pub descriptions: FeatureTable,
    pub selection: Stored<Selection>,
    pub map: Map,
    pub footprints: Footprints,
    pub trained: Trained,
    pub provenance: Provenance,
    /// Those that `eapr run` gives.
    pub warnings: Vec<String>,
}

/// What the lock file records: no clock time, path or reuse count.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Provenance {
    pub eapr_version: String,
    pub inputs: Vec<(String, Hash)>,
    /// Each dotted key with its value as TOML.
    pub parameters: Vec<(String, String)>,
    pub outputs: Vec<(String, Hash)>,
}
