//! Judging a patch: whether it applies, compiles and passes the tests.

pub mod diff;
mod patch;
mod validate;

pub use patch::{ChangedFile, Patch};
pub use validate::{Validated, Validity, validate};
