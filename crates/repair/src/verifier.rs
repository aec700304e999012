//! The user's own build, as the last check of a patch.

use std::process::Command;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

use eapr_base::{Error, Result, Store, process, text};
use eapr_jvm::{Patch, Project, copy_project};

use super::launched::{program, tail};

const TIME_LIMIT: Duration = Duration::from_secs(3600);
/// What only a shell would understand.
const OPERATORS: [&str; 8] = ["&&", "||", "|", ";", "&", ">", ">>", "<"];
const REMEDY: &str = "check the program of --verify; a relative path starts at the project's folder";

/// A program and its arguments.
#[derive(Clone, Debug)]
pub struct VerifyCommand(Vec<String>);

pub struct Verifier {
    command: VerifyCommand,
    /// Each patch that it has judged, with why it was refused.
    verdicts: Mutex<Vec<(Patch, Option<String>)>>,
}

impl FromStr for VerifyCommand {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let words = shlex::split(line).ok_or("a quote is not closed")?;
        match words.iter().find(|word| OPERATORS.contains(&word.as_str())) {
            Some(word) => Err(format!("no shell runs the command, so `{word}` means nothing; put it in a script")),
            None if words.is_empty() => Err("name a program, as in --verify 'mvn -B test'".into()),
            None => Ok(Self(words)),
        }
    }
}

impl Verifier {
    /// A program that is absent is an error now, and not after the search.
    pub fn new(command: VerifyCommand, project: &Project) -> Result<Self> {
        let named = &command.0[0];
        if process::on_path(&program(named, &project.folder).to_string_lossy()).is_none() {
            return Err(Error::new(format!("there is no program {named}")).help(REMEDY));
        }
        Ok(Self { command, verdicts: Mutex::default() })
    }

    /// Runs the command once for each patch, in a patched copy of the project.
    pub fn accepts(&self, patch: &Patch, project: &Project, store: &Store, note: &dyn Fn(&str)) -> Result<bool> {
        let mut verdicts = self.verdicts.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some((_, refusal)) = verdicts.iter().find(|(known, _)| known == patch) {
            return Ok(refusal.is_none());
        }
        let refusal = self.refusal(patch, project, store)?;
        refusal.iter().for_each(|why| note(&format!("--verify refuses a patch of {}: {why}", patch.files[0].path)));
        verdicts.push((patch.clone(), refusal.clone()));
        Ok(refusal.is_none())
    }

    pub fn refused(&self) -> usize {
        self.verdicts.lock().map_or(0, |verdicts| verdicts.iter().filter(|(_, refusal)| refusal.is_some()).count())
    }

    fn refusal(&self, patch: &Patch, project: &Project, store: &Store) -> Result<Option<String>> {
        let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
        let [copy, log] = ["project", "log"].map(|name| scratch.path().join(name));
        copy_project(&project.folder, &copy, store.folder())?;
        patch.write_into(&copy, project)?;
        let mut command = Command::new(program(&self.command.0[0], &copy));
        command.args(&self.command.0[1..]).current_dir(&copy).env("JAVA_HOME", project.jdk_home());
        process::hide_copies_of_key(&mut command);
        let status = process::run(&mut command, &log, TIME_LIMIT).map_err(|error| match error.kind() {
            eapr_base::ErrorKind::Interrupted => error,
            _ => error.help(REMEDY),
        })?;
        let printed = tail(&log).map_err(Error::temporary)?;
        let last = text(&printed).0.lines().rfind(|line| !line.trim().is_empty()).map(|line| format!(": {line:.200}"));
        Ok(match status {
            Some(status) if status.success() => None,
            Some(status) => Some(format!("{status}{}", last.unwrap_or_default())),
            None => Some("it did not end within an hour".into()),
        })
    }
}
