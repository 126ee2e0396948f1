//! How much stepping a simulation has done, and how long that took.

use crate::engine::Work;
use crate::platform::clock::Instant;

/// A stopwatch with counters. It runs from the submission of a step until the device is seen to be idle.
#[derive(Clone, Copy, Default)]
pub(super) struct Meter {
    work: Work,
    running_since: Option<Instant>,
}

impl Meter {
    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn start(&mut self, time: Instant) {
        self.running_since.get_or_insert(time);
    }

    pub fn stop(&mut self, time: Instant) {
        if let Some(since) = self.running_since.take() {
            self.work.busy += time - since;
        }
    }

    pub fn count(&mut self, generations: u64, updates: u128) {
        self.work.generations = self.work.generations.saturating_add(generations);
        self.work.updates += updates;
    }

    /// The totals up to now, including the time of a step that is still running.
    pub fn work(mut self) -> Work {
        self.stop(Instant::now());
        self.work
    }
}
