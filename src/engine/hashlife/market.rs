//! Where busy threads offer nodes to idle ones.

use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::life::tree::Id;

/// Most waits are over in microseconds, far sooner than a sleeper could be woken.
const TURNS_AWAKE: u32 = 20_000;
const NAP: Duration = Duration::from_micros(100);

pub(super) struct Lot {
    pub nodes: Vec<Id>,
    pub level: u32,
}

#[derive(Default)]
pub(super) struct Market {
    lots: Mutex<Vec<Lot>>,
    on_offer: AtomicUsize,
    /// The threads that wait, less the lots.
    demand: AtomicIsize,
}

impl Market {
    fn lots(&self) -> MutexGuard<'_, Vec<Lot>> {
        self.lots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_demand(&self) -> bool {
        self.demand.load(Relaxed) > 0
    }

    pub fn offer(&self, lot: Lot) {
        self.demand.fetch_sub(1, Relaxed);
        let mut lots = self.lots();
        lots.push(lot);
        self.on_offer.store(lots.len(), Relaxed);
    }

    /// Waits for a lot of this level or below, unless it `is_done` first.
    pub fn wait_for_lot(&self, level: u32, is_done: impl Fn() -> bool) -> Option<Lot> {
        self.demand.fetch_add(1, Relaxed);
        let mut turns = 0;
        while !is_done() {
            if let Some(lot) = self.take(level) {
                return Some(lot);
            }
            turns += 1;
            if turns < TURNS_AWAKE { std::hint::spin_loop() } else { std::thread::sleep(NAP) }
        }
        self.demand.fetch_sub(1, Relaxed);
        None
    }

    fn take(&self, level: u32) -> Option<Lot> {
        let mut lots = (self.on_offer.load(Relaxed) > 0).then(|| self.lots())?;
        let index = lots.iter().position(|lot| lot.level <= level)?;
        self.on_offer.store(lots.len() - 1, Relaxed);
        Some(lots.remove(index))
    }
}
