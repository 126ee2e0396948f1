//! Calls a driver on another thread, so that the CPU can work while a GPU opens and compiles.
//!
//! A normal exit unloads the drivers, which crashes a thread that is still inside one. So the thread
//! that started such work waits for it when it ends itself. A program that would rather not wait can
//! ask [`is_busy_in_background`], and then exit without unloading anything.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::platform::fork::Process;
use crate::platform::task::BackgroundTask;

static UNFINISHED_TASKS: AtomicUsize = AtomicUsize::new(0);

/// Starts `work`, which may use a GPU's driver, on a thread of its own.
pub(crate) fn in_background<T: Send + 'static>(
    work: impl FnOnce(Canceller) -> Result<T> + Send + 'static,
) -> Result<BackgroundTask<T>> {
    thread_local! {
        static WAITER: WaitOnDrop = WaitOnDrop(Process::current());
    }
    // This fails only if the thread is already ending.
    let _ = WAITER.try_with(|_| ());
    let counted = CountedTask::new();
    BackgroundTask::start(move |canceller| {
        let _counted = counted;
        work(canceller)
    })
}

/// Whether any work that [`in_background`] started is still running.
pub(crate) fn is_busy_in_background() -> bool {
    UNFINISHED_TASKS.load(Ordering::Acquire) > 0
}

/// Counts as one unfinished task for as long as it exists.
struct CountedTask;

impl CountedTask {
    fn new() -> Self {
        UNFINISHED_TASKS.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for CountedTask {
    fn drop(&mut self) {
        UNFINISHED_TASKS.fetch_sub(1, Ordering::Release);
    }
}

/// Waits for the unfinished tasks. As a thread-local value, it does so before any driver is unloaded.
struct WaitOnDrop(Process);

impl Drop for WaitOnDrop {
    fn drop(&mut self) {
        // The tasks' threads do not exist in a forked child, and Windows ends them before it gets here.
        while cfg!(unix) && self.0.is_current() && is_busy_in_background() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
