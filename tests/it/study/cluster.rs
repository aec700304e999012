//! `--executor slurm` on the real one-node cluster that `just test-slurm` starts.

use std::process::{Child, Stdio};
use std::time::Duration;

use super::fixture::*;
use crate::sandbox::{Ran, Sandbox};

/// Only that recipe sets this, so that no test ever submits to a cluster that others use.
pub fn cluster() -> Option<()> {
    eapr_testing::need("the test cluster of `just test-slurm`", std::env::var_os("EAPR_TEST_SLURM").map(drop))
}

/// Starts a run whose tasks wait in the queue, and gives its job's id.
fn start_held(study: &Sandbox, name: &str) -> (Child, String) {
    let mut command = study.command(env!("CARGO_BIN_EXE_eapr"));
    command.args(["run", "--executor", "slurm", "--sbatch=--begin=now+4", &format!("--sbatch=--comment={name}")]);
    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while run.try_wait().unwrap().is_none() {
        if let Some(job) = queued(study, name) {
            return (run, job);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("no job was submitted: {:?}", run.wait_with_output());
}

fn queued(study: &Sandbox, name: &str) -> Option<String> {
    let queue = Ran::of(study.command("squeue").args(["--noheader", "--format=%k %F"])).exits(0).stdout;
    queue.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
}

#[test]
fn a_slurm_run_gives_the_local_lock_file_though_a_task_is_killed() {
    let Some(()) = cluster() else { return };
    let study = study();
    computed(&study, &["--cache", "local-cache", "--out", "local"]);
    let (run, job) = start_held(&study, "killed");
    Ran::of(study.command("scancel").arg(job)).exits(0);
    let ended = run.wait_with_output().unwrap();
    let notes = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.success() && notes.matches("Slurm job").count() == 2, "{notes}");
    let summary = String::from_utf8_lossy(&ended.stdout);
    assert!(summary.lines().any(|line| line.split_whitespace().eq(["extraction", "0", "12"])), "{summary}");
    assert_same_files(&study, "local", "eapr-results");
    assert!(!study.eapr(&["run", "--executor", "slurm"]).exits(0).stderr.contains("Slurm job"));
}

#[test]
fn ctrl_c_cancels_the_job() {
    let Some(()) = cluster() else { return };
    let study = study();
    let (mut run, _) = start_held(&study, "interrupted");
    Ran::of(study.command("sh").args(["-c", "kill -INT $0", &run.id().to_string()])).exits(0);
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(queued(&study, "interrupted"), None);
}

#[test]
fn a_sweeps_points_run_as_tasks() {
    let Some(()) = cluster() else { return };
    let study = study();
    let sweep = ["sweep", "--csv", "--vary", "training.decision_tree.max_depth=1,2,3"];
    let on_cluster = study.eapr(&[&sweep[..], &["--executor", "slurm"]].concat()).exits(0).says("runs 2 of 2 tasks");
    assert_eq!(on_cluster.stdout, study.eapr(&[&sweep[..], &["--cache", "other"]].concat()).exits(0).stdout);
}
