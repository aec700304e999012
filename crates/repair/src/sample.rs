//! A sample of candidates that needs no seed.

use std::collections::BTreeMap;

use eapr_base::Hash;

use super::candidate::Candidate;

/// The candidates with the lowest hashes, each with what is known of it.
pub struct Sample<T> {
    size: usize,
    pub members: BTreeMap<Hash, (Candidate, T)>,
}

impl<T> Sample<T> {
    pub fn new(size: usize) -> Self {
        Self { size, members: BTreeMap::new() }
    }

    pub fn offer(&mut self, candidate: &Candidate, known: impl FnOnce() -> T) {
        if self.size > 0 {
            self.members.insert(Hash::of(candidate), (candidate.clone(), known()));
        }
        if self.members.len() > self.size {
            self.members.pop_last();
        }
    }
}
