//! Hands out soups to the backends, and puts their results back in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::haul::BatchResult;
use super::pool::Backend;
use super::ranks::POLL;
use super::source::StartQueue;
use super::worker::CPU_BATCH;
use crate::error::Result;

/// No soup is handed out while waiting results take more memory than this. Otherwise one very slow
/// soup would let the results after it pile up without limit.
const MAX_WAITING_BYTES: usize = 128 << 20;

/// A list is read this many entries further than the backends want.
const READ_AHEAD: u64 = 8 * CPU_BATCH;

pub(super) struct Scheduler {
    /// One for each process, starting with this one.
    pub backends: Vec<Box<dyn Backend>>,
    /// The soups that have not been handed out yet.
    remaining: Range<u64>,
    /// Listed starts can be handed out only once they have been read into this.
    queue: Option<Arc<StartQueue>>,
    /// Whether a backend wants starts that have not been read yet.
    awaits_the_list: bool,
    /// Results that wait for earlier ones, by the number of their first soup.
    waiting: BTreeMap<u64, BatchResult>,
    waiting_bytes: usize,
}

impl Scheduler {
    pub fn new(
        backends: Vec<Box<dyn Backend>>,
        remaining: Range<u64>,
        queue: Option<Arc<StartQueue>>,
    ) -> Self {
        let waiting = BTreeMap::new();
        Self { backends, remaining, queue, awaits_the_list: false, waiting, waiting_bytes: 0 }
    }

    /// The number after that of the last soup. It falls when a list turns out to end sooner.
    pub fn end(&self) -> u64 {
        self.remaining.end
    }

    /// Returns the result that begins with the soup `first`, if it arrives within about `wait`.
    pub fn result_from(&mut self, first: u64, wait: Duration) -> Result<Option<BatchResult>> {
        while self.waiting_bytes < MAX_WAITING_BYTES && self.hand_out() {}
        if first < self.end() && !self.waiting.contains_key(&first) {
            self.collect(wait)?;
        }
        let Some(result) = self.waiting.remove(&first) else { return Ok(None) };
        self.waiting_bytes -= result.bytes();
        Ok(Some(result))
    }

    /// Receives every result that is ready.
    fn collect(&mut self, wait: Duration) -> Result<()> {
        // Only the first call blocks, and only briefly if there are other ranks or a list to poll.
        let mut wait = if self.backends.len() > 1 || self.awaits_the_list { POLL } else { wait };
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
        let (first, ready_end) = (self.remaining.start, self.ready_end());
        let share = ((self.remaining.end - first) / self.backends.len() as u64).max(CPU_BATCH);
        for backend in &mut self.backends {
            let (start, end) = (self.remaining.start, ready_end);
            let count = (backend.wanted() / CPU_BATCH * CPU_BATCH).min(share).min(end - start);
            if count > 0 {
                backend.submit(start..start + count);
                self.remaining.start += count;
            }
        }
        self.awaits_the_list = self.remaining.start == ready_end && ready_end < self.end();
        self.remaining.start > first
    }

    /// The number before which starts can be handed out now. If they are listed, it asks for more.
    fn ready_end(&mut self) -> u64 {
        let Some(queue) = &self.queue else { return self.end() };
        let Range { start, end } = self.remaining;
        let wanted: u64 = self.backends.iter().map(|backend| backend.wanted()).sum();
        let (read, is_last) = queue.read_ahead(start.saturating_add(wanted + READ_AHEAD));
        let ready_end = read.clamp(start, end);
        if is_last {
            self.remaining.end = ready_end;
        }
        ready_end
    }
}

impl Drop for Scheduler {
    /// Ends the thread that reads a list.
    fn drop(&mut self) {
        if let Some(queue) = &self.queue {
            queue.close(None);
        }
    }
}
