//! Remembers, from one run to the next, whether the CPU or a GPU was faster at a kind of job.
//!
//! A wrong entry is soon corrected. A job that starts on a GPU still times the CPU, whose cores are
//! idle anyway. And an entry that keeps jobs off a GPU is trusted only a few times before the GPU
//! is timed again.

use crate::engine::{EngineKind, Workload, cache, circuit};
use crate::gpu::AdapterInfo;

const TIMES_TO_TRUST_THE_CPU: u32 = 4;

/// The cache's entry for one kind of job on one adapter. Its value is `gpu`, or `cpu` and the number
/// of times that this may still be trusted.
pub(super) struct RememberedWinner {
    key: String,
}

impl RememberedWinner {
    /// Jobs within a factor of four in area share an entry.
    pub fn of(job: Workload, adapter: &AdapterInfo, threads: usize) -> Self {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &adapter.info;
        let key = format!(
            "lifewarp {}; {name}; {backend}; {driver} {driver_info}; against {threads} threads; effort {}; 4^{} cells",
            env!("CARGO_PKG_VERSION"),
            circuit::cost_relative_to_life(job.rule.into()),
            job.active_cells.max(1).saturating_mul(2).ilog(4),
        );
        Self { key }
    }

    /// The engine that was faster last time, if that can still be trusted.
    pub fn get(&self) -> Option<EngineKind> {
        match cache::look_up(&self.key)? {
            value if value == "gpu" => Some(EngineKind::Gpu),
            value => (uses_left(&value) > 0).then_some(EngineKind::Cpu),
        }
    }

    /// Records that a GPU was left untried because of this entry.
    pub fn count_a_use(&self) {
        let left = cache::look_up(&self.key).map_or(0, |value| uses_left(&value));
        self.store(format!("cpu {}", left.saturating_sub(1)));
    }

    /// Records the result of a comparison.
    pub fn set(&self, winner: EngineKind) {
        match winner {
            _ if self.get() == Some(winner) => {}
            EngineKind::Gpu => self.store("gpu".into()),
            _ => self.store(format!("cpu {TIMES_TO_TRUST_THE_CPU}")),
        }
    }

    fn store(&self, value: String) {
        // If the cache cannot be written, the next run just measures again.
        let _ = cache::store(self.key.clone(), value);
    }
}

fn uses_left(value: &str) -> u32 {
    let count = value.strip_prefix("cpu ").and_then(|count| count.parse().ok());
    count.unwrap_or(0).min(TIMES_TO_TRUST_THE_CPU)
}
