//! Notices that a run has come back to cells that it had before. Stop conditions and the skipping of
//! cycles both learn that here.
//!
//! Only some generations are sampled, and which ones does not depend on the engine. A sample takes
//! the population, and hashes the cells only if that population has been seen before. Two equal
//! hashes mean that the run is in a cycle, whose period divides their distance.
//!
//! Evenly spaced samples would be slow to meet a long period: at every 1,024th generation, an odd
//! period must go round 1,024 times. So each sample lies at a pseudo-random place within its
//! interval, and the distances between samples soon take every value. The intervals grow with the
//! square root of the run's age, so sampling takes ever less of the time, while the distances still
//! cover every period that has had time to repeat.

use rustc_hash::{FxHashMap, FxHashSet};

use super::resolved_start::active_area;
use crate::life::{Digest, Point, Universe};

/// The most samples that are kept. Past that, every second one is dropped.
const MAX_KEPT: usize = 1 << 16;
/// The most samples that a checkpoint keeps.
const MAX_SAVED: usize = 1 << 11;
/// Samples lie a multiple of this many generations apart, so that engines take whole passes.
pub(super) const ALIGNMENT: u64 = 32;

/// What the samples are for, which decides how they are spaced.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Skipping,
    Stopping,
    /// Samples lie whole periods of the common oscillators apart, so that ash has the same population
    /// in each.
    Settling,
}

/// Checkpoints store this, so its fields keep their names and meanings.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sample {
    pub generation: u64,
    pub population: u64,
    /// The hash of the cells, if they were hashed.
    pub shape: Option<[u32; 4]>,
    /// The point that they were hashed relative to. A checkpoint leaves it out.
    #[serde(skip)]
    pub corner: Point,
}

pub(super) struct Sampler {
    /// The generation that counts as age 0.
    pub age_zero: u64,
    /// The next generation to be sampled.
    pub due: u64,
    purpose: Purpose,
    /// The cells that an engine has to compute, as of the last sample.
    active_area: u64,
    /// Oldest first.
    pub samples: Vec<Sample>,
    /// The last two, whether or not they were kept.
    pub latest: [Option<Sample>; 2],
    populations: FxHashSet<u64>,
    /// Each kept sample that was hashed.
    by_shape: FxHashMap<Digest, Sample>,
    taken: u64,
    /// Only one in this many samples is kept.
    thinning: u64,
}

impl Sampler {
    /// `samples` have been taken already.
    pub fn new(age_zero: u64, purpose: Purpose, samples: Vec<Sample>) -> Self {
        Self {
            age_zero,
            due: age_zero,
            purpose,
            active_area: 0,
            populations: samples.iter().map(|sample| sample.population).collect(),
            by_shape: by_shape(&samples),
            samples,
            latest: [None; 2],
            taken: 0,
            thinning: 1,
        }
    }

    /// No two saved samples of a run of this `age` are farther apart, if it was sampled throughout.
    pub fn widest_gap(age: u64) -> u64 {
        1024 + 32 * age.isqrt() + age / (MAX_SAVED as u64 / 4)
    }

    /// Whether the pattern is small enough to be sampled in every generation, if need be.
    pub fn is_small(&self) -> bool {
        self.active_area < 1 << 15
    }

    /// Begins a sample of generation `now`. Returns whether its cells are worth hashing.
    pub fn note_population(&mut self, now: u64, population: u64, universe: Universe) -> bool {
        let grid_area = universe.size().map_or(u64::MAX, |size| size.area());
        self.active_area = active_area(population).min(grid_area);
        self.schedule_after(now);
        // A loop whose long stretches are jumped over is recognised by where the jumps land.
        let has_just_landed = now == self.age_zero && !self.samples.is_empty();
        if has_just_landed {
            self.taken = 0;
        }
        let is_new = self.populations.len() < MAX_KEPT && self.populations.insert(population);
        !is_new || has_just_landed
    }

