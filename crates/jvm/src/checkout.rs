//! A benchmark's bug as a folder that can be run.

use std::ffi::OsStr;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use eapr_base::{Error, Result, process};
use eapr_source::{Sources, Tree, UNKNOWN_FORMAT, discover, git_command, git_complaint};
use eapr_tables::{Location, Source};

/// Beside the folder that git writes.
const INDEX: &str = "index";

pub struct Checkout {
    /// A folder, with its roots spelt out.
    pub source: Source,
    _files: Option<tempfile::TempDir>,
}

impl Checkout {
    /// A folder is used where it is. A revision is written to a temporary one, which goes with this value.
    pub fn of(source: &Source, sources: &Sources) -> Result<Self> {
        let (folder, files) = match &source.location {
            Location::Folder(folder) => (folder.clone(), None),
            Location::Git { revision, patches, .. } => {
                // This gives the usual errors for a clone, revision, patch or root that is absent.
                let tree = sources.open(source)?;
                let files = tempfile::Builder::new().prefix("eapr-").tempdir();
                let files = files.map_err(Error::temporary)?;
                let folder = files.path().join("project");
                export(&tree, revision, &folder)?;
                remove_other_versions(source, &folder).map_err(Error::temporary)?;
                if !patches.list.is_empty() {
                    write_patched(&tree, &folder).and_then(|()| hide_patching(&folder)).map_err(Error::temporary)?;
                }
                (folder, Some(files))
            }
        };
        if !source.source_roots.is_empty() {
            return Ok(Self { source: Source { location: Location::Folder(folder), ..source.clone() }, _files: files });
        }
        let mut found = discover(&folder, &[])?.whole;
        if !source.test_roots.is_empty() {
            found.test_roots.clone_from(&source.test_roots);
        }
        Ok(Self { source: found, _files: files })
    }
}

/// Uses an index of its own, so the clone is only read. Links become plain files, so none leads outside.
fn export(tree: &Tree, revision: &str, folder: &Path) -> Result<()> {
    const SETTINGS: [&str; 5] =
        ["symlinks=false", "autocrlf=false", "longpaths=true", "splitIndex=false", "fsmonitor=false"];
    let (clone, top) = tree.in_git().expect("a revision is in git");
    let clone = std::path::absolute(clone).map_err(|error| Error::io(clone, error))?;
    fs::create_dir(folder).map_err(Error::temporary)?;
    // With --force, since a disk that ignores letter case has one place for two of a revision's files.
    for arguments in [&["read-tree", &top][..], &["checkout-index", "--all", "--force"]] {
        let mut git = git_command(Some(&clone));
        git.current_dir(folder).arg("--work-tree=.").env("GIT_INDEX_FILE", folder.with_file_name(INDEX));
        git.args(SETTINGS.iter().flat_map(|setting| ["-c".to_owned(), format!("core.{setting}")]));
        if let Err(said) = process::output(git.args(arguments))? {
            return Err(cannot_export(&clone, revision, &said));
        }
    }
    Ok(())
}

/// Without one of its files a project's tests may give other verdicts, so no part of a checkout is used.
fn cannot_export(clone: &Path, revision: &str, said: &str) -> Error {
    let is_full =
        |line: &&str| ["unable to write file", "No space", "quota exceeded"].iter().any(|it| line.contains(it));
    if let Some(full) = said.lines().find(is_full) {
        return Error::temporary(io::Error::other(full));
    }
    let fact =
        format!("cannot check out {revision} of {}: {}", clone.display(), git_complaint(said, &["error:", "fatal:"]));
    match said.contains(UNKNOWN_FORMAT) {
        true => Error::environment(fact).help("upgrade git, which cannot read the clone's format"),
        false => Error::new(fact).help("if the clone is partial or broken, move it away and run `eapr fetch`"),
    }
}

