//! What a paper asks of a study: how two tools compare, what marks a tool's successes, whether two benchmarks differ,
//! and which few bugs stand for the rest.
//!
//! Bugs of one project are near copies, so every test and interval here heeds the projects. Nothing is trained, and
//! nothing is put into words.

pub mod benchmarks;
pub mod explanation;
pub mod inference;
pub mod pairs;
pub mod patch_counts;
mod ranks;
mod splits;
pub mod strata;
pub mod subset;
