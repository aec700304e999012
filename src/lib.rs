//! eapr says which automated repair tool will fix a Java bug, and shows why.

mod api;
mod built_in;
mod catalogue;
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;
mod host;
mod models;
mod triage;

pub use api::*;
#[doc(hidden)]
pub use cli::main as command_line;
pub use eapr_base::Error;
