//! The instance space: which features draw the map, where each bug lies on it, and where each tool succeeds.

mod footprint;
mod neighbours;
mod projection;
mod selection;
mod shape;
pub mod statistics;

use eapr_base::error::BadParameter;
use eapr_tables::ToolOutcomes;
pub use footprint::{
    Atlas, Footprint, FootprintMethod, FootprintParams, Kind, Named, Tool, ToolOverlap, tool_overlaps,
};
pub use projection::{Projection, ProjectionMethod, ProjectionParams};
pub use selection::{Problem, Reason, Search, Selection, SelectionMethod, SelectionParams, fixed, select};
use serde::{Deserialize, Serialize};
pub use shape::Shape;

/// A place on the map: z1, then z2.
pub type Point = [f64; 2];

/// Every bug's place on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// `None` for a bug that has none of the map's features.
    pub points: Vec<Option<Point>>,
    /// The hull of all bugs, and its area.
    pub hull: Shape,
    pub area: f64,
}

impl Plane {
    pub fn new(points: Vec<Option<Point>>) -> Self {
        let hull = Shape::hull(&points.iter().flatten().copied().collect::<Vec<_>>());
        Self { points, area: hull.area(), hull }
    }

    /// An area as a share of the hull of all bugs.
    pub fn share(&self, area: f64) -> Option<f64> {
        statistics::ratio(area, self.area)
    }
}

/// Whether the tool was good on each bug, and `None` where it was not tried.
pub fn verdicts(tool: &ToolOutcomes) -> Vec<Option<bool>> {
    tool.attempts.iter().map(|attempt| attempt.as_ref().map(|attempt| attempt.good)).collect()
}

fn check_share(key: &str, value: f64) -> Result<(), BadParameter> {
    if (0.0..=1.0).contains(&value) {
        return Ok(());
    }
    Err(BadParameter::new(key, format!("`{key}` is {value}, which is not a share"), "give a number from 0 to 1"))
}
