//! Deliberate failures of a GPU in the middle of a search or a sweep. Only a build with the `faults`
//! feature has them. Each is a key of the tuning:
//!
//! | Key | Fault |
//! |---|---|
//! | `lose-device=N` | Destroys the GPU after N submissions. |
//! | `drop-pass=N` | Silently skips a pass after N submissions. |
//! | `miscount=N` | Spoils every result after N batches of soups, or after N dispatches of grids. |
//!
//! The known-answer test counts too.

use std::sync::atomic::Ordering;

use crate::gpu::Gpu;

pub(crate) struct BatchFaults {
    lose_device: Option<u32>,
    drop_pass: Option<u32>,
    miscount: Option<u32>,
    /// The submissions so far.
    pub submissions: u32,
}

impl BatchFaults {
    pub fn new(tuning: &str) -> Self {
        let value = |key| tuning.split(',').find_map(|it| it.strip_prefix(key)?.parse().ok());
        let [lose_device, drop_pass, miscount] =
            ["lose-device=", "drop-pass=", "miscount="].map(value);
        Self { lose_device, drop_pass, miscount, submissions: 0 }
    }

    /// Call this before each submission is encoded.
    pub fn count_submission(&mut self, gpu: &Gpu) {
        if self.lose_device == Some(self.submissions) {
            gpu.device.destroy();
        }
        if self.drop_pass == Some(self.submissions) {
            gpu.drop_next_pass.store(true, Ordering::Relaxed);
        }
        self.submissions += 1;
    }

    /// Whether the results of the batch or the dispatch with this number, from 0, must be spoilt.
    pub fn spoils(&self, number: u32) -> bool {
        self.miscount.is_some_and(|first| number >= first)
    }
}
