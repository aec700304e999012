//! A fresh folder in which to run `eapr` as a user would.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use eapr_testing::checkout;

pub struct Sandbox {
    folder: tempfile::TempDir,
    user_cache: tempfile::TempDir,
    user_data: tempfile::TempDir,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A CSV row, by column name.
pub type Row = BTreeMap<String, String>;

pub fn parse_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

impl Sandbox {
    pub fn new() -> Self {
        let [folder, user_cache, user_data] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        Self { folder, user_cache, user_data }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Replaces the first `from` in a file, which must have one.
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replacen(from, to, 1));
    }

    /// Copies the folder `from` to `to` in the sandbox.
    pub fn copy(&self, from: &Path, to: &str) {
        for (name, bytes) in files_under(from) {
            self.write(&format!("{to}/{name}"), bytes);
        }
    }

    /// `program`, set to run in the sandbox with user folders of its own, and with no Maven to ask.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("XDG_CACHE_HOME", self.user_cache.path());
        command.env("XDG_DATA_HOME", self.user_data.path());
        command.env_remove("EAPR_CACHE").env_remove("EAPR_SOURCES");
        let path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
        command.env("PATH", std::env::join_paths([vec![checkout("tests/fixtures/no-maven")], path].concat()).unwrap());
        command
    }

    pub fn eapr(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(env!("CARGO_BIN_EXE_eapr")).args(args))
    }

    /// Runs git in `folder` and returns what it printed.
    pub fn git(&self, folder: &str, args: &[&str]) -> String {
        let identity =
            ["-c", "user.name=eapr tests", "-c", "user.email=tests@example.org", "-c", "commit.gpgsign=false"];
        Ran::of(self.command("git").args(["-C", folder]).args(identity).args(args)).exits(0).stdout.trim().to_owned()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

/// Every file under `folder`, by its relative path.
pub fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
}
