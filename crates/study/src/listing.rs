//! The files that a person would find in a folder.

use std::path::Path;

/// The files at or under `top` in `folder` that are not hidden, in order, by their paths from `folder`.
pub fn visible_files(folder: &Path, top: &str) -> Vec<String> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let walk = walkdir::WalkDir::new(folder.join(top)).sort_by_file_name().into_iter().filter_entry(is_visible);
    let name =
        |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/"));
    walk.flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(name)
        .filter(|name| !name.is_empty())
        .collect()
}
