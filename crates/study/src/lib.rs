//! Running a pipeline: schedule, status, sweep, lock, verify, bundle, cluster.

pub mod bundle;
mod claims;
pub mod cluster;
mod finished;
mod format_version;
mod history;
mod inputs;
mod listing;
mod lock;
mod measure;
pub mod nodes;
pub mod outputs;
pub mod pipeline;
mod probe_rows;
mod publish;
mod rerun;
mod results;
mod schedule;
pub mod stages;
pub mod status;
mod stored_rows;
pub mod sweep;
pub mod sweep_files;
mod test_runs;
pub mod verify;

pub use claims::ClaimResult;
pub use finished::{Finished, Provenance};
pub use inputs::Inputs;
pub use measure::{Measuring, SourceOptions};
pub use publish::publish;
pub use rerun::{as_bundled, last_options};
pub use results::Published;
pub use schedule::{Study, prepare, run};
pub use stages::bugs::{BugRecord, Position};
pub use stages::inputs::StudyData;
