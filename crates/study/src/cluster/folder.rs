//! The folder in which one piece of work keeps its script, its logs and the marks of its finished tasks.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use eapr_base::{Error, Hash, Record, Records, Result, interrupt, process, write_atomically};
use serde::{Deserialize, Serialize};

/// An array's indexes must stay below `MaxArraySize`, so an index only picks a task from a list. The command is the
/// script's arguments, so that no path or value is ever read by a shell.
const SCRIPT: &str = r#"#!/bin/sh
folder=$1
task=$(echo "$2" | cut -d , -f $((${SLURM_ARRAY_TASK_ID:-0} + 1)))
shift 2
"$@" --task "$task" && : > "$folder/$task.done"
"#;
const DONE: &str = ".done";
const RECORD: &str = "submitted";

/// Says that jobs may be in the queue. It is written before `sbatch` runs, so no kill can leave a job without it.
#[derive(Serialize, Deserialize)]
pub struct Submitted {
    /// As `--clusters` named them.
    pub clusters: Option<String>,
}

impl Record for Submitted {
    const NAME: &str = "record of Slurm jobs";
    const VERSION: u32 = 1;
    const REMAKE: &str = "submit the tasks again";
}

pub struct JobFolder {
    pub path: PathBuf,
    /// The last part of the path, by which the queue's list tells this work's jobs from all others.
    pub name: String,
    _turn: Option<File>,
}

impl JobFolder {
    /// If another process has the folder, calls `on_wait` and waits for it.
    pub fn open(cache: &Path, work: Hash, on_wait: impl FnOnce()) -> Result<Self> {
        let jobs = std::path::absolute(cache.join("jobs")).map_err(|error| Error::io(cache, error))?;
        // Users who share a cache cannot follow or cancel each other's jobs.
        let user = std::env::home_dir().map(PathBuf::into_os_string);
        let name = format!("{:.16}", Hash::of(&(work, user)));
        let path = jobs.join(&name);
        // Some file systems have no locks, and a run with nothing to submit needs no folder.
        let open = |()| File::options().append(true).create(true).open(path.with_extension("lock"));
        let (turn, mut on_wait) = (fs::create_dir_all(&jobs).and_then(open).ok(), Some(on_wait));
        while let Some(Err(TryLockError::WouldBlock)) = turn.as_ref().map(File::try_lock) {
            on_wait.take().into_iter().for_each(|tell| tell());
            interrupt::check()?;
            std::thread::sleep(10 * process::POLL);
        }
        Ok(Self { path, name, _turn: turn })
    }

    pub fn script(&self) -> PathBuf {
        self.path.join("task.sh")
    }

    pub fn submitted(&self) -> Result<Option<Submitted>> {
        self.records().read(RECORD)
    }

    pub fn prepare(&self, submitted: &Submitted) -> Result<()> {
        // The number of an earlier task may stand for other work now.
        for task in self.done() {
            let mark = self.path.join(format!("{task}{DONE}"));
            fs::remove_file(&mark).map_err(|error| Error::io(&mark, error))?;
        }
        write_atomically(&self.script(), SCRIPT.as_bytes())?;
        self.records().write(RECORD, submitted)
    }

    pub fn done(&self) -> BTreeSet<usize> {
        // Listing the folder makes a network file system look again.
        let files = self.path.read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| file.file_name().to_str()?.strip_suffix(DONE)?.parse().ok()).collect()
    }

    /// No job is left in the queue. The logs stay.
    pub fn forget_jobs(&self) {
        let _ = fs::remove_file(self.records().path(RECORD));
    }

    pub fn remove(&self) {
        self.forget_jobs();
        let _ = fs::remove_dir_all(&self.path);
    }

    fn records(&self) -> Records<Submitted> {
        Records::new(&self.path)
    }
}
