//! A study that has run to its end: all that the report shows.

use serde::{Deserialize, Serialize};

use crate::pipeline::Pipeline;
use crate::space::Selection;
use crate::stages::map::{Footprints, Map};
use crate::stages::training::Trained;
use crate::stages::{Stored, StudyData};
use crate::store::Hash;

pub struct Finished {
    pub pipeline: Pipeline,
    /// In the feature table's order.
    pub bugs: Vec<BugRecord>,
    pub data: StudyData,
    pub selection: Stored<Selection>,
    pub map: Map,
    pub footprints: Footprints,
    pub trained: Trained,
    pub provenance: Provenance,
}

/// How one bug's row came about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BugRecord {
    /// Where its suspicious statements came from; empty for a row of a ready table.
    pub origin: String,
    /// Its ten most suspicious statements.
    pub suspicious: Vec<Position>,
    /// Why the bug could not be measured, if it could not.
    pub unmeasured: Option<String>,
    /// Files that did not parse, and the like.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub class: String,
    pub line: u32,
    pub score: Option<f64>,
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
