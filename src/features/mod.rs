//! The catalogue of features, and how each family is measured.
//!
//! A [`Measurer`] keeps what is known of each distinct file. A [`Subject`] is one program: it ranks its statements,
//! then extracts how each feature is distributed over its classes and suspicious statements. [`aggregate`] makes one
//! row of that.

mod aggregation;
mod buggy_program;
mod cache;
mod catalogue;
mod class;
mod distribution;
mod extraction;
mod failure;
mod measurer;
mod params;
mod statement;
mod subject;
#[cfg(test)]
mod tests;

pub use aggregation::{aggregate, columns, describe};
pub use buggy_program::{BuggyProgram, Measured, ProgramOptions};
pub use catalogue::{Family, Feature, catalogue};
pub use extraction::{ClassRow, Extraction, StatementRow, Unresolved};
pub use measurer::Measurer;
pub use params::{AggregationParams, Classes, ExtractionParams, Statistic};
pub use subject::Subject;

/// Changes whenever the same source and ranking give another [`Extraction`].
pub const EXTRACTION_VERSION: u32 = 1;
/// Changes whenever the same [`Extraction`] gives another row.
pub const AGGREGATION_VERSION: u32 = 1;
