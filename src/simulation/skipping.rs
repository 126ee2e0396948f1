//! Skipping whole periods of a cycle, on the way to a distant generation.

use std::time::Instant;

use super::Simulation;
use super::cycle_skipper::{Cycle, CycleSkipper, Sample};
use super::fingerprint::Fingerprint;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::life::{Point, Rect};
use crate::numbers::grouped;

/// No cycle is looked for on a shorter run. The window's steps at full speed are shorter than this.
const MIN_DISTANCE: u64 = 1 << 17;

impl Simulation {
    /// Skips as many periods before `target` as it can, if a cycle is known. Returns the generation
    /// to step toward: `target`, or the next one to sample.
    pub(super) fn skip_toward(&mut self, target: u64) -> Result<u64> {
        if target.saturating_sub(self.generation()) < MIN_DISTANCE {
            return Ok(target);
        }
        if self.tracking.skipper.cycle.is_none() && self.generation() >= self.tracking.skipper.due {
            self.take_sample()?;
        }
        match self.tracking.skipper.cycle {
            Some(cycle) => self.skip_periods(cycle, target).map(|()| target),
            None => Ok(target.min(self.tracking.skipper.due)),
        }
    }

    fn take_sample(&mut self) -> Result<()> {
        let now = self.generation();
        self.tracking.skipper.schedule_after(now);
        if !self.tracking.skipper.can_afford_a_sample(self.work().busy) {
            return Ok(());
        }

        self.finish_steps()?;
        let (started, population) = (Instant::now(), self.population()?);
        if self.tracking.skipper.note_population(population) {
            let Fingerprint { shape, corner, .. } = Fingerprint::of(self)?;
            self.tracking.skipper.note_shape(shape, Sample { generation: now, corner });
        }
        self.tracking.skipper.time_spent += started.elapsed();
        Ok(())
    }

    fn skip_periods(&mut self, cycle: Cycle, target: u64) -> Result<()> {
        let periods = (target - self.generation()) / cycle.generations;
        if periods > 0 && cycle.displacement != Point::default() {
            // A target of `u64::MAX` means no limit, and a spaceship would be sent off the plane.
            if target == u64::MAX || !self.move_cells(cycle, periods, target)? {
                return Ok(());
            }
        }
        self.generation += (periods * cycle.generations).into();
        self.tracking.meter.count(periods * cycle.generations, 0);
        Ok(())
    }

    /// Moves a spaceship by this many `periods`, and returns whether it did. It does not if memory is
    /// short, or if the ship would leave 64-bit coordinates and HashLife takes over.
    fn move_cells(&mut self, cycle: Cycle, periods: u64, target: u64) -> Result<bool> {
        let cells = self.cells()?;
        let travel = |step: i64| {
            step.checked_mul(periods.try_into().ok()?).filter(|way| way.unsigned_abs() <= 1 << 62)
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
        if offset.is_none() && self.switching.selector.may_use_hashlife() {
            return self.move_to(EngineKind::HashLife).map(|()| false);
        }
        let offset = offset.ok_or_else(|| {
            Error::input(format!(
                "the pattern is a spaceship that would leave the plane's 64-bit coordinates before generation {}: ask for an earlier one",
                grouped(target)
            ))
        })?;
        match self.engine.replace(self.start.universe.rect(), &cells.moved(offset)) {
            Err(Error::OutOfMemory(_)) => {
                self.tracking.skipper = CycleSkipper::disabled();
                Ok(false)
            }
            replaced => replaced.map(|()| true),
        }
    }
}
