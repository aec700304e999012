//! The stack that threads need, and work that must start in order, which rayon's splitting does not promise.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;

/// Room for the deepest Java that the limits let through.
pub const STACK_BYTES: usize = 64 << 20;

/// Maps `items` on `jobs` threads, each taking the first that is not yet taken. An error starts no more.
pub fn map_in_order<T: Sync, U: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(usize, &T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, work(index, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))));
        }
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_turns).ok();
        let helpers: Vec<_> = (1..jobs.min(items.len())).filter_map(spawn).collect();
        let own = take_turns();
        let joined = helpers
            .into_iter()
            .flat_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.chain(own).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
