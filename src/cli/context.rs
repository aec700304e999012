//! The options that every command takes, and the two output streams.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, Store};
use etcetera::BaseStrategy;
use serde::Serialize;

/// A command that ran to its end: exit status 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Context {
    /// Print one JSON value in place of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Keep results here [default: `cache` beside the pipeline file, or the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", env = "EAPR_CACHE")]
    pub cache: Option<PathBuf>,
    /// Also take results from this cache, which is only read; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub cache_from: Vec<PathBuf>,
    /// Use this many threads [default: one a core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print no progress, notes or warnings
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

impl Context {
    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// `--cache`, or else a study's own folder, or else the user's.
    pub fn cache_folder(&self, of_study: Option<&Path>) -> PathBuf {
        self.cache.clone().or(of_study.map(Path::to_owned)).unwrap_or_else(|| {
            etcetera::choose_base_strategy().map_or_else(|_| std::env::temp_dir(), |user| user.cache_dir()).join("eapr")
        })
    }

    pub fn store(&self, of_study: Option<&Path>) -> Store {
        Store::layered(&self.cache_folder(of_study), &self.cache_from)
    }

    /// Writes data to standard output, exactly as given.
    pub fn print(&self, data: impl AsRef<[u8]>) -> Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(data.as_ref()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Error::closed_pipe(),
            _ => Error::io("standard output", error),
        })
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.print(serde_json::to_string_pretty(value).expect("printed maps have text keys") + "\n")
    }

    /// A line on standard error, unless `--quiet`.
    pub fn note(&self, line: impl std::fmt::Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{line}");
        }
    }

    pub fn warn(&self, line: impl std::fmt::Display) {
        self.note(format_args!("warning: {line}"));
    }
}
