//! The `cpu` engine's threads.

use std::sync::Arc;

use rayon::prelude::*;

/// Below this many rows times generations, waking other threads costs more than it saves.
const WORTH_THREADS: u64 = 30_000;

/// Threads that start when they are first worth having.
pub(super) struct Workers {
    threads: usize,
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        Self { threads, pool: None }
    }

    /// The pool, if `work` (rows times generations) is enough to share and threads can be had.
    pub fn pool_for(&mut self, work: u64) -> Option<Arc<rayon::ThreadPool>> {
        if self.threads < 2 || work < WORTH_THREADS {
            return None;
        }
        if self.pool.is_none() {
            let builder = rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .thread_name(|index| format!("lifewarp-{index}"));
            self.pool = builder.build().ok().map(Arc::new);
        }
        self.pool.clone()
    }

    /// Calls `each` on all of `items`, a stretch at a time.
    pub fn share<T: Send>(&mut self, work: u64, items: &mut [T], each: impl Fn(&mut [T]) + Sync) {
        match self.pool_for(work) {
            Some(pool) => pool.install(|| in_stretches(items, &each)),
            None => each(items),
        }
    }
}

/// Long stretches keep neighbouring tiles in one core's cache; many let a fast core take more.
pub(super) fn in_stretches<T: Send>(items: &mut [T], each: impl Fn(&mut [T]) + Sync) {
    let stretch = items.len().div_ceil(8 * rayon::current_num_threads()).clamp(1, 256);
    items.par_chunks_mut(stretch).for_each(&each);
}
