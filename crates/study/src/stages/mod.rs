//! The salsa database, and each stage as a query: its key, and a call into the plain code below.
//!
//! salsa shares a node within the process, among a sweep's points; the store keeps it between
//! processes. A query's arguments are all [`Stored`] values or small ones, so nothing is ever set.

pub mod bugs;
mod database;
mod ledger;
pub mod map;
mod node;
pub mod training;

pub use database::{Database, Db, Settings};
use eapr_tables::{FeatureTable, Groups, Outcomes, ToolOutcomes};
pub use ledger::{Count, Ledger, Stage, Visit};
pub use node::{Halt, Node, Recipe, Stored};

/// What the stages after aggregation read. Every list has the table's order of bugs.
#[derive(Clone)]
pub struct StudyData {
    /// A bug that could not be measured has a row of missing values.
    pub table: Stored<FeatureTable>,
    pub groups: Stored<Groups>,
    /// All tools, for the nodes that read them all.
    pub outcomes: Stored<Outcomes>,
    /// Each tool apart, for the nodes that read one.
    pub tools: Vec<Stored<ToolOutcomes>>,
    pub seed: u64,
}

impl StudyData {
    pub fn new(table: FeatureTable, groups: Groups, outcomes: Outcomes, seed: u64) -> Self {
        let tools = outcomes.tools.iter().cloned().map(Stored::new).collect();
        Self { table: Stored::new(table), groups: Stored::new(groups), outcomes: Stored::new(outcomes), tools, seed }
    }
}
