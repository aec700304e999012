//! Benchmarks and tools' results as their makers publish them, turned into a study's tables.
//!
//! Benchmarks keep the developers' fixes beside the bugs. No importer opens them, and none lets them into a root.

mod benchmark;
mod benchmarks;
pub mod overlap;
mod paths;
mod results;

pub use benchmark::{Benchmark, BenchmarkOptions, BranchChoice};
pub use benchmarks::benchmark;
pub use results::{JsonField, ResultOptions, read_ids, tool, tried_bugs};
