//! The commands that run Java, on a real JVM. None reaches the network.

mod attempt;
mod bots;
mod localise;
mod patched;
mod portfolio;
mod search;
mod total;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, checkout};

/// A sandbox, if there is a JDK with JUnit and ASM beside it.
pub fn java_sandbox() -> Option<Sandbox> {
    let jars =
        ["junit4", "junit-platform-launcher", "asm"].map(|name| PathBuf::from(format!("/usr/share/java/{name}.jar")));
    eapr_testing::program("javac")?;
    eapr_testing::need(
        "JUnit 4, JUnit 5 and ASM in /usr/share/java",
        jars.iter().all(|jar| jar.exists()).then(Sandbox::new),
    )
}

/// `eapr`, offline and on one thread. The tests' first cache saves each of them compiling the runner.
pub fn command(sandbox: &Sandbox, args: &[&str]) -> Command {
    static WARM: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    let eapr = |args: &[&str]| {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_eapr"));
        command.args(args).env("EAPR_OFFLINE", "1");
        command
    };
    let warm = WARM.get_or_init(|| {
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runner-cache");
        let _ = std::fs::remove_dir_all(&cache);
        Ran::of(eapr(&["localise", "--cache"]).arg(&cache).arg(checkout("datasets/example/programs/leap-year")))
            .exits(0);
        cache
    });
    let mut command = eapr(args);
    // No test may depend on the machine's speed.
    if args[0] == "repair" || args.contains(&"--tools") && args[0] == "attempt" {
        command.args(["--budget", "1h"]);
    }
    command.arg("--cache-from").arg(warm).args(if args.contains(&"--jobs") { &[][..] } else { &["--jobs", "1"] });
    command
}

pub fn eapr(sandbox: &Sandbox, args: &[&str]) -> Ran {
    Ran::of(&mut command(sandbox, args))
}

/// Copies a program of the example benchmark into the sandbox, under its own name.
pub fn example(sandbox: &Sandbox, name: &str) {
    sandbox.copy(&checkout(&format!("datasets/example/programs/{name}")), name);
}

/// Each test's verdict in the report of `eapr localise --json`.
pub fn verdicts(report: &Value) -> BTreeMap<&str, &str> {
    let tests = report["tests"].as_array().unwrap().iter();
    tests.map(|test| (test["test"].as_str().unwrap(), test["verdict"].as_str().unwrap())).collect()
}

/// The ids of the processes whose command line has `text`.
fn processes_with(text: &str) -> Vec<String> {
    let has_text = |id: &String| {
        std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| String::from_utf8_lossy(&line).contains(text))
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(has_text).collect()
}

/// Waits for something that another process brings about.
#[track_caller]
fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let waits =
        (0..3000).take_while(|_| !has_happened()).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
    assert!(waits.count() < 3000, "{what} never happened");
}
