//! A patch as the new text of some of a project's main source files and resources.

use std::path::Path;

use eapr_base::{Cause, Error, Result, text};
use serde::{Deserialize, Serialize};

use super::build::under;
use super::diff;
use super::diff::FileDiff;
use super::java_file::{ChangedFile, Charset, JavaFile};
use super::project::Project;
use super::workspace::{BUILD_FILES, write};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub files: Vec<ChangedFile>,
}

/// All that a diff changes, sorted by what it is to the tests.
#[derive(Default)]
pub struct PullRequest {
    pub patch: Patch,
    /// Tests and their resources, which no patch may change.
    pub tests: Vec<ChangedFile>,
    /// The paths of the files that say how the project is built.
    pub build_files: Vec<String>,
    /// The paths of the rest, such as documents.
    pub others: Vec<String>,
}

impl Patch {
    pub fn is_diff(text: &str) -> bool {
        !diff::parse(text).is_empty()
    }

    /// The part of a diff that changes the program; see [`PullRequest::read`].
    pub fn read(diff: &[u8], project: &Project) -> Result<Self> {
        Ok(PullRequest::read(diff, project)?.patch)
    }

    /// Changes `copy`, a copy of the project's folder.
    pub fn write_into(&self, copy: &Path, project: &Project) -> Result<()> {
        self.files.iter().try_for_each(|changed| {
            let old = project.files.iter().find(|file| file.path == changed.path);
            let (path, charset) = (copy.join(&changed.path), old.map_or(Charset::USUAL, |old| old.charset));
            // The copy of a file may be read-only, as the file is.
            let _ = std::fs::remove_file(&path);
            write(&path, &charset.encode(&changed.text))
        })
    }

    /// The unified diff, for `git apply` in the project's folder.
    pub fn diff(&self, project: &Project) -> Vec<u8> {
        let of_file = |changed: &ChangedFile| {
            let resource = std::fs::read(project.folder.join(&changed.path))
                .ok()
                .map(|bytes| JavaFile::new(&changed.path, bytes, false));
            let old = project.files.iter().find(|file| file.path == changed.path).or(resource.as_ref());
            let encode = |line: &str| old.map_or(Charset::USUAL, |old| old.charset).encode(line);
            diff::write(
                &changed.path,
                old.map(|old| &*old.bytes),
                old.map_or("", |old| &old.text),
                &changed.text,
                encode,
            )
        };
        self.files.iter().flat_map(of_file).collect()
    }
}

impl PullRequest {
    /// Applies a unified diff, whose paths may have any prefix or lack any part of theirs.
    pub fn read(diff: &[u8], project: &Project) -> Result<Self> {
        // A diff quotes the source's own bytes.
        let of_source = project.files.iter().find(|file| file.charset != Charset::USUAL);
        let diff = match (text(diff), of_source) {
            ((_, true), Some(file)) => file.decode(diff),
            ((diff, _), _) => diff.into_owned(),
        };
        let diff = if diff.contains('\n') { diff } else { diff.replace('\r', "\n") };
        let mut request = Self::default();
        for file in diff::parse(&diff) {
            request.add(&file, project)?;
        }
        if request.patch.files.is_empty() {
            let tests = request.tests.iter().map(|test| format!("the test {}", test.path));
            return Err(match tests.chain(request.build_files).chain(request.others).next() {
                Some(first) => Error::new(format!("it changes {first}, and none of the project's main source"))
                    .help("a patch may change only the main source and its resources"),
                None => Error::new("it holds no unified diff").help("write it with `git diff` or `diff -u`"),
            });
        }
        Ok(request)
    }

    /// The same, with errors that name the diff's `file`.
    pub fn read_file(file: impl std::fmt::Display, diff: &[u8], project: &Project) -> Result<Self> {
        let named = |error: Error| {
            Error::new(format!("{file}: {error}")).because(Cause::BadPatch).help(error.remedy().unwrap_or_default())
        };
        Self::read(diff, project).map_err(named)
    }

