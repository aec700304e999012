//! A revision with patches applied. Only the files that they change are held, and the rest stay in git.

use std::collections::BTreeMap;

use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};
use eapr_base::{Error, Hash, Result, plain_line_ends};
use eapr_tables::manifest::clean_root;
use eapr_tables::table::quoted;
use eapr_tables::{Source, limits};

use super::git::Commit;
use crate::files::{BUILD_FILES, BlobId, WalkedFile, check_count, is_wanted, may_be_output, oversized};

pub struct PatchedCommit {
    pub commit: Commit,
    /// By path; `None` for a file of the commit that is gone.
    pub changes: BTreeMap<String, Option<PatchedFile>>,
    /// The folder that the patches' paths start from. It is empty or ends in `/`.
    folder: String,
}

/// A file as the patches leave it.
pub struct PatchedFile {
    pub bytes: Vec<u8>,
    /// `None` if no patch says.
    pub is_executable: Option<bool>,
    id: BlobId,
}

impl PatchedCommit {
    pub fn new(commit: Commit, folder: Option<&str>) -> Self {
        Self { commit, changes: BTreeMap::new(), folder: folder.map_or(String::new(), |folder| format!("{folder}/")) }
    }

    /// Applies the diff that messages call `name`. A hunk may have moved, but its lines must match.
    pub fn apply(&mut self, name: &str, diff: &[u8]) -> Result<()> {
        let diff = &as_written(diff);
        let plain = plain_line_ends(diff);
        // A `\r` after the headers too was put there by an editor or a checkout, and is not the program's.
        let is_converted =
            !diff.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"+++ ") && !line.ends_with(b"\r"));
        let parts = parse(name, if is_converted { &plain } else { diff })?;
        for (part, plain_part) in parts.iter().zip(parse(name, &plain)?) {
            self.apply_part(part, &plain_part).map_err(|cause| {
                let help = cause.remedy().unwrap_or(
                    "check the bug's `revision`, and that each of its `patches` runs from that tree towards the buggy one",
                );
                Error::new(format!("{name} does not apply to {}: {cause}", self.commit)).help(help)
            })?;
        }
        Ok(())
    }

    /// `plain` is the same part of the diff with `\n` for every line end.
    fn apply_part(&mut self, part: &FilePatch<'_, [u8]>, plain: &FilePatch<'_, [u8]>) -> Result<()> {
        let (from, to) = self.paths(part.operation())?;
        let shown = from.as_ref().or(to.as_ref()).map_or("", String::as_str);
        let is_special = |mode: Option<&FileMode>| matches!(mode, Some(FileMode::Symlink | FileMode::Gitlink));
        let hunks = part.patch().as_text().zip(plain.patch().as_text());
        let Some((hunks, plain_hunks)) = hunks.filter(|_| !is_special(part.old_mode()) && !is_special(part.new_mode()))
        else {
            return Err(Error::new(format!("{shown} is a binary file, a link or a submodule"))
                .help("take that file out of the patch, or commit the patched tree and name that revision"));
        };
        let old = match &from {
            Some(path) => self.file(path)?.ok_or_else(|| Error::new(format!("there is no {path}")))?,
            None => Vec::new(),
        };
        if let Some(path) = to.as_ref().filter(|_| to != from) {
            self.check_free(path)?;
        }
        let bytes = diffy::apply_bytes(&old, hunks).or_else(|exact| {
            let patched = diffy::apply_bytes(&plain_line_ends(&old), plain_hunks);
            patched.map(|new| with_line_ends_of(&old, new)).map_err(|_| Error::new(format!("{exact} of {shown}")))
        })?;
        if bytes.len() as u64 > limits::SOURCE_BYTES {
            return Err(oversized(shown, bytes.len() as u64));
        }
        // A part with no hunks, as `git diff -D` writes, removes the file unseen.
        if to.is_none() && !bytes.is_empty() && !hunks.hunks().is_empty() {
            return Err(Error::new(format!("{shown} has lines that the patch which removes it does not")));
        }
        let earlier_mode = from.as_ref().and_then(|path| self.changes.get(path)?.as_ref()?.is_executable);
        if let Some(path) = from.filter(|_| !part.operation().is_copy()) {
            match self.commit.file_id(&path)? {
                Some(_) => self.changes.insert(path, None),
                None => self.changes.remove(&path),
            };
        }
        if let Some(path) = to {
            let is_executable = part.new_mode().map(|mode| *mode == FileMode::Executable).or(earlier_mode);
            self.changes.insert(path, Some(PatchedFile { id: BlobId::of(&bytes), bytes, is_executable }));
        }
        Ok(())
    }

    /// The file that an operation reads, and the one that it writes.
    fn paths(&self, operation: &FileOperation<'_, [u8]>) -> Result<(Option<String>, Option<String>)> {
        let inner_path = |written, prefix| inner_path(written, prefix).map(|path| format!("{}{path}", self.folder));
        Ok(match operation {
            FileOperation::Create(path) => (None, Some(inner_path(path, "b/")?)),
            FileOperation::Delete(path) => (Some(inner_path(path, "a/")?), None),
            FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
                (Some(inner_path(from, "")?), Some(inner_path(to, "")?))
            }
            FileOperation::Modify { original, modified } => {
                // `git diff -R` swaps the prefixes.
                let is_swapped = original.starts_with(b"b/") && modified.starts_with(b"a/");
                let (old, new) = if is_swapped { ("b/", "a/") } else { ("a/", "b/") };
                let (old, new) = if original == modified { ("", "") } else { (old, new) };
                let (from, to) = (inner_path(original, old)?, inner_path(modified, new)?);
                // Two names do not move a file: `diff -u A.java.orig A.java` means whichever there is.
                let path = if self.has_file(&to)? || !self.has_file(&from)? { to } else { from };
                (Some(path.clone()), Some(path))
            }
        })
    }

    /// Refuses a new file's path if something is there, or a file stands where it needs a folder.
    fn check_free(&self, path: &str) -> Result<()> {
        let is_folder = self.commit.root_id(path)?.is_some() && !self.changes.contains_key(path);
        if is_folder || self.adds_under(path) || self.has_file(path)? {
            return Err(Error::new(format!("{path} is already there")));
        }
        for (slash, _) in path.match_indices('/') {
            if self.has_file(&path[..slash])? {
                return Err(Error::new(format!("{} is a file, and cannot hold {path}", &path[..slash])));
            }
        }
        Ok(())
    }

    fn has_file(&self, path: &str) -> Result<bool> {
        self.changes.get(path).map_or_else(|| Ok(self.commit.file_id(path)?.is_some()), |file| Ok(file.is_some()))
    }

    fn adds_under(&self, root: &str) -> bool {
        self.changes.iter().any(|(path, file)| file.is_some() && below(root, path).is_some())
    }

    /// Whether there is a folder, Java file or build file at `root`.
    pub fn has(&self, root: &str) -> Result<bool> {
        Ok(self.adds_under(root) || !self.changes.contains_key(root) && self.commit.root_id(root)?.is_some())
    }

    /// The bytes of the file at `path`, of any kind, if there is one.
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match self.changes.get(path) {
            Some(changed) => Ok(changed.as_ref().map(|file| file.bytes.clone())),
            None => self.commit.file(path),
        }
    }

    /// The bytes of a listed file.
    pub fn read(&self, path: &str, id: BlobId) -> Result<Vec<u8>> {
        match self.changes.get(path) {
            Some(Some(file)) => Ok(file.bytes.clone()),
            _ => self.commit.read(path, id),
        }
    }

    /// Adds the files under `root` that a walk of the same tree in git would, and says whether it exists.
    pub fn walk(&self, root: &str, entries: &mut Vec<WalkedFile>) -> Result<bool> {
        let mut found = Vec::new();
        self.commit.walk(root, &mut found)?;
        entries.extend(found.into_iter().filter(|entry| !self.changes.contains_key(&entry.path)));
        for (path, file) in &self.changes {
            if let Some(file) = file
                && self.is_walked(root, path)?
            {
                entries.push(WalkedFile { path: path.clone(), id: Some(file.id) });
            }
        }
        check_count(&self.commit, entries.len())?;
        self.has(root)
    }

    fn is_walked(&self, root: &str, path: &str) -> Result<bool> {
        let Some(rest) = below(root, path).filter(|_| path.rsplit('/').next().is_some_and(is_wanted)) else {
            return Ok(false);
        };
        let mut start = path.len() - rest.len();
        for folder in rest.split_inclusive('/').filter_map(|part| part.strip_suffix('/')) {
            if folder.starts_with('.') {
                return Ok(false);
            }
            for build_file in BUILD_FILES.iter().filter(|_| may_be_output(folder)) {
                if self.has_file(&format!("{}{build_file}", &path[..start]))? {
                    return Ok(false);
                }
            }
            start += folder.len() + 1;
        }
        Ok(true)
    }

    /// Of the contents of `source`'s roots, which `read` lists with the top in place of none. How a patch is written, and
    /// where it is kept, do not count. Records hold this hash, so the way in which it is made must never change.
    pub fn fingerprint(&self, source: &Source, read: &[String]) -> Result<Hash> {
        let mut main = read.iter().map(|root| self.commit.root_id(root)).collect::<Result<Vec<_>>>()?;
        let test = main.split_off(read.len() - source.test_roots.len());
        let unpatched = Hash::of(&("git", (&source.source_roots, main, &source.test_roots, test)));
        let within = self.changes.iter().filter(|(path, _)| read.iter().any(|root| below(root, path).is_some()));
        let changes: Vec<_> = within.map(|(path, file)| (path, file.as_ref().map(|file| file.id))).collect();
        Ok(if changes.is_empty() { unpatched } else { Hash::of(&(unpatched, changes)) })
    }
}

