//! What each tool achieved on each bug. Tables are read as they are written; what counts as good is the
//! study's choice, and is applied when they are joined to its bugs.

mod achievement;
mod columns;
mod costs;
mod join;
mod judge;
mod params;
mod read;
mod rows;
mod status;
#[cfg(test)]
mod tests;
mod write;

pub use achievement::{Achieved, Achievement, is_not_tried};
pub use join::{Written, join_as_written, join_outcomes};
pub use params::{Good, OutcomeParams};
pub use read::read_outcomes;
pub(super) use read::{ALGORITHM_PREFIX, read_wide};
pub use rows::OutcomeRows;
pub use status::yes_or_no;
pub use write::Imported;
