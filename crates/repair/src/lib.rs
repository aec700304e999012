//! From a failing test to a patch: the [`Engine`] trait, the built-in search, other programs as engines, and campaigns.

mod audit;
mod batch;
mod campaign;
mod candidate;
mod command;
mod copied;
mod edits;
mod engine;
mod equivalence;
mod finalists;
mod launched;
mod queue;
mod records;
mod rounds;
mod sample;
mod screen;
mod search;
mod settings;
mod survey;
mod synthesis;
mod tokens;
mod tool;
mod tool_files;
mod trial;
mod verifier;

pub use campaign::{BugAttempts, Campaign, CampaignPlaces};
pub use command::CommandEngine;
pub use engine::{AttemptStatus, Engine, PlausiblePatch, Repair, RepairTask, SideFile, StopReason};
pub use records::AttemptRecord;
pub use search::AdaptiveSearch;
pub use settings::{Saving, SearchSettings};
pub use tool::{DeclaredTool, RepairTool, parse_duration};
pub use verifier::{Verifier, VerifyCommand};