/// A benchmark of single files keeps each one's correct version beside it, under the same name, where a tool could read it.
fn remove_other_versions(source: &Source, folder: &Path) -> io::Result<()> {
    let stem = |path: &Path| path.file_stem().map(OsStr::to_ascii_lowercase);
    let programs = Vec::from_iter(
        source.source_roots.iter().filter(|root| root.ends_with(".java")).map(|root| stem(Path::new(root))),
    );
    if programs.is_empty() {
        return Ok(());
    }
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        let is_own =
            source.source_roots.iter().chain(&source.test_roots).any(|root| path.starts_with(folder.join(root)));
        let is_program = path.extension().is_some_and(|end| end == "java" || end == "class" || end == "py");
        if is_program && !is_own && programs.contains(&stem(&path)) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn write_patched(tree: &Tree, folder: &Path) -> io::Result<()> {
    // Removals come first, since a folder may take a file's place.
    for (path, _) in tree.patched_files().into_iter().filter(|(_, file)| file.is_none()) {
        fs::remove_file(folder.join(path))?;
        // An empty folder would show where a file was.
        for emptied in Path::new(path).ancestors().skip(1).filter(|inner| !inner.as_os_str().is_empty()) {
            _ = fs::remove_dir(folder.join(emptied));
        }
    }
    for (path, file) in tree.patched_files().into_iter().filter_map(|(path, file)| Some((folder.join(path), file?))) {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &file.bytes)?;
        #[cfg(unix)]
        if let Some(is_executable) = file.is_executable {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(&path)?.permissions().mode();
            let may_run = if is_executable { (mode & 0o444) >> 2 } else { 0 };
            fs::set_permissions(&path, fs::Permissions::from_mode(mode & !0o111 | may_run))?;
        }
    }
    Ok(())
}

/// git's index and the files' times would both tell a tool which files were patched, and so where the fault lies.
fn hide_patching(folder: &Path) -> io::Result<()> {
    fs::remove_file(folder.with_file_name(INDEX))?;
    let now = SystemTime::now();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        match entry.file_type().is_file() {
            true => fs::OpenOptions::new().write(true).open(entry.path())?.set_modified(now)?,
            // Windows cannot open a folder in this way.
            false => _ = fs::File::open(entry.path()).and_then(|opened| opened.set_modified(now)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use eapr_tables::TreePatch;
    use eapr_testing::fixtures::{commit, folder_of};

    use super::*;

    #[test]
    fn nothing_in_or_beside_a_checkout_tells_which_files_were_patched() {
        let Some(_) = eapr_testing::program("git") else { return };
        let clone = folder_of(&[("A.java", "fixed\n"), ("B.java", "kept\n"), ("new/C.java", "added\n")]);
        let diff = "--- a/A.java\n+++ b/A.java\n@@ -1 +1 @@\n-fixed\n+buggy\n--- a/new/C.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-added\n";
        let mut location = commit(clone.path());
        let Location::Git { patches, .. } = &mut location else { panic!("a commit is in git") };
        patches.list.push(TreePatch::Loaded { name: "p".into(), bytes: diff.as_bytes().into() });
        let source = Source { location, source_roots: vec![".".into()], test_roots: Vec::new() };

        let checkout = Checkout::of(&source, &Sources::new(None)).unwrap();
        let Location::Folder(folder) = &checkout.source.location else { panic!("a checkout is a folder") };
        assert_eq!(fs::read_to_string(folder.join("A.java")).unwrap(), "buggy\n");
        let walk = walkdir::WalkDir::new(folder.parent().unwrap()).min_depth(1).sort_by_file_name();
        let entries: Vec<_> = walk.into_iter().map(Result::unwrap).collect();
        assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry.file_name())), ["project", "A.java", "B.java"]);
        let times: BTreeSet<_> = entries[1..].iter().map(|file| file.metadata().unwrap().modified().unwrap()).collect();
        assert_eq!(times.len(), 1);
    }
}
