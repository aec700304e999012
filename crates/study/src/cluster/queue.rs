//! Sees a list of tasks through the queue: submits what fits, follows each job, and tries a failed task again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use eapr_base::words::counted;
use eapr_base::{Error, Hash, Result, interrupt};

use super::clients::{self, Complaint, Job, Obstacle, Sbatch};
use super::folder::{JobFolder, Submitted};
use super::pace::{Pace, Patience};

const TRIES: usize = 3;

/// One piece of work on a cluster. While this lives, no other process submits that work.
pub struct Slurm<'a> {
    options: &'a [String],
    folder: JobFolder,
    note: Box<dyn Fn(&str) + 'a>,
}

impl<'a> Slurm<'a> {
    /// Waits for any job that an earlier run of the same `work` left, so call it before looking at what is stale.
    /// `options` are passed on to `sbatch`, and every node must reach `cache`.
    pub fn open(work: Hash, options: &'a [String], cache: &Path, note: Box<dyn Fn(&str) + 'a>) -> Result<Self> {
        let folder = JobFolder::open(cache, work, || note("waiting for another eapr, which runs the same tasks"))?;
        let slurm = Self { options, folder, note };
        if let Some(Submitted { clusters }) = slurm.folder.submitted()? {
            let mut run = Run::new(&slurm, clusters, &[]);
            run.unconfirmed = Some(Vec::new());
            run.finish(None)?;
            slurm.folder.remove();
        }
        Ok(slurm)
    }

    /// Runs this program once for each of `tasks`, with `arguments` and then `--task N`.
    /// The tasks are handed the environment variables that `secrets` names.
    pub fn run(&self, arguments: &[OsString], secrets: &[&str], tasks: &[usize]) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let sbatch = Sbatch { options: self.options, secrets, arguments, folder: &self.folder };
        self.folder.prepare(&Submitted { clusters: sbatch.clusters() })?;
        let mut run = Run::new(self, sbatch.clusters(), tasks);
        run.finish(Some(&sbatch))?;
        let done = self.folder.done();
        let failed = Vec::from_iter(tasks.iter().filter(|task| !done.contains(task)));
        let Some(first) = failed.first() else {
            self.folder.remove();
            return Ok(());
        };
        let log = self.folder.path.join(run.logs.remove(first).unwrap_or_default());
        Err(Error::environment(format!("{} failed {TRIES} times", counted(failed.len(), "Slurm task")))
            .help(format!("read {}; for more time or memory, give such as --sbatch=--mem=8G", log.display())))
    }
}

struct Run<'a> {
    slurm: &'a Slurm<'a>,
    clusters: Option<String>,
    total: usize,
    waiting: Vec<usize>,
    /// Each job with its tasks. Those of an earlier run's job are not known.
    queued: Vec<(Job, Vec<usize>)>,
    /// The tasks of a submission that may have made a job, whose id is not known.
    unconfirmed: Option<Vec<usize>>,
    tries: BTreeMap<usize, usize>,
    /// The name of each task's last log.
    logs: BTreeMap<usize, String>,
    /// Limits differ by cluster, account and moment, so they are learnt from refusals.
    largest_array: usize,
    next_size: usize,
    has_met_limit: bool,
    submitting: Patience,
    asking: Patience,
}

impl<'a> Run<'a> {
    fn new(slurm: &'a Slurm<'a>, clusters: Option<String>, tasks: &[usize]) -> Self {
        Self {
            slurm,
            clusters,
            total: tasks.len(),
            waiting: tasks.to_vec(),
            queued: Vec::new(),
            unconfirmed: None,
            tries: BTreeMap::new(),
            logs: BTreeMap::new(),
            largest_array: tasks.len(),
            next_size: tasks.len(),
            has_met_limit: false,
            submitting: Patience::default(),
            asking: Patience::default(),
        }
    }

    /// Leaves no job in the queue, unless the queue cannot be seen: an outage should not cost a job its work.
    fn finish(&mut self, sbatch: Option<&Sbatch>) -> Result<()> {
        let followed = self.follow(sbatch);
        if !self.asking.is_spent() && self.cancel() {
            self.slurm.folder.forget_jobs();
            return followed;
        }
        let jobs = String::from_iter(self.queued.iter().map(|(job, _)| format!(", such as {job},")).take(1));
        let help =
            format!("a job{jobs} may still be in the queue: the same command picks it up, and `scancel` ends it");
        followed.map_err(|error| error.help(help))
    }

    fn follow(&mut self, sbatch: Option<&Sbatch>) -> Result<()> {
        let mut pace = Pace::default();
        loop {
            self.confirm()?;
            if let Some(sbatch) = sbatch {
                self.submit_what_fits(sbatch)?;
            }
            if self.waiting.is_empty() && self.queued.is_empty() && self.unconfirmed.is_none() {
                return Ok(());
            }
            // The marks say at once that all is done, and cost the controller nothing.
            let is_done = |done: BTreeSet<usize>| {
                self.queued.iter().all(|(_, tasks)| !tasks.is_empty() && tasks.iter().all(|task| done.contains(task)))
            };
            if pace.wait(|| !self.queued.is_empty() && is_done(self.slurm.folder.done()))? {
                self.queued.clear();
                pace = Pace::default();
            } else if !self.queued.is_empty() {
                self.collect_ended()?;
            }
        }
    }

