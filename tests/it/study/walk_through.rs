//! The commands that the docs show.

use crate::sandbox::{Ran, Sandbox, checkout};

/// Runs each `$ eapr` line of a page beside a copy of the example study.
fn follow(page: &str) -> Vec<Ran> {
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("datasets/example"), "datasets/example");
    sandbox.write("pipelines/example.toml", std::fs::read(checkout("pipelines/example.toml")).unwrap());
    let text = std::fs::read_to_string(checkout(page)).unwrap();
    let commands = text.lines().filter_map(|line| line.strip_prefix("$ eapr "));
    commands.map(|command| sandbox.eapr(&command.split(' ').collect::<Vec<_>>()).exits(0)).collect()
}

#[test]
fn the_sweeps_winner_runs_from_the_cache() {
    let summary = follow("docs/guides/sweep.md").pop().unwrap().stdout;
    assert!(summary.lines().any(|line| line.split_whitespace().take(2).eq(["training", "0"])), "{summary}");
}

#[test]
fn the_bundle_verifies() {
    follow("docs/guides/verify.md").pop().unwrap().says("Derived from source: 12 of 12").says("Verified.");
}
