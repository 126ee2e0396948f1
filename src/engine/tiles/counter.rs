//! The population of every generation, from passes that count only what is awake.
//!
//! Whatever sleeps goes through the same populations in each pass. So when a round takes up other
//! bands than the last, the store *recalls* what those held in the last pass, and the rest of that
//! pass's populations are the sleepers'. Counts come late, so all this is entered in order and
//! worked out as they arrive.

use std::collections::VecDeque;

use crate::error::Result;
use crate::gpu::Pending;

pub(super) enum Posting {
    /// From here on passes have this length, and no cell lives outside them.
    NothingSleeps { length: u32 },
    /// From here on everything sleeps but what is recalled.
    AllSleep,
    /// A part of the next round's area, in the last pass.
    Recalled,
    /// A part of one pass, or all of several.
    Part { is_first: bool, is_last: bool },
}

#[derive(Default)]
pub(super) struct Counter {
    /// The length of the last pass, if it was counted and the cells have not been edited since.
    pub lag: Option<u32>,
    awaited: VecDeque<(Posting, Pending<Vec<u64>>)>,
    // Each of these three has a number for each generation of a pass.
    last: Vec<u64>,
    asleep: Vec<u64>,
    awake: Vec<u64>,
}

impl Counter {
    pub fn enter(&mut self, entry: Posting, populations: Pending<Vec<u64>>) {
        self.awaited.push_back((entry, populations));
    }

    /// The populations that have come since the last call, in order.
    pub fn take(&mut self) -> Result<Vec<u64>> {
        let mut found = Vec::new();
        while self.awaited.front().map_or(Ok(false), |(_, counts)| counts.is_ready())? {
            let Some((entry, counts)) = self.awaited.pop_front() else { break };
            self.work_out(&entry, counts.wait()?, &mut found);
        }
        Ok(found)
    }

    fn work_out(&mut self, entry: &Posting, counts: Vec<u64>, found: &mut Vec<u64>) {
        match *entry {
            Posting::NothingSleeps { length } => self.asleep = vec![0; length as usize],
            Posting::AllSleep => self.asleep.clone_from(&self.last),
            Posting::Recalled => {
                for (asleep, woken) in self.asleep.iter_mut().zip(counts) {
                    // Only a failing device could recall more, and that is no reason to panic.
                    *asleep = asleep.saturating_sub(woken);
                }
            }
            Posting::Part { is_first, is_last } => {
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
