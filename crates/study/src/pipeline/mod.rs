//! The pipeline file: read, check, override, edit.

pub mod base;
mod check;
mod diagnose;
pub mod edit;
mod file;
mod host;
mod overrides;
mod own_work;
mod report;
pub(crate) mod schema;
mod scope;
mod settle;

pub use base::Base;
pub use file::{DEFAULT_NAME, PipelineFile};
pub use host::{BUILT_IN_PREFIX, StudyHost};
pub use overrides::{Override, flatten};
pub use own_work::{DeclaredFeatures, DeclaredStep, is_inside};
pub use report::{PaperWidth, ReportParams};
pub use schema::{Claim, DeclaredBenchmark};
pub use scope::Scope;

pub use crate::stages::Pipeline;
