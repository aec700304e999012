//! Joins the two wings: gives a study the built-in data, the JVM and the repair tools.

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use eapr_base::{BadParameter, Conditions, Result, Store};
use eapr_jvm::{ConditionFinder, Options, Spectrum};
use eapr_source::Sources;
use eapr_study::pipeline::{Base, StudyHost};
use eapr_tables::{Bug, Failure, Formula, Probe, RankedLine};
use serde_json::value::RawValue;
use toml::Table;

use crate::built_in;
use crate::cli::engines;

pub struct Eapr;

impl StudyHost for Eapr {
    fn built_in_pipeline(&self, study: Base) -> String {
        built_in::pipeline(study)
    }

    fn built_in_tables(&self) -> &'static [(&'static str, &'static [u8])] {
        built_in::TABLES
    }

    fn read_tools(&self, text: &str) -> Result<Vec<Table>, toml::de::Error> {
        engines::read_tools(text)
    }

    fn check_tool(&self, tool: &Table) -> Result<(), BadParameter> {
        engines::tool(tool, "".as_ref(), None).map(drop)
    }

    fn spectrum(&self, bug: &Bug, sources: &Sources, store: &Store) -> Result<Box<RawValue>> {
        let spectrum = Spectrum::of_bug(bug, sources, &options(), store)?;
        Ok(serde_json::value::to_raw_value(&spectrum).expect("a spectrum has no maps"))
    }

    fn probe(&self, bug: &Bug, sources: &Sources, store: &Store) -> Result<Probe> {
        eapr_jvm::probe_bug(bug, sources, &options(), store)
    }

    fn conditions(
        &self,
        bugs: &[&Bug],
        sources: &Sources,
        store: &Store,
        own_files: &[PathBuf],
        at_a_glance: bool,
    ) -> Result<Vec<Conditions>> {
        if bugs.is_empty() {
            return Ok(Vec::new());
        }
        let options = options();
        let finder = ConditionFinder::new(sources, &options, store, own_files);
        bugs.iter()
            .map(|bug| if at_a_glance { finder.at_a_glance(&bug.source) } else { finder.all(&bug.source) })
            .collect()
    }

    fn rank(&self, spectrum: &RawValue, formula: Formula) -> serde_json::Result<(Vec<RankedLine>, Vec<Failure>)> {
        let spectrum: Spectrum = serde_json::from_str(spectrum.get())?;
        Ok((spectrum.ranked_lines(formula), spectrum.failures()))
    }
}

fn options() -> Options {
    let is_set = |name| {
        std::env::var_os(name).is_some_and(|value| !["", "0", "false", "no", "off"].iter().any(|off| value == *off))
    };
    Options { offline: is_set("EAPR_OFFLINE"), unconfined: is_set("EAPR_UNCONFINED"), ..Options::default() }
}
