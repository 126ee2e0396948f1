//! Skipping whole periods of a cycle, on the way to a distant generation.
//!
//! Two samples with the same cells prove a cycle whose period divides their distance. Skipping needs
//! no more than that, so the true period is never looked for. Under a random rule they prove nothing.

use std::time::Duration;

use super::sampler::{Purpose, Sampler};
use super::{Cycle, Simulation, Skipping};
use crate::engine::EngineSelector;
use crate::error::{Error, Result};
use crate::life::{Point, Rect};
use crate::numbers::grouped;
use crate::platform::clock::Instant;

/// No cycle is looked for on a shorter run. The window's steps at full speed are shorter than this.
const MIN_DISTANCE: u64 = 1 << 17;
/// Counting a large grid that mostly sleeps costs more than stepping it, so sampling may take
/// only this long, plus the time spent stepping divided by `STEPPING_PER_SAMPLING`.
const FREE_TIME: Duration = Duration::from_millis(200);
const STEPPING_PER_SAMPLING: u32 = 16;

impl Simulation {
    /// Skips as many periods before `target` as it can, if a cycle is known. Returns the generation
    /// to step toward: `target`, or the next one to sample.
    pub(super) fn skip_toward(&mut self, target: u64) -> Result<u64> {
        let now = self.generation();
        if target.saturating_sub(now) < MIN_DISTANCE || self.start.rule.is_random() {
            return Ok(target);
        }
        self.tracking.skipping = match std::mem::take(&mut self.tracking.skipping) {
            Skipping::NotBegun => {
                let sampler = Sampler::new(now, Purpose::Skipping, Vec::new());
                self.sample_for_a_cycle(Box::new(sampler), Duration::ZERO)?
            }
            Skipping::Sampling(sampler, time_spent) if now >= sampler.due => {
                self.sample_for_a_cycle(sampler, time_spent)?
            }
            unchanged => unchanged,
        };
        match self.tracking.skipping {
            Skipping::Sampling(ref sampler, _) => Ok(target.min(sampler.due)),
            Skipping::Found(cycle) => self.skip_periods(cycle, target).map(|()| target),
            Skipping::NotBegun | Skipping::GivenUp => Ok(target),
        }
    }

    fn sample_for_a_cycle(
        &mut self,
        mut sampler: Box<Sampler>,
        time_spent: Duration,
    ) -> Result<Skipping> {
        if time_spent > FREE_TIME + self.work().busy / STEPPING_PER_SAMPLING {
            sampler.schedule_after(self.generation());
            return Ok(Skipping::Sampling(sampler, time_spent));
        }
        self.finish_steps()?;
        let started = Instant::now();
        let Some(repeat) = self.sample(&mut sampler, false)? else {
            return Ok(Skipping::Sampling(sampler, time_spent + started.elapsed()));
        };
        let displacement = repeat.fingerprint.corner.minus(repeat.earlier.corner);
        Ok(Skipping::Found(Cycle { generations: repeat.distance, displacement }))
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
            return self.move_to(EngineSelector::UNBOUNDED).map(|()| false);
        }
        let offset = offset.ok_or_else(|| {
            Error::input(format!(
                "the pattern is a spaceship that would leave the plane's 64-bit coordinates before generation {}: ask for an earlier one",
                grouped(target)
            ))
        })?;
        match self.engine.replace(self.start.universe.rect(), &cells.moved(offset)) {
            Err(Error::OutOfMemory(_)) => {
                self.tracking.skipping = Skipping::GivenUp;
                Ok(false)
            }
            replaced => replaced.map(|()| true),
        }
    }
}
