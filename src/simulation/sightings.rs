//! The looks that prove a cycle on the way to a distant generation.
//!
//! There are some 64 for each doubling of the run. Two that show the same cells prove a cycle whose
//! period divides their distance, and that is enough.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::life::{Digest, Point};

const CLOSEST_LOOKS: u64 = 1024;
const LOOKS_IN_A_DOUBLING: u64 = 64;
/// Counting a large grid that mostly sleeps costs more than stepping it, so looks may take only
/// this much, and one part in so many of the time spent stepping.
const FREE_TIME: Duration = Duration::from_millis(200);
const STEPPING_PER_LOOKING: u32 = 16;

#[derive(Default)]
pub(super) struct Sightings {
    first: Option<u64>,
    /// The generation of the next look.
    pub due: u64,
    pub time_spent: Duration,
    populations: FxHashSet<u64>,
    seen: FxHashMap<Digest, Sighting>,
    pub cycle: Option<Cycle>,
}

pub(super) struct Sighting {
    pub generation: u64,
    pub corner: Point,
}

#[derive(Clone, Copy)]
pub(super) struct Cycle {
    /// A multiple of the period, and how far the cells move in it.
    pub generations: u64,
    pub displacement: Point,
}

impl Sightings {
    pub fn never() -> Self {
        Self { due: u64::MAX, ..Self::default() }
    }

    pub fn schedule_after(&mut self, now: u64) {
        let age = now - *self.first.get_or_insert(now);
        let stride = 1 << (age / LOOKS_IN_A_DOUBLING).max(CLOSEST_LOOKS).ilog2();
        self.due = (now - age % stride).saturating_add(stride);
    }

    pub fn can_afford_a_look(&self, stepping: Duration) -> bool {
        self.time_spent <= FREE_TIME + stepping / STEPPING_PER_LOOKING
    }

    /// Says whether it has been seen before. Only then is the shape worth hashing.
    pub fn note_population(&mut self, population: u64) -> bool {
        !self.populations.insert(population)
    }

    pub fn note_shape(&mut self, shape: Digest, sighting: Sighting) {
        let Sighting { generation, corner } = sighting;
        self.cycle = self.seen.insert(shape, sighting).map(|earlier| Cycle {
            generations: generation - earlier.generation,
            displacement: corner.minus(earlier.corner),
        });
    }
}
