//! The population of every generation, from passes that count only what is awake.
//!
//! Whatever sleeps goes through the same populations in each pass. So when a round takes up other
//! bands than the last, the store *recalls* what those held in the last pass, and the rest of that
//! pass's populations are the sleepers'. Counts come late, so all this is entered in order and
//! worked out as they arrive.

use std::collections::VecDeque;

use super::planner::Plan;
use crate::error::Result;
use crate::gpu::Pending;

/// What some counts are of.
pub(super) enum Counted {
    /// There are none. From here on passes have this length, and no cell lives outside them.
    NothingSleeps { length: u32 },
    /// There are none. From here on everything sleeps but what is recalled.
    AllSleep,
    /// A part of the next round's area, in the last pass.
    Recalled,
    /// A part of one pass, or all of several.
    Part { is_first: bool, is_last: bool },
}

#[derive(Default)]
pub(super) struct Counter {
    /// The length of the passes for which the sleepers' populations are known.
    known_length: Option<u32>,
    awaited: VecDeque<(Counted, Pending<Vec<u64>>)>,
    // Each of these three has a number for each generation of a pass.
    last: Vec<u64>,
    asleep: Vec<u64>,
    awake: Vec<u64>,
}

impl Counter {
    /// If not, all that lives must be woken before passes of this length are planned.
    pub fn knows_the_sleepers(&self, length: u32) -> bool {
        self.known_length == Some(length)
    }

    /// After an edit, or a pass that was left half done.
    pub fn forget_the_sleepers(&mut self) {
        self.known_length = None;
    }

    /// Says whether the round's area must be recalled before its first pass.
    pub fn begin_round(&mut self, plan: &Plan) -> bool {
        let is_all_awake = !self.knows_the_sleepers(plan.length) || plan.area.is_everything;
        self.known_length = Some(plan.length);
        if is_all_awake {
            self.enter(Counted::NothingSleeps { length: plan.length }, Pending::ready(Vec::new()));
        } else if !plan.has_the_same_sleepers {
            self.enter(Counted::AllSleep, Pending::ready(Vec::new()));
        }
        !is_all_awake && !plan.has_the_same_sleepers
    }

    pub fn enter(&mut self, counted: Counted, populations: Pending<Vec<u64>>) {
        self.awaited.push_back((counted, populations));
    }

    /// The populations that have come since the last call, in order. With `is_all_done` that is
    /// all of them, even if the news of one is still on its way through another thread.
    pub fn take(&mut self, is_all_done: bool) -> Result<Vec<u64>> {
        let mut found = Vec::new();
        while let Some((_, counts)) = self.awaited.front()
            && (is_all_done || counts.is_ready()?)
            && let Some((counted, counts)) = self.awaited.pop_front()
        {
            self.work_out(&counted, counts.wait()?, &mut found);
        }
        Ok(found)
    }

    fn work_out(&mut self, counted: &Counted, counts: Vec<u64>, found: &mut Vec<u64>) {
        match *counted {
            Counted::NothingSleeps { length } => self.asleep = vec![0; length as usize],
            Counted::AllSleep => self.asleep.clone_from(&self.last),
            Counted::Recalled => {
                for (asleep, woken) in self.asleep.iter_mut().zip(counts) {
                    // Only a failing device could recall more, and that is no reason to panic.
                    *asleep = asleep.saturating_sub(woken);
                }
            }
            Counted::Part { is_first, is_last } => {
                if is_first {
                    self.awake = counts;
                } else {
                    self.awake.iter_mut().zip(counts).for_each(|(sum, part)| *sum += part);
                }
                if is_last {
                    found.extend(
                        self.awake
                            .iter()
                            .zip(self.asleep.iter().cycle())
                            .map(|(awake, asleep)| awake + asleep),
                    );
                    self.last = found[found.len() - self.asleep.len()..].to_vec();
                }
            }
        }
    }
}
