//! Skipping whole periods of a cycle, on the way to a distant generation.
//!
//! The cells are looked at now and then, some 64 times for each doubling of the run. Two looks that
//! show the same cells prove a cycle whose period divides their distance, and that is enough.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulation;
use super::fingerprint::Fingerprint;
use crate::error::{Error, Result};
use crate::life::{Digest, Point, Rect};
use crate::numbers::grouped;

/// A nearer target is not worth a look. A window that plays flat out aims nearer than this.
const DISTANT: u64 = 1 << 17;
const CLOSEST_LOOKS: u64 = 1024;
const LOOKS_IN_A_DOUBLING: u64 = 64;
/// Counting a large grid that mostly sleeps costs more than stepping it, so looks may take only
/// this much, and one part in so many of the time spent stepping.
const FREE_TIME: Duration = Duration::from_millis(200);
const STEPPING_PER_LOOKING: u32 = 16;

#[derive(Default)]
pub(super) struct Leaps {
    first: Option<u64>,
    due: u64,
    time_spent: Duration,
    populations: FxHashSet<u64>,
    seen: FxHashMap<Digest, Sighting>,
    cycle: Option<Cycle>,
}

struct Sighting {
    generation: u64,
    corner: Point,
}

#[derive(Clone, Copy)]
struct Cycle {
    /// A multiple of the period, and how far the cells move in it.
    generations: u64,
    displacement: Point,
}

impl Simulation {
    /// Skips what is proved to repeat, and gives the generation that is to be stepped toward next.
    pub(super) fn leap_toward(&mut self, target: u64) -> Result<u64> {
        if target.saturating_sub(self.generation) < DISTANT || self.counts_populations() {
            return Ok(target);
        }
        if self.leaps.cycle.is_none() && self.generation >= self.leaps.due {
            self.look_for_a_cycle()?;
        }
        match self.leaps.cycle {
            Some(cycle) => self.leap(cycle, target).map(|()| target),
            None => Ok(target.min(self.leaps.due)),
        }
    }

    fn look_for_a_cycle(&mut self) -> Result<()> {
        let now = self.generation;
        let age = now - *self.leaps.first.get_or_insert(now);
        let stride = 1 << (age / LOOKS_IN_A_DOUBLING).max(CLOSEST_LOOKS).ilog2();
        self.leaps.due = (now - age % stride).saturating_add(stride);
        if self.leaps.time_spent > FREE_TIME + self.work().busy / STEPPING_PER_LOOKING {
            return Ok(());
        }

        self.finish_steps()?;
        let (started, population) = (Instant::now(), self.population()?);
        if !self.leaps.populations.insert(population) {
            let Fingerprint { shape, corner, .. } = Fingerprint::of(self)?;
            let earlier = self.leaps.seen.insert(shape, Sighting { generation: now, corner });
            self.leaps.cycle = earlier.map(|earlier| Cycle {
                generations: now - earlier.generation,
                displacement: corner.minus(earlier.corner),
            });
        }
        self.leaps.time_spent += started.elapsed();
        Ok(())
    }

    fn leap(&mut self, cycle: Cycle, target: u64) -> Result<()> {
        let laps = (target - self.generation) / cycle.generations;
        if laps > 0 && cycle.displacement != Point::default() {
            // A run with no limit has nowhere to arrive.
            if target == u64::MAX || !self.move_cells(cycle, laps, target)? {
                return Ok(());
            }
        }
        self.generation += laps * cycle.generations;
        self.meter.count(laps * cycle.generations, 0);
        Ok(())
    }

    /// Says whether there was memory for it.
    fn move_cells(&mut self, cycle: Cycle, laps: u64, target: u64) -> Result<bool> {
        let cells = self.cells()?;
        let travel = |step: i64| {
            step.checked_mul(laps.try_into().ok()?).filter(|way| way.unsigned_abs() <= 1 << 62)
        };
        let offset = travel(cycle.displacement.x)
            .zip(travel(cycle.displacement.y))
            .map(|(x, y)| Point::new(x, y));
        let stays_within = |offset: &Point| {
            cells.bbox().is_none_or(|bbox| {
                Rect::EVERYWHERE.covers(bbox.moved(*offset).grown(cycle.generations))
            })
        };
        let offset = offset.filter(stays_within).ok_or_else(|| {
            Error::input(format!(
                "the pattern is a spaceship that would leave the plane's 64-bit coordinates before generation {}: ask for an earlier one",
                grouped(target)
            ))
        })?;
        match self.replace_cells(Rect::EVERYWHERE, &cells.moved(offset)) {
            Err(Error::OutOfMemory(_)) => {
                self.leaps = Leaps { due: u64::MAX, ..Leaps::default() };
                Ok(false)
            }
            replaced => replaced.map(|()| true),
        }
    }
}
