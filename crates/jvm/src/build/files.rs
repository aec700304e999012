//! A project's files, from the top of its build.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Hash, Result, Store, text};

use super::model::under;
use crate::workspace::{project_files, slashed};

pub struct ProjectFiles {
    pub top: PathBuf,
    /// The folder that the user named, from `top`. It is empty unless that is a module of a build above it.
    pub prefix: String,
    /// Where eapr expects the Java source, before the build is asked.
    pub roots: Vec<String>,
    hashes: BTreeMap<String, Option<Hash>>,
}

impl ProjectFiles {
    /// `folder` is absolute, and has no `..`.
    pub fn list(folder: &Path, store: &Store) -> Self {
        let mut top = folder;
        while let Some(above) = top.ancestors().skip(1).take(3).find(|above| lists_module(above, top)) {
            top = above;
        }
        let is_saved_patch = |path: &str| !path.contains('/') && (path.ends_with(".patch") || path.ends_with(".diff"));
        let prefix = slashed(folder.strip_prefix(top).unwrap_or(Path::new("")));
        let paths = project_files(top, store.folder()).into_iter().map(|path| slashed(&path));
        // A patch that is saved into the project does not count, so that a search can still resume.
        let hash = |path: String| {
            let counts = !under(&path, &prefix).is_some_and(is_saved_patch);
            let hash = counts.then(|| Hash::of_file(&top.join(&path))).flatten();
            (path, hash)
        };
        let hashes = paths.map(hash).collect();
        Self { top: top.to_owned(), prefix, roots: Vec::new(), hashes }
    }

    pub fn paths(&self) -> Vec<&Path> {
        self.hashes.keys().map(Path::new).collect()
    }

    pub fn hashes(&self) -> impl Iterator<Item = (&str, Option<Hash>)> {
        self.hashes.iter().filter(|(_, hash)| hash.is_some()).map(|(path, hash)| (path.as_str(), *hash))
    }

    pub fn hash(&self, path: &str) -> Option<Hash> {
        *self.hashes.get(path)?
    }

    /// The files under `folder`, each with its path from there.
    pub fn under<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let folder = if folder == "." { String::new() } else { folder.to_owned() };
        let from = self.hashes.range(folder.clone()..).map(|(path, _)| path.as_str());
        let start = folder.clone();
        from.take_while(move |path| path.starts_with(&start))
            .filter_map(move |path| Some((path, under(path, &folder)?)))
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let path = self.top.join(path);
        fs::read(&path).map_err(|error| Error::io(&path, error))
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(text(&self.read(path).ok()?).0.into_owned())
    }

    pub fn is_source(&self, path: &str) -> bool {
        path.ends_with(".java") && self.roots.iter().any(|root| under(path, root).is_some())
    }

    pub fn source_hash(&self) -> Hash {
        Hash::of(&Vec::from_iter(self.hashes().filter(|(path, _)| self.is_source(path))))
    }
}

/// Whether `module` belongs to a build of the same user's in `above`.
fn lists_module(above: &Path, module: &Path) -> bool {
    let read = |folder: &Path, name: &str| Some(text(&fs::read(folder.join(name)).ok()?).0.into_owned());
    let path = slashed(module.strip_prefix(above).unwrap_or(module));
    let settings = ["settings.gradle", "settings.gradle.kts"];
    let by_maven = read(module, "pom.xml").is_some_and(|pom| pom.contains("<parent>"))
        && read(above, "pom.xml").is_some_and(|pom| pom.contains(&format!("<module>{path}</module>")));
    let project = path.replace('/', ":");
    let is_named = |script: String| script.split(['"', '\'']).any(|name| name.trim_start_matches(':') == project);
    let by_gradle = settings.iter().all(|name| !module.join(name).exists())
        && settings.iter().filter_map(|name| read(above, name)).any(is_named);
    let owners = ["pom.xml", settings[0], settings[1]].map(|name| owner(&above.join(name)));
    (by_maven || by_gradle) && owners.iter().flatten().all(|&theirs| Some(theirs) == owner(module))
}

#[cfg(unix)]
fn owner(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::uid(&path.metadata().ok()?))
}

#[cfg(not(unix))]
fn owner(path: &Path) -> Option<u32> {
    path.exists().then_some(0)
}
