//! Running a pipeline: schedule, status, sweep, lock, verify, bundle, cluster.

pub mod bundle;
pub mod cluster;
mod coverage;
mod finished;
mod format_version;
mod history;
mod inputs;
mod lock;
mod measure;
pub mod nodes;
pub mod outputs;
pub mod pipeline;
mod publish;
mod schedule;
pub mod stages;
pub mod status;
mod stored_rows;
pub mod sweep;
pub mod verify;

pub use finished::{Finished, Provenance};
pub use inputs::Inputs;
pub use measure::{Measuring, SourceOptions};
pub use publish::{Published, publish};
pub use schedule::{Study, prepare, run};
pub use stages::bugs::{BugRecord, Position};
pub use stages::inputs::StudyData;
