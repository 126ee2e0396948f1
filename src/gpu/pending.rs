//! The result of work that a device may not have finished yet.
//!
//! A [`Pending`] is like a future with no executor. It pairs a [`Signal`], which says when the work
//! is done, with a closure that then collects the value. The CPU engines return values that are
//! ready from the start, so callers treat all engines alike.

use std::sync::Arc;

use crate::error::Result;
use crate::platform::clock::Instant;

/// Reports when some work has finished. Both methods fail if the device has failed.
pub(crate) trait Signal: Send + Sync {
    fn is_done(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;

    /// When the work finished. That is known only if a thread was blocked in [`Self::wait`] at the
    /// time.
    fn finished_at(&self) -> Option<Instant> {
        None
    }
}

/// A value that will be available when a submission finishes. Dropping it discards the value, but
/// does not cancel the work.
pub(crate) struct Pending<T> {
    /// `None` if the value was ready from the start.
    signal: Option<Arc<dyn Signal>>,
    collect: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T: Send + 'static> Pending<T> {
    pub fn ready(value: T) -> Self {
        Self { signal: None, collect: Box::new(|| Ok(value)) }
    }

    /// A value that `collect` produces once `signal` reports that the work is done.
    pub fn after(
        signal: impl Signal + 'static,
        collect: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Self {
        Self { signal: Some(Arc::new(signal)), collect: Box::new(collect) }
    }

    /// Combines results from one device, which must be listed in the order of their submission. The
    /// device works in order, so only the last signal is waited for.
    pub fn all(each: Vec<Self>) -> Pending<Vec<T>> {
        Pending {
            signal: each.iter().rev().find_map(|pending| pending.signal.clone()),
            collect: Box::new(|| each.into_iter().map(|pending| (pending.collect)()).collect()),
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        self.and_then(|value| Ok(change(value)))
    }

    pub fn and_then<U>(self, change: impl FnOnce(T) -> Result<U> + Send + 'static) -> Pending<U> {
        let Self { signal, collect } = self;
        Pending { signal, collect: Box::new(|| collect().and_then(change)) }
    }

    /// A second handle that finishes at the same time, but carries no value.
    pub fn completion(&self) -> Pending<()> {
        Pending { signal: self.signal.clone(), collect: Box::new(|| Ok(())) }
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_ready(&self) -> Result<bool> {
        self.signal.as_ref().map_or(Ok(true), |signal| signal.is_done())
    }

    /// When the work finished, if a thread was waiting for it at the time.
    pub fn finished_at(&self) -> Option<Instant> {
        self.signal.as_ref()?.finished_at()
    }

    /// Blocks until the work is done, and returns its value.
    pub fn wait(self) -> Result<T> {
        if let Some(signal) = &self.signal {
            signal.wait()?;
        }
        (self.collect)()
    }
}
