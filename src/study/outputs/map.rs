//! The map's files, and its part of the summary.

use super::Outputs;
use crate::space::Selection;
use crate::stages::StudyData;
use crate::stages::map::{Footprints, Map};

pub fn selection(_selection: &Selection) -> Outputs {
    Outputs::default()
}

pub fn projection(_data: &StudyData, _map: &Map) -> Outputs {
    Outputs::default()
}

pub fn footprints(_data: &StudyData, _footprints: &Footprints) -> Outputs {
    Outputs::default()
}
