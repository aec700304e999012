//! Measuring a buggy program from its source: which statements are suspicious, and the features of the code there.

pub mod features;
pub mod localise;
mod params;

pub use params::MeasureParams;
