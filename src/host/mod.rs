//! Joins the two wings: gives a study the built-in data, the JVM and the repair tools.

#[cfg(test)]
mod tests;

use eapr_base::error::{BadParameter, Result};
use eapr_base::store::Store;
use eapr_jvm::{Options, Spectrum};
use eapr_repair::DeclaredTool;
use eapr_source::Sources;
use eapr_study::pipeline::StudyHost;
use eapr_tables::{Bug, Failure, Formula, RankedLine};
use serde_json::value::RawValue;
use toml::Table;

use crate::built_in;

pub struct Eapr;

/// A `[[tool]]` of a pipeline that has been read.
pub fn declared_tool(tool: &Table) -> DeclaredTool {
    tool.clone().try_into().expect("`read_tools` wrote the table from a tool")
}

impl StudyHost for Eapr {
    fn built_in_pipeline(&self) -> String {
        built_in::pipeline()
    }

    fn built_in_tables(&self) -> &'static [(&'static str, &'static [u8])] {
        built_in::TABLES
    }

    fn read_tools(&self, text: &str) -> Result<Vec<Table>, toml::de::Error> {
        #[derive(serde::Deserialize)]
        struct Tools {
            #[serde(default)]
            tool: Vec<DeclaredTool>,
        }
        let tools = toml::from_str::<Tools>(text)?.tool;
        tools.iter().map(|tool| Table::try_from(tool).map_err(serde::de::Error::custom)).collect()
    }

    fn check_tool(&self, tool: &Table) -> Result<(), BadParameter> {
        declared_tool(tool).check()
    }

    fn spectrum(&self, bug: &Bug, sources: &Sources, store: &Store) -> Result<Box<RawValue>> {
        let options = Options { offline: std::env::var_os("EAPR_OFFLINE").is_some(), ..Options::default() };
        let spectrum = Spectrum::of_bug(bug, sources, &options, store)?;
        Ok(serde_json::value::to_raw_value(&spectrum).expect("a spectrum has no maps"))
    }

    fn rank(&self, spectrum: &RawValue, formula: Formula) -> serde_json::Result<(Vec<RankedLine>, Vec<Failure>)> {
        let spectrum: Spectrum = serde_json::from_str(spectrum.get())?;
        Ok((spectrum.ranked_lines(formula), spectrum.failures()))
    }
}
