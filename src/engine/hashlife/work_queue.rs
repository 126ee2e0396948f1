//! The queue through which busy threads hand nodes to idle ones.
//!
//! Work is queued only while some thread is waiting, so the queue is nearly always empty, and a busy
//! thread pays only one atomic load to find that nobody needs work.

use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::life::tree::NodeId;

/// Most waits end within microseconds, far sooner than a sleeping thread could be woken.
const SPINS_BEFORE_SLEEP: u32 = 20_000;
const SLEEP_TIME: Duration = Duration::from_micros(100);

/// Nodes of one level whose results are needed.
pub(super) struct WorkItem {
    pub nodes: Vec<NodeId>,
    pub level: u32,
}

#[derive(Default)]
pub(super) struct WorkQueue {
    items: Mutex<Vec<WorkItem>>,
    /// The number of items, which waiting threads poll without taking the lock.
    len: AtomicUsize,
    /// The number of waiting threads minus the number of items.
    demand: AtomicIsize,
}

impl WorkQueue {
    fn lock(&self) -> MutexGuard<'_, Vec<WorkItem>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether more threads are waiting than there are items for.
    pub fn has_idle_thread(&self) -> bool {
        self.demand.load(Relaxed) > 0
    }

    pub fn push(&self, item: WorkItem) {
        self.demand.fetch_sub(1, Relaxed);
        let mut items = self.lock();
        items.push(item);
        self.len.store(items.len(), Relaxed);
    }

    /// Waits for an item of at most `max_level`. Returns `None` as soon as `stop_waiting` is true.
    pub fn wait_for_item(
        &self,
        max_level: u32,
        stop_waiting: impl Fn() -> bool,
    ) -> Option<WorkItem> {
        self.demand.fetch_add(1, Relaxed);
        let mut spins = 0;
        while !stop_waiting() {
            if let Some(item) = self.try_pop(max_level) {
                // There is one waiting thread fewer and one item fewer, so the demand is unchanged.
                return Some(item);
            }
            spins += 1;
            if spins < SPINS_BEFORE_SLEEP {
                std::hint::spin_loop();
            } else {
                std::thread::sleep(SLEEP_TIME);
            }
        }
        self.demand.fetch_sub(1, Relaxed);
        None
    }

    fn try_pop(&self, max_level: u32) -> Option<WorkItem> {
        if self.len.load(Relaxed) == 0 {
            return None;
        }
        let mut items = self.lock();
        let index = items.iter().position(|item| item.level <= max_level)?;
        self.len.store(items.len() - 1, Relaxed);
        Some(items.remove(index))
    }
}
