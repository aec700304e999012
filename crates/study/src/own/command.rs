//! A user's command. It runs in a new folder that holds only what it is known to read, so its key misses nothing there.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use eapr_base::{Error, Result, process, text};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::nodes::Stored;

const SHOWN_LINES: usize = 5;

#[derive(Clone, Serialize)]
pub struct OwnCommand {
    /// What messages call it, such as `the step plot`.
    #[serde(skip)]
    pub title: String,
    #[serde(rename = "its command")]
    pub arguments: Vec<String>,
    /// By their paths in its folder.
    #[serde(serialize_with = "by_name")]
    pub files: BTreeMap<String, Stored<Vec<u8>>>,
}

fn by_name<S: Serializer>(files: &BTreeMap<String, Stored<Vec<u8>>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(files.iter().map(|(name, bytes)| (format!("the file {name}"), bytes)))
}

impl OwnCommand {
    /// Runs it in `folder`, and gives the JSON object that it printed last on a line of its own, if any.
    pub fn run(&self, folder: &Path, fill: impl Fn(&str) -> String) -> Result<Option<Map<String, Value>>> {
        self.files.iter().try_for_each(|(name, bytes)| put(folder, name, bytes))?;
        let program = &self.arguments[0];
        let mut command = match self.files.contains_key(program) && program.contains('/') {
            true => Command::new(make_runnable(&folder.join(program))?),
            false => Command::new(program),
        };
        command.args(self.arguments[1..].iter().map(|argument| fill(argument))).current_dir(folder);
        let log = tempfile::NamedTempFile::new().map_err(Error::temporary)?;
        let status = process::run(&mut command, log.path(), Duration::MAX)?;
        let printed = text(&fs::read(log.path()).map_err(Error::temporary)?).0.into_owned();
        if let Some(status) = status.filter(|status| !status.success()) {
            let last = Vec::from_iter(printed.trim_end().lines().rev().take(SHOWN_LINES));
            let tail: String = last.iter().rev().map(|line| format!("\n  {line:.300}")).collect();
            return Err(Error::new(format!("{} failed ({status}){tail}", self.title))
                .help("it runs in a new folder, with only the files that its arguments, `files` and `reads` name"));
        }
        Ok(printed
            .lines()
            .rev()
            .filter(|line| line.trim_start().starts_with('{'))
            .find_map(|line| serde_json::from_str(line).ok()))
    }
}

/// Writes a file under a temporary `folder`.
pub fn put(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(name);
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes)).map_err(Error::temporary)
}

fn make_runnable(path: &Path) -> Result<&Path> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).map_err(Error::temporary)?;
    Ok(path)
}
