//! `eapr.lock`: the hash of every input and output of a study, and every parameter.

use std::collections::BTreeMap;

use eapr_base::error::{Error, Result};
use eapr_base::store::Hash;
use eapr_select::space::{Projection, Selection};
use eapr_tables::InputFile;
use serde::{Deserialize, Serialize};

use super::outputs::OutputFile;
use super::{Inputs, Provenance, Study};
use crate::pipeline::{Pipeline, flatten};
use crate::stages::Stage;

pub const FILE_NAME: &str = "eapr.lock";
pub const EAPR_VERSION: &str = env!("CARGO_PKG_VERSION");
const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by `eapr run`; `eapr verify` checks a study against it. Hashes are blake3.\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    version: u32,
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
    map: Option<MapText>,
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
struct MapText {
    selection: String,
    projection: String,
}

/// The map that a frozen study keeps.
#[derive(Serialize)]
pub struct FrozenMap {
    pub selection: Selection,
    pub projection: Projection,
}

impl Lock {
    pub fn new<'a>(study: &Study, outputs: impl IntoIterator<Item = &'a OutputFile>) -> Self {
        let inputs = &study.inputs;
        let rows: BTreeMap<_, _> = inputs.programs.iter().map(|bug| &bug.id).zip(&study.measured.rows).collect();
        let locked = |(place, id): (usize, &String)| {
            let tried =
                inputs.outcomes.tools.iter().filter_map(|tool| Some((&tool.tool, tool.attempts[place].as_ref()?)));
            let bug = LockedBug {
                source: rows.get(id).map(|row| row.source),
                key: rows.get(id).map(|row| row.key),
                outcomes: Hash::of(&tried.collect::<Vec<_>>()),
                features: study.data.as_ref().map(|data| Hash::of(data.table.row(place))),
            };
            (id.clone(), bug)
        };
        let map = study.selection.as_ref().zip(study.map.as_ref()).map(|(selection, map)| MapText {
            selection: serde_json::to_string(&**selection).expect("a selection has no maps"),
            projection: serde_json::to_string(&*map.projection).expect("a projection has no maps"),
        });
        let parameters = parameters(&study.file.pipeline);
        Self {
            version: FORMAT_VERSION,
            eapr: EAPR_VERSION.to_owned(),
            overrides: study
                .file
                .overrides
                .iter()
                .filter(|setting| setting.key != "cache")
                .map(ToString::to_string)
                .collect(),
            until: study.until,
            rendered: Vec::new(),
            parameters_hash: Hash::of(&parameters.to_string()),
            parameters,
            inputs: inputs.files.clone(),
            tools: tool_hashes(inputs),
            outputs: outputs.into_iter().map(|file| (file.name.clone(), Hash::of_bytes(&file.bytes))).collect(),
            map,
            bugs: inputs.ids.iter().enumerate().map(locked).collect(),
        }
    }

    pub fn read(file: &InputFile) -> Result<Self> {
        let text = eapr_base::text::text(&file.bytes).0;
        let unreadable = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            Error::new(format!("{}:{line}: this is not a lock file: {}", file.name, error.message().trim()))
                .help("name the eapr.lock that `eapr run` wrote, unedited")
        };
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = toml::from_str(&text).map_err(unreadable)?;
        if version > FORMAT_VERSION {
            let message =
                format!("{} has format version {version}, and this eapr reads up to {FORMAT_VERSION}", file.name);
            return Err(Error::new(message).help("upgrade eapr"));
        }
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
}

impl FrozenMap {
    pub fn of_lock(file: &InputFile) -> Result<Self> {
        let frozen = Lock::read(file)?.map.and_then(|map| {
            Some(Self {
                selection: serde_json::from_str(&map.selection).ok()?,
                projection: serde_json::from_str(&map.projection).ok()?,
            })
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

pub fn tool_hashes(inputs: &Inputs) -> BTreeMap<String, Hash> {
    let hash = |tool: &eapr_tables::ToolOutcomes| {
        let tried = inputs.ids.iter().zip(&tool.attempts).filter(|(_, attempt)| attempt.is_some());
        Hash::of(&tried.collect::<Vec<_>>())
    };
    inputs.outcomes.tools.iter().map(|tool| (tool.tool.clone(), hash(tool))).collect()
}
