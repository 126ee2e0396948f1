//! Works out the population of every generation, although passes count only the awake bands.
//!
//! The sleeping bands go through the same populations in every pass, so their share is one number
//! for each generation of a pass. It changes only when a round wakes other bands than the last one
//! did. The store then *recounts* the new round's bands as they were in the last pass, and the
//! share of the sleepers is that pass's total less the recount.
//!
//! A GPU's counts come back late. So each is queued with an [`Entry`] that says what it means, and
//! the arithmetic is done in order as they arrive.

use std::collections::VecDeque;

use super::planner::Plan;
use crate::error::Result;
use crate::gpu::Pending;

/// The meaning of one list of counts in the queue.
pub(super) enum Entry {
    /// A marker with no counts: from here on, passes have this length and cover every live cell.
    NothingSleeps { length: u32 },
    /// A marker with no counts: from here on, everything sleeps except what is recounted next.
    AllSleep,
    /// What a part of the new round's bands held in each generation of the last pass.
    Recounted,
    /// The counts of one part of a pass. If the part is both first and last, they may span several
    /// passes.
    Part { is_first: bool, is_last: bool },
}

#[derive(Default)]
pub(super) struct PopulationCounter {
    /// The pass length for which `asleep` is valid, or will be once the queue is worked through.
    known_length: Option<u32>,
    awaited: VecDeque<(Entry, Pending<Vec<u64>>)>,
    /// The total population in each generation of the last complete pass.
    last: Vec<u64>,
    /// The sleeping bands' population in each generation of a pass.
    asleep: Vec<u64>,
    /// The sum of the parts of the current pass that have arrived.
    awake: Vec<u64>,
}

impl PopulationCounter {
    /// Whether the sleeping bands' populations are known for passes of `length`. If not, the caller
    /// must wake every occupied band before it plans such a pass.
    pub fn knows_sleepers(&self, length: u32) -> bool {
        self.known_length == Some(length)
    }

    /// Call this after an edit, or after a pass that was left half done.
    pub fn forget_sleepers(&mut self) {
        self.known_length = None;
    }

    /// Returns whether the round's bands must be recounted before its first pass.
    pub fn begin_round(&mut self, plan: &Plan) -> bool {
        let is_all_awake = !self.knows_sleepers(plan.length) || plan.area.is_whole_grid;
        self.known_length = Some(plan.length);
        if is_all_awake {
            self.push(Entry::NothingSleeps { length: plan.length }, Pending::ready(Vec::new()));
        } else if !plan.keeps_sleepers {
            self.push(Entry::AllSleep, Pending::ready(Vec::new()));
        }
        !is_all_awake && !plan.keeps_sleepers
    }

    pub fn push(&mut self, entry: Entry, populations: Pending<Vec<u64>>) {
        self.awaited.push_back((entry, populations));
    }

    /// Returns the populations that have arrived since the last call, in order of generation. With
    /// `is_all_done` it waits for all the rest, whose completion another thread may still be
    /// reporting.
    pub fn take(&mut self, is_all_done: bool) -> Result<Vec<u64>> {
        let mut found = Vec::new();
        while let Some((_, counts)) = self.awaited.front()
            && (is_all_done || counts.is_ready()?)
            && let Some((entry, counts)) = self.awaited.pop_front()
        {
            self.apply(&entry, counts.wait()?, &mut found);
        }
        Ok(found)
    }

    /// Works one entry into the sums, and appends the populations that it completes to `found`.
    fn apply(&mut self, entry: &Entry, counts: Vec<u64>, found: &mut Vec<u64>) {
        match *entry {
            Entry::NothingSleeps { length } => self.asleep = vec![0; length as usize],
            Entry::AllSleep => self.asleep.clone_from(&self.last),
            Entry::Recounted => {
                for (asleep, woken) in self.asleep.iter_mut().zip(counts) {
                    // Only a faulty device could recount more than the total, and that must not
                    // panic.
                    *asleep = asleep.saturating_sub(woken);
                }
            }
            Entry::Part { is_first, is_last } => {
                if is_first {
                    self.awake = counts;
                } else {
                    self.awake.iter_mut().zip(counts).for_each(|(sum, part)| *sum += part);
                }
                if is_last {
                    for (awake, asleep) in self.awake.iter().zip(self.asleep.iter().cycle()) {
                        found.push(awake + asleep);
                    }
                    self.last = found[found.len() - self.asleep.len()..].to_vec();
                }
            }
        }
    }
}
