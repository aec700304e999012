//! The pipeline file: read, check, override, edit.

pub mod edit;
mod schema;

pub use schema::{Benchmark, Pipeline};
