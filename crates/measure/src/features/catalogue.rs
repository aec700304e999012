//! Every feature, once. Table headers, `eapr features --list` and the manual are all made from this list.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{class, failure, statement};

#[derive(Clone, Debug, Serialize)]
pub struct Feature {
    pub id: String,
    pub name: String,
    pub family: Family,
    pub meaning: String,
    /// The words that it can be besides `none`; empty for a number.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub words: &'static [&'static str],
    /// Whether it is missing for a bug that comes with no failing test or ranking.
    #[serde(skip)]
    pub needs_evidence: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Class,
    Method,
    Statement,
    Failure,
}

/// Family after family.
pub fn catalogue() -> &'static [Feature] {
    static CATALOGUE: LazyLock<Vec<Feature>> =
        LazyLock::new(|| class::features().chain(statement::features()).chain(failure::features()).collect());
    &CATALOGUE
}

impl Family {
    pub const ALL: [Self; 4] = [Self::Class, Self::Method, Self::Statement, Self::Failure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Method => "method",
            Self::Statement => "statement",
            Self::Failure => "failure",
        }
    }
}

impl std::fmt::Display for Family {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Feature {
    pub(super) fn new(family: Family, id: &str, name: &str, meaning: &str) -> Self {
        Self { id: id.into(), name: name.into(), family, meaning: meaning.into(), words: &[], needs_evidence: false }
    }
}
