//! Jars and class folders. A jar's classes are unpacked only when asked for, since a program uses few of them.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use eapr_base::{Error, Hash, Result};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::class_file;
use crate::types::ClassInfo;

const MAX_CLASS_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct ClassPath {
    pub fingerprint: Option<Hash>,
    /// In memory, so that a failing disk cannot make a class seem absent.
    jars: Vec<Mutex<ZipArchive<Cursor<Vec<u8>>>>>,
    packages: FxHashMap<String, FxHashMap<String, JarClass>>,
}

struct JarClass {
    /// The index of its jar and of its entry there. A loose class file is read at once.
    entry: Option<(usize, usize)>,
    info: OnceLock<Option<ClassInfo>>,
}

impl ClassPath {
    pub fn open(entries: &[PathBuf]) -> Result<Self> {
        let mut class_path = Self::default();
        for entry in entries {
            // `lib/*` is Java's way to say every jar in `lib`.
            let entry = entry.parent().filter(|_| entry.ends_with("*")).unwrap_or(entry);
            for found in WalkDir::new(entry).sort_by_file_name() {
                let found = found.map_err(|error| Error::io(entry, error.into()))?;
                let path = found.path();
                let has = |extension: &str| path.extension().is_some_and(|found| found == extension);
                if path.is_file() && (has("class") || has("jar") || found.depth() == 0) {
                    let bytes = fs::read(path).map_err(|error| Error::io(path, error))?;
                    class_path.fingerprint = Some(Hash::of(&(class_path.fingerprint, Hash::of_bytes(&bytes))));
                    if has("class") { class_path.add_class(&bytes) } else { class_path.add_jar(path, bytes)? }
                }
            }
        }
        Ok(class_path)
    }

    fn add_class(&mut self, bytes: &[u8]) {
        if let Some(info) = class_file::read(bytes) {
            self.add(info.name.as_str(), JarClass { entry: None, info: Some(info).into() });
        }
    }

    fn add_jar(&mut self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        let mut jar = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
            Error::new(format!("{} is not a jar: {error}", path.display()))
                .help("a class path lists jars, and folders of jars or class files")
        })?;
        for index in 0..jar.len() {
            let Ok(entry) = jar.by_index_raw(index) else { continue };
            if let Some(name) = String::from_utf8_lossy(entry.name_raw()).strip_suffix(".class") {
                self.add(
                    &name.replace('/', "."),
                    JarClass { entry: Some((self.jars.len(), index)), info: OnceLock::new() },
                );
            }
        }
        self.jars.push(Mutex::new(jar));
        Ok(())
    }

    /// As in Java, the first class of a name hides the rest.
    fn add(&mut self, binary_name: &str, class: JarClass) {
        let (package, name) = split_package(binary_name);
        self.packages.entry(package.to_owned()).or_default().entry(name.to_owned()).or_insert(class);
    }

    /// A damaged class file counts as absent, and so among the unresolved names.
    pub fn class(&self, package: &str, name: &str) -> Option<&ClassInfo> {
        let class = self.packages.get(package)?.get(name)?;
        let read = || {
            let (jar, index) = class.entry?;
            let mut bytes = Vec::new();
            self.jars[jar].lock().ok()?.by_index(index).ok()?.take(MAX_CLASS_BYTES).read_to_end(&mut bytes).ok()?;
            class_file::read(&bytes)
        };
        class.info.get_or_init(read).as_ref()
    }
}

pub fn split_package(binary_name: &str) -> (&str, &str) {
    binary_name.rsplit_once('.').unwrap_or(("", binary_name))
}
