//! A result that a device may still be working on.

use std::sync::Arc;
use std::time::Instant;

use crate::error::Result;

/// Tells when some work is done.
pub(crate) trait Signal: Send + Sync {
    fn is_done(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;

    /// When it ended, if somebody was waiting for it just then.
    fn seen_ending(&self) -> Option<Instant> {
        None
    }
}

/// Dropping it loses the result, but does not stop the work.
pub(crate) struct Pending<T> {
    /// `None` if the result was there from the start.
    signal: Option<Arc<dyn Signal>>,
    collect: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T: Send + 'static> Pending<T> {
    pub fn ready(value: T) -> Self {
        Self { signal: None, collect: Box::new(|| Ok(value)) }
    }

    /// `collect` is called only once the signal has come.
    pub fn after(
        signal: impl Signal + 'static,
        collect: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Self {
        Self { signal: Some(Arc::new(signal)), collect: Box::new(collect) }
    }

    /// The results of one device, given in the order of their submission.
    pub fn all(each: Vec<Self>) -> Pending<Vec<T>> {
        Pending {
            signal: each.iter().rev().find_map(|pending| pending.signal.clone()),
            collect: Box::new(|| each.into_iter().map(|pending| (pending.collect)()).collect()),
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        let Self { signal, collect } = self;
        Pending { signal, collect: Box::new(|| collect().map(change)) }
    }

    /// Something to wait for that leaves this result where it is.
    pub fn completion(&self) -> Pending<()> {
        Pending { signal: self.signal.clone(), collect: Box::new(|| Ok(())) }
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_ready(&self) -> Result<bool> {
        self.signal.as_ref().map_or(Ok(true), |signal| signal.is_done())
    }

    pub fn seen_ending(&self) -> Option<Instant> {
        self.signal.as_ref()?.seen_ending()
    }

    pub fn wait(self) -> Result<T> {
        if let Some(signal) = &self.signal {
            signal.wait()?;
        }
        (self.collect)()
    }
}
