//! The tables that users bring: manifests, outcomes, failures and rankings.

pub mod failures;
mod formula;
mod groups;
pub mod ids;
pub mod limits;
pub mod manifest;
mod metadata;
mod model;
pub mod outcomes;
mod own_columns;
mod probe;
pub mod rankings;
pub mod repository;
pub mod table;
pub mod write;

pub use failures::{read_failures, write_failures};
pub use formula::Formula;
pub use groups::Groups;
pub use manifest::{read_manifest, write_manifest};
pub use metadata::read_metadata;
pub use model::{
    Attempt, Bug, CostUnit, Ending, Failure, FeatureTable, Frame, InputFile, Location, Outcomes, Patches, RankedLine,
    Source, Suspicious, ToolOutcomes, TreePatch, Unit,
};
pub use outcomes::{Good, OutcomeParams, OutcomeRows, join_outcomes, read_outcomes};
pub use own_columns::{OwnColumn, is_key_of_own_columns, read_own_columns};
pub use probe::{AngelicSwitch, Probe, SwitchKind};
pub use rankings::read_suspicious;
