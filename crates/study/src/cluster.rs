//! Slurm job arrays. Tasks meet only in the shared cache, so a task that dies is simply run again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use eapr_base::{Error, Result, interrupt, process, write_atomically};
use eapr_tables::Bug;

use crate::measure::{Measuring, repository};
use crate::nodes::{Database, Halt};
use crate::stages::Stage;

/// Slurm's default `MaxArraySize` allows one more than this.
pub const MAX_TASKS: usize = 1000;
const BUGS_PER_TASK: usize = 150;
const SUBMISSIONS: usize = 3;
const POLL: Duration = Duration::from_millis(250);
/// Polls between two questions to the controller, which the whole cluster shares.
const POLLS_PER_QUERY: usize = 8;

/// The command is the script's arguments, so that no path or value is ever read by a shell.
const SCRIPT: &str = "#!/bin/sh\nfolder=$1\nshift\n\"$@\" --task \"$SLURM_ARRAY_TASK_ID\" && : > \"$folder/$SLURM_ARRAY_TASK_ID.done\"\n";

pub struct Slurm<'a> {
    /// Passed on to `sbatch`.
    pub options: &'a [String],
    /// The variables that the tasks need, of those that a child process does not inherit.
    pub secrets: &'a [&'a str],
    /// A folder that every node can reach. Logs go under it.
    pub cache: &'a Path,
    pub note: &'a dyn Fn(&str),
}

impl Slurm<'_> {
    /// Runs this program once for each of `tasks`, with `arguments` and then `--task N`.
    pub fn run(&self, arguments: &[OsString], tasks: &[usize]) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let jobs = std::path::absolute(self.cache.join("jobs")).map_err(|error| Error::io(self.cache, error))?;
        let folder = std::fs::create_dir_all(&jobs)
            .and_then(|()| tempfile::tempdir_in(&jobs))
            .map_err(|error| Error::io(&jobs, error))?;
        write_atomically(&folder.path().join("task.sh"), SCRIPT.as_bytes())?;
        let mut left = tasks.to_vec();
        for _ in 0..SUBMISSIONS {
            let job = self.submit(folder.path(), arguments, &left)?;
            (self.note)(&format!("Slurm job {job} runs {} of {} tasks", left.len(), tasks.len()));
            wait(&job)?;
            // Listing the folder makes a network file system look again.
            let done: Vec<_> =
                folder.path().read_dir().into_iter().flatten().flatten().map(|file| file.file_name()).collect();
            left.retain(|task| !done.contains(&format!("{task}.done").into()));
            if left.is_empty() {
                return Ok(());
            }
        }
        let log = folder.keep().join(format!("{}.log", left[0]));
        Err(Error::environment(format!("{} Slurm tasks failed {SUBMISSIONS} times", left.len()))
            .help(format!("read {}; for more time or memory, give such as --sbatch=--mem=8G", log.display())))
    }

    fn submit(&self, folder: &Path, arguments: &[OsString], tasks: &[usize]) -> Result<String> {
        let program: PathBuf = std::env::current_exe().map_err(|error| Error::io("eapr's own path", error))?;
        let array: Vec<_> = tasks.iter().map(ToString::to_string).collect();
        let mut sbatch = Command::new("sbatch");
        sbatch.envs(self.secrets.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        sbatch.args(["--parsable", "--job-name=eapr", &format!("--array={}", array.join(","))]);
        sbatch.arg("--output").arg(folder.join("%a.log")).args(self.options);
        let printed = ask(sbatch.arg(folder.join("task.sh")).arg(folder).arg(program).args(arguments))?;
        Ok(printed.split(';').next().unwrap_or_default().trim().to_owned())
    }
}

fn wait(job: &str) -> Result<()> {
    for poll in 1.. {
        std::thread::sleep(POLL);
        if interrupt::requested() {
            ask(Command::new("scancel").arg(job))?;
            return Err(Error::interrupted());
        }
        if poll % POLLS_PER_QUERY == 0 {
            // Asking by name, since Slurm calls the id of a long-ended job an error. A failed
            // question says nothing of the job, so it is asked again.
            let queued = ask(Command::new("squeue").args(["--noheader", "--name=eapr", "--format=%F"]));
            if queued.is_ok_and(|queued| !queued.lines().any(|line| line.trim() == job)) {
                break;
            }
        }
    }
    Ok(())
}

fn ask(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let answer = process::ask(command)
        .map_err(|error| error.help("run this on a Slurm cluster's login node, or leave out --executor"))?;
    answer.map_err(|said| {
        Error::environment(format!("{name} failed: {}", said.trim())).help("check the --sbatch options, and `sinfo`")
    })
}

impl Measuring<'_> {
    /// The tasks that have a stale bug. `db` must be one that only looks.
    pub fn stale_tasks(&self, db: &Database) -> Result<Vec<usize>> {
        let mut stale = Vec::new();
        for (task, bugs) in self.tasks().iter().enumerate() {
            match self.measure_each(db, bugs) {
                Ok(()) => {}
                Err(Halt::Pending) => stale.push(task),
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Ok(stale)
    }

    /// Measures one task's bugs into the cache.
    pub fn run_task(&self, db: &Database, task: usize) -> Result<()> {
        Ok(self.measure_each(db, self.tasks().get(task).map_or(&[], Vec::as_slice))?)
    }

    fn measure_each(&self, db: &Database, bugs: &[&Bug]) -> Result<(), Halt> {
        db.fan_out("measuring", bugs, |bug| self.one(db, bug, Stage::Aggregation)).map(drop)
    }

    /// Runs of neighbours in one repository, which share their parsed files. It does not depend
    /// on the cache, so every node finds the same.
    fn tasks(&self) -> Vec<Vec<&Bug>> {
        let bugs: Vec<_> = self.reading_order().into_iter().map(|place| &self.inputs.programs[place]).collect();
        let runs = bugs.chunk_by(|a, b| repository(a) == repository(b)).flat_map(|same| same.chunks(BUGS_PER_TASK));
        let mut tasks = vec![Vec::new(); runs.clone().count().min(MAX_TASKS)];
        runs.enumerate().for_each(|(run, bugs)| tasks[run % MAX_TASKS].extend(bugs));
        tasks
    }
}
