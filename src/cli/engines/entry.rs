//! What the table of engines knows of each.

use std::path::Path;
use std::time::Duration;

use clap::{ArgMatches, Command};
use eapr_base::{BadParameter, Result};
use eapr_llm::Server;
use eapr_repair::{DeclaredTool, Engine};
use toml::de::ValueDeserializer;

use super::model::ModelArgs;

pub type ReadSettings = fn(ValueDeserializer) -> Result<toml::Value, toml::de::Error>;
pub type FromFlags = fn(&ArgMatches, &ModelArgs, &Path) -> Result<Box<dyn Engine>>;
pub type FromTool = fn(&DeclaredTool, &Path, Option<&Server>) -> Result<Box<dyn Engine>, BadParameter>;

pub struct EngineEntry {
    /// As in `--engine NAME` and `engine = "NAME"`.
    pub name: &'static str,
    pub about: &'static str,
    /// Raising it retires the engine's recorded attempts.
    pub version: u32,
    /// Of a tool that declares none.
    pub time_limit: Duration,
    /// Adds its own options to `eapr repair`.
    pub flags: fn(Command) -> Command,
    /// From those options, the language model that is named and the cache's folder.
    pub from_flags: FromFlags,
    /// Reads its `[tool.NAME]` table, if it has one, and fills in the defaults.
    pub settings: Option<ReadSettings>,
    /// From a `[[tool]]`, the study's folder and the server for language models.
    pub from_tool: FromTool,
}
