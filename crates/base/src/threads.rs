//! The one pool of threads, and work on it that must start in order, which rayon's splitting does not promise.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Room for the deepest Java that the limits let through.
pub const STACK_BYTES: usize = 64 << 20;

/// Starts the pool that rayon's iterators and [`map_in_order`] share.
pub fn start_pool(threads: usize) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    pool.build_global().expect("the system can start threads");
}

/// Maps `items` on at most `jobs` threads, each taking the first that is not yet taken. An error starts no more.
///
/// A thread that waits inside one item never starts another, as it might under `par_iter`, so `work` may
/// hold a lock or run a memoised query. Called from the pool itself, this works on the calling thread alone.
pub fn map_in_order<T: Sync, U: Send, E: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(usize, &T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, work(index, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))));
        }
    };
    let mut done = if jobs.min(items.len()) <= 1 || rayon::current_thread_index().is_some() {
        take_turns()
    } else {
        let shares = rayon::broadcast(|thread| if thread.index() < jobs { take_turns() } else { Vec::new() });
        shares.into_iter().flatten().collect()
    };
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
