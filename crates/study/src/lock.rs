//! `eapr.lock`: the hash of every input and output of a study, and every parameter.

use std::collections::BTreeMap;
use std::path::Path;

use eapr_base::{Error, Hash, Result};
use eapr_tables::InputFile;
use serde::{Deserialize, Serialize};

use super::outputs::OutputFile;
use crate::pipeline::{Override, Pipeline, flatten};
use crate::stages::Stage;
use crate::stages::inputs::FrozenMap;

pub const FILE_NAME: &str = "eapr.lock";
pub const EAPR_VERSION: &str = env!("CARGO_PKG_VERSION");
pub const FORMAT_VERSION: u32 = 2;
const HEADER: &str = "# Written by `eapr run`; `eapr verify` checks a study against it. Hashes are blake3.\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    pub version: u32,
    pub eapr: String,
    /// The run's `--set` options, which `verify` repeats.
    pub overrides: Vec<String>,
    pub until: Option<Stage>,

    pub parameters_hash: Hash,
    pub parameters: toml::Table,
    pub inputs: BTreeMap<String, Hash>,
    /// Of each tool's outcomes.
    pub tools: BTreeMap<String, Hash>,
    pub outputs: BTreeMap<String, Hash>,
    pub rendered: Rendered,
    pub map: Option<MapText>,
    pub bugs: BTreeMap<String, LockedBug>,
}

/// The report's files, which are made from the outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Rendered {
    Hashed(BTreeMap<String, Hash>),
    /// As version 1 has them.
    Named(Vec<String>),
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

/// What the lock file records: no clock time, path or reuse count.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Provenance {
    pub eapr_version: String,
    pub inputs: Vec<(String, Hash)>,
    /// Each dotted key with its value as TOML.
    pub parameters: Vec<(String, String)>,
    pub outputs: Vec<(String, Hash)>,
}

impl Lock {
    pub fn read(file: &InputFile) -> Result<Self> {
        let text = eapr_base::text(&file.bytes).0;
        let unreadable = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            Error::new(format!("{}:{line}: this is not a lock file: {}", file.name, error.message().trim()))
                .help("restore the eapr.lock that `eapr run` wrote, or move its folder away")
        };
        let version = text.parse::<toml::Table>().map_err(unreadable)?.get("version").and_then(toml::Value::as_integer);
        crate::format_version::check(&file.name, version, FORMAT_VERSION)?;
        toml::from_str(&text).map_err(unreadable)
    }

    /// The lock among the outputs in `out`, with its file, if there is one.
    pub fn in_folder(out: &Path) -> Result<Option<(Self, InputFile)>> {
        let path = out.join(FILE_NAME);
        let file = path.is_file().then(|| InputFile::read(&path)).transpose()?;
        file.map(|file| Ok((Self::read(&file)?, file))).transpose()
    }

    /// The `--set` options of its run.
    pub fn overrides(&self) -> Result<Vec<Override>> {
        let unreadable =
            |cause| Error::new(format!("{FILE_NAME} has a bad override: {cause}")).help("run the study again");
        self.overrides.iter().map(|setting| setting.parse().map_err(unreadable)).collect()
    }

    /// Each file that its run wrote and hashed, other than the lock.
    pub fn files(&self) -> impl Iterator<Item = (String, Hash)> {
        let rendered = if let Rendered::Hashed(files) = &self.rendered { Some(files) } else { None };
        self.outputs.iter().chain(rendered.into_iter().flatten()).map(|(name, hash)| (name.clone(), *hash))
    }

    /// Whether its run went on to a later stage than `other`'s.
    pub fn is_fuller_than(&self, other: &Self) -> bool {
        other.until.is_some_and(|theirs| self.until.is_none_or(|own| own > theirs))
    }

    /// All that its run was given, under phrases that name each part.
    pub fn givens(&self) -> BTreeMap<String, Hash> {
        let parameters = self.parameters.iter().map(|(key, value)| (format!("`{key}`"), Hash::of(&value.to_string())));
        let tools = self.tools.iter().map(|(tool, hash)| (format!("the outcomes of {tool}"), *hash));
        let files = self.inputs.iter().map(|(name, hash)| (format!("the file {name}"), *hash));
        parameters.chain(tools).chain(files).collect()
    }

    /// What differs between the inputs of its run and those of `other`'s, in phrases.
    pub fn changes(&self, other: &Self) -> Vec<String> {
        let bugs =
            |lock: &Self| lock.bugs.iter().map(|(id, bug)| (format!("the bug {id}"), Hash::of(&bug.source))).collect();
        let mut changes = [differing(&self.givens(), &other.givens()), differing(&bugs(self), &bugs(other))].concat();
        let keys = |lock: &Self| Vec::from_iter(lock.bugs.values().map(|bug| bug.key));
        changes.extend((changes.is_empty() && keys(self) != keys(other)).then(|| "a bug's ranking".to_owned()));
        changes
            .extend((changes.is_empty() && self.overrides != other.overrides).then(|| "the --set options".to_owned()));
        changes.extend((self.eapr != other.eapr).then(|| "the version of eapr".to_owned()));
        changes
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
                .help("name the lock file of a run that reached the projection, such as one in `earlier-run` beside it")
        })
    }
}

/// Every parameter that a result depends on, defaults included, under its dotted key.
pub fn parameters(pipeline: &Pipeline) -> toml::Table {
    const NOT_PARAMETERS: [&str; 9] =
        ["version", "extends", "cache", "freeze", "benchmark", "results", "tool", "claim", "sweep"];
    // Through text, which orders the keys of a list's tables as a lock file that is read back has them.
    let text = toml::to_string(pipeline).expect("a pipeline that was read as TOML can be written as TOML");
    let mut table: toml::Table = text.parse().expect("what was written as TOML can be read");
    table.retain(|key, _| !NOT_PARAMETERS.contains(&key));
    flatten(&table).into_iter().map(|setting| (setting.key, setting.value)).collect()
}

/// The names that only one side has, or whose hashes differ.
pub fn differing(before: &BTreeMap<String, Hash>, after: &BTreeMap<String, Hash>) -> Vec<String> {
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    let changed = after.keys().filter(|name| before.get(*name) != after.get(*name));
    changed.chain(removed).cloned().collect()
}
