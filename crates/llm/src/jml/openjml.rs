//! OpenJML, where the user has it. It reads all of JML, and tries to prove the method against it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use eapr_base::{Error, Result, process, text, write_atomically};
use eapr_jvm::Project;

const LIMIT: Duration = Duration::from_secs(300);
const MALFORMED: i32 = 1;
const UNPROVED: i32 = 6;

/// One annotated file, ready to be checked.
pub struct OpenJml<'a> {
    program: PathBuf,
    scratch: tempfile::TempDir,
    file: &'a str,
    method: &'a str,
    classpath: OsString,
}

impl<'a> OpenJml<'a> {
    pub fn new(program: &Path, project: &Project, path: &'a str, annotated: &str, method: &'a str) -> Result<Self> {
        let scratch = tempfile::tempdir().map_err(Error::temporary)?;
        let file = path.rsplit('/').next().unwrap_or(path);
        write_atomically(&scratch.path().join(file), annotated.as_bytes()).map_err(Error::of_environment)?;
        let entries = std::iter::once(project.classes_folder()).chain(project.libraries().iter().cloned());
        // It runs in the scratch folder, so that its messages, which go into prompts, name no temporary path.
        let program = match program.components().count() {
            1 => program.to_owned(),
            _ => std::path::absolute(program).map_err(|error| Error::io(program, error))?,
        };
        Ok(Self { program, scratch, file, method, classpath: std::env::join_paths(entries).unwrap_or_default() })
    }

    /// What is wrong with the annotations' syntax, names or types, if anything.
    pub fn errors(&self) -> Result<Option<Vec<String>>> {
        self.complaints(&["--check"], MALFORMED, "error:")
    }

    /// What the prover could not establish, if anything.
    pub fn unproved(&self) -> Result<Option<Vec<String>>> {
        self.complaints(&["--esc", &format!("--method={}", self.method)], UNPROVED, "verify:")
    }

    fn complaints(&self, options: &[&str], status: i32, mark: &str) -> Result<Option<Vec<String>>> {
        let log = self.scratch.path().join("log");
        let mut command = Command::new(&self.program);
        command.current_dir(self.scratch.path()).args(options).arg("-cp").arg(&self.classpath).arg(self.file);
        let ended = process::run(&mut command, &log, LIMIT)?;
        let printed = text(&fs::read(&log).map_err(Error::temporary)?).0.into_owned();
        match ended.and_then(|ended| ended.code()) {
            Some(0) => Ok(None),
            Some(code) if code == status && printed.contains(mark) => {
                Ok(Some(printed.lines().filter_map(|line| Some(line.split_once(mark)?.1.trim().to_owned())).collect()))
            }
            _ => Err(Error::environment(format!("`{} {}` failed: {printed:.500}", self.program.display(), options[0]))
                .help("check that OpenJML and its prover run, or leave out --openjml to use the built-in checker")),
        }
    }
}
