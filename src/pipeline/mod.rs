//! The pipeline file: read, check, override, edit.

mod built_in;
mod check;
mod diagnose;
pub mod edit;
mod file;
mod overrides;
mod schema;
mod settle;
#[cfg(test)]
mod tests;

pub use file::{DEFAULT_NAME, PipelineFile};
pub use overrides::{Override, flatten};
pub use schema::{Benchmark, Claim, Pipeline};
