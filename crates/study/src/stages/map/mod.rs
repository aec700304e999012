//! The stages that draw the map: selection, projection and footprints.

mod footprints;
mod projection;
mod selection;

pub use footprints::{Footprints, footprints};
pub use projection::{Map, project};
pub use selection::select;
