//! What the stages after aggregation read.

use std::any::Any;
use std::sync::Arc;

use eapr_select::space::{Projection, Selection};
use eapr_tables::{FeatureTable, Groups, Outcomes, ToolOutcomes};
use serde::Serialize;

use super::bugs::BugRecord;
use crate::nodes::{Database, Halt, Stored};
use crate::outputs::Outputs;

pub type AnyValue = Box<dyn Any + Send + Sync>;

/// An unchanged rerun never calls it.
pub type MakeOutputs = Box<dyn Fn(&StudyData) -> Outputs>;

pub struct StageInputs {
    pub data: StudyData,
    /// One for each bug of the table.
    pub records: Arc<[BugRecord]>,
    pub frozen: Option<FrozenMap>,
    /// Every stage's parameters and the results so far. Each has a type of its own, by which it is found.
    pub(crate) values: Vec<AnyValue>,
}

/// Every list has the table's order of bugs.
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

/// The map that a frozen study keeps.
#[derive(Clone, Serialize)]
pub struct FrozenMap {
    pub selection: Selection,
    pub projection: Projection,
}

impl StageInputs {
    pub fn params<T: Any>(&self) -> &T {
        self.result().expect("the table of stages lists these parameters")
    }

    /// An earlier stage's result, which is pending if that stage was.
    pub fn result<T: Any>(&self) -> Result<&T, Halt> {
        self.values.iter().find_map(|value| value.downcast_ref()).ok_or(Halt::Pending)
    }

    pub(super) fn run<T: Any + Clone + Send + Sync>(
        &mut self,
        db: &Database,
        work: fn(&Database, &Self) -> Result<T, Halt>,
        outputs: fn(&StudyData, &T) -> Outputs,
    ) -> Result<MakeOutputs, Halt> {
        let result = work(db, self)?;
        self.values.push(Box::new(result.clone()));
        Ok(Box::new(move |data| outputs(data, &result)))
    }
}

impl StudyData {
    pub fn new(table: FeatureTable, groups: Groups, outcomes: Outcomes, seed: u64) -> Self {
        let tools = outcomes.tools.iter().cloned().map(Stored::new).collect();
        Self { table: Stored::new(table), groups: Stored::new(groups), outcomes: Stored::new(outcomes), tools, seed }
    }
}
