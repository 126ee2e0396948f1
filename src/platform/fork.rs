//! Detecting a `fork`, which Python's `multiprocessing` uses to start its workers.
//!
//! A forked child has a copy of its parent's memory, but none of its other threads. A thread pool or
//! a GPU driver that the parent started looks intact in the child, and would wait for ever for
//! threads that do not exist. So whatever owns threads records the [`Process`] that started them.

/// Identifies the process that created a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Process(u32);

impl Process {
    pub fn current() -> Self {
        // Only Unix can fork, and WebAssembly has no process ids.
        Self(if cfg!(unix) { std::process::id() } else { 0 })
    }

    /// False in a child that was forked from this process.
    pub fn is_current(self) -> bool {
        self == Self::current()
    }
}

/// A random generator that differs between forked children. They all inherit the same state of
/// `fastrand`'s own.
pub(crate) fn unshared_rng() -> fastrand::Rng {
    fastrand::Rng::with_seed(fastrand::u64(..) ^ u64::from(Process::current().0))
}
