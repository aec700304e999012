//! `eapr.lock`: the hash of every input and output of a study, and every parameter.

use std::collections::BTreeMap;

use eapr_base::{Error, Hash, Result};
use eapr_tables::InputFile;
use serde::{Deserialize, Serialize};

use super::outputs::OutputFile;
use crate::finished::Provenance;
use crate::pipeline::{Pipeline, flatten};
use crate::stages::Stage;
use crate::stages::inputs::FrozenMap;

pub const FILE_NAME: &str = "eapr.lock";
pub const EAPR_VERSION: &str = env!("CARGO_PKG_VERSION");
pub const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `eapr run`; `eapr verify` checks a study against it. Hashes are blake3.\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    pub version: u32,
    pub eapr: String,
    /// The run's `--set` options, which `verify` repeats.
    pub overrides: Vec<String>,
    pub until: Option<Stage>,
    /// The report's files, which are made from the outputs and not hashed.
    pub rendered: Vec<String>,
    pub parameters_hash: Hash,
    pub parameters: toml::Table,
    pub inputs: BTreeMap<String, Hash>,
    /// Of each tool's outcomes.
    pub tools: BTreeMap<String, Hash>,
    pub outputs: BTreeMap<String, Hash>,
    pub map: Option<MapText>,
    pub bugs: BTreeMap<String, LockedBug>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LockedBug {
    pub source: Option<Hash>,
    /// Of its failures and ranking, and of how it was measured.
    pub key: Option<Hash>,
    pub outcomes: Hash,
    pub features: Option<Hash>,
}

/// As JSON, since TOML has no way to write a missing value in a list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapText {
    pub selection: String,
    pub projection: String,
}

impl Lock {
    pub fn read(file: &InputFile) -> Result<Self> {
        let text = eapr_base::text(&file.bytes).0;
        let unreadable = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            Error::new(format!("{}:{line}: this is not a lock file: {}", file.name, error.message().trim()))
                .help("name the eapr.lock that `eapr run` wrote, unedited")
        };
        let version = text.parse::<toml::Table>().map_err(unreadable)?.get("version").and_then(toml::Value::as_integer);
        crate::format_version::check(&file.name, version, FORMAT_VERSION)?;
        toml::from_str(&text).map_err(unreadable)
    }

    pub fn to_file(&self) -> OutputFile {
        OutputFile::new(FILE_NAME, format!("{HEADER}{}", toml::to_string(self).expect("a lock is plain TOML")))
    }

    pub fn provenance(&self) -> Provenance {
        Provenance {
            eapr_version: self.eapr.clone(),
            inputs: self.inputs.clone().into_iter().collect(),
            parameters: self.parameters.iter().map(|(key, value)| (key.clone(), value.to_string())).collect(),
            outputs: self.outputs.clone().into_iter().collect(),
        }
    }

    pub fn frozen_map(file: &InputFile) -> Result<FrozenMap> {
        let frozen = Self::read(file)?.map.and_then(|map| {
            let selection = serde_json::from_str(&map.selection).ok()?;
            Some(FrozenMap { selection, projection: serde_json::from_str(&map.projection).ok()? })
        });
        frozen.ok_or_else(|| {
            Error::new(format!("{} holds no map to freeze", file.name))
                .help("name the lock file of a run that reached the projection")
        })
    }
}

/// Every parameter that a result depends on, defaults included, under its dotted key.
pub fn parameters(pipeline: &Pipeline) -> toml::Table {
    const NOT_PARAMETERS: [&str; 9] =
        ["version", "extends", "cache", "freeze", "benchmark", "results", "tool", "claim", "sweep"];
    let mut table = toml::Table::try_from(pipeline).expect("a pipeline that was read as TOML can be written as TOML");
    table.retain(|key, _| !NOT_PARAMETERS.contains(&key));
    flatten(&table).into_iter().map(|setting| (setting.key, setting.value)).collect()
}
