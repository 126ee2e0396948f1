//! Finds the first generation of which something is true, given that it stays true afterwards: that
//! the run is in its cycle, or that it has settled.
//!
//! It is a binary search, except that generations can only be reached in rising order. So each
//! *replay* tries several candidates, spread over the range that is left.

use std::collections::VecDeque;

use super::timeline::Timeline;
use crate::error::Result;
use crate::simulation::Simulation;

pub(super) struct OnsetSearch {
    /// The answer lies in `earliest..=latest`.
    earliest: u64,
    latest: u64,
    /// Whether a replay may begin at a copy of the cells. If not, it pays to make few replays.
    are_replays_cheap: bool,
    /// The candidates that this replay is still to visit, in order.
    candidates: VecDeque<u64>,
    last_candidate: u64,
}

impl OnsetSearch {
    pub fn new(earliest: u64, latest: u64, are_replays_cheap: bool) -> Self {
        let candidates = VecDeque::new();
        let mut search =
            Self { earliest, latest, are_replays_cheap, candidates, last_candidate: 0 };
        search.plan_replay();
        search
    }

    pub fn answer(&self) -> Option<u64> {
        (self.earliest >= self.latest).then_some(self.latest)
    }

    pub fn next_candidate(&self) -> Option<u64> {
        self.candidates.front().copied()
    }

    /// Notes that `life` has reached the next candidate.
    pub fn visit(&mut self, life: &mut Simulation, timeline: &mut Timeline) -> Result<()> {
        if self.candidates.pop_front() == Some(self.earliest) && self.are_replays_cheap {
            timeline.begin_replays_at(life)?;
        }
        Ok(())
    }

    /// Takes the result for a candidate that has been visited. Returns whether that ends the replay.
    pub fn record(&mut self, candidate: u64, is_true: bool) -> bool {
        if is_true {
            self.latest = candidate;
        } else {
            self.earliest = candidate + 1;
        }
        let is_over = is_true || candidate == self.last_candidate;
        if is_over {
            self.plan_replay();
        }
        is_over
    }

    fn plan_replay(&mut self) {
        let range = self.latest.saturating_sub(self.earliest);
        let mut step = range.div_ceil(if self.are_replays_cheap { 6 } else { 128 }).max(1);
        if step > 32 {
            // Engines are fastest in whole passes.
            step = step.next_multiple_of(32);
        }
        // `step_by` would cut the step short where a `usize` has 32 bits.
        self.candidates =
            (0..range.div_ceil(step)).map(|index| self.earliest + index * step).collect();
        self.last_candidate = self.candidates.back().copied().unwrap_or(0);
    }
}
