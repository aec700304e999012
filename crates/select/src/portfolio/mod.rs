//! From chances and costs to a plan: an order of tools for one bug, one queue for many, and their
//! replay on what really happened.
//!
//! The selector's plans and the best fixed plan come from the same code. They differ only in the
//! [`Outlook`]: one for each bug, or the training bugs' for all.

mod history;
mod order;
mod outlook;
mod queue;
pub mod replay;
#[cfg(test)]
mod tests;

pub use history::{History, Trial, observed_costs};
pub use outlook::{Experience, Forecast, Outlook};
pub use queue::{Entry, Step, queue};
