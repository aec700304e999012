//! What a study needs from the program around it. The study knows neither the JVM nor any repair engine.

use std::path::PathBuf;

use eapr_base::{BadParameter, Conditions, Result, Store};
use eapr_source::Sources;
use eapr_tables::{Bug, Failure, Formula, Probe, RankedLine};
use serde_json::value::RawValue;
use toml::Table;

use super::base::Base;
use crate::stages::Pipeline;

/// How any pipeline file names a table that ships with the program: `built-in:bugs.csv`.
pub const BUILT_IN_PREFIX: &str = "built-in:";

pub trait StudyHost: Sync {
    /// The pipeline file of a study that ships with the program.
    fn built_in_pipeline(&self, study: Base) -> String;

    /// Those studies' tables, by name.
    fn built_in_tables(&self) -> &'static [(&'static str, &'static [u8])];

    /// The `[[tool]]` tables of a pipeline file's `text`, with their defaults filled in.
    fn read_tools(&self, text: &str) -> Result<Vec<Table>, toml::de::Error>;

    /// The rules that the types of a tool from [`Self::read_tools`] cannot state.
    fn check_tool(&self, tool: &Table) -> Result<(), BadParameter>;

    /// Runs the tests of `bug`, and says which lines each ran.
    fn spectrum(&self, bug: &Bug, sources: &Sources, store: &Store) -> Result<Box<RawValue>>;

    /// Reruns the failing tests of `bug` with switches.
    fn probe(&self, bug: &Bug, sources: &Sources, store: &Store) -> Result<Probe>;

    /// All else that would decide each of `bugs`' runs. With `at_a_glance`, no build tool is started to tell.
    fn conditions(
        &self,
        bugs: &[&Bug],
        sources: &Sources,
        store: &Store,
        own_files: &[PathBuf],
        at_a_glance: bool,
    ) -> Result<Vec<Conditions>>;

    /// The ranking and the failing tests that follow from a spectrum.
    fn rank(&self, spectrum: &RawValue, formula: Formula) -> serde_json::Result<(Vec<RankedLine>, Vec<Failure>)>;
}

impl Pipeline {
    pub(super) fn read(text: &str, host: &dyn StudyHost) -> Result<Self, toml::de::Error> {
        let pipeline: Self = toml::from_str(text)?;
        Ok(Self { tools: host.read_tools(text)?, ..pipeline })
    }
}
