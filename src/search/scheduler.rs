//! Hands out soups to the backends, and puts their results back in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::haul::BatchResult;
use super::pool::{Backend, CPU_BATCH};
use super::ranks::POLL;
use crate::error::Result;

/// No soup is handed out while waiting results take more memory than this. Otherwise one very slow
/// soup would let the results after it pile up without limit.
const MAX_WAITING_BYTES: usize = 128 << 20;

pub(super) struct Scheduler {
    /// One for each process, starting with this one.
    pub backends: Vec<Box<dyn Backend>>,
    /// The soups that have not been handed out yet.
    remaining: Range<u64>,
    /// Results that wait for earlier ones, by the number of their first soup.
    waiting: BTreeMap<u64, BatchResult>,
    waiting_bytes: usize,
}

impl Scheduler {
    pub fn new(backends: Vec<Box<dyn Backend>>, soups: Range<u64>) -> Self {
        Self { backends, remaining: soups, waiting: BTreeMap::new(), waiting_bytes: 0 }
    }

    /// Returns the result that begins with the soup `first`, if it arrives within about `wait`.
    pub fn result_from(&mut self, first: u64, wait: Duration) -> Result<Option<BatchResult>> {
        while self.waiting_bytes < MAX_WAITING_BYTES && self.hand_out() {}
        if !self.waiting.contains_key(&first) {
            self.collect(wait)?;
        }
        let Some(result) = self.waiting.remove(&first) else { return Ok(None) };
        self.waiting_bytes -= result.bytes();
        Ok(Some(result))
    }

    /// Receives every result that is ready.
    fn collect(&mut self, wait: Duration) -> Result<()> {
        // Only the first call blocks, and only briefly if there are other ranks to poll.
        let mut wait = if self.backends.len() > 1 { POLL } else { wait };
        for backend in &mut self.backends {
            while let Some(result) = backend.receive(std::mem::take(&mut wait))? {
                self.waiting_bytes += result.bytes();
                self.waiting.insert(result.soups.start, result);
            }
        }
        Ok(())
    }

    /// Gives each backend some of the soups that it wants, and returns whether any got some. None
    /// gets more than its share of those that remain, so even a short search is shared.
    fn hand_out(&mut self) -> bool {
        let first = self.remaining.start;
        let share = ((self.remaining.end - first) / self.backends.len() as u64).max(CPU_BATCH);
        for backend in &mut self.backends {
            let Range { start, end } = self.remaining;
            let count = (backend.wanted() / CPU_BATCH * CPU_BATCH).min(share).min(end - start);
            if count > 0 {
                backend.submit(start..start + count);
                self.remaining.start += count;
            }
        }
        self.remaining.start > first
    }
}
