//! A queue that learns as it runs.
//!
//! No feature foretells a new project's rates and run times, but its first attempts show them. So each finished attempt
//! is set against what was expected of it, and the ratio corrects the other attempts of its tool, project and bug.

mod carry_over;
mod dispatcher;
mod learning;
mod queue;
mod signals;
mod tally;
#[cfg(test)]
mod tests;

pub use dispatcher::{Dispatcher, KnownTool, WaitingBug};
pub use learning::Learning;
pub use queue::{AdaptiveQueue, QueuedBug, QueuedProject};
pub use signals::{Outcome, Signals};
