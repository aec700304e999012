//! What a user may set for the built-in search.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

/// A part of the method that saves work, and can be switched off to measure how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Saving {
    SameText,
    DeadCode,
    InstructionOrder,
    TestOrder,
    EditOrder,
    TestSelection,
    EarlyStop,
    KeptLoader,
}

pub type Savings = BTreeSet<Saving>;

#[derive(Clone, Debug, Default)]
pub struct SearchSettings {
    pub max_candidates: Option<usize>,
    /// In the place of the task's limit. It counts from the start of the search, and cuts no final check.
    pub search_time: Option<Duration>,
    /// How many patches to find. If more than one, they are assessed.
    pub patches: usize,
    pub without: Savings,
    /// How many skipped candidates of each equivalence to test after all, and how many tested ones to test afresh.
    pub audit: usize,
    /// Whether trials are kept in the store, and taken from it.
    pub resumes: bool,
    /// Whether the final check of a patch ends with the budget too.
    pub cuts_final_check: bool,
}

impl SearchSettings {
    pub fn uses(&self, saving: Saving) -> bool {
        !self.without.contains(&saving)
    }
}
