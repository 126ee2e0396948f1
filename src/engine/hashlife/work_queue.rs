//! Work stealing: each thread offers work on a queue of its own, and an idle thread takes some.
//!
//! A thread offers what it cannot start on at once, and later takes back whatever nobody has stolen.
//! A thief takes the oldest item that it can, which is the largest. There is no lock or counter that
//! all the busy threads write to.
//!
//! Every item has a *rank*, and its work needs only work of lower ranks. A thread that waits for
//! work of some rank steals nothing of a higher rank. So its stack holds ever lower ranks, and threads
//! can never wait for each other in a circle.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Most waits end within microseconds, far sooner than a sleeping thread could be woken.
const SPINS_BEFORE_YIELD: u32 = 1000;
/// Yielding lets a busy thread have the core, if there are more threads than cores.
const SPINS_BEFORE_SLEEP: u32 = 2000;
const SLEEP_TIME: Duration = Duration::from_micros(50);

/// Higher than the rank of any item.
const NO_ITEM: u32 = u32::MAX;
/// Lower than the rank of any item.
const NOT_WAITING: u32 = 0;
/// A thread that has nothing of its own to wait for may steal up to this rank.
pub(super) const ANY_RANK: u32 = u32::MAX - 1;

/// Keeps a value off the cache lines of its neighbours, which other threads write to.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

/// What the other threads can see of one thread.
struct Worker<T> {
    /// The offered items with their ranks, the oldest and highest first.
    items: Mutex<Vec<(u32, T)>>,
    /// The rank of the last item, which thieves poll without taking the lock.
    lowest_rank: AtomicU32,
    /// While the thread waits: the highest rank that it would steal.
    wanted_rank: Padded<AtomicU32>,
}

impl<T> Worker<T> {
    fn lock(&self) -> MutexGuard<'_, Vec<(u32, T)>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the item at the position that `choose` finds, if there is one of at most `max_rank`.
    fn take(&self, max_rank: u32, choose: impl Fn(&[(u32, T)]) -> Option<usize>) -> Option<T> {
        if self.lowest_rank.load(Relaxed) > max_rank {
            return None;
        }
        let mut items = self.lock();
        let position = choose(&items)?;
        let (_, item) = items.remove(position);
        self.lowest_rank.store(items.last().map_or(NO_ITEM, |&(rank, _)| rank), Relaxed);
        Some(item)
    }
}

/// The queues of all threads. Each method takes the number of the thread that calls it.
pub(super) struct WorkQueue<T> {
    workers: Vec<Worker<T>>,
    waiting_threads: Padded<AtomicUsize>,
    /// Whether helpers have been announced, and none of them has stolen anything yet.
    awaits_helpers: AtomicBool,
    is_stopped: AtomicBool,
}

impl<T> WorkQueue<T> {
    pub fn new(threads: usize) -> Self {
        let worker = |_| Worker {
            items: Mutex::default(),
            lowest_rank: NO_ITEM.into(),
            wanted_rank: Padded(NOT_WAITING.into()),
        };
        Self {
            workers: (0..threads).map(worker).collect(),
            waiting_threads: Padded::default(),
            awaits_helpers: false.into(),
            is_stopped: false.into(),
        }
    }

    /// Says that helper threads are starting. They take a moment, and the first item is the largest,
    /// so the first thread offers it at once and does not take it back.
    pub fn announce_helpers(&self) {
        self.awaits_helpers.store(true, Relaxed);
    }

    /// Ends every wait, now and later.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// How many threads would steal an item of this rank, and can steal none of the caller's others.
    pub fn demand(&self, thread: usize, rank: u32) -> usize {
        let offered = self.workers[thread].lowest_rank.load(Relaxed);
        if self.waiting_threads.0.load(Relaxed) == 0 {
            return usize::from(offered == NO_ITEM && self.awaits_helpers.load(Relaxed));
        }
        let is_starved =
            |worker: &&Worker<T>| (rank..offered).contains(&worker.wanted_rank.0.load(Relaxed));
        self.workers.iter().filter(is_starved).count()
    }

    /// `rank` must be at least 1, and no higher than that of the caller's other items.
    pub fn offer(&self, thread: usize, rank: u32, item: T) {
        let worker = &self.workers[thread];
        let mut items = worker.lock();
        items.push((rank, item));
        worker.lowest_rank.store(rank, Relaxed);
    }

    /// The caller's newest item, if it has this rank and has not been stolen.
    pub fn take_back(&self, thread: usize, rank: u32) -> Option<T> {
        let (worker, mut spins) = (&self.workers[thread], 0);
        while worker.lowest_rank.load(Relaxed) == rank
            && self.awaits_helpers.load(Relaxed)
            && !self.is_stopped()
        {
            pause(&mut spins);
        }
        worker.take(rank, |items| items.len().checked_sub(1).filter(|&last| items[last].0 == rank))
    }

    /// Waits for an item of at most `max_rank`. Returns `None` once `is_done`, or after a stop.
    pub fn steal(
        &self,
        thread: usize,
        max_rank: u32,
        mut is_done: impl FnMut() -> bool,
    ) -> Option<T> {
        let (before, rest) = self.workers.split_at(thread);
        let (own, after) = rest.split_first()?;
        own.wanted_rank.0.store(max_rank, Relaxed);
        self.waiting_threads.0.fetch_add(1, Relaxed);
        let (mut stolen, mut spins) = (None, 0);
        while stolen.is_none() && !is_done() && !self.is_stopped() {
            let oldest = |items: &[(u32, T)]| items.iter().position(|&(rank, _)| rank <= max_rank);
            stolen = after.iter().chain(before).find_map(|other| other.take(max_rank, oldest));
            pause(&mut spins);
        }
        if stolen.is_some() && self.awaits_helpers.load(Relaxed) {
            self.awaits_helpers.store(false, Relaxed);
        }
        self.waiting_threads.0.fetch_sub(1, Relaxed);
        own.wanted_rank.0.store(NOT_WAITING, Relaxed);
        stolen
    }
}

/// Waits a moment, which is longer the more `spins` a wait has taken.
fn pause(spins: &mut u32) {
    *spins = spins.saturating_add(1);
    if *spins < SPINS_BEFORE_YIELD {
        std::hint::spin_loop();
    } else if *spins < SPINS_BEFORE_SLEEP {
        std::thread::yield_now();
    } else {
        std::thread::sleep(SLEEP_TIME);
    }
}
