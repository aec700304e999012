//! What is known of each distinct file, shared by all threads and kept within a budget.

use std::convert::Infallible;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use eapr_base::Result;
use eapr_java::{Consulted, Outline, SymbolTable, Syntax};
use eapr_source::BlobId;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::class::FileMeasures;

/// Roughly the bytes of syntax and results that are kept.
const BUDGET: u64 = 512 << 20;
/// Few enough that one has room for the largest file that the parser takes.
const SHARDS: usize = 4;
/// The most results that are kept of one file, each for other signatures around it.
const MAX_VARIANTS: usize = 4;

/// Each entry with its weight when it last grew.
pub struct FileCache(Cache<BlobId, (Arc<FileEntry>, u64), Weight, FxBuildHasher>);

#[derive(Clone)]
struct Weight;

impl Weighter<BlobId, (Arc<FileEntry>, u64)> for Weight {
    fn weight(&self, _: &BlobId, (_, bytes): &(Arc<FileEntry>, u64)) -> u64 {
        size_of::<FileEntry>() as u64 + bytes
    }
}

#[derive(Default)]
pub struct FileEntry {
    pub outline: OnceLock<Result<Arc<Outline>>>,
    pub syntax: OnceLock<Result<Syntax>>,
    /// The one that was used last comes last.
    variants: Mutex<Vec<Arc<Reusable<FileMeasures>>>>,
    is_claimed: AtomicBool,
}

/// A result that holds in every program that agrees with what it consulted.
#[derive(Serialize, Deserialize)]
pub struct Reusable<T> {
    pub consulted: Consulted,
    pub value: T,
}

impl Default for FileCache {
    fn default() -> Self {
        Self::with_budget(BUDGET)
    }
}

impl FileCache {
    fn with_budget(bytes: u64) -> Self {
        // A study finishes with one project and starts on the next, whose files need room until their second use.
        let options = OptionsBuilder::new().weight_capacity(bytes).shards(SHARDS).hot_allocation(0.5).build();
        Self(Cache::with_options(
            options.expect("it has a capacity"),
            Weight,
            FxBuildHasher,
            DefaultLifecycle::default(),
        ))
    }

    pub fn entry(&self, id: BlobId) -> Arc<FileEntry> {
        let Ok((entry, _)) = self.0.get_or_insert_with(&id, || Ok::<_, Infallible>(Default::default()));
        entry
    }

    /// Weighs an entry that has grown, and makes room for it. One that was evicted meanwhile stays out.
    pub fn reweigh(&self, id: BlobId, entry: &Arc<FileEntry>) {
        let syntax = entry.syntax.get().into_iter().flatten().map(Syntax::weight).sum::<usize>();
        let results = entry.variants().iter().map(|kept| kept.value.weight() + kept.consulted.weight()).sum::<usize>();
        let _ = self.0.replace(id, (entry.clone(), (syntax + results) as u64), true);
    }

    /// Forgets a file that could not be read, since another source may have it.
    pub fn forget(&self, id: BlobId) {
        self.0.remove(&id);
    }
}

impl FileEntry {
    /// True for the first caller, who should load the file while others get on with the next.
    pub fn claim(&self) -> bool {
        !self.is_claimed.swap(true, Relaxed)
    }

    pub fn measures_for(&self, symbols: &SymbolTable) -> Option<Arc<Reusable<FileMeasures>>> {
        let mut variants = self.variants();
        let found = variants.iter().rposition(|variant| symbols.agrees_with(&variant.consulted))?;
        variants[found..].rotate_left(1);
        variants.last().cloned()
    }

    pub fn keep(&self, measures: Arc<Reusable<FileMeasures>>) {
        let mut variants = self.variants();
        variants.push(measures);
        if variants.len() > MAX_VARIANTS {
            variants.remove(0);
        }
    }

    fn variants(&self) -> MutexGuard<'_, Vec<Arc<Reusable<FileMeasures>>>> {
        self.variants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_files_are_parsed_twice_when_projects_come_in_turn() {
        const BUDGET: u64 = 800_000;
        let text = format!("class A {{ int[] a = {{ {} }}; }}", "1,".repeat(20));
        let (cache, mut parsed, mut bytes) = (FileCache::with_budget(BUDGET), 0, 0);
        for (project, _bug) in (0..20).flat_map(|project| (0..4).map(move |bug| (project, bug))) {
            for id in (0..100).map(|file| BlobId::of(&[project, file])) {
                let entry = cache.entry(id);
                if entry.claim() {
                    let syntax = entry.syntax.get_or_init(|| Ok(eapr_java::parse(text.as_bytes())));
                    (parsed, bytes) = (parsed + 1, syntax.as_ref().unwrap().weight());
                    cache.reweigh(id, &entry);
                }
            }
            assert!((cache.0.len() * bytes) as u64 <= BUDGET);
        }
        // 2,000 files are read four times each. The cache is no strict LRU, so a few go before their second use.
        assert!((2000..2100).contains(&parsed) && cache.0.len() < 1000, "{parsed}");
    }
}
