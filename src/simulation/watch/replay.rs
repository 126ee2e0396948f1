//! Narrows down where a cycle began, by comparing each of some generations with the one a period later.

use std::collections::BTreeMap;

use crate::life::Digest;

/// Generations tried in one replay. Each replay narrows the range by this factor.
const FAN_OUT: u64 = 128;

/// What is known of a cycle's first generation.
#[derive(Clone, Copy)]
pub(super) struct Onset {
    pub earliest: u64,
    /// This one is known to lie within the cycle.
    pub latest: u64,
}

impl Onset {
    pub fn is_exact(self) -> bool {
        self.earliest >= self.latest
    }
}

pub(super) struct Replay {
    pub onset: Onset,
    period: u64,
    visits: BTreeMap<u64, Visit>,
}

#[derive(Default)]
struct Visit {
    is_candidate: bool,
    /// The hash that would prove the candidate of one period earlier.
    expected: Option<Digest>,
}

impl Replay {
    /// Tries generations all over the range, which are whole `stride`s apart if they can be.
    pub fn spread_over(onset: Onset, period: u64, stride: u64) -> Self {
        let mut step = (onset.latest - onset.earliest).div_ceil(FAN_OUT);
        if step > stride {
            step = step.next_multiple_of(stride);
        }
        Self::trying((onset.earliest..onset.latest).step_by(step as usize), onset, period)
    }

    /// Tries only so many generations, from the earliest on.
    pub fn of_the_first(count: usize, onset: Onset, period: u64) -> Self {
        Self::trying((onset.earliest..onset.latest).take(count), onset, period)
    }

    fn trying(candidates: impl Iterator<Item = u64>, onset: Onset, period: u64) -> Self {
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
