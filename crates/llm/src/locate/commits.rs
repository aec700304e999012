//! The commits that led to the checked-out one. No later commit is read, so a fix cannot give itself away.

use std::path::Path;
use std::process::Command;

use eapr_base::{Memo, Store, Unkeyed, process};
use serde::{Deserialize, Serialize};

const MOST_COMMITS: usize = 500;
/// Of a commit's message and changed lines.
const MOST_BYTES: usize = 4000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedCommit {
    /// Its message, then the lines that it changed.
    pub text: String,
    /// Relative to the project's folder.
    pub files: Vec<String>,
}

/// The newest first. Empty if git is absent, or `folder` has no history.
pub fn history(folder: &Path, store: &Store) -> Vec<LoggedCommit> {
    // Defects4J's last commit is the fix reversed, and the fix itself is among those before it.
    if [eapr_source::DEFECTS4J, ".defects4j.config"].iter().any(|name| folder.join(name).is_file()) {
        return Vec::new();
    }
    let head = git(folder, &["rev-parse", "--show-prefix", "--is-shallow-repository", "HEAD"]);
    head.and_then(|head| store.memo(&CommitLog { head, folder: Unkeyed(folder) }).ok()).unwrap_or_default()
}

#[derive(Serialize)]
struct CommitLog<'a> {
    /// The commit, where in its repository the project lies, and whether the clone is shallow.
    head: String,
    folder: Unkeyed<&'a Path>,
}

impl Memo for CommitLog<'_> {
    type Output = Vec<LoggedCommit>;
    /// Git failed, as in a partial clone, which may have the objects next time.
    type Error = ();

    const NAME: &'static str = "commits";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Vec<LoggedCommit>, ()> {
        let most = format!("--max-count={MOST_COMMITS}");
        let plain =
            ["--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature", "--no-renames", "--no-prefix"];
        let log = ["log", &most, "--no-merges", "--diff-filter=M", "--relative", "--unified=0", "--format=%x00%B%x00"];
        git(self.folder.0, &[&log[..], &plain, &["HEAD", "--", "*.java"]].concat()).map(|log| parse(&log)).ok_or(())
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["-c", "core.quotePath=false"]).args(arguments);
    // A partial clone would otherwise download what it lacks.
    process::ask(git.env("GIT_NO_LAZY_FETCH", "1")).ok()?.ok()
}

fn parse(log: &str) -> Vec<LoggedCommit> {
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
        LoggedCommit { text, files }
    };
    parts.as_chunks().0.iter().map(commit).collect()
}
