//! Notices a cycle during a long run, so that whole periods can be skipped.
//!
//! The run is sampled about 64 times for each doubling of its length. Two samples with the same cells
//! prove a cycle whose period divides their distance. Skipping needs no more than that, so the true
//! period is never looked for.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::life::{Digest, Point};

const MIN_SAMPLE_INTERVAL: u64 = 1024;
const SAMPLES_PER_DOUBLING: u64 = 64;
/// Counting a large grid that mostly sleeps costs more than stepping it, so sampling may take
/// only this long, plus the time spent stepping divided by `STEPPING_PER_SAMPLING`.
const FREE_TIME: Duration = Duration::from_millis(200);
const STEPPING_PER_SAMPLING: u32 = 16;

#[derive(Default)]
pub(super) struct CycleSkipper {
    /// The generation of the first sample.
    first: Option<u64>,
    /// The generation of the next sample.
    pub due: u64,
    pub time_spent: Duration,
    populations: FxHashSet<u64>,
    seen: FxHashMap<Digest, Sample>,
    pub cycle: Option<Cycle>,
}

pub(super) struct Sample {
    pub generation: u64,
    pub corner: Point,
}

#[derive(Clone, Copy)]
pub(super) struct Cycle {
    /// A multiple of the period.
    pub generations: u64,
    /// How far the cells move in that time.
    pub displacement: Point,
}

impl CycleSkipper {
    /// One that takes no samples.
    pub fn disabled() -> Self {
        Self { due: u64::MAX, ..Self::default() }
    }

    pub fn schedule_after(&mut self, now: u64) {
        let age = now - *self.first.get_or_insert(now);
        let stride = 1 << (age / SAMPLES_PER_DOUBLING).max(MIN_SAMPLE_INTERVAL).ilog2();
        self.due = (now - age % stride).saturating_add(stride);
    }

    pub fn can_afford_a_sample(&self, stepping: Duration) -> bool {
        self.time_spent <= FREE_TIME + stepping / STEPPING_PER_SAMPLING
    }

    /// Returns whether an earlier sample had this population. Only then is the shape worth hashing.
    pub fn note_population(&mut self, population: u64) -> bool {
        !self.populations.insert(population)
    }

    /// Sets `cycle` if an earlier sample had this shape.
    pub fn note_shape(&mut self, shape: Digest, sample: Sample) {
        let Sample { generation, corner } = sample;
        self.cycle = self.seen.insert(shape, sample).map(|earlier| Cycle {
            generations: generation - earlier.generation,
            displacement: corner.minus(earlier.corner),
        });
    }
}
