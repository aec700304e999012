//! Where on the map something holds: a tool succeeds, a benchmark lies, a feature is high.

mod compare;
mod novelty;
mod outlines;
mod overview;
mod region;
mod spread;
mod trace;
mod trimming;
mod unsolved;

pub use compare::{FootprintKind, MOST_OVERLAPPED, NamedFootprint, ToolComparison, ToolFootprint, ToolOverlap};
pub use outlines::{Footprint, FootprintMethod, FootprintParams};
pub use overview::MapOverview;
pub use spread::{Extent, MapSpread, RangedShare};
