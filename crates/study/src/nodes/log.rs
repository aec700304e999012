//! The record of which nodes a run visited, and which of them it had to compute.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use eapr_base::Hash;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub stage: Cow<'static, str>,
    pub label: String,
    pub parts: Vec<(String, Hash)>,
    pub reused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct NodeCounts {
    pub computed: usize,
    pub reused: usize,
}

#[derive(Default)]
pub struct NodeLog(Mutex<Vec<Visit>>);

impl NodeLog {
    pub fn record(&self, visit: Visit) {
        self.lock().push(visit);
    }

    pub fn counts(&self, stage: &str) -> NodeCounts {
        let count = |reused| self.lock().iter().filter(|visit| visit.stage == stage && visit.reused == reused).count();
        NodeCounts { computed: count(false), reused: count(true) }
    }

    /// Empties the log. The order does not depend on the threads.
    pub fn take(&self) -> Vec<Visit> {
        let mut visits = std::mem::take(&mut *self.lock());
        visits.sort_by(|a, b| (&a.stage, &a.label).cmp(&(&b.stage, &b.label)));
        visits
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Visit>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
