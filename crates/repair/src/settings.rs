//! What a user may set for the built-in search.

use std::collections::BTreeSet;

use serde::Serialize;

/// A part of the method that saves test runs, and can be switched off to measure how many.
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
}

#[derive(Clone, Debug, Default)]
pub struct SearchSettings {
    pub max_candidates: Option<usize>,
    /// How many patches to find. If more than one, they are ranked.
    pub patches: usize,
    pub without: BTreeSet<Saving>,
    /// How many skipped candidates of each equivalence to test after all.
    pub audit: usize,
    /// Whether trials are kept in the store, and taken from it.
    pub resumes: bool,
}

impl SearchSettings {
    pub fn uses(&self, saving: Saving) -> bool {
        !self.without.contains(&saving)
    }
}
