//! Hands out batches of soups to the backends, and puts their results back in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::haul::BatchResult;
use super::pool::Backend;
use super::ranks::POLL;
use crate::error::Result;

/// No batch is handed out while waiting results take more memory than this. Otherwise one very slow
/// soup would let the results after it pile up without limit.
const MAX_WAITING_BYTES: usize = 128 << 20;

struct Queue {
    backend: Box<dyn Backend>,
    /// The number of batches that the backend has been given and has not finished.
    in_progress: usize,
}

pub(super) struct Scheduler {
    /// One for each process, starting with this one.
    queues: Vec<Queue>,
    /// The soups that have not been handed out yet.
    remaining: Range<u64>,
    /// Results that wait for earlier ones, by the number of their first soup.
    waiting: BTreeMap<u64, BatchResult>,
    waiting_bytes: usize,
}

impl Scheduler {
    pub fn new(backends: Vec<Box<dyn Backend>>, soups: Range<u64>) -> Self {
        let queues =
            backends.into_iter().map(|backend| Queue { backend, in_progress: 0 }).collect();
        Self { queues, remaining: soups, waiting: BTreeMap::new(), waiting_bytes: 0 }
    }

    pub fn backends(&self) -> impl Iterator<Item = &dyn Backend> {
        self.queues.iter().map(|queue| &*queue.backend)
    }

    /// Returns the result that begins with the soup `first`, if it arrives within about `wait`.
    pub fn result_from(&mut self, first: u64, wait: Duration) -> Result<Option<BatchResult>> {
        self.hand_out();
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
        let mut wait = if self.queues.len() > 1 { POLL } else { wait };
        for queue in &mut self.queues {
            while let Some(result) = queue.backend.receive(std::mem::take(&mut wait))? {
                if !result.is_partial {
                    queue.in_progress -= 1;
                }
                self.waiting_bytes += result.bytes();
                self.waiting.insert(result.soups.start, result);
            }
        }
        Ok(())
    }

    /// Fills the backends' queues. Each batch goes to the shortest, so even a short search is shared.
    fn hand_out(&mut self) {
        while self.waiting_bytes < MAX_WAITING_BYTES && !self.remaining.is_empty() {
            let has_room =
                |queue: &&mut Queue| queue.in_progress < queue.backend.capacity().batches;
            let shortest =
                self.queues.iter_mut().filter(has_room).min_by_key(|queue| queue.in_progress);
            let Some(queue) = shortest else { return };
            let start = self.remaining.start;
            let end =
                start.saturating_add(queue.backend.capacity().batch_size).min(self.remaining.end);
            queue.backend.submit(start..end);
            queue.in_progress += 1;
            self.remaining.start = end;
        }
    }
}
