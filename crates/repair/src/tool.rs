//! A repair tool as the pipeline file declares it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use eapr_base::{BadParameter, Result, nearest};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::engine::{Engine, Repair, RepairTask};

pub(super) const PLACEHOLDERS: [&str; 12] = [
    "project",
    "study",
    "bug",
    "source_roots",
    "test_roots",
    "classes",
    "relative_classes",
    "classpath",
    "failing",
    "jdk",
    "seconds",
    "minutes",
];

/// `${HOME}` is a shell's business, and is left alone.
pub(super) static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\$?)\{([a-z_]+)\}").unwrap());

/// A declared tool, ready to run.
pub struct RepairTool {
    pub declared: DeclaredTool,
    pub engine: Box<dyn Engine>,
    /// A built-in engine's. It is part of the name of each attempt's record.
    pub version: Option<u32>,
    pub limit: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredTool {
    pub name: String,
    /// A program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// In place of a command.
    pub engine: Option<String>,
    pub time_limit: Option<String>,
    /// For an engine: a limit that, unlike a time, gives the same outcome on any machine.
    pub max_candidates: Option<usize>,
    /// A pattern for the files that it writes, in its copy of the project: diffs, or patched Java files.
    pub patches: Option<String>,
    /// If those files are JSON, the dotted path to their diffs.
    pub field: Option<String>,
    /// Regular expressions for what it prints of its cost. The first group of the last match is the amount.
    pub tokens_pattern: Option<String>,
    pub money_pattern: Option<String>,
    /// Tables such as `[tool.llm]`, each named after the engine that reads it.
    #[serde(skip)]
    pub settings: toml::Table,
}

/// A time above zero, such as `90s` or `2h`; a bare number is seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);
    let bare = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero()).map(|time| time.min(CENTURY))
}

impl RepairTool {
    /// Gives the tool its own limit from now, or the task's if that is less.
    pub fn attempt(&self, task: &RepairTask) -> Result<Repair> {
        let limit = Some(task.limit.map_or(self.limit, |limit| limit.min(self.limit)));
        self.engine.repair(&RepairTask { start: Instant::now(), limit, ..*task })
    }
}

impl DeclaredTool {
    /// Without the keys that are unset, so that a new key leaves old records valid.
    pub fn table(&self) -> toml::Table {
        let mut table = toml::Table::try_from(self).expect("a declaration was read from TOML");
        table.extend(self.settings.clone());
        table
    }

    /// The rules that hold for every engine.
    pub fn check(&self) -> Result<(), BadParameter> {
        let bad = |key: &str, message: &str, help: &str| Err(BadParameter::new(key, message, help));
        if self.name.trim().is_empty() {
            return bad("name", "a tool needs a name", "add one, as in name = \"jKali\"");
        }
        if self.command.is_empty() == self.engine.is_none() {
            let help =
                "give one of them, as in command = [\"java\", \"-jar\", \"{study}/tool.jar\"] or engine = \"adaptive\"";
            return bad("command", &format!("the tool {} needs either a command or an engine", self.name), help);
        }
        if self.time_limit.as_deref().is_some_and(|limit| parse_duration(limit).is_none()) {
            return bad("time_limit", "this is not a time above zero", "write it as \"90s\", \"10m\" or \"2h\"");
        }
        if let Some(key) = self.settings.keys().find(|&key| Some(key) != self.engine.as_ref()) {
            return bad(key, "only the engine of that name reads this", &format!("add engine = \"{key}\""));
        }
        if self.engine.is_some() && (self.patches.is_some() || self.field.is_some()) {
            return bad("engine", "an engine writes no files of patches", "remove `patches` and `field`");
        }
        if self.engine.is_none() && self.max_candidates.is_some() {
            return bad("max_candidates", "eapr cannot count a command's candidates", "use `time_limit`");
        }
        if let Some(Err(error)) = self.patches.as_deref().map(glob::Pattern::new) {
            return bad(
                "patches",
                &format!("this is not a file pattern: {}", error.msg),
                "write it as \"out/**/*.diff\"",
            );
        }
        for (key, pattern) in [("tokens_pattern", &self.tokens_pattern), ("money_pattern", &self.money_pattern)] {
            let Some(pattern) = pattern else { continue };
            if self.engine.is_some() {
                return bad(key, "an engine prints nothing to match", "remove this key");
            } else if !Regex::new(pattern).is_ok_and(|pattern| pattern.captures_len() > 1) {
                let help = "put the amount in brackets, as in 'Total: ([0-9.,]+)'";
                return bad(key, "this is not a regular expression with a group", help);
            }
        }
        if self.field.is_some() && self.patches.is_none() {
            return bad(
                "field",
                "a field needs a JSON file to be in",
                "name the file, as in patches = \"output.json\"",
            );
        }
        let in_command = self.command.iter().map(|argument| ("command", argument));
        for (key, text) in in_command.chain(self.patches.iter().map(|pattern| ("patches", pattern))) {
            let names = PLACEHOLDER.captures_iter(text).filter(|found| found[1].is_empty());
            if let Some(name) = names.map(|found| found[2].to_owned()).find(|name| !PLACEHOLDERS.contains(&&**name)) {
                let all = || format!("use one of {{{}}}", PLACEHOLDERS.join("}, {"));
                let help = nearest(&name, PLACEHOLDERS).map_or_else(all, |near| format!("did you mean `{{{near}}}`?"));
                return bad(key, &format!("`{{{name}}}` stands for nothing"), &help);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_declaration_names_its_key() {
        let fault = |text: &str| toml::from_str::<DeclaredTool>(text).unwrap().check().err().map(|bad| bad.key);
        assert_eq!(fault("name='a'\ncommand=['sh', '-c', 'x ${home} {}', '{project}']\ntime_limit='90'"), None);
        for (text, key) in [
            ("command=['a']", "name"),
            ("name='a'", "command"),
            ("name='a'\ncommand=['a']\nengine='adaptive'", "command"),
            ("name='a'\ncommand=['{projet}']", "command"),
            ("name='a'\ncommand=['a']\ntime_limit='0s'", "time_limit"),
            ("name='a'\ncommand=['a']\npatches='a['", "patches"),
            ("name='a'\ncommand=['a']\nfield='patch'", "field"),
            ("name='a'\ncommand=['a']\nmoney_pattern='cost'", "money_pattern"),
        ] {
            assert_eq!(fault(text).as_deref(), Some(key), "{text}");
        }
    }
}
