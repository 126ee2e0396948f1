//! Notices that a run has come back to cells that it had before.
//!
//! Only some generations are looked at, and which ones does not depend on the engine. Most looks
//! take only the population; the cells are hashed when that has been seen before.
//!
//! A small pattern is looked at in every generation, unless its steps count the populations or its
//! course is hurried. Then it runs on like a large one. A cycle that the looks have missed by the end is left to `last_check`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::escape::Escape;
use crate::error::Result;
use crate::life::Digest;
use crate::simulation::Simulation;
use crate::simulation::fingerprint::Fingerprint;
use crate::simulation::setup::active_area;

/// The most looks that are kept. Past that every second one is dropped, and so on.
const MOST_KEPT: usize = 1 << 16;
/// A checkpoint keeps at most so many.
const MOST_REMEMBERED: usize = 1 << 11;
/// A large grid's first looks are this far apart, and its last ones this far.
const COARSE: u64 = 64;
pub(super) const COARSEST: u64 = 1024;

/// The current generation is within a cycle whose period divides `distance`.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub fingerprint: Fingerprint,
    pub distance: u64,
    /// A generation that is known to lie within the cycle.
    pub within: u64,
}

/// Checkpoints store this, so its fields keep their names and meanings.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Glimpse {
    pub generation: u64,
    pub population: u64,
    /// The words of its [`Fingerprint::shape`], if it was hashed.
    pub shape: Option<[u32; 4]>,
}

pub(super) struct Repeats {
    first: u64,
    due: u64,
    /// Oldest first.
    pub looks: Vec<Glimpse>,
    /// The last two, whether or not they were kept.
    pub latest: [Option<Glimpse>; 2],
    populations: FxHashSet<u64>,
    /// The generation of each kept look that was hashed.
    seen: FxHashMap<Digest, u64>,
    taken: u64,
    /// Only one in this many looks is kept.
    thinning: u64,
    /// Whether even a small pattern is looked at only now and then.
    pub may_be_coarse: bool,
    pub escape: Escape,
}

impl Repeats {
    /// `looks` were taken before generation `first`.
    pub fn new(first: u64, may_be_coarse: bool, looks: Vec<Glimpse>) -> Self {
        Self {
            first,
            due: first,
            populations: looks.iter().map(|look| look.population).collect(),
            seen: by_shape(&looks),
            looks,
            latest: [None; 2],
            taken: 0,
            thinning: 1,
            may_be_coarse,
            escape: Escape::default(),
        }
    }

    /// The next generation to look at.
    pub fn due(&self) -> u64 {
        self.due
    }

    /// Looks at the current generation, if it is due or `is_wanted`.
    pub fn look(&mut self, simulation: &mut Simulation, is_wanted: bool) -> Result<Option<Repeat>> {
        let now = simulation.generation();
        if now < self.due && !is_wanted || self.latest[1].is_some_and(|last| last.generation == now)
        {
            return Ok(None);
        }
        let population = simulation.population()?;
        let mut stride = stride(busy_cells(simulation, population), now - self.first);
        if self.may_be_coarse && stride < COARSE {
            // The last check takes as many steps as there are between two looks.
            stride = self::stride(u64::MAX, now - self.first).min(4 * COARSE);
        }
        self.due = (now - (now - self.first) % stride).saturating_add(stride);

        let is_new = self.populations.len() < MOST_KEPT && self.populations.insert(population);
        let is_hashed = !is_new || stride == 1 || population == 0;
        let fingerprint = is_hashed.then(|| Fingerprint::of(simulation)).transpose()?;
        let repeat = fingerprint.and_then(|fingerprint| match self.seen.get(&fingerprint.shape) {
            _ if population == 0 && !simulation.law().first().fills_the_void() => {
                Some(Repeat { fingerprint, distance: 1, within: now })
            }
            earlier => {
                earlier.map(|&within| Repeat { fingerprint, distance: now - within, within })
            }
        });
        self.escape.note(now, population, fingerprint.map(|fingerprint| fingerprint.extent));
        self.keep(Glimpse {
            generation: now,
            population,
            shape: fingerprint.map(|found| found.shape.0),
        });
        Ok(repeat)
    }

    fn keep(&mut self, look: Glimpse) {
        self.latest = [self.latest[1], Some(look)];
        if self.taken.is_multiple_of(self.thinning) {
            self.looks.push(look);
            self.seen.extend(look.shape.map(|shape| (Digest(shape), look.generation)));
        }
        self.taken += 1;
        if self.looks.len() > MOST_KEPT {
            self.thinning *= 2;
            self.looks = self.looks.iter().copied().step_by(2).collect();
            self.seen = by_shape(&self.looks);
        }
    }

    /// The looks that a checkpoint is to keep. They are evenly spread, however often it has been resumed.
    pub fn remembered(&self) -> Vec<Glimpse> {
        let (Some(first), Some(last)) = (self.looks.first(), self.looks.last()) else {
            return Vec::new();
        };
        let spacing =
            ((last.generation - first.generation) / MOST_REMEMBERED as u64 + 1).next_power_of_two();
        let mut looks = self.looks.clone();
        looks.dedup_by_key(|look| look.generation / spacing);
        looks
    }
}

pub(super) fn by_shape(looks: &[Glimpse]) -> FxHashMap<Digest, u64> {
    looks.iter().filter_map(|look| Some((Digest(look.shape?), look.generation))).collect()
}

fn busy_cells(simulation: &Simulation, population: u64) -> u64 {
    active_area(population).min(simulation.universe().size().map_or(u64::MAX, |size| size.area()))
}

/// Generations between looks. A small grid is looked at every time. A large one is left to run
/// whole passes, and more of them as the run gets older, so that it ends late by only a share.
fn stride(cells: u64, age: u64) -> u64 {
    1 << (cells >> 14).clamp(1, COARSEST).min((age / 8).max(COARSE)).ilog2()
}
