//! The pipeline's `[[features]]` and `[[step]]`: a user's own columns and commands.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use eapr_base::BadParameter;
use serde::{Deserialize, Serialize};

use crate::stages::Pipeline;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredFeatures {
    pub table: Option<String>,
    /// In place of a table: a command that is run for each bug, and its name.
    pub command: Vec<String>,
    pub name: String,
    /// What the command needs, beyond the files that its arguments name.
    pub files: Vec<String>,
    /// The columns that no learner may see.
    pub describing: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredStep {
    pub name: String,
    pub command: Vec<String>,
    /// Outputs of the study, or of earlier steps.
    pub reads: Vec<String>,
    /// What the command needs, beyond the files that its arguments name.
    pub files: Vec<String>,
    pub writes: Vec<String>,
    /// Each stands for its `{name}` in the command.
    pub params: BTreeMap<String, toml::Value>,
    /// Those of its figures that a sweep should minimise.
    pub lower_is_better: Vec<String>,
}

impl Pipeline {
    /// The features that a command makes, and no table holds.
    pub(crate) fn feature_commands(&self) -> impl Iterator<Item = &DeclaredFeatures> {
        self.features.iter().filter(|features| features.table.is_none())
    }

    pub(crate) fn has_own_commands(&self) -> bool {
        !self.steps.is_empty() || self.feature_commands().next().is_some()
    }
}

impl DeclaredFeatures {
    /// Where a command's values lie among the outputs.
    pub fn output_name(&self) -> String {
        format!("features/{}.csv", self.name)
    }

    pub(super) fn check(&self, earlier: &[Self]) -> Result<(), BadParameter> {
        if self.table.is_some() != self.command.is_empty() {
            let help =
                "give one of them, as in table = \"mine.csv\" or command = [\"python3\", \"count.py\", \"{source}\"]";
            return Err(BadParameter::new("table", "features need either a table or a command", help));
        } else if self.table.is_some() {
            return Ok(());
        }
        check_name(&self.name, earlier.iter().map(|other| &other.name))?;
        check_inside("files", &self.files)
    }
}

impl DeclaredStep {
    /// Where a file that it writes lies among the outputs.
    pub fn output_name(&self, written: &str) -> String {
        format!("steps/{}/{}", self.name, written.trim_start_matches("./"))
    }

    /// The command, with its parameters filled in.
    pub fn arguments(&self) -> Vec<String> {
        let fill = |argument: String, (name, value): (&String, &toml::Value)| {
            argument.replace(&format!("{{{name}}}"), &value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        self.command.iter().map(|argument| self.params.iter().fold(argument.clone(), fill)).collect()
    }

    /// The arguments that may name a file of the user's, since they name none that the step reads or writes.
    pub fn possible_files(&self) -> Vec<String> {
        let is_output = |argument: &String| {
            self.reads
                .iter()
                .chain(&self.writes)
                .any(|name| name.trim_start_matches("./") == argument.trim_start_matches("./"))
        };
        self.arguments().into_iter().filter(|argument| !is_output(argument)).collect()
    }

    pub(super) fn check(&self, earlier: &[Self]) -> Result<(), BadParameter> {
        check_name(&self.name, earlier.iter().map(|other| &other.name))?;
        if self.command.is_empty() {
            return Err(BadParameter::new(
                "command",
                "a step needs a command",
                "add one, as in command = [\"python3\", \"plot.py\"]",
            ));
        }
        if let Some(idle) =
            self.params.keys().find(|name| !self.command.iter().any(|it| it.contains(&format!("{{{name}}}"))))
        {
            return Err(BadParameter::new(
                "params",
                format!("the command does not use `{idle}`"),
                format!("put `{{{idle}}}` in it"),
            ));
        }
        let named = [("reads", &self.reads), ("files", &self.files), ("writes", &self.writes)];
        let mut seen = Vec::new();
        for (key, paths) in named {
            check_inside(key, paths)?;
            for path in paths.iter().map(|path| path.trim_start_matches("./").to_lowercase()) {
                if seen.contains(&path) {
                    return Err(BadParameter::new(
                        key,
                        format!("`{path}` is named twice"),
                        "a step's files share one folder, so give each its own name",
                    ));
                }
                seen.push(path);
            }
        }
        Ok(())
    }
}

/// Whether `path` lies under the folder that it starts from.
pub fn is_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components().filter(|part| *part != Component::CurDir).peekable();
    parts.peek().is_some() && parts.all(|part| matches!(part, Component::Normal(_))) && !path.contains(['\\', ':'])
}

fn check_inside(key: &str, paths: &[String]) -> Result<(), BadParameter> {
    let Some(path) = paths.iter().find(|path| !is_inside(path)) else { return Ok(()) };
    Err(BadParameter::new(
        key,
        format!("`{path}` is not a path within the folder"),
        "give a relative path, with `/` and no `..`",
    ))
}

/// It becomes the name of a file.
fn check_name<'a>(name: &str, mut earlier: impl Iterator<Item = &'a String>) -> Result<(), BadParameter> {
    if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
        return Err(BadParameter::new(
            "name",
            "a command needs a name of letters, digits, `-` and `_`",
            "add one, as in name = \"ranks\"",
        ));
    }
    match earlier.any(|other| other.eq_ignore_ascii_case(name)) {
        true => Err(BadParameter::new("name", format!("`{name}` is declared twice"), "give each its own name")),
        false => Ok(()),
    }
}