    fn submit_what_fits(&mut self, sbatch: &Sbatch) -> Result<()> {
        while !self.waiting.is_empty() && self.unconfirmed.is_none() {
            interrupt::check()?;
            let size = self.next_size.min(self.largest_array).min(self.waiting.len());
            let complaint = match sbatch.submit(&self.waiting[..size])? {
                Ok(job) => {
                    (self.next_size, self.submitting) = (2 * size, Patience::default());
                    let tasks = Vec::from_iter(self.waiting.drain(..size));
                    tasks.iter().for_each(|&task| *self.tries.entry(task).or_default() += 1);
                    match job {
                        Some(job) => self.enqueue(job, tasks),
                        None => self.unconfirmed = Some(tasks),
                    }
                    continue;
                }
                Err(complaint) => complaint,
            };
            // Ctrl-C ends sbatch too, perhaps after it has submitted.
            match if interrupt::requested() { Obstacle::NoAnswer } else { complaint.obstacle() } {
                Obstacle::ArrayTooLarge if size > 1 => self.largest_array = size.div_ceil(2),
                Obstacle::QueueFull if size > 1 => self.next_size = size.div_ceil(2),
                Obstacle::QueueFull => return self.await_room(&complaint),
                Obstacle::NoAnswer => {
                    self.unconfirmed = Some(self.waiting.drain(..size).collect());
                    return self.submitting.bear(&complaint, &self.slurm.note);
                }
                Obstacle::ArrayTooLarge | Obstacle::Other => return Err(complaint.error()),
            }
        }
        Ok(())
    }

    /// A limit lifts as the user's jobs end. With none in the queue, it may never.
    fn await_room(&mut self, complaint: &Complaint) -> Result<()> {
        if self.queued.is_empty() && !clients::users_jobs(self.clusters.as_deref())?.is_ok_and(|jobs| !jobs.is_empty())
        {
            return self.submitting.bear(complaint, &self.slurm.note);
        }
        if !std::mem::replace(&mut self.has_met_limit, true) {
            (self.slurm.note)("Slurm takes no more jobs for now, so the other tasks are submitted as jobs end");
        }
        Ok(())
    }

    fn enqueue(&mut self, job: Job, tasks: Vec<usize>) {
        (self.slurm.note)(&match tasks.len() {
            0 => format!("picked up {job}, which an earlier run left in the queue"),
            count => format!("{job} runs {count} of {} tasks", self.total),
        });
        self.logs.extend(tasks.iter().enumerate().map(|(index, &task)| (task, format!("{}_{index}.log", job.id))));
        self.queued.push((job, tasks));
    }

    /// Looks for jobs whose ids are not known. They are those that run this work's script.
    fn confirm(&mut self) -> Result<()> {
        if self.unconfirmed.is_none() {
            return Ok(());
        }
        let answer = clients::users_jobs(self.clusters.as_deref())?;
        let Some(mut found) = self.asking.take(answer, &self.slurm.note)? else { return Ok(()) };
        let is_followed = |job: &Job| self.queued.iter().any(|(known, _)| known.id == job.id);
        found.retain(|(job, script)| script.contains(&self.slurm.folder.name) && !is_followed(job));
        let mut tasks = self.unconfirmed.take().unwrap_or_default();
        // The newest job has the tasks.
        found.sort_by_key(|(job, _)| std::cmp::Reverse(job.id));
        found.into_iter().for_each(|(job, _)| self.enqueue(job, std::mem::take(&mut tasks)));
        self.try_again(tasks);
        Ok(())
    }

    fn collect_ended(&mut self) -> Result<()> {
        let answer = clients::unfinished(&Vec::from_iter(self.queued.iter().map(|(job, _)| job.clone())))?;
        let Some(left) = self.asking.take(answer, &self.slurm.note)? else { return Ok(()) };
        let ended = self.queued.extract_if(.., |(job, _)| !left.contains(job)).flat_map(|(_, tasks)| tasks).collect();
        self.try_again(ended);
        Ok(())
    }

    fn try_again(&mut self, tasks: Vec<usize>) {
        let done = self.slurm.folder.done();
        let may_run = |task: &usize| !done.contains(task) && self.tries.get(task).is_none_or(|&tries| tries < TRIES);
        self.waiting.extend(tasks.into_iter().filter(may_run));
    }

    /// Says whether no job is left.
    fn cancel(&mut self) -> bool {
        let is_known = self.confirm().is_ok() && self.unconfirmed.is_none();
        self.queued.retain(|(job, _)| !matches!(clients::cancel(job), Ok(Ok(()))));
        is_known && self.queued.is_empty()
    }
}
