//! Memoised results. A node is a [`Query`] under a label: salsa shares it within the process, among a sweep's
//! points, and the store keeps it between processes. Nothing here knows any stage.

mod database;
mod log;
mod query;
mod stored;

pub use database::{Database, Halt, RunSettings};
pub use log::{NodeCounts, NodeLog, Visit};
pub use query::{Deferred, Query};
pub use stored::Stored;
