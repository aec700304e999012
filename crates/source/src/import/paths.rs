//! What importers ask of paths and names.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};

/// The paths that a pattern such as `buggy/*.java` matches, where the shell has not expanded it.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Err(absent) = path.metadata() else { return Ok(vec![path.to_owned()]) };
    let pattern = path.to_string_lossy();
    if !pattern.contains(['*', '?', '[']) {
        return Err(Error::io(path, absent));
    }
    let matches: Vec<PathBuf> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    if matches.is_empty() {
        return Err(
            Error::new(format!("no file matches {pattern}")).help("check the pattern; `**` stands for any folders")
        );
    }
    Ok(matches)
}

/// The last part of a path, even of `.`.
pub fn name_of(path: &Path) -> String {
    let real = Path::new(".").join(path).canonicalize().ok();
    path.file_name()
        .or(real.as_ref().and_then(|real| real.file_name()))
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A file's name without its extensions. `gpt-4.1.csv.gz` is `gpt-4.1`.
pub fn stem(path: &Path) -> String {
    let name = name_of(path);
    Path::new(name.strip_suffix(".gz").unwrap_or(&name)).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a folder or branch of this name holds a fixed program.
pub fn names_a_fix(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name.rsplit(['-', '_', ' ', '.', '/']).next().unwrap_or_default();
    matches!(last_word, "fixed" | "correct" | "patched") || name == "fix" || name.starts_with("correct_java")
}

/// The folders and files directly inside `folder` that are not hidden, in order.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut children: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| !name_of(path).starts_with('.')).collect();
    children.sort();
    children
}

pub fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}

pub fn all_end_in(paths: &[PathBuf], extensions: &[&str]) -> bool {
    let ends_in = |path: &PathBuf, wanted| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    paths.iter().all(|path| extensions.iter().any(|wanted| ends_in(path, wanted)))
}
