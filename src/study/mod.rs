//! Running a pipeline: schedule, status, sweep, lock, verify, bundle, cluster.

mod finished;
pub mod outputs;

pub use finished::{BugRecord, Finished, Position, Provenance};
