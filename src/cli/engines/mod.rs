//! The table of repair engines. `eapr repair`, `eapr attempt` and the pipeline file reach an engine only through it.

mod adaptive;
mod entry;
mod llm;
mod model;

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{ArgMatches, Command};
use eapr_base::{BadParameter, Error, Result};
use eapr_llm::Server;
use eapr_repair::{CommandEngine, DeclaredTool, Engine, RepairTool, parse_duration};
use entry::EngineEntry;
pub use llm::has_prices;
pub use model::{HEADING as MODEL_HEADING, ModelArgs, ServerArgs};
use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// The first is the default.
const ENGINES: &[EngineEntry] = &[adaptive::ENTRY, llm::ENTRY];

/// The built-in repairer, which needs no declaration.
pub const BUILT_IN_NAME: &str = "eapr";

/// `--engine`, and the options of every engine.
pub struct EngineArgs(ArgMatches);

impl EngineArgs {
    /// `cache` is the cache's folder.
    pub fn engine(&self, model: &ModelArgs, cache: &Path) -> Result<Box<dyn Engine>> {
        let chosen = self.0.get_one::<String>("engine").and_then(|name| named(name)).unwrap_or(&ENGINES[0]);
        self.refuse_others(Some(chosen.name))?;
        (chosen.from_flags)(&self.0, model, cache)
    }

    /// The files that the engines' options name.
    pub fn files(&self) -> Vec<PathBuf> {
        let command = ENGINES.iter().fold(Command::new("engines"), |command, entry| (entry.flags)(command));
        let path = |flag: &clap::Arg| self.0.try_get_one::<PathBuf>(flag.get_id().as_str()).ok()?.cloned();
        command.get_arguments().filter_map(path).collect()
    }

    /// An option of an engine that does not run would be lost.
    pub fn refuse_others(&self, chosen: Option<&str>) -> Result<()> {
        for EngineEntry { name, flags, .. } in ENGINES.iter().filter(|entry| Some(entry.name) != chosen) {
            let mut command = flags(Command::new(name).disable_help_flag(true));
            command.build();
            let is_given = |flag: &&clap::Arg| {
                let values = self.0.get_raw(flag.get_id().as_str());
                values.is_some_and(|values| values.ne(flag.get_default_values().iter().map(|value| value.as_os_str())))
            };
            if let Some(flag) = command.get_arguments().find(is_given).and_then(clap::Arg::get_long) {
                return Err(Error::new(format!("--{flag} is an option of the {name} engine, which is not used"))
                    .help(format!("leave it out, or use --engine {name}")));
            }
        }
        Ok(())
    }
}

impl clap::Args for EngineArgs {
    fn augment_args(command: Command) -> Command {
        let names = Vec::from_iter(ENGINES.iter().map(|entry| PossibleValue::new(entry.name).help(entry.about)));
        let engine = clap::arg!(--engine <NAME> "What writes the candidates").value_parser(names);
        let engine = engine.default_value(ENGINES[0].name).conflicts_with("portfolio");
        ENGINES.iter().fold(command.arg(engine), |command, entry| (entry.flags)(command))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for EngineArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}

/// The `[[tool]]` tables of a pipeline file's `text`, with their defaults filled in. An error has its place in `text`.
pub fn read_tools(text: &str) -> Result<Vec<toml::Table>, toml::de::Error> {
    let read = |mut tool: toml::Spanned<DeValue>| {
        let mut settings = toml::Table::new();
        for entry in ENGINES {
            if let (DeValue::Table(table), Some(read)) = (tool.get_mut(), entry.settings)
                && let Some(own) = table.remove(entry.name)
            {
                settings.insert(entry.name.into(), read(own.into())?);
            }
        }
        Ok(DeclaredTool { settings, ..DeclaredTool::deserialize(ValueDeserializer::from(tool))? }.table())
    };
    match DeTable::parse(text)?.into_inner().remove("tool") {
        Some(tools) if tools.get_ref().is_array() => {
            tools.get_ref().as_array().into_iter().flatten().cloned().map(read).collect()
        }
        // This gives the usual error for a value of the wrong type.
        Some(other) => Vec::deserialize(ValueDeserializer::from(other)),
        None => Ok(Vec::new()),
    }
}

/// The tool of a table from [`read_tools`], checked. `study` is the folder of the pipeline file.
pub fn tool(table: &toml::Table, study: &Path, server: Option<&Server>) -> Result<RepairTool, BadParameter> {
    let (settings, common): (toml::Table, toml::Table) =
        table.clone().into_iter().partition(|(key, _)| named(key).is_some());
    let declared = DeclaredTool { settings, ..common.try_into().expect("`read_tools` wrote the table from a tool") };
    declared.check()?;
    let (engine, version, limit) = match &declared.engine {
        Some(name) => {
            let names = Vec::from_iter(ENGINES.iter().map(|entry| entry.name)).join("\" or \"");
            let unknown = || {
                BadParameter::new("engine", format!("there is no engine called `{name}`"), format!("use \"{names}\""))
            };
            let entry = named(name).ok_or_else(unknown)?;
            ((entry.from_tool)(&declared, study, server)?, Some(entry.version), entry.time_limit)
        }
        None => (
            Box::new(CommandEngine { tool: declared.clone(), study: study.into() }) as _,
            None,
            CommandEngine::TIME_LIMIT,
        ),
    };
    let limit = declared.time_limit.as_deref().and_then(parse_duration).unwrap_or(limit);
    Ok(RepairTool { declared, engine, version, limit })
}

pub fn built_in_tool() -> toml::Table {
    DeclaredTool { name: BUILT_IN_NAME.into(), engine: Some(ENGINES[0].name.into()), ..DeclaredTool::default() }.table()
}

fn named(name: &str) -> Option<&'static EngineEntry> {
    ENGINES.iter().find(|entry| entry.name == name)
}
