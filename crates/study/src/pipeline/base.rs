//! The studies that a pipeline can extend.

use serde::{Deserialize, Serialize};

/// A study whose benchmarks and parameters come first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Base {
    BuiltIn,
    /// Defects4J 3, with language models and a coding agent.
    Modern,
}