    fn add(&mut self, file: &FileDiff, project: &Project) -> Result<()> {
        let known = file.old_path.and_then(|_| target(file, project));
        let named = file.old_path.or(file.new_path).unwrap_or_default();
        let path = known.map_or_else(|| within(named, project), |known| Ok(known.path.clone()))?;
        let is_java = path.ends_with(".java");
        let holds = |(folder, _): &&(String, String)| {
            under(&path, folder).is_some() && (!folder.is_empty() || !is_document(&path))
        };
        let resources = project.resource_folders.iter().filter(holds).max_by_key(|(folder, _)| folder.len());
        let is_in_tests = || {
            let is_beside = |root: &String| {
                [root.clone(), root.replace("/java", "/resources")].iter().any(|it| under(&path, it).is_some())
            };
            project.source.test_roots.iter().any(|root| root != "." && is_beside(root))
                || resources.is_some_and(|(_, output)| output.contains("test"))
        };
        // A file that is made anew in a test's place stays in the patch, which is then refused for it.
        let replaces = file.old_path.is_none() && project.files.iter().any(|known| known.path == path);
        let is_test = known.map_or_else(is_in_tests, |known| known.is_test) && !replaces;
        let is_unknown = is_java && known.is_none() && file.old_path.is_some();
        if is_unknown && !project.folder.join(&path).is_file() {
            return Err(Error::new(format!("it changes {named}, which is not among the project's Java sources"))
                .help("make the diff against the buggy program as it is now"));
        }
        if is_unknown || !is_java && resources.is_none() && !is_test || is_build_file(&path) {
            if is_build_file(&path) { &mut self.build_files } else { &mut self.others }.push(path);
            return Ok(());
        }
        let list = if is_test { &mut self.tests } else { &mut self.patch.files };
        let on_disk = || {
            Some(text(&std::fs::read(project.folder.join(&path)).ok()?).0.into_owned())
                .filter(|_| file.old_path.is_some())
        };
        let earlier = list.iter().position(|changed| changed.path == path).map(|at| list.remove(at).text);
        let old = earlier.or(known.map(|known| known.text.clone())).or_else(on_disk).unwrap_or_default();
        let text = file.apply(&old).map_err(|hunk| {
            Error::new(format!("the hunk `{}` does not apply to {path}", hunk.header))
                .help("make the diff against the buggy program as it is now")
        })?;
        match renamed(file, &path, &text) {
            Some(new) => list.extend([ChangedFile { path, text: String::new() }, ChangedFile { path: new, text }]),
            None => list.push(ChangedFile { path, text }),
        }
        Ok(())
    }
}

/// The file whose path shares the longest tail with one of the diff's. A tie goes to one that the hunks fit.
fn target<'a>(file: &FileDiff, project: &'a Project) -> Option<&'a JavaFile> {
    let shared_tail = |known: &JavaFile| {
        let tail =
            |path: &str| path.rsplit(['/', '\\']).zip(known.path.rsplit('/')).take_while(|(a, b)| a == b).count();
        file.old_path.into_iter().chain(file.new_path).map(tail).max().unwrap_or(0)
    };
    // A namesake that the build does not compile is not the file that is meant.
    let is_other =
        |path: String| project.folder.join(&path).is_file() && project.files.iter().all(|known| known.path != path);
    if file.old_path.is_some_and(|named| within(named, project).is_ok_and(is_other)) {
        return None;
    }
    let candidates = project.files.iter().rev().filter(|known| shared_tail(known) > 0);
    candidates.max_by_key(|known| (shared_tail(known), file.apply(&known.text).is_ok()))
}

/// The path from the project's folder, less whatever prefix leads to no folder of it.
fn within(named: &str, project: &Project) -> Result<String> {
    let parts: Vec<&str> = named.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    if parts.iter().any(|part| ["..", ".git"].contains(part)) {
        return Err(Error::new(format!("it names {named}, which is not a file inside the project"))
            .help("a patch may change only the main source and its resources"));
    }
    let tail = |start: usize| parts[start..].join("/");
    let start = (0..parts.len()).find(|&start| project.folder.join(tail(start)).is_file());
    let start = start.filter(|&start| start + 1 < parts.len() || parts.len() <= 2);
    let folder = || (0..parts.len().saturating_sub(1)).find(|&start| project.folder.join(parts[start]).is_dir());
    Ok(tail(start.or_else(folder).unwrap_or(usize::from(parts.len() > 1 && ["a", "b"].contains(&parts[0])))))
}

/// The new path of a class that the diff gives another name.
fn renamed(file: &FileDiff, path: &str, text: &str) -> Option<String> {
    let name = |path: &str| Some(path.rsplit(['/', '\\']).next()?.strip_suffix(".java")?.to_owned());
    let (old, new) = (name(path)?, name(file.new_path?)?);
    let is_declared =
        ["class", "interface", "enum", "record"].iter().any(|word| text.contains(&format!("{word} {new}")));
    (old != new && is_declared).then(|| format!("{}{new}.java", &path[..path.len() - old.len() - ".java".len()]))
}

fn is_build_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    BUILD_FILES.contains(&name) || name.contains("gradle") || name.ends_with("versions.toml")
}

fn is_document(path: &str) -> bool {
    [".md", ".adoc", ".rst"].iter().any(|ending| path.ends_with(ending)) || !path.contains('.')
}
