//! Copies of a project, so that nothing that runs can change the user's own.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Hash, Result, interrupt};

pub const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.xml"];
/// Where benchmarks give away the developer's fix, which no test or tool should see.
const GIVEAWAYS: [&str; 4] = [".bugs-dot-jar", "bears.json", "defects4j.build.properties", "gitbug.json"];

/// The files of `folder`, relative and sorted, without version control, caches, build output and giveaways.
pub fn project_files(folder: &Path, cache: &Path) -> Vec<PathBuf> {
    let cache = dunce::canonicalize(cache).ok();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        let beside_build_file = || BUILD_FILES.iter().any(|name| path.with_file_name(name).is_file());
        match entry.file_name().to_str() {
            _ if entry.depth() == 0 => true,
            Some(".git" | ".hg" | ".svn" | ".gradle" | ".idea" | "node_modules") => false,
            Some(name) if GIVEAWAYS.contains(&name) => false,
            _ if !entry.file_type().is_dir() => true,
            Some("target" | "build") if beside_build_file() || path.with_file_name("src").join("main").is_dir() => {
                false
            }
            _ => {
                ["CACHEDIR.TAG", "packs/CACHEDIR.TAG"].iter().all(|tag| !path.join(tag).is_file())
                    && dunce::canonicalize(path).ok() != cache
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

pub fn copy_files(from: &Path, files: &[impl AsRef<Path>], to: &Path) -> Result<()> {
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

pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    make_parent(file)?;
    // It may be a copy of a read-only file.
    let _ = fs::remove_file(file);
    fs::write(file, bytes).map_err(|error| Error::io(file, error))
}

/// With `/` on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Of a jar, or of a folder of classes.
pub fn hash_library(entry: &Path, cache: &Path) -> Option<Hash> {
    let hash = |file: &PathBuf| (slashed(file), Hash::of_file(&entry.join(file)));
    if entry.is_dir() {
        Some(Hash::of(&Vec::from_iter(project_files(entry, cache).iter().map(hash))))
    } else {
        Hash::of_file(entry)
    }
}

/// A jar that only names others, since a long classpath overflows a command line.
pub fn write_classpath_jar(path: &Path, entries: &[PathBuf]) -> Result<()> {
    let mut line = "Class-Path: ".to_owned();
    for entry in entries {
        let escape = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"/.-_:".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        let escaped: String = slashed(entry).trim_start_matches('/').bytes().map(escape).collect();
        line += &format!("file:/{escaped}{} ", if entry.is_file() { "" } else { "/" });
    }
    let lines = line.as_bytes().chunks(70).collect::<Vec<_>>().join(&b"\n "[..]);
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let written = jar.start_file("META-INF/MANIFEST.MF", stored).and_then(|()| {
        std::io::Write::write_all(&mut jar, &[b"Manifest-Version: 1.0\n", &lines[..], b"\n"].concat())?;
        jar.finish()
    });
    write(path, written.map_err(|error| Error::temporary(error.into()))?.get_ref())
}
