//! Notices that a run has come back to cells that it had before.
//!
//! Only some generations are sampled, and which ones does not depend on the engine. A sample takes
//! the population, and hashes the cells only if that population has been seen before. Two equal
//! hashes mean that the run is in a cycle.
//!
//! A small pattern is sampled in every generation, unless the run is at full speed or counts populations
//! as it steps.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::life::Digest;
use crate::simulation::Simulation;
use crate::simulation::fingerprint::Fingerprint;
use crate::simulation::resolved_start::active_area;

/// The most samples that are kept. Past that, every second one is dropped.
const MOST_KEPT: usize = 1 << 16;
/// A checkpoint keeps at most so many.
const MOST_SAVED: usize = 1 << 11;
/// A large pattern's samples are this many generations apart at first,
const COARSE: u64 = 64;
/// and this many once it is old.
pub(super) const LONGEST_INTERVAL: u64 = 1024;

/// Evidence that the current generation lies in a cycle whose period divides `distance`.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub fingerprint: Fingerprint,
    pub distance: u64,
    /// A generation that is known to lie within the cycle.
    pub within: u64,
}

/// Checkpoints store this, so its fields keep their names and meanings.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sample {
    pub generation: u64,
    pub population: u64,
    /// The words of its [`Fingerprint::shape`], if it was hashed.
    pub shape: Option<[u32; 4]>,
}

pub(super) struct Sampler {
    /// Samples are taken at multiples of their interval from this generation.
    first: u64,
    due: u64,
    /// Oldest first.
    pub samples: Vec<Sample>,
    /// The last two, whether or not they were kept.
    pub latest: [Option<Sample>; 2],
    populations: FxHashSet<u64>,
    /// The generation of each kept sample that was hashed, by its hash.
    seen: FxHashMap<Digest, u64>,
    taken: u64,
    /// Only one in this many samples is kept.
    thinning: u64,
    /// Whether even a small pattern is sampled only now and then.
    pub may_be_coarse: bool,
    has_just_landed: bool,
}

impl Sampler {
    /// `samples` were taken before generation `first`.
    pub fn new(first: u64, may_be_coarse: bool, samples: Vec<Sample>) -> Self {
        Self {
            first,
            due: first,
            populations: samples.iter().map(|sample| sample.population).collect(),
            seen: by_shape(&samples),
            samples,
            latest: [None; 2],
            taken: 0,
            thinning: 1,
            may_be_coarse,
            has_just_landed: false,
        }
    }

    /// The next generation to be sampled.
    pub fn due(&self) -> u64 {
        self.due
    }

    /// Samples the current generation, if it is due or `is_wanted`.
    pub fn sample(
        &mut self,
        simulation: &mut Simulation,
        is_wanted: bool,
    ) -> Result<Option<Repeat>> {
        let now = simulation.generation();
        if now < self.due && !is_wanted || self.latest[1].is_some_and(|last| last.generation == now)
        {
            return Ok(None);
        }
        let population = simulation.population()?;
        let mut interval = interval(busy_cells(simulation, population), now - self.first);
        if self.may_be_coarse && interval < COARSE {
            // The final check takes as many steps as there are between two samples, so keep them near.
            interval = self::interval(u64::MAX, now - self.first).min(4 * COARSE);
        }
        self.due = (now - (now - self.first) % interval).saturating_add(interval);

        // A loop whose long stretches are jumped over is recognised by where the jumps land.
        let has_just_landed = std::mem::take(&mut self.has_just_landed);
        let is_new = self.populations.len() < MOST_KEPT && self.populations.insert(population);
        let is_hashed = !is_new || interval == 1 || population == 0 || has_just_landed;
        let fingerprint = is_hashed.then(|| Fingerprint::of(simulation)).transpose()?;
        let repeat = fingerprint.and_then(|fingerprint| match self.seen.get(&fingerprint.shape) {
            _ if population == 0 && !simulation.rule_pair().first().has_b0() => {
                Some(Repeat { fingerprint, distance: 1, within: now })
            }
            earlier => {
                earlier.map(|&within| Repeat { fingerprint, distance: now - within, within })
            }
        });
        if has_just_landed {
            self.taken = 0;
        }
        self.keep(Sample {
            generation: now,
            population,
            shape: fingerprint.map(|found| found.shape.0),
        });
        Ok(repeat)
    }

    /// Begins its intervals again at `landing`, where the run has jumped to.
    pub fn restart_at(&mut self, landing: u64) {
        (self.first, self.due, self.has_just_landed) = (landing, landing, true);
    }

    /// Whether a proof of settling is cheap, or the population keeps coming back to the same value.
    pub fn may_have_settled(&self) -> bool {
        const CHEAP_TO_PROVE: u64 = 1 << 14;
        let Some(latest) = self.latest[1] else { return false };
        let recent = self.samples.iter().rev().take(64);
        latest.population <= CHEAP_TO_PROVE
            || recent.filter(|earlier| earlier.population == latest.population).count() >= 4
    }

    fn keep(&mut self, sample: Sample) {
        self.latest = [self.latest[1], Some(sample)];
        if self.taken.is_multiple_of(self.thinning) {
            self.samples.push(sample);
            self.seen.extend(sample.shape.map(|shape| (Digest(shape), sample.generation)));
        }
        self.taken += 1;
        if self.samples.len() > MOST_KEPT {
            self.thinning *= 2;
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.seen = by_shape(&self.samples);
        }
    }

    /// The samples that a checkpoint is to keep. They are evenly spread, however often it has been resumed.
    pub fn samples_to_save(&self) -> Vec<Sample> {
        let (Some(first), Some(last)) = (self.samples.first(), self.samples.last()) else {
            return Vec::new();
        };
        let spacing =
            ((last.generation - first.generation) / MOST_SAVED as u64 + 1).next_power_of_two();
        let mut samples = self.samples.clone();
        samples.dedup_by_key(|sample| sample.generation / spacing);
        samples
    }
}

pub(super) fn by_shape(samples: &[Sample]) -> FxHashMap<Digest, u64> {
    samples.iter().filter_map(|sample| Some((Digest(sample.shape?), sample.generation))).collect()
}

fn busy_cells(simulation: &Simulation, population: u64) -> u64 {
    active_area(population).min(simulation.universe().size().map_or(u64::MAX, |size| size.area()))
}

/// The generations between samples. It is 1 for a small pattern. A large one is left to run for
/// longer as it gets older, so that noticing a cycle late costs only a share of the run.
fn interval(cells: u64, age: u64) -> u64 {
    1 << (cells >> 14).clamp(1, LONGEST_INTERVAL).min((age / 8).max(COARSE)).ilog2()
}
