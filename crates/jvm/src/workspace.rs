//! Copies of a project, so that nothing that runs can change the user's own.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, interrupt};

use super::build_tools::BUILD_FILES;

/// The files of `folder`, relative and sorted, without version control, caches and build output.
pub fn project_files(folder: &Path, cache: &Path) -> Vec<PathBuf> {
    let cache = cache.canonicalize().ok();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        let beside_build_file = || BUILD_FILES.iter().any(|name| path.with_file_name(name).is_file());
        match entry.file_name().to_str() {
            _ if entry.depth() == 0 => true,
            Some(".git" | ".hg" | ".svn" | ".gradle" | ".idea" | "node_modules") => false,
            _ if !entry.file_type().is_dir() => true,
            Some("target" | "build") if beside_build_file() => false,
            _ => {
                ["CACHEDIR.TAG", "packs/CACHEDIR.TAG"].iter().all(|tag| !path.join(tag).is_file())
                    && path.canonicalize().ok() != cache
            }
        }
    };
    // Links are followed, since a test could write through a copied one. Broken ones are left out.
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted);
    let files = walk.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

pub fn copy_project(from: &Path, to: &Path, cache: &Path) -> Result<()> {
    copy_files(from, &project_files(from, cache), to)
}

pub fn copy_files(from: &Path, files: &[PathBuf], to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(|error| Error::io(to, error))?;
    for file in files {
        interrupt::check()?;
        let (source, target) = (from.join(file), to.join(file));
        make_parent(&target)?;
        match fs::copy(&source, target) {
            // An editor's temporary file may have gone since the listing.
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(Error::io(source, error)),
            _ => {}
        }
    }
    Ok(())
}

pub fn make_parent(file: &Path) -> Result<()> {
    file.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).map_err(|error| Error::io(folder, error)))
}
