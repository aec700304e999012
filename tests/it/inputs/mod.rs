//! What users bring: `init`, `add` and `fetch`, and the messages for files that cannot be used.

mod add_benchmark;
mod add_tool;
mod bugs_with_patches;
mod fetch;
mod git_formats;
mod messages;
mod published;
mod walk_through;

use crate::sandbox::{Sandbox, parse_csv};

/// A sandbox with a study that has nothing in it yet.
fn empty_study() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.eapr(&["init"]).exits(0);
    sandbox
}

/// The given columns of a table, with a space between them, a string a row.
fn columns(sandbox: &Sandbox, table: &str, names: &[&str]) -> Vec<String> {
    let cells = |row: &crate::sandbox::Row| names.iter().map(|name| row[*name].as_str()).collect::<Vec<_>>().join(" ");
    parse_csv(&sandbox.read(table)).iter().map(|row| cells(row).trim_end().to_owned()).collect()
}

/// Commits `files` to the repository in `folder`, making it if need be, and returns the commit's hash.
fn commit(sandbox: &Sandbox, folder: &str, message: &str, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(path, text)| sandbox.write(&format!("{folder}/{path}"), text));
    if !sandbox.path(folder).join(".git").exists() {
        sandbox.git(folder, &["init", "-q", "--initial-branch=main"]);
    }
    for args in [&["add", "-A"][..], &["commit", "-qm", message]] {
        sandbox.git(folder, args);
    }
    sandbox.git(folder, &["rev-parse", "HEAD"])
}
