//! Compiling, testing and tracing Java.
//!
//! A [`Project`] is a folder of source, compiled into a scratch folder. It lends [`Runner`]s, each
//! a long-lived JVM that compiles changed files in memory and runs tests against them. The JVM's
//! half is the Java source under `runner/`, which the binary embeds.

mod build_tools;
mod checkout;
mod classpath;
mod embedded;
mod jars;
mod jdk;
mod machine;
mod plan;
mod project;
mod runner;
mod slice;
mod spectrum;
mod wire;
mod workspace;

pub use checkout::Checkout;
pub use plan::{Limits, Line, Plan, Record, Selection, TestId, TestRun, Thrown, Verdict};
pub use project::{JavaFile, Options, Project};
pub use runner::{Build, CompileError, Runner, copy_name};
pub use slice::{Call, Slicer};
pub use spectrum::Spectrum;
pub use workspace::copy_project;
