//! eapr says which automated repair tool will fix a Java bug, and shows why.

mod api;
mod assess;
mod cli;
mod dataset;
mod error;
mod features;
mod interrupt;
mod java;
mod jvm;
mod learn;
mod llm;
mod localise;
mod pipeline;
mod portfolio;
mod repair;
mod report;
mod selector;
mod space;
mod stages;
mod store;
mod study;
#[cfg(test)]
mod testing;
mod threads;
mod triage;
mod words;

#[cfg(fuzzing)]
pub mod fuzzing;

pub use api::*;
#[doc(hidden)]
pub use cli::main as command_line;
pub use error::Error;
