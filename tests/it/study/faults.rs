//! Kills, damage, a full disk and rivals cost time and never a result.
#![cfg(unix)]

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fixture::*;
use crate::sandbox::{Ran, Sandbox, files_under};

const EAPR: &str = env!("CARGO_BIN_EXE_eapr");

fn start(study: &Sandbox, options: &[&str]) -> Child {
    study.command(EAPR).arg("run").args(options).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// The study, with the outputs of an undisturbed run in `clean`.
fn with_clean_run() -> Sandbox {
    let study = study();
    computed(&study, &["--cache", "clean-cache", "--out", "clean"]);
    study
}

/// `EAPR_TEST_KILLS` sets how many; `just test-kills` asks for 200.
#[test]
fn a_kill_at_any_moment_leaves_whole_files_and_the_next_run_is_clean() {
    let kills = std::env::var("EAPR_TEST_KILLS").map_or(10, |kills| kills.parse().unwrap());
    let study = with_clean_run();
    let started = Instant::now();
    computed(&study, &["--cache", "older-cache", "--out", "older", "--set", "localisation.top=2"]);
    let whole_run = started.elapsed();
    let (clean, older) = (files_under(&study.path("clean")), files_under(&study.path("older")));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..kills {
        let _ = std::fs::remove_dir_all(study.path("cache"));
        study.copy(&study.path("older"), "eapr-results");
        let mut run = start(&study, &[]);
        std::thread::sleep(whole_run.mul_f64(random.random_range(0.0..1.1)));
        run.kill().and_then(|()| run.wait()).unwrap();
        for (name, bytes) in files_under(&study.path("eapr-results")) {
            let is_whole = [&clean, &older].iter().any(|run| run.get(&name) == Some(&bytes));
            // While files are being replaced, this one lists those of both runs.
            let is_whole_list =
                name == ".eapr-written.json" && serde_json::from_slice::<serde_json::Value>(&bytes).is_ok();
            assert!(is_whole || is_whole_list || name.contains(".eapr-unfinished-"), "{name} is half-written");
        }
        computed(&study, &[]);
        assert_same_files(&study, "clean", "eapr-results");
    }
}

#[test]
fn ctrl_c_keeps_finished_work() {
    let study = study();
    let endless = [
        "--set",
        "training.learners=random-forest",
        "--set",
        "training.random_forest.trees=10000",
        "--set",
        "training.folds=12",
    ];
    let mut run = start(&study, &[&endless[..], &["--jobs", "1"]].concat());
    while !study.path("cache/packs").exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
    Ran::of(study.command("sh").args(["-c", "kill -INT $0", &run.id().to_string()]));
    assert!(matches!(run.wait().unwrap().code(), Some(130 | 0)));
    let again = study.eapr(&["run", "--json"]).exits(0).json();
    assert!(again["stages"]["localisation"]["reused"].as_u64() > Some(0));
}

#[test]
fn cut_and_bit_flipped_packs_are_recomputed() {
    let study = with_clean_run();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for round in 0..6 {
        let _ = ["cache", "eapr-results"].map(|folder| std::fs::remove_dir_all(study.path(folder)));
        study.copy(&study.path("clean-cache"), "cache");
        for (name, mut bytes) in files_under(&study.path("cache/packs")) {
            if round == 0 {
                bytes.truncate(random.random_range(0..bytes.len()));
            } else {
                // In the first half, so that the index at the end stays sound.
                let places: Vec<_> = (0..round * round).map(|_| random.random_range(0..bytes.len() / 2)).collect();
                places.into_iter().for_each(|place| bytes[place] ^= 4);
            }
            study.write(&format!("cache/packs/{name}"), bytes);
        }
        study.eapr(&["cache", "check"]).exits(1).says("is damaged");
        computed(&study, &[]);
        assert_same_files(&study, "clean", "eapr-results");
        study.eapr(&["cache", "check", "--repair"]).exits(0);
        study.eapr(&["cache", "check"]).exits(0);
    }
}

#[test]
fn a_write_that_fails_leaves_the_earlier_outputs() {
    let study = with_clean_run();
    computed(&study, &["--set", "localisation.top=2", "--cache", "older-cache"]);
    let earlier = files_under(&study.path("eapr-results"));
    // A limit on file size fails a write part-way, as a full disk does, and needs no privilege.
    let limited = Ran::of(study.command("sh").args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$0\" run", EAPR]));
    limited.exits(2).says("free some space");
    assert!(files_under(&study.path("eapr-results")) == earlier);
    computed(&study, &[]);
    assert_same_files(&study, "clean", "eapr-results");
}

#[test]
fn a_fault_of_the_machine_stops_the_run_and_is_no_missing_value() {
    let study = study();
    // The system cannot open a link to itself, which stands for a disk that fails.
    std::os::unix::fs::symlink("loop", study.path("loop")).unwrap();
    let run = |path: &str, ranking: &str| {
        let rows = format!("bug,path,suspicious\na,data/programs/matrix,\nb,{path},{ranking}\n");
        study.write("bugs.csv", rows);
        study.write("eapr.toml", "[[benchmark]]\nbugs = \"bugs.csv\"\n");
        study.eapr(&["run", "--until", "aggregation"])
    };
    run("loop", "").exits(2).says("check the path and its disk");
    run("data/programs/booking", "loop").exits(2).says("check the path and its disk");
    assert!(!study.path("eapr-results").exists());
    run("absent", "").exits(0).says("b is not measured");
    run("data/programs/booking", "absent").exits(0).says("b is not measured");
}

#[test]
fn four_processes_and_a_collector_share_one_cache_and_one_folder() {
    let study = with_clean_run();
    let runs: Vec<_> = (0..4).map(|_| start(&study, &[])).collect();
    for mut run in runs {
        study.eapr(&["cache", "gc", "--max-size", "0"]).exits(0);
        assert!(run.wait().unwrap().success());
    }
    assert_same_files(&study, "clean", "eapr-results");
}

#[test]
fn a_read_only_cache_serves_under_an_empty_one() {
    let study = with_clean_run();
    assert!(computed(&study, &["--cache-from", "clean-cache"]).is_empty());
    assert_eq!(study.eapr(&["cache", "info", "--json"]).exits(0).json()["entries"], 0);
    assert_same_files(&study, "clean", "eapr-results");
}
