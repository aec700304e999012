//! Compiling, testing and tracing Java.
//!
//! A [`Project`] is a folder of source, compiled into a scratch folder. It lends [`Runner`]s, each
//! a long-lived JVM that compiles changed files in memory and runs tests against them. The JVM's
//! half is the Java source under `runner/`, which the binary embeds. A [`Validator`] tries [`Patch`]es on one.

mod build_tools;
mod checkout;
mod classpath;
mod conditions;
pub mod diff;
mod embedded;
mod jars;
mod jdk;
mod options;
mod patch;
mod plan;
mod pool;
mod process;
mod project;
mod runner;
mod slice;
mod spectrum;
mod validator;
mod wire;
mod workspace;

pub use checkout::Checkout;
pub use conditions::ConditionFinder;
pub use options::Options;
pub use patch::{ChangedFile, Patch};
pub use plan::{Line, LineRecording, TestId, TestLimits, TestPlan, TestRun, TestSelection, Thrown, Verdict};
pub use project::{JavaFile, Project};
pub use runner::{Build, CompileError, Runner, copy_name};
pub use slice::{SlicedCall, Slicer};
pub use spectrum::Spectrum;
pub use validator::{Allowance, Counts, Rejection, Validator};
pub use workspace::copy_project;
