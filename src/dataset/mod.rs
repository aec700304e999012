//! The tables that users bring, and source trees from git or folders.

pub mod csv_out;
mod failures;
pub mod fetch;
#[cfg(test)]
pub mod fixtures;
pub mod ids;
pub mod import;
pub mod limits;
mod manifest;
mod metadata;
mod model;
mod outcomes;
pub mod project;
pub mod rankings;
pub mod repository;
mod sources;
pub mod table;

pub use failures::{read_failures, write_failures};
pub use manifest::{read_manifest, write_manifest};
pub use metadata::read_metadata;
pub use model::*;
pub use outcomes::{Good, OutcomeParams, OutcomeRows, join_outcomes, read_outcomes};
pub use project::{Discovered, discover};
pub use rankings::read_suspicious;
pub use sources::{BlobId, Role, SourceFile, Sources, Tree};
