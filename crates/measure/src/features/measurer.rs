//! Reads, parses and resolves files, doing each at most once while its result can be reused.

use std::sync::Arc;

use eapr_base::error::Result;
use eapr_base::interrupt;
use eapr_base::store::{Key, Store};
use eapr_java::{Library, Lookup, Outline, Program, Resolved, Syntax};
use eapr_source::{SourceFile, Tree};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::{Cache, Entry, Reusable};
use super::class::FileMeasures;
use super::{EXTRACTION_VERSION, Subject};
use crate::localise::LineMap;

/// Shared by all the bugs of a run, which share most of their files. A clone shares its memory.
#[derive(Clone, Default)]
pub struct Measurer {
    cache: Arc<Cache>,
    pub(super) store: Option<Store>,
    pub(super) library: Arc<Library>,
    is_parallel: bool,
}

/// Some files of a tree, linked into a program.
pub(super) struct Linked {
    measurer: Measurer,
    tree: Arc<Tree>,
    pub files: Vec<SourceFile>,
    entries: Vec<Arc<Entry>>,
    pub program: Arc<Program>,
}

impl Measurer {
    /// It works on the calling thread. With a store, what it learns of a folder's files outlives the process.
    pub fn new(store: Option<Store>) -> Self {
        Self { store, ..Self::default() }
    }

    /// Spreads one program's files over rayon's threads. Not for use inside a salsa query.
    pub fn in_parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    /// Results depend on the library, so this measurer starts with an empty memory.
    pub fn with_library(self, library: Arc<Library>) -> Self {
        Self { library, cache: Arc::default(), ..self }
    }

    pub fn subject(&self, tree: impl Into<Arc<Tree>>) -> Subject {
        let tree = tree.into();
        // A revision never changes, so the result for its whole bug is all that is worth storing.
        let store = self.store.clone().filter(|_| tree.is_folder());
        Subject::new(Self { store, ..self.clone() }, tree)
    }

    pub(super) fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let work = |index| interrupt::check().and_then(|()| work(index));
        if self.is_parallel {
            // Collected first, so that the error is the first file's at any thread count.
            (0..count).into_par_iter().with_max_len(4).map(work).collect::<Vec<_>>().into_iter().collect()
        } else {
            (0..count).map(work).collect()
        }
    }

    /// Links `files`, above the program that they test if there is one.
    pub(super) fn link(
        &self,
        tree: &Arc<Tree>,
        files: Vec<SourceFile>,
        below: Option<&Arc<Program>>,
    ) -> Result<Linked> {
        let mut entries = self.cache.entries(&files);
        // Neighbouring bugs want the same files at the same time, so each first takes those that no other has.
        self.map(files.len(), |file| {
            Ok(entries[file].claim().then(|| self.outline(tree, &files[file], &entries[file])))
        })?;
        let mut outlines = Vec::with_capacity(files.len());
        for (file, entry) in files.iter().zip(&mut entries) {
            outlines.push(self.outline(tree, file, entry).or_else(|error| {
                self.cache.forget(file.id);
                // An object that a clone lacks may be fetched later, and the bug's key would not show it.
                if tree.may_gain(file) {
                    return Err(error);
                }
                let syntax = Arc::new(Syntax::unread(format!("is left out: {error}")));
                *entry = Arc::default();
                entry.syntax.get_or_init(|| Ok(syntax.clone()));
                Ok(syntax.outline.clone())
            })?);
        }
        let program = match below {
            Some(below) => Program::link_above(outlines, below),
            None => Program::link(outlines, self.library.clone()),
        };
        Ok(Linked { measurer: self.clone(), tree: tree.clone(), files, entries, program: Arc::new(program) })
    }

    fn outline(&self, tree: &Tree, file: &SourceFile, entry: &Entry) -> Result<Arc<Outline>> {
        let parsed = || Ok(syntax(tree, file, entry)?.outline.clone());
        entry.outline.get_or_init(|| self.stored(|| file_key("outline", file), parsed)).clone()
    }

    /// The names in a file that may be those of classes. A file that cannot be read has none.
    pub(super) fn mentions(&self, tree: &Tree, file: &SourceFile) -> Vec<eapr_java::Name> {
        let entry = &self.cache.entry(file.id);
        self.stored(|| file_key("mentions", file), || Ok(syntax(tree, file, entry)?.mentions())).unwrap_or_default()
    }

    pub(super) fn stored<T>(&self, key: impl FnOnce() -> Key, compute: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        let Some(store) = &self.store else { return compute() };
        let key = key();
        store.get(key).map_or_else(|| compute().inspect(|value| _ = store.put(key, value)), Ok)
    }
}

fn file_key(name: &str, file: &SourceFile) -> Key {
    Key::new(name, eapr_java::VERSION).with(&file.id)
}

fn syntax(tree: &Tree, file: &SourceFile, entry: &Entry) -> Result<Arc<Syntax>> {
    let parse = || {
        let syntax = eapr_java::parse(&tree.read(file)?);
        entry.add_weight(syntax.weight());
        Ok(Arc::new(syntax))
    };
    entry.syntax.get_or_init(parse).clone()
}

impl Linked {
    pub fn syntax(&self, file: usize) -> Result<Arc<Syntax>> {
        syntax(&self.tree, &self.files[file], &self.entries[file])
    }

    pub fn line_map(&self, file: usize) -> Result<LineMap> {
        self.measurer.stored(|| file_key("lines", &self.files[file]), || Ok(LineMap::of(&*self.syntax(file)?)))
    }

    pub fn measures(&self) -> Result<Vec<Arc<Reusable<FileMeasures>>>> {
        self.measurer.map(self.files.len(), |file| {
            if let Some(known) = self.entries[file].measures_for(&self.program).filter(|_| self.is_shareable(file)) {
                return Ok(known);
            }
            let measures = Arc::new(self.resolved(file, &"classes", FileMeasures::of)?);
            if self.is_shareable(file) {
                self.entries[file].keep(measures.clone());
            }
            Ok(measures)
        })
    }

    /// A file with a class that another hides, or that was not read, has results that hold only here.
    fn is_shareable(&self, file: usize) -> bool {
        let classes = self.program.outline(file).classes.len();
        classes > 0 && (0..classes).all(|class| !self.program.is_hidden(file, class))
    }

    /// What `compute` makes of a resolved file, which `question` must identify.
    ///
    /// In the store, a file's results form a tree. If the one under a key does not hold here, this program's answers to
    /// what it consulted extend the key.
    pub fn resolved<T: Serialize + DeserializeOwned>(
        &self,
        file: usize,
        question: &impl Serialize,
        compute: impl for<'a> FnOnce(&Resolved<'a>, &Lookup<'a>) -> T,
    ) -> Result<Reusable<T>> {
        let mut place = None;
        if let Some(store) = self.measurer.store.as_ref().filter(|_| self.is_shareable(file)) {
            let context = (EXTRACTION_VERSION, self.measurer.library.fingerprint(), question);
            let mut key = file_key("resolved", &self.files[file]).with(&context);
            while let Some(stored) = store.get::<Reusable<T>>(key) {
                if self.program.agrees_with(&stored.consulted) {
                    return Ok(stored);
                }
                key = key.with(&self.program.answers(&stored.consulted));
            }
            place = Some((store, key));
        }
        let syntax = self.syntax(file)?;
        let mut lookup = Lookup::new(&self.program);
        let value = compute(&Resolved::new(&syntax, file, &mut lookup), &lookup);
        let result = Reusable { consulted: lookup.consulted(), value };
        place.into_iter().for_each(|(store, key)| _ = store.put(key, &result));
        Ok(result)
    }
}
