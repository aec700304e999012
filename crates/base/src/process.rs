//! The one way to start a process. No child sees the key of a model's server unless it is handed it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::error::{Error, Result};
use crate::interrupt;
use crate::text::text;

pub const POLL: Duration = Duration::from_millis(20);

/// It holds the key of a model's server, which no test or tool should see or log.
pub const KEY_VARIABLE: &str = "EAPR_LLM_KEY";

/// A child and all that it starts, which end when this is dropped.
pub struct ProcessGroup(Box<dyn ChildWrapper>);

impl ProcessGroup {
    pub fn spawn(mut command: Command) -> Result<Self> {
        hide_key(&mut command);
        let mut wrapped = CommandWrap::from(command);
        #[cfg(unix)]
        wrapped.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        wrapped.wrap(process_wrap::std::JobObject);
        wrapped.spawn().map(Self).map_err(|error| cannot_start(wrapped.command(), &error))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.0.stdin().take()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Each of these fails only if the process has already ended.
        let _ = self.0.start_kill();
        let _ = self.0.inner_mut().start_kill();
        let _ = self.0.wait();
    }
}

/// Runs `command` with both its outputs in the file `log`. `None` means that it passed `limit`.
pub fn run(command: &mut Command, log: &Path, limit: Duration) -> Result<Option<ExitStatus>> {
    let io = |error| Error::io(log, error);
    let file = File::create(log).map_err(io)?;
    if cfg!(windows) {
        let path = std::env::var_os("PATH").unwrap_or_default();
        name_windows_script(command, std::env::split_paths(&path));
    }
    command.stdin(Stdio::null()).stdout(file.try_clone().map_err(io)?).stderr(file);
    let mut group = ProcessGroup::spawn(std::mem::replace(command, Command::new("")))?;
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = group.0.try_wait().map_err(io)? {
            return Ok(Some(status));
        }
        interrupt::check()?;
        std::thread::sleep(POLL);
    }
    Ok(None)
}

/// Runs a helper such as `javac`, and returns all that it printed: as `Err` inside if it failed.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    const LIMIT: Duration = Duration::from_secs(1800);
    let log = tempfile::NamedTempFile::new().map_err(Error::temporary)?;
    let status = run(command, log.path(), LIMIT)?;
    let printed = text(&fs::read(log.path()).map_err(Error::temporary)?).0.into_owned();
    Ok(if status.is_some_and(|status| status.success()) { Ok(printed) } else { Err(printed) })
}

/// Runs a client such as `git` or `sbatch`, and returns its answer, or as `Err` inside its complaint.
///
/// It stays in eapr's own process group, so that it can ask for a passphrase and Ctrl-C reaches it.
pub fn ask(command: &mut Command) -> Result<Result<String, String>> {
    hide_key(command);
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_start(command, &error))?;
    let said = |bytes| text(bytes).0.into_owned();
    Ok(if output.status.success() { Ok(said(&output.stdout)) } else { Err(said(&output.stderr)) })
}

/// Where the `PATH` has `name`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which_global(name).ok()
}

/// Windows adds only `.exe` to a program's name, and `mvn` or `./gradlew` is a script there.
fn name_windows_script(command: &mut Command, path: impl Iterator<Item = PathBuf>) {
    let program = Path::new(command.get_program());
    let is_bare = program.components().count() == 1;
    let places: Vec<_> = if is_bare { path.map(|folder| folder.join(program)).collect() } else { vec![program.into()] };
    let mut files = places.iter().flat_map(|place| ["exe", "cmd", "bat"].map(|end| place.with_added_extension(end)));
    let Some(found) = files.find(|file| file.is_file()) else { return };
    let mut named = Command::new(found);
    named.args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => named.env(name, value),
            None => named.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        named.current_dir(folder);
    }
    *command = named;
}

fn hide_key(command: &mut Command) {
    if !command.get_envs().any(|(name, _)| name == KEY_VARIABLE) {
        command.env_remove(KEY_VARIABLE);
    }
}

/// Also under any other name, such as the provider's own, from which it was set.
pub fn hide_copies_of_key(command: &mut Command) {
    let key = std::env::var(KEY_VARIABLE).unwrap_or_default();
    for (name, _) in std::env::vars_os().filter(|(_, value)| !key.is_empty() && *value == *key) {
        command.env_remove(name);
    }
}

fn cannot_start(command: &Command, error: &io::Error) -> Error {
    let program = command.get_program().to_string_lossy();
    let cause = if error.kind() == io::ErrorKind::NotFound { "it was not found".into() } else { error.to_string() };
    Error::environment(format!("cannot start `{program}`: {cause}")).help("check its path, and that it may be run")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_a_script_is_found_by_its_bare_name() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        ["mvn", "mvn.cmd", "gradlew", "gradlew.bat"].iter().for_each(|name| fs::write(at(name), "").unwrap());
        let command = |program: &Path| {
            let mut command = Command::new(program);
            command.args(["-q", "a b"]).env("SET", "1").env_remove("UNSET").current_dir("work");
            command
        };
        for (given, started) in
            [("mvn".into(), at("mvn.cmd")), (at("gradlew"), at("gradlew.bat")), ("ant".into(), "ant".into())]
        {
            let mut named = command(&given);
            name_windows_script(&mut named, [at("absent"), at("")].into_iter());
            assert_eq!(format!("{named:?}"), format!("{:?}", command(&started)));
        }
    }
}
