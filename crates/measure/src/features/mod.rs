//! The catalogue of features, and how each family is measured.
//!
//! A [`Measurer`] keeps what is known of each distinct file. A [`LinkedProgram`] is one program: it ranks its statements,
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
mod feature;
mod file;
mod measurer;
mod params;
pub mod probe;
mod query;
mod statement;
mod subject;
#[cfg(test)]
mod tests;

pub use aggregation::{aggregate, columns, describe, is_weighted, meaning_for_a_bug};
pub use buggy_program::{BuggyProgram, ProgramOptions};
pub use catalogue::catalogue;
pub use extraction::{Extraction, Unresolved};
pub use feature::{Family, Feature};
pub use measurer::Measurer;
pub use params::{AggregationParams, ClassSelection, ExtractionParams, Statistic};
pub use subject::LinkedProgram;

/// Changes whenever the same source and ranking give another [`Extraction`].
pub const EXTRACTION_VERSION: u32 = 1;
/// Changes whenever the same [`Extraction`] gives another row.
pub const AGGREGATION_VERSION: u32 = 1;

/// Takes one file through parsing, resolution and every feature.
#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    use eapr_java::{Codebase, CompilationUnit};
    let code = Codebase::new(vec![CompilationUnit::new("Fuzz.java", bytes, false)], Default::default());
    let Ok((resolved, lookup)) = code.resolve(0);
    let syntax = resolved.syntax;
    class::rows(&class::FileMeasures::of(&resolved, &lookup).classes.iter().collect::<Vec<_>>());
    statement::measure(&resolved, &lookup, &syntax.statements().collect::<Vec<_>>(), |_| {});
    crate::localise::LineMap::new(syntax);
}
