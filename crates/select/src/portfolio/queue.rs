//! Many bugs' orders, merged into one queue with the most patches for their cost first.

use serde::{Deserialize, Serialize};

/// One tool's turn on a bug.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedAttempt {
    pub tool: usize,
    /// The chance that every earlier step fails.
    pub reached: f64,
    /// The chance of a patch, if this step is reached.
    pub chance: f64,
    /// The expected cost, if this step is reached.
    pub cost: f64,
    /// What the queue sorts by. It never rises from one of a bug's steps to the next.
    pub rate: f64,
}

/// A place in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueEntry {
    pub bug: usize,
    pub step: PlannedAttempt,
}

/// Merges the bugs' `plans`. Ties go to the earlier step, and then to the bug with the lower `tie_breaks`.
pub fn queue<'a>(plans: impl Iterator<Item = &'a [PlannedAttempt]>, tie_breaks: &[u64]) -> Vec<QueueEntry> {
    let mut entries = Vec::new();
    for (bug, plan) in plans.enumerate() {
        entries
            .extend(plan.iter().enumerate().map(|(place, &step)| ((place, tie_breaks[bug]), QueueEntry { bug, step })));
    }
    entries.sort_by(|(tie_a, a), (tie_b, b)| b.step.rate.total_cmp(&a.step.rate).then(tie_a.cmp(tie_b)));
    entries.into_iter().map(|(_, entry)| entry).collect()
}
