//! A thread pool that starts on first use, and survives a `fork`.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::fork::Process;

/// Use this for any pool that outlives a call into the library. Never use rayon's global pool: a
/// forked child inherits it without its threads, and cannot restart it.
pub(crate) struct LazyPool {
    threads: usize,
    started: Option<(Process, Arc<ThreadPool>)>,
}

impl LazyPool {
    pub fn new(threads: usize) -> Self {
        Self { threads, started: None }
    }

    /// Returns `None` if the caller should do the work itself, because only one thread was asked
    /// for or the system refuses to start more.
    pub fn get(&mut self) -> Option<Arc<ThreadPool>> {
        if self.threads < 2 || cfg!(target_family = "wasm") {
            return None;
        }
        self.forget_inherited_pool();
        if self.started.is_none() {
            let pool = ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .thread_name(|index| format!("lifewarp-{index}"))
                .build();
            self.started = Some((Process::current(), Arc::new(pool.ok()?)));
        }
        self.started.as_ref().map(|(_, pool)| pool.clone())
    }

    /// Leaks a parent process's pool. Dropping it would take locks that its missing threads may hold.
    fn forget_inherited_pool(&mut self) {
        std::mem::forget(self.started.take_if(|(owner, _)| !owner.is_current()));
    }
}

impl Drop for LazyPool {
    fn drop(&mut self) {
        self.forget_inherited_pool();
    }
}
