//! A device that computes nothing, and takes as long over each submission as it is told that an
//! H100 would. On it, the host's share of a job can be measured with no GPU.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::pending::Signal;
use crate::error::Result;

/// From a submission to an idle device until it starts, as reported for Vulkan drivers.
const LATENCY: Duration = Duration::from_micros(150);
/// What each submission's own pass costs the device, likewise.
const OVERHEAD: Duration = Duration::from_micros(50);
/// Over PCIe 4.
const BYTES_PER_SECOND: f64 = 25e9;

/// What it has seen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub submissions: u64,
    /// Those that found it with nothing left to do.
    pub on_empty_queue: u64,
    /// By the host, for the device.
    pub waited: Duration,
    /// The most that was ever held for uploads and read-backs together.
    pub staging_bytes: u64,
    /// The cell updates that it was charged for, halos included.
    pub updates: f64,
}

#[derive(Default)]
struct Schedule {
    traffic: Traffic,
    /// For the next submission.
    charged: Duration,
    free_at: Option<Instant>,
}

#[derive(Clone, Default)]
pub(crate) struct StandIn(Arc<Mutex<Schedule>>);

pub(super) struct Due {
    device: StandIn,
    time: Instant,
}

impl StandIn {
    fn state(&self) -> MutexGuard<'_, Schedule> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to what the next submission takes.
    pub fn charge(&self, seconds: f64, updates: f64) {
        let mut state = self.state();
        state.charged += Duration::from_secs_f64(seconds);
        state.traffic.updates += updates;
    }

    /// `moved` bytes go to or from the host with it, and `held` are staged in all.
    pub(super) fn submit(&self, moved: u64, held: u64) -> Due {
        let (mut state, now) = (self.state(), Instant::now());
        state.traffic.submissions += 1;
        state.traffic.staging_bytes = state.traffic.staging_bytes.max(held);
        state.traffic.on_empty_queue += u64::from(state.free_at.is_some_and(|free| free < now));
        let start = state.free_at.unwrap_or(now).max(now + LATENCY);
        let copying = Duration::from_secs_f64(moved as f64 / BYTES_PER_SECOND);
        let time = start + OVERHEAD + copying + std::mem::take(&mut state.charged);
        state.free_at = Some(time);
        Due { device: self.clone(), time }
    }

    /// What it has seen since the last call, at which it must have been idle.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut *self.state()).traffic
    }
}

impl Signal for Due {
    fn is_done(&self) -> Result<bool> {
        Ok(Instant::now() >= self.time)
    }

    fn wait(&self) -> Result<()> {
        let began = Instant::now();
        // A sleep overshoots by more than a small job takes.
        std::thread::sleep(self.time.saturating_duration_since(began + Duration::from_millis(2)));
        while Instant::now() < self.time {
            std::hint::spin_loop();
        }
        self.device.state().traffic.waited += began.elapsed();
        Ok(())
    }
}
