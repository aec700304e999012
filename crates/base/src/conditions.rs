//! What decided a record beside the things that name it: the JDK, the libraries, the options, a tool's own program.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::store::Hash;

/// A hash for each condition, under a phrase that names it. Records keep both, so neither may change.
///
/// One that cannot be known is left out, such as the JDK on a machine that has none. So a record stands until a
/// condition is seen to differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions(pub BTreeMap<String, Hash>);

impl Conditions {
    pub fn set(&mut self, name: &str, hash: Option<Hash>) {
        self.0.extend(hash.map(|hash| (name.to_owned(), hash)));
    }

    /// Whether no condition that both know differs.
    pub fn agree(&self, other: &Self) -> bool {
        self.0.iter().all(|(name, hash)| other.0.get(name).is_none_or(|theirs| theirs == hash))
    }
}
