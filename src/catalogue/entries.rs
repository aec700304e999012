//! `datasets/tools.toml`, as one entry for each tool.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// What is known of one tool. It is also the JSON of `eapr tools`.
#[derive(Serialize)]
pub struct CatalogueEntry {
    pub name: String,
    pub does: String,
    pub repository: String,
    /// The one whose source was read.
    pub revision: String,
    /// The JDKs that it runs on, in words.
    pub jdk: String,
    /// The newest Java that a project may be written for, if that is known.
    pub newest_java: Option<u32>,
    /// Whether it runs only tests for JUnit 3 and 4.
    pub needs_old_junit: bool,
    pub setup: String,
    pub notes: Vec<String>,
    pub checked: Checked,
    /// What the block was run on, and what came of it.
    pub trial: Option<String>,
    /// Its `[[tool]]` table.
    pub block: String,
}

/// How far a block has been shown to work.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checked {
    RealBug,
    /// With scripted replies in place of a language model.
    Scripted,
    #[default]
    NotRun,
}

pub fn catalogue() -> &'static [CatalogueEntry] {
    static ENTRIES: LazyLock<Vec<CatalogueEntry>> = LazyLock::new(|| {
        let file: CatalogueFile = toml::from_str(include_str!("../../datasets/tools.toml")).expect("a test reads it");
        file.program.iter().flat_map(|program| program.tool.iter().map(|tool| program.entry(tool))).collect()
    });
    &ENTRIES
}

/// In any letter case.
pub fn entry_named(name: &str) -> Option<&'static CatalogueEntry> {
    catalogue().iter().find(|entry| entry.name.eq_ignore_ascii_case(name.trim()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogueFile {
    program: Vec<ToolProgram>,
}

/// One program may hold several tools, as its modes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolProgram {
    repository: String,
    revision: String,
    jdk: String,
    newest_java: Option<u32>,
    needs_old_junit: bool,
    setup: String,
    notes: Vec<String>,
    block: String,
    tool: Vec<ToolMode>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolMode {
    name: String,
    #[serde(default)]
    mode: String,
    does: String,
    note: Option<String>,
    #[serde(default)]
    checked: Checked,
    trial: Option<String>,
}

impl ToolProgram {
    fn entry(&self, tool: &ToolMode) -> CatalogueEntry {
        CatalogueEntry {
            name: tool.name.clone(),
            does: tool.does.clone(),
            repository: self.repository.clone(),
            revision: self.revision.clone(),
            jdk: self.jdk.clone(),
            newest_java: self.newest_java,
            needs_old_junit: self.needs_old_junit,
            setup: self.setup.clone(),
            notes: self.notes.iter().chain(&tool.note).cloned().collect(),
            checked: tool.checked,
            trial: tool.trial.clone(),
            block: self.block.replace("$NAME", &tool.name).replace("$MODE", &tool.mode),
        }
    }
}
