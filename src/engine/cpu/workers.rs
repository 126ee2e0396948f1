//! Shares the `cpu` engine's work among threads, when there is enough of it.

use std::sync::Arc;

use rayon::prelude::*;

use crate::platform::threads::LazyPool;

/// Below this many rows times generations, waking other threads costs more than it saves.
const MIN_PARALLEL_WORK: u64 = 30_000;

/// A thread pool that is started when it is first needed.
pub(super) struct Workers {
    pool: LazyPool,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        Self { pool: LazyPool::new(threads) }
    }

    /// The pool, unless `work` (in rows times generations) is too little to share or no threads can
    /// be started.
    pub fn pool_for(&mut self, work: u64) -> Option<Arc<rayon::ThreadPool>> {
        if work < MIN_PARALLEL_WORK { None } else { self.pool.get() }
    }

    /// Calls `each` on chunks that together make up `items`, in parallel if `work` is large enough.
    pub fn share<T: Send>(&mut self, work: u64, items: &mut [T], each: impl Fn(&mut [T]) + Sync) {
        match self.pool_for(work) {
            Some(pool) => pool.install(|| in_chunks(items, &each)),
            None => each(items),
        }
    }
}

/// Calls `each` on chunks of `items`, in the current thread pool. Long chunks keep neighbouring
/// tiles in one core's cache, and several chunks for each thread let a faster core take more.
pub(super) fn in_chunks<T: Send>(items: &mut [T], each: impl Fn(&mut [T]) + Sync) {
    let chunk = items.len().div_ceil(8 * rayon::current_num_threads()).clamp(1, 256);
    items.par_chunks_mut(chunk).for_each(&each);
}
