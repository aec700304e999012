//! What is known of each distinct file, shared by all threads and kept within a budget.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use eapr_base::error::Result;
use eapr_java::{Consulted, Outline, Program, Syntax};
use eapr_source::{BlobId, SourceFile};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::class::FileMeasures;

/// Roughly the bytes of syntax and results that are kept.
const BUDGET: usize = 512 << 20;
/// The most results that are kept of one file, each for other signatures around it.
const MAX_VARIANTS: usize = 4;

#[derive(Default)]
pub struct Cache {
    entries: Mutex<FxHashMap<BlobId, Arc<Entry>>>,
    clock: AtomicU64,
}

#[derive(Default)]
pub struct Entry {
    pub outline: OnceLock<Result<Arc<Outline>>>,
    pub syntax: OnceLock<Result<Arc<Syntax>>>,
    /// The one that was used last comes last.
    variants: Mutex<Vec<Arc<Reusable<FileMeasures>>>>,
    is_claimed: AtomicBool,
    used_at: AtomicU64,
    weight: AtomicUsize,
}

/// A result that holds in every program that agrees with what it consulted.
#[derive(Serialize, Deserialize)]
pub struct Reusable<T> {
    pub consulted: Consulted,
    pub value: T,
}

impl Cache {
    /// The entries of one program's files. Those that have gone unused longest make room first.
    pub fn entries(&self, files: &[SourceFile]) -> Vec<Arc<Entry>> {
        let now = self.clock.fetch_add(1, Relaxed);
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted: Vec<Arc<Entry>> = files.iter().map(|file| entries.entry(file.id).or_default().clone()).collect();
        wanted.iter().for_each(|entry| entry.used_at.store(now, Relaxed));

        // Weighing visits every entry, so it is done only now and then.
        let mut evicted = Vec::new();
        if now % 4 == 3 {
            let weighed = entries.values().map(|entry| (entry.used_at.load(Relaxed), entry.weight.load(Relaxed)));
            let mut by_age: Vec<(u64, usize)> = weighed.collect();
            by_age.sort_unstable_by_key(|&(used_at, _)| std::cmp::Reverse(used_at));
            let mut total = 0;
            if let Some(&(too_old, _)) = by_age.iter().find(|(_, weight)| {
                total += weight;
                total > BUDGET
            }) {
                evicted.extend(entries.extract_if(|_, entry| entry.used_at.load(Relaxed) <= too_old));
            }
        }
        // Freed after the lock is.
        drop(entries);
        wanted
    }

    pub fn entry(&self, id: BlobId) -> Arc<Entry> {
        let entry = self.entries.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_default().clone();
        entry.used_at.store(self.clock.load(Relaxed), Relaxed);
        entry
    }

    /// Forgets a file that could not be read, since another source may have it.
    pub fn forget(&self, id: BlobId) {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
    }
}

impl Entry {
    /// True for the first caller, who should load the file while others get on with the next.
    pub fn claim(&self) -> bool {
        !self.is_claimed.swap(true, Relaxed)
    }

    pub fn add_weight(&self, bytes: usize) {
        self.weight.fetch_add(bytes, Relaxed);
    }

    pub fn measures_for(&self, program: &Program) -> Option<Arc<Reusable<FileMeasures>>> {
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        let found = variants.iter().rposition(|variant| program.agrees_with(&variant.consulted))?;
        variants[found..].rotate_left(1);
        variants.last().cloned()
    }

    pub fn keep(&self, measures: Arc<Reusable<FileMeasures>>) {
        let weight = |variant: &Reusable<FileMeasures>| variant.value.weight() + variant.consulted.weight();
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        self.add_weight(weight(&measures));
        variants.push(measures);
        if variants.len() > MAX_VARIANTS {
            self.weight.fetch_sub(weight(&variants.remove(0)), Relaxed);
        }
    }
}
