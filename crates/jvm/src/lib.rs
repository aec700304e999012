//! Compiling, testing and tracing Java.
//!
//! A [`Project`] is a folder of source, compiled into a scratch folder as its build would. It lends [`Runner`]s, each
//! with long-lived, confined JVMs that compile changed files in memory and run tests against them. The JVM's half is
//! the Java source under `runner/`, which the binary embeds. A [`Validator`] tries [`Patch`]es on one.

mod assembly;
mod baseline;
mod batch;
mod build;
mod checkout;
mod compilation;
mod conditions;
mod confinement;
mod copies;
pub mod diff;
mod embedded;
mod first_use;
mod frameworks;
pub mod https;
mod jars;
mod java_file;
mod jdk;
mod launch;
mod options;
mod patch;
mod plan;
mod pool;
mod probe;
mod process;
mod project;
mod restore;
mod runner;
mod slice;
mod spectrum;
mod test_classes;
mod validator;
mod values;
mod wire;
mod workspace;

pub use checkout::Checkout;
pub use conditions::ConditionFinder;
pub use confinement::serve_as_helper;
pub use copies::Copies;
pub use java_file::{ChangedFile, JavaFile};
pub use options::Options;
pub use patch::{Patch, PullRequest};
pub use plan::{LeftOut, Line, LineRecording, TestId, TestLimits, TestPlan, TestRun, TestSelection, Thrown, Verdict};
pub use probe::{probe, probe_bug};
pub use project::Project;
pub use runner::{Build, CompileError, Runner};
pub use slice::{SlicedCall, Slicer};
pub use spectrum::{RankedSourceLine, Spectrum};
pub use validator::{Allowance, Counts, Rejection, Validator};
pub use values::{TestValues, ValueRow, reporting_block};
pub use workspace::copy_project;
