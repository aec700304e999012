//! What is said of a feature, wherever it is listed.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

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

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Family {
    Class,
    Method,
    Statement,
    Failure,
    Probe,
}

impl Family {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Feature {
    pub(super) fn new(family: Family, id: &str, name: &str, meaning: &str) -> Self {
        Self { id: id.into(), name: name.into(), family, meaning: meaning.into(), words: &[], needs_evidence: false }
    }
}
