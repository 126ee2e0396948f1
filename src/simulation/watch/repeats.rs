//! Notices that a run has come back to cells that it had before.
//!
//! Only some generations are looked at, and which ones does not depend on the engine. Most looks
//! take only the population; the cells are hashed when that has been seen before.
//!
//! A small pattern is looked at in every generation, unless its steps count the populations. Then
//! it runs on like a large one, and before the run ends those populations say which periods to try.

use rustc_hash::{FxHashMap, FxHashSet};

use super::settling::Settling;
use crate::error::{Error, Result};
use crate::life::{Census, Digest, Point, Tally};
use crate::platform::cancel::Canceller;
use crate::simulation::Simulation;
use crate::simulation::setup::active_area;

/// The most fingerprints that are kept. Past that every second one is dropped, and so on.
const MOST_KEPT: usize = 1 << 16;
/// A large grid's first looks are this far apart.
const COARSE: u64 = 64;
/// A steady population has every multiple of its period. On the infinite plane a cycle's period is
/// a small multiple of its population's, as a glider's is.
/// On a torus it may be a whole voyage.
const MOST_SUSPECTS_ON_THE_PLANE: usize = 8;

/// What is equal for two generations that hold the same cells, on the infinite plane wherever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub shape: Digest,
    /// Where the shape lies.
    pub corner: Point,
    pub is_empty: bool,
}

impl Fingerprint {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        let Census { bbox, digest, .. } = simulation.census()?;
        let Some(bbox) = bbox.filter(|_| simulation.universe().size().is_none()) else {
            return Ok(Self { shape: digest, corner: Point::default(), is_empty: bbox.is_none() });
        };
        let shape = simulation.census_in(bbox, Tally::Shape, bbox.corner())?.digest;
        Ok(Self { shape, corner: bbox.corner(), is_empty: false })
    }
}

/// The current generation is within a cycle whose period divides `distance`.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub fingerprint: Fingerprint,
    pub distance: u64,
    /// A generation that is known to lie within the cycle.
    pub within: u64,
}

pub(super) struct Repeats {
    first: u64,
    due: u64,
    populations: FxHashSet<u64>,
    seen: FxHashMap<Digest, Sighting>,
    hashed: u64,
    /// Only one in this many fingerprints is kept.
    thinning: u64,
    /// Whether every generation's population is followed, so that looks may be coarse.
    has_populations: bool,
}

struct Sighting {
    generation: u64,
    number: u64,
}

impl Repeats {
    pub fn new(first: u64, has_populations: bool) -> Self {
        Self {
            first,
            due: first,
            populations: Default::default(),
            seen: Default::default(),
            hashed: 0,
            thinning: 1,
            has_populations,
        }
    }

    /// The next generation to look at.
    pub fn due(&self) -> u64 {
        self.due
    }

    /// Looks at the current generation, if it is due or the last.
    pub fn look(&mut self, simulation: &mut Simulation, is_last: bool) -> Result<Option<Repeat>> {
        let now = simulation.generation();
        if now < self.due && !is_last {
            return Ok(None);
        }
        let population = simulation.population()?;
        let mut stride = stride(busy_cells(simulation, population), now - self.first);
        if self.has_populations && stride < COARSE {
            stride = self::stride(u64::MAX, now - self.first);
        }
        self.due = (now - (now - self.first) % stride).saturating_add(stride);

        let is_new = self.populations.len() < MOST_KEPT && self.populations.insert(population);
        if is_new && stride > 1 && population > 0 {
            return Ok(None);
        }
        let fingerprint = Fingerprint::of(simulation)?;
        if fingerprint.is_empty && !simulation.rule().fills_the_void() {
            return Ok(Some(Repeat { fingerprint, distance: 1, within: now }));
        }
        if let Some(earlier) =
            self.seen.get(&fingerprint.shape).filter(|earlier| earlier.generation < now)
        {
            return Ok(Some(Repeat {
                fingerprint,
                distance: now - earlier.generation,
                within: earlier.generation,
            }));
        }
        self.keep(fingerprint.shape, now);
        Ok(None)
    }

    /// Tries on a fork the periods that the populations suggest, and that finer looks would have found.
    pub fn try_periods(
        &self,
        simulation: &mut Simulation,
        settling: &Settling,
        canceller: &Canceller,
    ) -> Result<Option<Repeat>> {
        let (now, population) = (simulation.generation(), simulation.population()?);
        let fine = stride(busy_cells(simulation, population), now - self.first);
        let is_strict = simulation.universe().size().is_none() && settling.is_steady();
        let mut suspects = settling.suspects(is_strict);
        suspects.retain(|period| period.is_multiple_of(fine) && now.checked_add(*period).is_some());
        if is_strict {
            suspects.truncate(MOST_SUSPECTS_ON_THE_PLANE);
        }
        if !self.has_populations || fine >= COARSE || suspects.is_empty() {
            return Ok(None);
        }
        let fingerprint = Fingerprint::of(simulation)?;
        let mut try_each = || {
            let mut fork = simulation.fork()?;
            for &distance in suspects.iter().take_while(|_| !canceller.is_cancelled()) {
                fork.step(now + distance - fork.generation())?;
                if fork.population()? == population
                    && Fingerprint::of(&mut fork)?.shape == fingerprint.shape
                {
                    return Ok(Some(Repeat { fingerprint, distance, within: now }));
                }
            }
            Ok(None)
        };
        match try_each() {
            // What is then reported instead is still true.
            Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => Ok(None),
            tried => tried,
        }
    }

    fn keep(&mut self, shape: Digest, generation: u64) {
        if self.hashed.is_multiple_of(self.thinning) {
            self.seen.insert(shape, Sighting { generation, number: self.hashed });
        }
        self.hashed += 1;
        if self.seen.len() > MOST_KEPT {
            self.thinning *= 2;
            self.seen.retain(|_, sighting| sighting.number.is_multiple_of(self.thinning));
        }
    }
}

fn busy_cells(simulation: &Simulation, population: u64) -> u64 {
    active_area(population).min(simulation.universe().size().map_or(u64::MAX, |size| size.area()))
}

/// Generations between looks. A small grid is looked at every time. A large one is left to run
/// whole passes, and more of them as the run gets older, so that it ends late by only a share.
fn stride(cells: u64, age: u64) -> u64 {
    1 << (cells >> 14).clamp(1, 1024).min((age / 8).max(COARSE)).ilog2()
}
