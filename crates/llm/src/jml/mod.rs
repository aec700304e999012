//! A run-time checker for a subset of JML.
//!
//! A specification is parsed into cases, its expressions are rewritten as Java, and the method is wrapped in code that
//! evaluates them. Then the project's own tests run, and their coverage shows which clauses each one broke.

mod check;
mod expression;
mod openjml;
mod specification;
#[cfg(test)]
mod tests;
mod wrapper;

pub use check::{Checker, SpecificationVerdict};
pub use specification::Specification;
