//! From chances and costs to a plan: an order of tools for one bug, one queue for many, and their
//! replay on what really happened.
//!
//! The selector's plans and the best fixed plan come from the same code. They differ only in the
//! [`JointForecast`]: one for each bug, or the training bugs' for all.

pub mod adaptive;
pub mod cascade;
mod history;
mod joint;
mod order;
mod queue;
pub mod replay;
#[cfg(test)]
mod tests;
mod untried;

pub use history::{ToolTrial, TrialTable, observed_costs};
pub use joint::{Forecast, JointForecast, TrainingOutcomes};
pub use queue::{PlannedAttempt, QueueEntry, queue};
pub(crate) use untried::patch_sets;
