//! A patch as the new text of some of a project's main source files.

use eapr_base::{Error, Result};
use serde::{Deserialize, Serialize};

use super::diff;
use super::diff::FileDiff;
use super::project::{JavaFile, Project};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub files: Vec<ChangedFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// Relative to the project's folder.
    pub path: String,
    pub text: String,
}

impl Patch {
    pub fn is_diff(text: &str) -> bool {
        !diff::parse(text).is_empty()
    }

    /// Applies a unified diff, whose paths may have any prefix or lack any part of theirs.
    pub fn read(text: &str, project: &Project) -> Result<Self> {
        let mut patch = Self::default();
        for file in diff::parse(text) {
            let (path, old) = match file.old_path {
                Some(_) => target(&file, project).map(|found| (found.path.clone(), &*found.text))?,
                None => (new_path(&file)?, ""),
            };
            let earlier = patch.files.iter().position(|changed| changed.path == path).map(|at| patch.files.remove(at));
            let text = file.apply(earlier.as_ref().map_or(old, |earlier| &earlier.text)).map_err(|hunk| {
                Error::new(format!("the hunk `{}` does not apply to {path}", hunk.header))
                    .help("make the diff against the buggy program as it is now")
            })?;
            patch.files.push(ChangedFile { path, text });
        }
        if patch.files.is_empty() {
            return Err(Error::new("it holds no unified diff").help("write it with `git diff` or `diff -u`"));
        }
        Ok(patch)
    }

    /// The same, with errors that name the diff's `file`.
    pub fn read_file(file: impl std::fmt::Display, text: &str, project: &Project) -> Result<Self> {
        let named = |error: Error| Error::new(format!("{file}: {error}")).help(error.remedy().unwrap_or_default());
        Self::read(text, project).map_err(named)
    }

    /// The unified diff, for `git apply` in the project's folder.
    pub fn diff(&self, project: &Project) -> Vec<u8> {
        let of_file = |changed: &ChangedFile| {
            let old = project.files.iter().find(|file| file.path == changed.path);
            diff::write(&changed.path, old.map(|old| &*old.bytes), old.map_or("", |old| &old.text), &changed.text)
        };
        self.files.iter().flat_map(of_file).collect()
    }
}

/// The file whose path shares the longest tail with one of the diff's. A tie goes to one that the hunks fit.
fn target<'a>(file: &FileDiff, project: &'a Project) -> Result<&'a JavaFile> {
    let named = || file.old_path.into_iter().chain(file.new_path);
    let shared_tail = |known: &JavaFile| {
        let tail =
            |path: &str| path.rsplit(['/', '\\']).zip(known.path.rsplit('/')).take_while(|(a, b)| a == b).count();
        named().map(tail).max().unwrap_or(0)
    };
    let candidates = project.files.iter().rev().filter(|known| shared_tail(known) > 0);
    let found =
        candidates.max_by_key(|known| (shared_tail(known), file.apply(&known.text).is_ok())).ok_or_else(|| {
            Error::new(format!(
                "it changes {}, which is not among the project's Java sources",
                named().next().unwrap_or("")
            ))
            .help("a patch may change only the main source")
        })?;
    if found.is_test {
        return Err(
            Error::new(format!("it changes the test {}", found.path)).help("a patch may change only the main source")
        );
    }
    Ok(found)
}

fn new_path(file: &FileDiff) -> Result<String> {
    let path = file.new_path.unwrap_or("");
    let path = path.strip_prefix("b/").unwrap_or(path);
    if path.ends_with(".java") && path.split(['/', '\\']).all(|part| !["", "..", ".git"].contains(&part)) {
        return Ok(path.to_owned());
    }
    Err(Error::new(format!("it adds {path}, which is not a Java file inside the project"))
        .help("a patch may change only the main source"))
}
