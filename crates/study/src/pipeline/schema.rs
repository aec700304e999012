//! The pipeline file's keys. A stage's own table is defined beside the code that reads it.

use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;

/// Defines `Pipeline`, with the tables that the table of stages gives it.
macro_rules! pipeline {
    ($($table:ident: $params:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Pipeline {
            pub version: Option<u32>,
            pub extends: Option<$crate::pipeline::base::Base>,
            /// The cache folder, relative to the file.
            pub cache: Option<String>,
            /// A lock file whose selection and projection are kept, so that the map stays still.
            pub freeze: Option<String>,
            #[serde(default = "crate::pipeline::schema::default_seed")]
            pub seed: u64,
            #[serde(rename = "benchmark")]
            pub benchmarks: Vec<$crate::pipeline::schema::DeclaredBenchmark>,
            /// Outcomes tables that belong to no one benchmark, such as a new tool's.
            pub results: Vec<$crate::pipeline::schema::DeclaredResults>,
            pub outcomes: eapr_tables::OutcomeParams,
            // These four stay out of the lock until they are used, so that no earlier study goes stale.
            #[serde(skip_serializing_if = "crate::pipeline::Scope::is_whole")]
            pub scope: $crate::pipeline::Scope,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub features: Vec<$crate::pipeline::DeclaredFeatures>,
            #[serde(rename = "step", skip_serializing_if = "Vec::is_empty")]
            pub steps: Vec<$crate::pipeline::DeclaredStep>,
            #[serde(skip_serializing_if = "crate::pipeline::ReportParams::is_default")]
            pub report: $crate::pipeline::ReportParams,
            $(pub $table: $params,)*
            /// Only the host knows their keys.
            #[serde(rename = "tool")]
            pub tools: Vec<toml::Table>,
            #[serde(rename = "claim")]
            pub claims: Vec<$crate::pipeline::schema::Claim>,
            /// The values to try for each dotted key.
            pub sweep: toml::Table,
        }
    };
}

pub(crate) use pipeline;

pub fn default_seed() -> u64 {
    1
}

/// A set of bugs. Each path is relative to the pipeline file; `built-in:NAME` is a file of the
/// built-in study.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredBenchmark {
    pub name: Option<String>,
    /// The manifest.
    pub bugs: Option<String>,
    /// Keeps only these values of the manifest's `benchmark` column.
    pub only: Vec<String>,
    pub outcomes: Option<String>,
    pub failures: Option<String>,
    pub suspicious: Option<String>,
    /// Runs the tests of each bug that has no ranking, to make one.
    pub coverage: bool,
    pub probes: Probes,
    /// Rows that eapr measured before, so that the study runs with no sources.
    pub features: Option<String>,
    /// A ready table in place of all the others.
    pub metadata: Option<String>,
}

/// Where a benchmark's `probe` features come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected `true`, `false` or the path of a table of probes")]
pub enum Probes {
    Run(bool),
    Table(String),
}

impl Default for Probes {
    fn default() -> Self {
        Self::Run(false)
    }
}

impl DeclaredBenchmark {
    /// The path of the table that lists its bugs.
    pub(crate) fn main_table(&self) -> &str {
        [&self.metadata, &self.bugs, &self.outcomes].into_iter().flatten().next().expect("the pipeline was checked")
    }

    /// The paths of its tables.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        let tables = [&self.bugs, &self.outcomes, &self.failures, &self.suspicious, &self.features, &self.metadata];
        let probes = if let Probes::Table(path) = &self.probes { Some(path.as_str()) } else { None };
        tables.into_iter().filter_map(Option::as_deref).chain(probes)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredResults {
    pub outcomes: String,
}

/// A figure that a paper states, for `eapr verify` to check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub name: Option<String>,
    /// A CSV file among the outputs.
    pub table: String,
    /// The cells that single out the row, by column.
    pub row: toml::Table,
    pub column: String,
    pub value: f64,
    #[serde(default)]
    pub tolerance: f64,
}
