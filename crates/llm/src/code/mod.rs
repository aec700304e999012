//! A project's methods, what each one uses, and the context that a model is shown of one.

mod context;
mod index;
mod summary;
mod uses;

pub use context::{Context, Evidence, FailingTest, Kind, estimate_tokens};
pub use index::{Index, Place};
pub use summary::MethodId;
