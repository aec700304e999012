//! Folders and git repositories for tests to read.

use std::fs;
use std::path::Path;
use std::process::Command;

use eapr_tables::Location;
use tempfile::TempDir;

pub fn folder_of<T: AsRef<[u8]>>(files: &[(&str, T)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn git(folder: &Path, args: &[&str]) -> String {
    let identity = ["-c", "user.name=eapr tests", "-c", "user.email=tests@example.org", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").current_dir(folder).args(identity).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn commit(folder: &Path) -> Location {
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Change"]] {
        git(folder, args);
    }
    Location::of_revision(folder.to_str().unwrap(), git(folder, &["rev-parse", "HEAD"]))
}
