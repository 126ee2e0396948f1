//! Skipping whole periods of a cycle, on the way to a distant generation.

use std::time::Instant;

use super::Simulation;
use super::fingerprint::Fingerprint;
use super::sightings::{Cycle, Sighting, Sightings};
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::life::{Point, Rect};
use crate::numbers::grouped;

/// A nearer target is not worth a look. A window that plays flat out aims nearer than this.
const DISTANT: u64 = 1 << 17;

impl Simulation {
    /// Skips what is proved to repeat, and gives the generation that is to be stepped toward next.
    pub(super) fn skip_toward(&mut self, target: u64) -> Result<u64> {
        if target.saturating_sub(self.generation) < DISTANT
            || self.counts_populations()
            || self.is_a_tree()
        {
            return Ok(target);
        }
        if self.sightings.cycle.is_none() && self.generation >= self.sightings.due {
            self.look_for_a_cycle()?;
        }
        match self.sightings.cycle {
            Some(cycle) => self.skip_laps(cycle, target).map(|()| target),
            None => Ok(target.min(self.sightings.due)),
        }
    }

    fn look_for_a_cycle(&mut self) -> Result<()> {
        let now = self.generation;
        self.sightings.schedule_after(now);
        if !self.sightings.can_afford_a_look(self.work().busy) {
            return Ok(());
        }

        self.finish_steps()?;
        let (started, population) = (Instant::now(), self.population()?);
        if self.sightings.note_population(population) {
            let Fingerprint { shape, corner, .. } = Fingerprint::of(self)?;
            self.sightings.note_shape(shape, Sighting { generation: now, corner });
        }
        self.sightings.time_spent += started.elapsed();
        Ok(())
    }

    fn skip_laps(&mut self, cycle: Cycle, target: u64) -> Result<()> {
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

    /// Says whether it did. It may lack the memory, or leave the journey to a tree.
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
                Rect::EVERYWHERE.covers(
                    bbox.moved(*offset).grown(cycle.generations * u64::from(self.rule().range())),
                )
            })
        };
        let offset = offset.filter(stays_within);
        if offset.is_none() && self.selector.may_use_hashlife() {
            return self.move_to(EngineKind::HashLife).map(|()| false);
        }
        let offset = offset.ok_or_else(|| {
            Error::input(format!(
                "the pattern is a spaceship that would leave the plane's 64-bit coordinates before generation {}: ask for an earlier one",
                grouped(target)
            ))
        })?;
        match self.replace_cells(self.universe().rect(), &cells.moved(offset)) {
            Err(Error::OutOfMemory(_)) => {
                self.sightings = Sightings::never();
                Ok(false)
            }
            replaced => replaced.map(|()| true),
        }
    }
}
