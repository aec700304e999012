//! Judging a patch: whether it applies and passes the tests, and whether it only overfits them.

mod calls;
mod change;
mod classes;
mod compare;
pub mod diff;
mod distance;
mod generate;
mod judge;
mod patch;
mod paths;
mod rule;
mod validate;

pub use judge::{Assessor, Settings};
pub use patch::{ChangedFile, Patch};
pub use rule::{Assessment, Judgement, Label, rank};
pub use validate::{Validity, validate};
