//! From a failing test to a patch: the built-in search, and other tools that a study declares.

mod attempt;
mod batch;
mod candidate;
mod edits;
mod equivalence;
mod launch;
mod queue;
mod records;
mod search;
mod tokens;
mod tool;
mod trial;

pub use attempt::{Attempted, Status, Subject};
pub use equivalence::Skipped;
pub use records::{Campaign, Finished};
pub use search::{Counts, Saving, Searched, Settings, search};
pub use tool::{BUILT_IN_NAME, DeclaredTool, Engine, parse_duration};
