//! Reads, parses and resolves files, doing each at most once while its result can be reused.

use std::sync::Arc;

use eapr_base::{Result, Store, interrupt};
use eapr_java::{Codebase, Library, Lookup, Resolved};
use eapr_source::{SourceFile, Tree};
use rayon::prelude::*;
use serde::Serialize;

use super::cache::{FileCache, Reusable};
use super::class::FileMeasures;
use super::file::{FileLoader, TreeFile};
use super::query::{FileQuery, ask, is_shareable};

/// Shared by all the bugs of a run, which share most of their files. A clone shares its memory.
#[derive(Clone, Default)]
pub struct Measurer {
    cache: Arc<FileCache>,
    store: Option<Store>,
    pub(super) library: Arc<Library>,
    is_parallel: bool,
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

    pub(super) fn loader(&self, tree: Arc<Tree>) -> Arc<FileLoader> {
        // A revision never changes, so the result for its whole bug is all that is worth storing.
        let store = self.store.clone().filter(|_| tree.is_folder());
        Arc::new(FileLoader { tree, cache: self.cache.clone(), store })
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
        loader: &Arc<FileLoader>,
        files: Vec<SourceFile>,
        below: Option<&Codebase<TreeFile>>,
    ) -> Result<Codebase<TreeFile>> {
        let mut files: Vec<_> = files.into_iter().map(|file| TreeFile::new(file, loader)).collect();
        // Neighbouring bugs want the same files at the same time, so each first takes those that no other has.
        self.map(files.len(), |file| Ok(files[file].entry.claim().then(|| files[file].outline())))?;
        let outlines = files.iter_mut().map(|file| file.named_outline().or_else(|error| file.leave_out(error)));
        let outlines = outlines.collect::<Result<_>>()?;
        Ok(match below {
            Some(below) => below.link_above(files, outlines),
            None => Codebase::link(files, outlines, self.library.clone()),
        })
    }

    /// One for each file.
    pub(super) fn measures(&self, code: &Codebase<TreeFile>) -> Result<Vec<Arc<Reusable<FileMeasures>>>> {
        self.map(code.files.len(), |file| {
            let (TreeFile { content, entry, loader, .. }, is_shareable) = (&code.files[file], is_shareable(code, file));
            if let Some(known) = entry.measures_for(&code.symbols).filter(|_| is_shareable) {
                return Ok(known);
            }
            let measures = Arc::new(ask(code, file, ClassQuery)?);
            if is_shareable {
                entry.keep(measures.clone());
                loader.cache.reweigh(*content, entry);
            }
            Ok(measures)
        })
    }
}

#[derive(Serialize)]
struct ClassQuery;

impl FileQuery for ClassQuery {
    type Answer = FileMeasures;

    const NAME: &str = "classes";

    fn answer<'a>(&self, resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> FileMeasures {
        FileMeasures::of(resolved, lookup)
    }
}
