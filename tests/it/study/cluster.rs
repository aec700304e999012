//! `--executor slurm` on the real one-node cluster that `just test-slurm` starts.
//!
//! That cluster has no accounting database, which limits on submissions and `--clusters` need. For those and for a
//! controller's faults, a script stands before a real client and says what Slurm would.

use std::fs::File;
use std::process::{Child, Command};
use std::time::Duration;

use super::fixture::*;
use crate::sandbox::{Ran, Sandbox};

const SWEEP: [&str; 4] = ["sweep", "--csv", "--vary", "training.decision_tree.max_depth=1,2,3,4,5,6"];

/// Only that recipe sets this, so that no test ever submits to a cluster that others use.
pub fn cluster() -> Option<()> {
    eapr_testing::need("the test cluster of `just test-slurm`", std::env::var_os("EAPR_TEST_SLURM").map(drop))
}

/// A study whose calls of `sbatch` and `squeue` are logged, in `sbatch.log` and `squeue.log`.
fn watched_study() -> Option<Sandbox> {
    let study = cluster().map(|()| study())?;
    ["sbatch", "squeue"].iter().for_each(|client| stand_before(&study, client, ""));
    Some(study)
}

/// `script` runs first, with the real client as `$real`.
fn stand_before(study: &Sandbox, client: &str, script: &str) {
    let (real, log) = (eapr_testing::program(client).unwrap(), study.path(&format!("{client}.log")));
    let (real, log) = (real.display(), log.display());
    study.write(
        "script",
        format!("#!/bin/sh\nreal='{real}'\necho \"$*\" >> '{log}'\n{script}\nexec \"$real\" \"$@\"\n"),
    );
    // Copied by another process, since a file that one of this process's threads has just written may refuse to run.
    Ran::of(study.command("install").args(["-D", "script", &format!("clients/{client}")])).exits(0);
}

fn calls(study: &Sandbox, client: &str) -> usize {
    std::fs::read_to_string(study.path(&format!("{client}.log"))).unwrap_or_default().lines().count()
}

/// The comment tells this study's jobs from those of other tests.
fn comment(study: &Sandbox) -> String {
    study.path("").display().to_string()
}

/// `eapr`, started by `starter`, such as `env` or `nohup`.
fn on_slurm(study: &Sandbox, starter: &str, args: &[&str]) -> Command {
    let mut command = study.command(starter);
    command.env("PATH", format!("{}:{}", study.path("clients").display(), std::env::var("PATH").unwrap()));
    command.arg(env!("CARGO_BIN_EXE_eapr")).args(args).args(["--executor", "slurm"]);
    command.arg(format!("--sbatch=--comment={}", comment(study)));
    command
}

/// The ids of the study's jobs in the given states.
fn jobs(study: &Sandbox, states: &str) -> Vec<String> {
    let listed = ["--noheader", "--all", "--states", states, "--format=%k %F"];
    let queue = Ran::of(study.command("squeue").args(listed)).exits(0).stdout;
    let mut ids =
        Vec::from_iter(queue.lines().filter_map(|it| Some(it.strip_prefix(&comment(study))?.trim().to_owned())));
    ids.sort();
    ids.dedup();
    ids
}

struct Running<'a> {
    study: &'a Sandbox,
    child: Child,
    name: &'a str,
}

impl<'a> Running<'a> {
    fn start(study: &'a Sandbox, name: &'a str, command: &mut Command) -> Self {
        let [out, err] = ["out", "err"].map(|end| File::create(study.path(&format!("{name}.{end}"))).unwrap());
        Self { study, child: command.stdout(out).stderr(err).spawn().unwrap(), name }
    }

    fn printed(&self, end: &str) -> String {
        self.study.read(&format!("{}.{end}", self.name))
    }

