//! Narrows down where a cycle began, by comparing each of some generations with the one a period later.

use std::collections::BTreeMap;

use crate::life::Digest;

/// Generations tried in one replay. Each replay narrows the range by this factor.
const FAN_OUT: u64 = 128;

/// The range in which a first generation is known to lie, with both ends.
#[derive(Clone, Copy)]
pub(super) struct Onset {
    pub earliest: u64,
    pub latest: u64,
}

impl Onset {
    pub fn is_exact(self) -> bool {
        self.earliest >= self.latest
    }
}

/// One pass through the range, which tries some generations and narrows it.
pub(super) struct Replay {
    pub onset: Onset,
    period: u64,
    visits: BTreeMap<u64, Visit>,
}

#[derive(Default)]
struct Visit {
    /// Whether this generation is tried as the cycle's first.
    is_candidate: bool,
    /// The hash of the candidate one period earlier, if there is one.
    expected: Option<Digest>,
}

impl Replay {
    /// Tries generations all over the range, which are whole `stride`s apart if they can be.
    pub fn spread_over(onset: Onset, period: u64, stride: u64) -> Self {
        let mut step = (onset.latest - onset.earliest).div_ceil(FAN_OUT);
        if step > stride {
            step = step.next_multiple_of(stride);
        }
        // `step_by` would cut the step short where a `usize` has 32 bits.
        let count = (onset.latest - onset.earliest).div_ceil(step);
        let candidates = (0..count).map(|index| onset.earliest + index * step);
        let candidate = |generation| (generation, Visit { is_candidate: true, expected: None });
        Self { onset, period, visits: candidates.map(candidate).collect() }
    }

    /// The generation that is to be visited next.
    pub fn due(&self) -> Option<u64> {
        self.visits.keys().next().copied()
    }

    /// Takes the hash of the generation that is due, and says whether this replay is over.
    pub fn visit(&mut self, hash: Digest) -> bool {
        let Some((now, visit)) = self.visits.pop_first() else { return true };
        match visit.expected {
            Some(expected) if expected == hash => {
                self.onset.latest = now - self.period;
                return true;
            }
            Some(_) => self.onset.earliest = now - self.period + 1,
            None => {}
        }
        if visit.is_candidate {
            self.visits.entry(now + self.period).or_default().expected = Some(hash);
        }
        self.visits.is_empty()
    }
}
