//! Work on a thread of its own, whose result is asked for later.

use std::thread::JoinHandle;

use super::cancel::Canceller;
use super::panics::catch_panic;
use crate::error::{Error, Result};

/// Larger than the default, because HashLife's quadtree is walked recursively.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// A function that is running on its own thread. Dropping the task cancels it, without waiting.
///
/// WebAssembly has no threads, so there the function has already run when [`Self::start`] returns.
pub(crate) struct BackgroundTask<T> {
    /// `None` once the result has been taken.
    work: Option<Work<T>>,
    canceller: Canceller,
}

enum Work<T> {
    OnThread(JoinHandle<Result<T>>),
    Done(Result<T>),
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts `work`, which should return early once its `Canceller` has been cancelled.
    pub fn start(work: impl FnOnce(Canceller) -> Result<T> + Send + 'static) -> Result<Self> {
        let canceller = Canceller::default();
        let own = canceller.clone();
        if cfg!(target_family = "wasm") {
            return Ok(Self { work: Some(Work::Done(work(own))), canceller });
        }
        let run = move || catch_panic(|| work(own)).unwrap_or_else(|why| Err(Error::failed(why)));
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
        Ok(Self { work: Some(Work::OnThread(thread.map_err(Error::no_thread)?)), canceller })
    }

    /// Returns the result if the work has finished. Later calls return `None`.
    pub fn take(&mut self) -> Option<Result<T>> {
        match self.work.as_ref()? {
            Work::OnThread(thread) if !thread.is_finished() => None,
            _ => Some(self.wait()),
        }
    }

    /// Blocks until the work has finished, and returns its result.
    pub fn wait(&mut self) -> Result<T> {
        let ended = self.work.take().and_then(|work| match work {
            Work::OnThread(thread) => thread.join().ok(),
            Work::Done(result) => Some(result),
        });
        ended.unwrap_or_else(|| Err(Error::failed("it ended with no answer")))
    }

    pub fn cancel(&self) {
        self.canceller.cancel();
    }
}

impl<T> Drop for BackgroundTask<T> {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}
