//! Work on a thread of its own, whose result is asked for later.

use std::thread::JoinHandle;

use super::cancel::Canceller;
use super::panics::catch_panic;
use crate::error::{Error, Result};

/// Larger than the default, because HashLife's quadtree is walked recursively.
const STACK_BYTES: usize = 16 << 20;

/// A function that is running on its own thread. Dropping the task cancels it, without waiting.
pub(crate) struct BackgroundTask<T> {
    thread: Option<JoinHandle<Result<T>>>,
    canceller: Canceller,
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts `work`, which should return early once its `Canceller` has been cancelled.
    pub fn start(work: impl FnOnce(Canceller) -> Result<T> + Send + 'static) -> Result<Self> {
        let canceller = Canceller::default();
        let own = canceller.clone();
        let run = move || catch_panic(|| work(own)).unwrap_or_else(|why| Err(Error::failed(why)));
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
        Ok(Self { thread: Some(thread.map_err(Error::no_thread)?), canceller })
    }

    /// Returns the result if the work has finished. Later calls return `None`.
    pub fn take(&mut self) -> Option<Result<T>> {
        self.thread.as_ref()?.is_finished().then(|| self.wait())
    }

    /// Blocks until the work has finished, and returns its result.
    pub fn wait(&mut self) -> Result<T> {
        let ended = self.thread.take().and_then(|thread| thread.join().ok());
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
