//! The bugs' places on the map, and a tool's verdicts on them.

use eapr_tables::ToolOutcomes;
use serde::{Deserialize, Serialize};

use super::{Point, Polygons, statistics};

/// Every bug's place on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// `None` for a bug that has none of the map's features.
    pub points: Vec<Option<Point>>,
    /// The hull of all bugs, and its area.
    pub hull: Polygons,
    pub area: f64,
}

impl Plane {
    pub fn new(points: Vec<Option<Point>>) -> Self {
        let hull = Polygons::hull(&points.iter().flatten().copied().collect::<Vec<_>>());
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
