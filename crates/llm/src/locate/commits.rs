//! The commits that led to the checked-out one. No later commit is read, so a fix cannot give itself away.

use std::path::Path;
use std::process::{Command, Stdio};

use eapr_base::store::{Key, Store};
use eapr_base::text::text;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MOST_COMMITS: usize = 500;
/// Of a commit's message and changed lines.
const MOST_BYTES: usize = 4000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    /// Its message, then the lines that it changed.
    pub text: String,
    /// Relative to the project's folder.
    pub files: Vec<String>,
}

/// The newest first. Empty if git is absent, or `folder` has no history.
pub fn history(folder: &Path, store: &Store) -> Vec<Commit> {
    let Some(head) = git(folder, &["rev-parse", "--show-prefix", "HEAD"]) else { return Vec::new() };
    store.get_or_compute(Key::new("commits", VERSION).with(&head), || {
        let most = format!("--max-count={MOST_COMMITS}");
        let plain =
            ["--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature", "--no-renames", "--no-prefix"];
        let log = ["log", &most, "--no-merges", "--diff-filter=M", "--relative", "--unified=0", "--format=%x00%B%x00"];
        git(folder, &[&log[..], &plain, &["HEAD", "--", "*.java"]].concat()).map(|log| parse(&log)).unwrap_or_default()
    })
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["-c", "core.quotePath=false"]).args(arguments);
    // A partial clone would otherwise download what it lacks.
    let output = git.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| text(&output.stdout).0.into_owned())
}

fn parse(log: &str) -> Vec<Commit> {
    let parts: Vec<_> = log.split('\0').skip(1).collect();
    let commit = |[message, diff]: &[&str; 2]| {
        let (mut text, mut files) = (message.to_string(), Vec::new());
        for line in diff.lines().filter(|line| !line.starts_with("--- ")) {
            if let Some(file) = line.strip_prefix("+++ ") {
                files.push(file.trim_end().to_owned());
            } else if let Some(changed) = line.strip_prefix(['+', '-']).filter(|_| text.len() < MOST_BYTES) {
                text.extend(["\n", changed.trim()]);
            }
        }
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        Commit { text, files }
    };
    parts.as_chunks().0.iter().map(commit).collect()
}
