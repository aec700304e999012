//! Training, and the scores and portfolio that follow it.

use super::map::Map;
use super::{Database, Halt, Stored, StudyData};
use crate::pipeline::Pipeline;
use crate::selector::{Contest, LearnerName, Predicted, Protocol, Scores};

pub struct Trained {
    /// The bugs and features that were trained on.
    pub data: StudyData,
    /// For each protocol that could run, each learner; both in the pipeline's order.
    pub evaluations: Vec<Evaluation>,
    /// The first learner's replay under each honest protocol that could run.
    pub contests: Vec<(Protocol, Stored<Contest>)>,
    /// The bytes of `model.eapr`, unless no tool has an outcome.
    pub model: Option<Stored<Vec<u8>>>,
    /// Why a part of the result is absent.
    pub notes: Vec<String>,
}

/// One learner under one protocol.
pub struct Evaluation {
    pub protocol: Protocol,
    pub learner: LearnerName,
    /// The rows that `predicted` speaks of. Under the paper's protocol, synthetic ones follow the bugs.
    pub data: StudyData,
    pub predicted: Stored<Vec<Predicted>>,
    pub scores: Stored<Scores>,
}

/// `data` is already narrowed to the bugs and columns of `training.input`; `map` is of the whole study.
pub fn run(_db: &Database, data: &StudyData, _map: &Map, _pipeline: &Pipeline) -> Result<Trained, Halt> {
    Ok(Trained { data: data.clone(), evaluations: Vec::new(), contests: Vec::new(), model: None, notes: Vec::new() })
}
