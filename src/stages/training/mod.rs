//! Training, and the scores and portfolio that follow it.

use super::map::Map;
use super::{Database, Halt, StudyData};
use crate::pipeline::Pipeline;

pub struct Trained {}

/// `data` is already narrowed to the bugs and columns of `training.input`; `map` is of the whole study.
pub fn run(_db: &Database, _data: &StudyData, _map: &Map, _pipeline: &Pipeline) -> Result<Trained, Halt> {
    Ok(Trained {})
}
