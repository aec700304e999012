//! `eapr init`, and the commands of the guides to `eapr add`.

use super::empty_study;
use crate::sandbox::{Ran, Sandbox, checkout};

/// Runs a page's commands beside a copy of the folder `from`, called `to`, and compares what they print with the page.
fn follow(page: &str, from: &str, to: &str) -> Option<Sandbox> {
    let shell = eapr_testing::program("sh")?;
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout(from), to);
    let page = std::fs::read_to_string(checkout(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let script = format!("eapr() {{ \"$EAPR\" \"$@\"; }}; {command}");
        let ran =
            Ran::of(sandbox.command(&shell).env("EAPR", env!("CARGO_BIN_EXE_eapr")).args(["-c", &script])).exits(0);
        assert!(shown.is_empty() || ran.stdout.trim_end() == shown, "{command} printed:\n{}", ran.stdout);
    }
    Some(sandbox)
}

#[test]
fn the_walk_through_prints_what_it_shows() {
    let Some(sandbox) = follow("docs/guides/add.md", "datasets/example/programs", "programs") else { return };
    assert_eq!(sandbox.read("eapr-results/features.csv").lines().count(), 13);
}

#[test]
fn a_new_tools_lists_become_a_verified_bundle() {
    let Some(sandbox) = follow("docs/guides/new-tool.md", "datasets/example", "example") else { return };
    assert!(sandbox.read("datasets/mender.csv").contains("Example/matrix,Mender,correct"));
    assert!(sandbox.path("mender.zip").is_file() && sandbox.read("eapr.toml").contains("[[claim]]"));
}

#[test]
fn every_commented_key_of_a_new_study_is_real() {
    let sandbox = empty_study();
    let text = sandbox.read("eapr.toml");
    let is_key = |line: &&str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let lines = text.lines().map(|line| line.strip_prefix("# ").filter(is_key).unwrap_or(line));
    sandbox.write("eapr.toml", lines.collect::<Vec<_>>().join("\n"));
    let found = sandbox.eapr(&["fetch", "--dry-run", "--json", "--benchmark", "QuixBugs"]).exits(1).json();
    assert_eq!(found["repositories"][0]["repository"], "jkoppel/QuixBugs");
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("eapr.toml", "# mine");
    sandbox.eapr(&["init"]).exits(2).says("eapr.toml already exists");
    assert_eq!(sandbox.read("eapr.toml"), "# mine");
    sandbox.eapr(&["init", "other", "--built-in"]).exits(0);
    assert!(sandbox.read("other/eapr.toml").contains("\nextends = \"built-in\""));
}