    /// Sets `due` to the first sample after generation `now`.
    pub fn schedule_after(&mut self, now: u64) {
        let age = now - self.age_zero;
        // These factors keep sampling to about a tenth of the time. Counting a large pattern that
        // mostly sleeps costs as much as hundreds of generations.
        let is_large = self.active_area > 1 << 22;
        let wanted = if is_large { (12 * age.isqrt()).min(age / 16) } else { 3 * age.isqrt() };
        let (unit, shortest) = match self.purpose {
            Purpose::Skipping => (ALIGNMENT, 1024),
            Purpose::Stopping => (ALIGNMENT, 64),
            // 96 is a multiple of the periods 2, 3, 4 and 8, and 480 of 5, 15 and 30 too.
            Purpose::Settling if wanted < 240 => (3 * ALIGNMENT, 3 * ALIGNMENT),
            Purpose::Settling => (15 * ALIGNMENT, 15 * ALIGNMENT),
        };
        let interval = unit << (wanted.max(shortest) / unit).ilog2();
        let sample_in = |start: u64| {
            let offset = fastrand::Rng::with_seed(start).u64(..interval / unit) * unit;
            start.saturating_add(offset).saturating_add(self.age_zero)
        };
        let start = age - age % interval;
        self.due = sample_in(start);
        if self.due <= now {
            self.due = sample_in(start.saturating_add(interval));
        }
    }

    /// For how many generations the population has kept to a few values, which hints that the
    /// pattern has settled. Samples that are close together count as one.
    pub fn steady_for(&self) -> Option<u64> {
        const MIN_SAMPLES: usize = 4;
        const MAX_SAMPLES: usize = 128;
        let now = self.latest[1]?.generation;
        let (mut values, mut count, mut steady_for) = (FxHashSet::default(), 0, None);
        let mut next = now;
        for sample in self.samples.iter().rev() {
            if sample.generation < self.age_zero || count == MAX_SAMPLES {
                break;
            } else if sample.generation > next {
                continue;
            }
            (count, next) = (count + 1, sample.generation.saturating_sub(ALIGNMENT));
            values.insert(sample.population);
            if count >= MIN_SAMPLES && 2 * values.len() <= count {
                steady_for = Some(now - sample.generation);
            }
        }
        steady_for
    }

    /// Whether the population has grown by more than half, in the second half of a long run.
    pub fn is_still_growing(&self) -> bool {
        /// Few methuselahs are still active at half of this age.
        const LONG_RUN: u64 = 1 << 17;
        let Some(latest) = self.latest[1] else { return false };
        let age = latest.generation.saturating_sub(self.age_zero);
        let halfway = latest.generation - age / 2;
        let earlier = self.samples.partition_point(|sample| sample.generation < halfway);
        age >= LONG_RUN
            && self.samples.get(earlier).is_some_and(|it| latest.population / 3 > it.population / 2)
    }

    /// Completes a sample. Returns an earlier one that has the same hash, if there is one.
    pub fn record(&mut self, sample: Sample) -> Option<Sample> {
        let earlier = sample.shape.and_then(|shape| self.by_shape.get(&Digest(shape)).copied());
        self.latest = [self.latest[1], Some(sample)];
        if self.taken.is_multiple_of(self.thinning) {
            self.samples.push(sample);
            self.by_shape.extend(sample.shape.map(|shape| (Digest(shape), sample)));
        }
        self.taken += 1;
        if self.samples.len() > MAX_KEPT {
            self.thinning *= 2;
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.by_shape = by_shape(&self.samples);
        }
        earlier
    }

    /// The samples that a checkpoint is to keep. They are evenly spread, however often it has been resumed.
    pub fn samples_to_save(&self) -> Vec<Sample> {
        let (Some(first), Some(last)) = (self.samples.first(), self.samples.last()) else {
            return Vec::new();
        };
        let spacing =
            ((last.generation - first.generation) / MAX_SAVED as u64 + 1).next_power_of_two();
        let mut samples = self.samples.clone();
        samples.dedup_by_key(|sample| sample.generation / spacing);
        samples
    }
}

pub(super) fn by_shape(samples: &[Sample]) -> FxHashMap<Digest, Sample> {
    samples.iter().filter_map(|&sample| Some((Digest(sample.shape?), sample))).collect()
}
