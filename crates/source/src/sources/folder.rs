//! Java files in a folder, without the build output, loops of links and second copies that lie among them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, text};
use eapr_tables::{Source, limits};
use walkdir::{DirEntry, WalkDir};

use crate::files::{BlobId, SourceFile, WalkedFile, check_count, is_wanted, may_be_output, oversized};
use crate::layout::package_of;

/// The folder and roots of a source whose path may be one Java file.
pub fn split_file(path: &Path, source: &Source) -> Result<(PathBuf, Source)> {
    let is_folder = fs::metadata(path).map_err(|error| Error::io(path, error))?.is_dir();
    match (path.parent(), path.file_name().and_then(|name| name.to_str())) {
        _ if is_folder => Ok((path.to_owned(), source.clone())),
        (Some(parent), Some(name)) if name.ends_with(".java") => {
            let folder = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
            Ok((folder.to_owned(), Source { source_roots: vec![name.to_owned()], ..source.clone() }))
        }
        _ => Err(Error::new(format!("{} is neither a folder nor a .java file", path.display()))
            .help("name the project's folder; unpack it first if it is an archive")),
    }
}

/// Adds the files under `root` of `folder`, and says whether that root exists.
pub fn walk(folder: &Path, root: &str, entries: &mut Vec<WalkedFile>, notes: &mut Vec<String>) -> Result<bool> {
    let top = folder.join(root);
    let Ok(real_top) = fs::canonicalize(&top) else { return Ok(false) };
    let name_of = |path: &Path| relative(path.strip_prefix(folder).unwrap_or(path));
    let mut seen = BTreeSet::from([real_top]);
    let is_kept = |entry: &DirEntry| entry.depth() == 0 || !(is_beside_source(entry) || leads_back(entry, &mut seen));
    for entry in WalkDir::new(&top).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_kept) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(&entry.file_name().to_string_lossy()) => {
                let path = name_of(entry.path());
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    notes.push(format!("{path} is left out, since its name is not UTF-8"));
                } else {
                    entries.push(WalkedFile { path, id: None });
                }
                check_count(&folder.display(), entries.len())?;
            }
            Ok(_) => {}
            // What a loop leads to is listed anyway.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let cause = error.io_error().map_or(String::new(), |cause| format!(": {}", cause.kind()));
                notes.push(format!("{} cannot be read{cause}", name_of(error.path().unwrap_or(&top))));
            }
        }
    }
    Ok(true)
}

/// A relative path with `/` between its parts.
pub fn relative(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != std::path::Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The bytes of `path` in `folder`, unless there are too many.
pub fn read(folder: &Path, path: &str) -> Result<Vec<u8>> {
    let unreadable = |error| Error::io(path, error);
    let full = folder.join(path);
    match fs::metadata(&full).map_err(unreadable)?.len() {
        size if size > limits::SOURCE_BYTES => Err(oversized(path, size)),
        _ => fs::read(&full).map_err(unreadable),
    }
}

/// Reads a listed file, refusing one that has changed, since results would be kept under its old id.
pub fn read_unchanged(folder: &Path, file: &SourceFile) -> Result<Vec<u8>> {
    let bytes = read(folder, &file.path)?;
    if BlobId::of(&bytes) != file.id {
        return Err(
            Error::new(format!("{} changed while eapr was reading it", file.path)).help("run the command again")
        );
    }
    Ok(bytes)
}

/// Whether `entry` is a hidden folder or a build's output.
fn is_beside_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.file_type().is_dir() && (name.starts_with('.') || (may_be_output(&name) && !is_package(entry.path(), &name)))
}

/// Whether one of the first Java files in `folder` declares a package that runs through it.
fn is_package(folder: &Path, name: &str) -> bool {
    const LOOKED_AT: usize = 3;
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let sources =
        files.filter(|file| file.file_type().is_file() && file.file_name().to_string_lossy().ends_with(".java"));
    sources.take(LOOKED_AT).any(|file| {
        let path = relative(file.path().strip_prefix(folder).unwrap_or(file.path()));
        let below =
            path.rsplit_once('/').map_or(String::new(), |(folders, _)| format!(".{}", folders.replace('/', ".")));
        let package = read(folder, &path).ok().and_then(|bytes| package_of(&text(&bytes).0));
        package.is_some_and(|package| format!(".{package}").ends_with(&format!(".{name}{below}")))
    })
}

/// Whether `entry` is a link into, or around, something that the walk lists anyway.
fn leads_back(entry: &DirEntry, seen: &mut BTreeSet<PathBuf>) -> bool {
    let Some(target) = entry.path_is_symlink().then(|| fs::canonicalize(entry.path()).ok()).flatten() else {
        return false;
    };
    let is_inside = target.ancestors().any(|ancestor| seen.contains(ancestor));
    let is_around = seen.range(target.clone()..).next().is_some_and(|walked| walked.starts_with(&target));
    is_inside || is_around || !seen.insert(target)
}
