//! What a tool is made of: its declaration, and the files that its command names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use eapr_base::{Conditions, Hash, process};

use crate::tool::{DeclaredTool, RepairTool};

/// The endings of files that are run, and so are never a tool's output.
const PROGRAMS: [&str; 7] = ["jar", "class", "py", "sh", "js", "rb", "pl"];

pub struct ToolFiles {
    /// Part of the name of each of its records, so the way in which it is hashed must never change.
    pub fingerprint: Hash,
    pub conditions: Conditions,
    /// The conditions that may turn out to be the tool's own log or output.
    data_files: BTreeMap<String, (PathBuf, Option<SystemTime>)>,
}

impl ToolFiles {
    /// `study` is the folder of the pipeline file.
    pub fn of(tool: &RepairTool, study: &Path) -> Self {
        let (mut conditions, mut data_files) = (Conditions::default(), BTreeMap::new());
        let command = &tool.declared.command;
        if let Some(program) = command.first().map(|program| program.replace("{study}/", "./")) {
            let is_path = program.contains(std::path::is_separator);
            let path = if is_path { Some(study.join(program)) } else { process::on_path(&program) };
            conditions.set("the tool's program", path.and_then(|path| Hash::of_file(&path)));
        }
        for (place, pair) in command.windows(2).enumerate() {
            let is_classpath = ["-cp", "-classpath", "--class-path"].contains(&pair[0].as_str());
            for (part, path) in paths_in(&pair[1], study).enumerate() {
                let name = format!("file {} of the tool's argument {}", part + 1, place + 1);
                match path.parent().filter(|_| path.ends_with("*")) {
                    Some(folder) => conditions.set(&name, hash_programs(folder, 1)),
                    None if path.is_dir() && is_classpath => conditions.set(&name, hash_programs(&path, usize::MAX)),
                    None if path.is_file() => {
                        conditions.set(&name, Hash::of_file(&path));
                        data_files.extend((!is_program(&path)).then(|| (name, (path.clone(), modified(&path)))));
                    }
                    None => {}
                }
            }
        }
        Self { fingerprint: fingerprint(tool, study), conditions, data_files }
    }

    /// The conditions of an attempt that has just ended. A file that changed as the tool ran is its output.
    pub fn after_running(&self) -> Conditions {
        let mut conditions = self.conditions.clone();
        conditions.0.retain(|name, _| self.data_files.get(name).is_none_or(|(path, before)| modified(path) == *before));
        conditions
    }
}

/// The absolute paths and the study's files in an argument, which may be a list, an option or a script.
fn paths_in(argument: &str, study: &Path) -> impl Iterator<Item = PathBuf> {
    let is_separator =
        |letter: char| letter.is_whitespace() || "=,;'\"".contains(letter) || letter == ':' && !cfg!(windows);
    let whole = Some(argument).filter(|whole| whole.contains(is_separator));
    argument.split(is_separator).chain(whole).filter_map(|word| match word.strip_prefix("{study}/") {
        Some(inside) => Some(study.join(inside)),
        None => Some(PathBuf::from(word)).filter(|path| path.is_absolute() && !word.starts_with("/proc/")),
    })
}

fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|end| PROGRAMS.iter().any(|program| end == *program))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

fn hash_programs(folder: &Path, depth: usize) -> Option<Hash> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    let hashes: Vec<_> = entries.filter(|entry| is_program(entry.path())).map(|it| Hash::of_file(it.path())).collect();
    (!hashes.is_empty()).then(|| Hash::of(&hashes))
}

/// The declaration, and the content of each file of the study that the command names.
fn fingerprint(tool: &RepairTool, study: &Path) -> Hash {
    let named = tool.declared.command.iter().enumerate().flat_map(|(place, argument)| {
        let program = (place == 0 && argument.contains('/')).then_some(&**argument);
        let in_study = argument.split("{study}/").skip(1).filter_map(|rest| rest.split([':', ';']).next());
        program.into_iter().chain(in_study)
    });
    let relative = named.filter(|path| Path::new(path).is_relative());
    let files: Vec<_> = relative.filter_map(|path| Hash::of_file(&study.join(path))).collect();
    let declaration = DeclaredTool { time_limit: None, ..tool.declared.clone() }.table().to_string();
    Hash::of(&(declaration, tool.limit, tool.version, files))
}
