//! The instance space: which features draw the map, where each bug lies on it, and where each tool succeeds.

mod footprint;
mod neighbours;
mod plane;
mod projection;
mod selection;
mod shape;
pub mod statistics;

pub use footprint::{
    Extent, Footprint, FootprintKind, FootprintMethod, FootprintParams, MOST_OVERLAPPED, MapOverview, MapSpread,
    NamedFootprint, RangedShare, ToolComparison, ToolFootprint, ToolOverlap,
};
pub use plane::{Plane, verdicts};
pub use projection::{Projection, ProjectionMethod, ProjectionParams};
pub use selection::{
    DropReason, SearchResult, Selection, SelectionMethod, SelectionParams, SelectionProblem, fixed, select,
};
pub use shape::{Point, Polygons};
