//! The answers that a paper's results section needs. Each is a part of the report, and what a command prints.

pub mod benchmarks;
pub mod comparison;
mod excerpt;
pub mod explanation;
mod patches;
pub mod subset;

pub use excerpt::Excerpt;
