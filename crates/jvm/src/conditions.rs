//! All that decides a run of a bug's tests, beside its Java source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use eapr_base::{Conditions, Error, ErrorKind, Hash, Memo, Result, Store, Unkeyed, if_present};
use eapr_source::Sources;
use eapr_tables::{Location, Source};
use serde::Serialize;

use crate::assembly::Prepared;
use crate::checkout::Checkout;
use crate::jdk::Jdk;
use crate::launch::surroundings;
use crate::options::Options;
use crate::workspace::{hash_library, project_files};

/// Finds the conditions of many bugs, and reads each library once.
pub struct ConditionFinder<'a> {
    sources: &'a Sources,
    options: &'a Options,
    store: &'a Store,
    jdk: Option<Jdk>,
    /// A study's own files, which may lie within a bug's folder.
    ignored: Vec<PathBuf>,
    libraries: Mutex<BTreeMap<PathBuf, Option<Hash>>>,
}

impl<'a> ConditionFinder<'a> {
    pub fn new(sources: &'a Sources, options: &'a Options, store: &'a Store, ignored: &[PathBuf]) -> Self {
        let ignored = ignored.iter().filter_map(|path| dunce::canonicalize(path).ok()).collect();
        Self {
            sources,
            options,
            store,
            jdk: Jdk::find(options.jdk.as_deref()).ok(),
            ignored,
            libraries: Mutex::default(),
        }
    }

    /// Those that can be known without starting a build tool.
    pub fn at_a_glance(&self, source: &Source) -> Result<Conditions> {
        let Options { jvm_args, tests, test_timeout, sources, excludes, encoding, modules, .. } = self.options;
        let tests: Vec<_> = tests.iter().map(glob::Pattern::as_str).collect();
        let mut conditions = Conditions::default();
        conditions.set("the JDK", self.jdk.as_ref().map(|jdk| Hash::of(&jdk.version)));
        conditions.set("the options", Some(Hash::of(&(jvm_args, tests, test_timeout))));
        conditions.set("the source that is compiled", Some(Hash::of(&(sources, excludes, encoding, modules))));
        conditions.set("the time zone and locale", self.jdk.as_ref().map(|_| surroundings()));
        conditions.set("the project's other files", self.other_files(source)?);
        Ok(conditions)
    }

    pub fn all(&self, source: &Source) -> Result<Conditions> {
        let mut conditions = self.at_a_glance(source)?;
        let libraries = match self.library_paths(source) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            // Whoever goes on to run the tests meets the same error.
            found => found.ok().flatten(),
        };
        let hashes = libraries.map(|paths| Vec::from_iter(paths.into_iter().map(|path| self.library(path))));
        conditions.set("the libraries", hashes.map(|hashes| Hash::of(&hashes)));
        Ok(conditions)
    }

    /// Resources, build files and jars that are kept with the source.
    fn other_files(&self, source: &Source) -> Result<Option<Hash>> {
        let Location::Folder(folder) = &source.location else {
            let whole = Source { source_roots: vec![".".to_owned()], test_roots: Vec::new(), ..source.clone() };
            return if_present(self.sources.open(&whole).map(|tree| tree.fingerprint()));
        };
        let Ok(folder) = dunce::canonicalize(folder) else { return Ok(None) };
        let counts = |file: &&PathBuf| {
            let is_hidden = file.iter().any(|part| part.to_string_lossy().starts_with('.'));
            let is_text_about_it = file.iter().count() == 1 && has_ending(file, &["md", "patch", "diff"]);
            let path = folder.join(file);
            let is_of_study = self.ignored.iter().any(|own| path.starts_with(own) && !folder.starts_with(own));
            !(is_hidden || is_text_about_it || is_of_study || has_ending(file, &["java"]))
        };
        let hash = |file: &PathBuf| {
            let content = std::fs::read(folder.join(file)).ok().map(|bytes| Hash::of_content(&bytes));
            (file.to_string_lossy().replace('\\', "/"), content)
        };
        Ok(Some(Hash::of(&Vec::from_iter(project_files(&folder, self.store.folder()).iter().filter(counts).map(hash)))))
    }

    /// `None` if they cannot be told here.
    fn library_paths(&self, source: &Source) -> Result<Option<Vec<PathBuf>>> {
        let Some(jdk) = &self.jdk else { return Ok(None) };
        let query = |tree| LibraryQuery {
            tree,
            roots: (&source.source_roots, &source.test_roots),
            jdk: &jdk.version,
            named: &self.options.classpath,
            means: Unkeyed((self, source)),
        };
        // A revision's answer is remembered, since it takes a checkout.
        let is_settled = matches!(source.location, Location::Git { .. }) && self.options.classpath.is_empty();
        if !is_settled {
            return query(None).compute();
        }
        let query = query(self.other_files(source)?);
        let known = self.store.get::<Option<Vec<PathBuf>>>(query.key()).flatten();
        match known.filter(|paths| paths.iter().all(|path| path.exists())) {
            Some(paths) => Ok(Some(paths)),
            None => query.compute().inspect(|paths| _ = self.store.put(query.key(), paths)),
        }
    }

    fn library(&self, path: PathBuf) -> Option<Hash> {
        let mut known = self.libraries.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(path).or_insert_with_key(|path| hash_library(path, self.store.folder()))
    }
}

#[derive(Serialize)]
struct LibraryQuery<'a> {
    tree: Option<Hash>,
    roots: (&'a [String], &'a [String]),
    jdk: &'a str,
    named: &'a [PathBuf],
    means: Unkeyed<(&'a ConditionFinder<'a>, &'a Source)>,
}

impl Memo for LibraryQuery<'_> {
    type Output = Option<Vec<PathBuf>>;
    type Error = Error;
    const NAME: &'static str = "libraries";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let Unkeyed((ConditionFinder { sources, options, store, .. }, source)) = self.means;
        let checkout = Checkout::of(source, sources)?;
        let Location::Folder(folder) = &checkout.source.location else { unreachable!("a checkout is a folder") };
        let folder = dunce::canonicalize(folder).map_err(|error| Error::io(folder, error))?;
        let prepared = Prepared::of(&checkout.source, options, store)?;
        // What the build makes is not there to be read, and a revision's own jars count among its other files.
        let mut entries = prepared.libraries(&folder);
        entries.retain(|entry| {
            entry.exists() && (checkout.source.location == source.location || !entry.starts_with(&folder))
        });
        // With warnings, the build tool failed and the list is a makeshift.
        Ok(prepared.warnings().is_empty().then_some(entries))
    }
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|end| endings.iter().any(|ending| end == *ending))
}