    #[track_caller]
    fn until(&mut self, has_happened: impl Fn(&Self) -> bool) {
        while !has_happened(self) {
            assert!(self.child.try_wait().unwrap().is_none() || has_happened(self), "{}", self.printed("err"));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn until_it_says(&mut self, text: &str) {
        self.until(|run| run.printed("err").contains(text));
    }

    fn signal(&self, name: &str) {
        Ran::of(self.study.command("sh").args(["-c", "kill -$0 $1", name, &self.child.id().to_string()])).exits(0);
    }

    fn ended(mut self) -> Ran {
        let status = self.child.wait().unwrap().code().unwrap_or(-1);
        Ran { status, stdout: self.printed("out"), stderr: self.printed("err") }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

/// Starts a run whose task waits in the queue, and gives its job's id.
fn start_held<'a>(study: &'a Sandbox, command: &mut Command) -> (Running<'a>, String) {
    let mut run = Running::start(study, "first", command.arg("--sbatch=--hold"));
    run.until_it_says("Slurm job");
    (run, jobs(study, "pending").remove(0))
}

fn release(study: &Sandbox, job: &str) {
    Ran::of(study.command("scontrol").args(["release", job])).exits(0);
}

#[track_caller]
fn assert_measured_on_the_cluster(ran: Ran) {
    let summary = ran.exits(0).stdout;
    assert!(summary.lines().any(|line| line.split_whitespace().eq(["extraction", "0", "12"])), "{summary}");
}

#[test]
fn a_slurm_run_gives_the_local_lock_file_though_a_task_is_killed() {
    let Some(study) = watched_study() else { return };
    computed(&study, &["--cache", "local-cache", "--out", "local"]);
    let (mut run, job) = start_held(&study, &mut on_slurm(&study, "env", &["run"]));
    Ran::of(study.command("scancel").arg(job)).exits(0);
    run.until(|run| run.printed("err").matches("Slurm job").count() == 2);
    release(&study, &jobs(&study, "pending")[0]);
    assert_measured_on_the_cluster(run.ended());
    assert_same_files(&study, "local", "eapr-results");
    Ran::of(&mut on_slurm(&study, "env", &["run"])).exits(0);
    assert_eq!(calls(&study, "sbatch"), 2);
}

#[test]
fn a_job_is_followed_and_cancelled_whatever_its_name_partition_and_environment() {
    let Some(study) = watched_study() else { return };
    let mut command = on_slurm(&study, "env", &["run", "--sbatch=--job-name=mine", "--sbatch=--partition=hidden"]);
    command.envs(["SQUEUE_PARTITION", "SCANCEL_PARTITION"].map(|name| (name, "main")));
    command.envs([("SQUEUE_NAMES", "other"), ("SCANCEL_STATE", "RUNNING"), ("SBATCH_WAIT", "1")]);
    let (mut run, job) = start_held(&study, &mut command);
    run.until(|_| calls(&study, "squeue") >= 2);
    run.signal("INT");
    run.ended().exits(130);
    assert_eq!([jobs(&study, "all"), jobs(&study, "cancelled")], [[job.clone()], [job]]);
}

#[test]
fn a_job_is_followed_and_cancelled_on_the_cluster_that_took_it() {
    let Some(study) = watched_study() else { return };
    let without_clusters =
        r#"for it; do shift; case $it in --clusters=*) to=${it#*=};; *) set -- "$@" "$it";; esac; done"#;
    stand_before(&study, "sbatch", &format!(r#"{without_clusters}; echo "$("$real" "$@");far"; exit"#));
    for client in ["squeue", "scancel"] {
        stand_before(&study, client, &format!(r#"{without_clusters}; [ "$to" = far ] || exit 0"#));
    }
    let (mut run, job) = start_held(&study, &mut on_slurm(&study, "env", &["run", "--sbatch=--clusters=near,far"]));
    run.until(|_| calls(&study, "squeue") >= 2);
    run.signal("INT");
    run.ended().exits(130).says(&format!("Slurm job {job} on far"));
    assert_eq!([jobs(&study, "all"), jobs(&study, "cancelled")], [[job.clone()], [job]]);
}

#[test]
fn a_sweeps_points_run_in_arrays_as_large_as_the_cluster_allows() {
    let Some(study) = watched_study() else { return };
    let ran =
        Ran::of(&mut on_slurm(&study, "env", &SWEEP)).exits(0).says("runs 3 of 5 tasks").says("runs 2 of 5 tasks");
    assert_eq!(jobs(&study, "all").len(), 2);
    assert_eq!(ran.stdout, study.eapr(&[&SWEEP[..], &["--cache", "other"]].concat()).exits(0).stdout);
}

#[test]
fn tasks_wait_for_room_under_a_limit_on_submitted_jobs() {
    let Some(study) = watched_study() else { return };
    let two_at_most = format!(
        r#"more=0; case $1 in --array=0-*) more=${{1#*0-}};; esac
        if [ $(($({} --noheader --array --format=%k | grep -cF '{}') + more)) -ge 2 ]; then
            echo 'sbatch: error: AssocMaxSubmitJobLimit' >&2; exit 1
        fi"#,
        eapr_testing::program("squeue").unwrap().display(),
        comment(&study)
    );
    stand_before(&study, "sbatch", &two_at_most);
    let notes = Ran::of(&mut on_slurm(&study, "env", &SWEEP)).exits(0).says("takes no more jobs for now").stderr;
    let sizes = notes.split(" runs ").skip(1).map(|rest| rest[..1].parse::<usize>().unwrap());
    assert_eq!(sizes.sum::<usize>(), 5, "{notes}");
}

#[test]
fn a_refused_submission_cancels_the_jobs_before_it() {
    let Some(study) = watched_study() else { return };
    stand_before(&study, "sbatch", r#"[ "$1" = --array=0-1 ] && set -- --partition=absent "$@""#);
    Ran::of(on_slurm(&study, "env", &SWEEP).arg("--sbatch=--hold")).exits(2).says("invalid partition");
    assert_eq!([jobs(&study, "all").len(), jobs(&study, "cancelled").len()], [1, 1]);
}

#[test]
fn a_job_that_was_taken_though_sbatch_timed_out_is_not_submitted_again() {
    let Some(study) = watched_study() else { return };
    let complaint = "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation";
    stand_before(&study, "sbatch", &format!(r#""$real" "$@" > /dev/null; echo '{complaint}' >&2; exit 1"#));
    let (run, job) = start_held(&study, &mut on_slurm(&study, "env", &["run"]));
    release(&study, &job);
    assert_measured_on_the_cluster(run.ended());
    assert_eq!(calls(&study, "sbatch"), 1);
}

#[test]
fn a_run_outlives_a_hang_up_under_nohup_and_a_second_one_waits_for_it() {
    let Some(study) = watched_study() else { return };
    let (first, job) = start_held(&study, &mut on_slurm(&study, "nohup", &["run"]));
    first.signal("HUP");
    let mut second = Running::start(&study, "second", &mut on_slurm(&study, "env", &["run", "--out", "other"]));
    second.until_it_says("waiting for another eapr");
    release(&study, &job);
    [first, second].into_iter().for_each(|run| assert_measured_on_the_cluster(run.ended()));
    assert_eq!(calls(&study, "sbatch"), 1);
}

#[test]
fn a_later_run_picks_up_the_job_of_one_that_was_killed() {
    let Some(study) = watched_study() else { return };
    let (first, job) = start_held(&study, &mut on_slurm(&study, "env", &["run"]));
    first.signal("KILL");
    first.ended();
    let mut second = Running::start(&study, "second", &mut on_slurm(&study, "env", &["run"]));
    second.until_it_says(&format!("picked up Slurm job {job}"));
    release(&study, &job);
    assert_measured_on_the_cluster(second.ended());
    assert_eq!(calls(&study, "sbatch"), 1);
}

#[test]
fn a_failing_squeue_ends_the_run_and_keeps_the_job_for_the_next() {
    let Some(study) = watched_study() else { return };
    stand_before(&study, "squeue", "echo 'squeue: error: Protocol authentication error' >&2; exit 1");
    let (first, job) = start_held(&study, &mut on_slurm(&study, "env", &["run"]));
    first.ended().exits(2).says("Protocol authentication error").says("the same command picks it up");
    assert_eq!((calls(&study, "squeue"), jobs(&study, "pending")), (3, vec![job.clone()]));
    stand_before(&study, "squeue", "");
    let mut second = Running::start(&study, "second", &mut on_slurm(&study, "env", &["run"]));
    second.until_it_says("picked up");
    second.signal("TERM");
    second.ended().exits(130);
    assert_eq!(jobs(&study, "cancelled"), [job]);
}
