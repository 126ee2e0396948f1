//! The populations of consecutive generations, kept until the statistics and the stop condition
//! have read them.

use std::collections::VecDeque;

pub(super) struct PopulationLog {
    /// The generation that `populations[0]` belongs to.
    first: u64,
    populations: VecDeque<u64>,
    /// False after a move to an engine that cannot count as it steps. The simulation then steps one
    /// generation at a time, and counts each itself.
    pub is_counted_by_engine: bool,
}

impl PopulationLog {
    pub fn new(first: u64) -> Self {
        Self { first, populations: VecDeque::new(), is_counted_by_engine: true }
    }

    /// Whether this generation's count is in the log, or is still to arrive.
    pub fn covers(&self, generation: u64) -> bool {
        generation >= self.first
    }

    pub fn get(&self, generation: u64) -> Option<u64> {
        self.populations.get(usize::try_from(generation.checked_sub(self.first)?).ok()?).copied()
    }

    pub fn extend(&mut self, populations: Vec<u64>) {
        self.populations.extend(populations);
    }

    pub fn forget_before(&mut self, generation: u64) {
        let dropped = generation.saturating_sub(self.first).min(self.populations.len() as u64);
        self.populations.drain(..dropped as usize);
        self.first += dropped;
    }
}
