//! Notices when a finite grid returns to an earlier state, so that whole periods can be skipped.

use crate::life::tree::Root;

/// Brent's cycle detection: the root after each step is compared with a saved one, which is replaced
/// after 1, 2, 4, 8… steps. Equal cells have equal roots, so the comparison is exact and free.
pub(super) struct CycleDetector {
    pub saved: Root,
    generations_since_saved: u128,
    steps: u64,
    /// A multiple of the period, once one has been found.
    pub period: Option<u128>,
}

impl CycleDetector {
    pub fn new(root: Root) -> Self {
        Self { saved: root, generations_since_saved: 0, steps: 0, period: None }
    }

    /// Records a step of `generations` that has led to `root`.
    /// If the rule `alternates`, equal cells evolve alike only from generations of the same parity.
    pub fn record_step(&mut self, generations: u128, root: Root, alternates: bool) {
        self.generations_since_saved += generations;
        self.steps += 1;
        let is_in_phase = !alternates || self.generations_since_saved.is_multiple_of(2);
        if root == self.saved && is_in_phase {
            self.period.get_or_insert(self.generations_since_saved);
        } else if self.steps.is_power_of_two() {
            (self.saved, self.generations_since_saved) = (root, 0);
        }
    }
}
