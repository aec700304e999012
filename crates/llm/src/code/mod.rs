//! A project's methods, what each one uses, and the context that a model is shown of one.

mod context;
mod index;
mod summary;
mod uses;

pub use context::{BugEvidence, FailingTest, MethodContext, SectionKind, estimate_tokens};
pub use index::{FileLine, MethodIndex};
pub use summary::MethodId;