/// Whether a file is a diff.
pub fn is_patch(bytes: &[u8]) -> bool {
    parse("", &plain_line_ends(&as_written(bytes))).is_ok()
}

/// Without the byte-order mark that an editor may add, and with the last line end that it may drop.
fn as_written(saved: &[u8]) -> Vec<u8> {
    let diff = saved.strip_prefix("\u{feff}".as_bytes()).unwrap_or(saved);
    [diff, if diff.ends_with(b"\n") || !diff.contains(&b'\n') { b"" } else { b"\n" }].concat()
}

fn parse<'a>(name: &str, diff: &'a [u8]) -> Result<Vec<FilePatch<'a, [u8]>>> {
    let is_of_git = diff.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"diff --git "));
    let options = if is_of_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let unreadable = |cause: String| {
        Error::new(format!("{name} is not a patch that eapr can read: {cause}"))
            .help("write it with `git diff` or `diff -u`, in the encoding of the files that it changes")
    };
    let parts: Result<Vec<_>, _> = PatchSet::parse_bytes(diff, options).collect();
    let parts = parts.map_err(|cause| unreadable(cause.to_string()))?;
    // Only git's headers can say something with no hunk. Elsewhere it is a cut file, or a diff of another form.
    let says_nothing = |part: &FilePatch<'_, [u8]>| {
        part.patch().as_text().is_some_and(|text| text.hunks().is_empty())
            && (!is_of_git || part.operation().is_modify() && part.new_mode().is_none())
    };
    if parts.iter().any(says_nothing) { Err(unreadable("a file in it has no hunk".into())) } else { Ok(parts) }
}

/// A diff's path from the top of the project, without the `prefix` that git gives it.
fn inner_path(written: &[u8], prefix: &str) -> Result<String> {
    let written = String::from_utf8_lossy(written);
    let is_inside = |path: &String| {
        path != "." && !path.contains('\0') && !path.split('/').any(|part| part.eq_ignore_ascii_case(".git"))
    };
    clean_root(written.strip_prefix(prefix).unwrap_or(&written)).filter(is_inside).ok_or_else(|| {
        Error::new(format!("{} lies outside the project", quoted(&written)))
            .help("write the patch with `git diff`, whose paths start at the top of the repository")
    })
}

/// What follows `root` in `path`, if it is that root or lies under it.
fn below<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(root) {
        _ if root == "." => Some(path),
        Some("") => Some(""),
        rest => rest?.strip_prefix('/'),
    }
}

fn with_line_ends_of(old: &[u8], new: Vec<u8>) -> Vec<u8> {
    match old.windows(2).any(|pair| pair == b"\r\n") {
        true => Vec::from_iter(new.split(|&byte| byte == b'\n')).join(&b"\r\n"[..]),
        false => new,
    }
}
