//! The salsa database, and the only place where a study starts threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use eapr_base::store::Store;
use eapr_base::threads::STACK_BYTES;
use indicatif::{ProgressBar, ProgressStyle};

use super::bugs::Workbench;
use super::{Halt, Ledger};

#[salsa::db]
pub trait Db: salsa::Database {
    fn settings(&self) -> &Settings;
    fn ledger(&self) -> &Ledger;
    fn workbench(&self) -> &Workbench;
}

/// How a run goes about its work. Nothing here changes a result.
pub struct Settings {
    pub store: Store,
    pub jobs: usize,
    /// Compute nothing: a node that the store lacks is [`Halt::Pending`].
    pub look_only: bool,
    pub show_progress: bool,
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    settings: Arc<Settings>,
    ledger: Arc<Ledger>,
    workbench: Arc<Workbench>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn workbench(&self) -> &Workbench {
        &self.workbench
    }
}

impl Database {
    pub fn new(settings: Settings) -> Self {
        Self {
            storage: salsa::Storage::default(),
            settings: Arc::new(settings),
            ledger: Arc::default(),
            workbench: Arc::default(),
        }
    }

    /// Lets go of every memoised value, which salsa never does by itself. The store still has them.
    pub fn forget(&mut self) {
        self.storage = salsa::Storage::default();
    }

    /// Runs `query` for each item on all threads, taking the items in order, and returns the
    /// results in that order. Call it only outside queries: salsa does not track other threads.
    pub fn fan_out<I: Sync, T: Send>(
        &self,
        title: &str,
        items: &[I],
        query: impl Fn(&Database, &I) -> Result<T, Halt> + Sync,
    ) -> Result<Vec<T>, Halt> {
        let bar = self.progress_bar(title, items.len());
        let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let work = |db: Database| {
            let mut done = Vec::new();
            while !failed.load(Ordering::Relaxed) {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(place) else { break };
                let result = query(&db, item);
                // A pending node stops nothing, so that `status` sees them all.
                failed.fetch_or(matches!(result, Err(Halt::Failed(_))), Ordering::Relaxed);
                done.push((place, result));
                bar.inc(1);
            }
            done
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let spawn = |_| {
                let (db, work) = (self.clone(), &work);
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || work(db)).expect("the system can start a thread")
            };
            let workers: Vec<_> = (0..self.settings.jobs.min(items.len())).map(spawn).collect();
            let join = |worker: std::thread::ScopedJoinHandle<'_, _>| -> Vec<_> {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().flat_map(join).collect()
        });
        bar.finish_and_clear();
        results.sort_by_key(|(place, result)| (!matches!(result, Err(Halt::Failed(_))), *place));
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// indicatif draws only on a terminal.
    fn progress_bar(&self, title: &str, length: usize) -> ProgressBar {
        if !self.settings.show_progress {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{prefix:>12.bold} {bar:30} {pos}/{len}, {eta} left")
            .expect("the template is valid");
        ProgressBar::new(length as u64).with_style(style).with_prefix(title.to_owned())
    }
}
