//! Child processes that leave nothing behind: each leads a process group, which ends with it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use eapr_base::error::{Error, Result};
use eapr_base::interrupt;
use eapr_base::text::text;

pub const POLL: Duration = Duration::from_millis(20);

/// It holds the key of a model's server, which no test or tool should see or log.
pub const KEY_VARIABLE: &str = "EAPR_LLM_KEY";

pub struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.env_remove(KEY_VARIABLE).spawn().map(Self).map_err(|error| {
            let program = command.get_program().to_string_lossy();
            let cause =
                if error.kind() == io::ErrorKind::NotFound { "it was not found".into() } else { error.to_string() };
            Error::new(format!("cannot start `{program}`: {cause}")).help("check its path, and that it may be run")
        })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Each of these fails only if the process has already ended.
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(self.0.id() as i32), nix::sys::signal::SIGKILL);
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs `command` with both its outputs in the file `log`. `None` means that it passed `limit`.
pub fn run(command: &mut Command, log: &Path, limit: Duration) -> Result<Option<ExitStatus>> {
    let io = |error| Error::io(log, error);
    let file = File::create(log).map_err(io)?;
    let mut group = Group::spawn(command.stdin(Stdio::null()).stdout(file.try_clone().map_err(io)?).stderr(file))?;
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

/// Runs a helper such as `javac`, and returns what it printed: as `Err` inside if it failed.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    const LIMIT: Duration = Duration::from_secs(1800);
    let log = tempfile::NamedTempFile::new().map_err(|error| Error::io(std::env::temp_dir(), error))?;
    let status = run(command, log.path(), LIMIT)?;
    let printed = text(&fs::read(log.path()).map_err(|error| Error::io(log.path(), error))?).0.into_owned();
    Ok(if status.is_some_and(|status| status.success()) { Ok(printed) } else { Err(printed) })
}

/// Where the `PATH` has `name`.
pub fn on_path(name: &str) -> Option<std::path::PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
    std::env::split_paths(&std::env::var_os("PATH")?)
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|path| path.is_file())
}
