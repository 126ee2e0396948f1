//! Advancing a simulation toward a generation of any size, a slice of time at once.

use std::time::Duration;

use num_bigint::BigUint;

use super::count::Count;
use super::{SLICE, Simulation};
use crate::engine::{Advance, MAX_COUNTED_STEP};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::gpu::Pending;
use crate::numbers::MAX_COUNT_BITS;
use crate::platform::clock::Instant;

impl Simulation {
    /// Advances this many generations. On a long run, a cycle is noticed and skipped.
    ///
    /// After an [`Error::OutOfMemory`] it holds the last whole generation, which can still be saved.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let target = generation_after(self.generation(), generations)?;
        self.run_to(target.into(), || true)
    }

    /// Advances any number of generations. Past generation 2⁶⁴ − 1 that takes the `hashlife` engine,
    /// or `auto`.
    ///
    /// ```
    /// use lifewarp::{Pattern, Simulation, Start};
    ///
    /// let mut life = Simulation::new(&Start::pattern(Pattern::named("gosper-gun")?))?;
    /// life.leap(&"3e30".parse()?)?;
    /// assert_eq!(life.exact_population()?.to_string(), "500000000000000000000000000036");
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn leap(&mut self, generations: &Count) -> Result<()> {
        self.leap_while(generations, || true)
    }

    /// Like [`Self::leap`], but it calls `goes_on` about ten times a second, and stops early if that
    /// returns `false`.
    pub fn leap_while(&mut self, generations: &Count, goes_on: impl FnMut() -> bool) -> Result<()> {
        let target = self.generation.exact() + &generations.0;
        self.check_reach(&target)?;
        self.run_to(target.into(), goes_on)
    }

    fn run_to(&mut self, target: Generation, mut goes_on: impl FnMut() -> bool) -> Result<()> {
        while self.generation < target && goes_on() {
            self.advance(target.clone(), SLICE)?;
        }
        self.finish_steps()
    }

    /// Refuses a generation that no engine open to this simulation can reach.
    pub(crate) fn check_reach(&self, generation: &BigUint) -> Result<()> {
        if *generation > BigUint::from(1u8) << MAX_COUNT_BITS {
            return Err(Error::input(format!("no run goes past generation 2^{MAX_COUNT_BITS}")));
        }
        let is_unlimited =
            self.capabilities().takes_long_steps || self.switching.selector.may_use_hashlife();
        if generation.bits() > 64 && !is_unlimited {
            return Err(Error::input(format!(
                "that would pass the last generation of the {} engine, 2^64 - 1. Only hashlife goes farther, under a rule of range 1 on the plane, a plain torus or a bounded grid",
                self.engine()
            )));
        }
        Ok(())
    }

    /// Works for about `slice` toward generation `target`. It may complete no generation, and a
    /// GPU may still be working when it returns.
    pub(crate) fn advance(&mut self, target: impl Into<Generation>, slice: Duration) -> Result<()> {
        let mut target = target.into();
        if target.to_u64().is_none() {
            self.check_reach(&target.exact())?;
        }
        if let Some(counted) = self.births_deaths_due_by(target.saturated()) {
            if self.generation == counted - 1 {
                let advanced = self.step_and_count_births_deaths();
                return self.switch_engine_after_stepping(advanced);
            }
            target = (counted - 1).into();
        }
        let mut target = self.switch_engine_before_stepping(target)?;

        let (started, effort) = (Instant::now(), self.effort_in(slice));
        if self.counts_populations() {
            target = target.min(self.generation().saturating_add(MAX_COUNTED_STEP).into());
        } else if !self.capabilities().takes_long_steps {
            target = self.skip_toward(target.saturated())?.into();
        }
        let mut advanced = Ok(());
        while self.generation < target && advanced.is_ok() {
            advanced = self.advance_once(&target.since(&self.generation), effort);
            if started.elapsed() >= effort {
                break;
            }
        }
        if self.engine.steps_done()?.is_ready()? {
            self.tracking.meter.stop(Instant::now());
        }
        self.collect_populations()?;
        self.switch_engine_after_stepping(advanced)
    }

    /// Makes one call of the engine, for at most `limit` generations, and waits if it asks for that.
    pub(super) fn advance_once(&mut self, limit: &Generation, effort: Duration) -> Result<()> {
        let called = Instant::now();
        self.tracking.meter.start(called);
        // The engine may be new, or may have been loaded with the cells of another generation.
        self.engine.set_generation(self.generation.wrapped());
        let limit = if self.counts_between_steps() { &1.into() } else { limit };
        match self.engine.advance_unbounded(limit, effort)? {
            Advance::By { generations, updates } => {
                let (before, has_advanced) = (self.generation(), generations != 0);
                self.generation += generations;
                self.tracking.meter.count(self.generation.saturated() - before, updates);
                if has_advanced && self.counts_between_steps() {
                    self.log_current_population()?;
                }
                Ok(())
            }
            Advance::Blocked(room) => room.wait(),
            Advance::Compiling(compiled) => {
                self.tracking.meter.stop(called);
                compiled.wait()
            }
            Advance::Distrusted(why) => {
                self.tracking.meter.stop(called);
                self.leave_faulty_gpu(&why)
            }
        }
    }

    /// Waits until the engine's device has finished the steps that were submitted to it.
    pub(crate) fn finish_steps(&mut self) -> Result<()> {
        if self.tracking.meter.is_running() || self.counts_populations() {
            self.engine.steps_done()?.wait()?;
            self.tracking.meter.stop(Instant::now());
            // An engine times its work by when it sees that work finished, so let it look now.
            self.engine.steps_done()?;
        }
        self.collect_populations()
    }

    /// Waits for a read or a count. The steps before it finish first, so that the meter stops and
    /// the rest of the wait does not count as stepping.
    pub(super) fn wait_for<T: Send + 'static>(&mut self, pending: Pending<T>) -> Result<T> {
        self.finish_steps()?;
        pending.wait()
    }
}

/// The sum, or an error if it does not fit in 64 bits.
pub(crate) fn generation_after(generation: u64, more: u64) -> Result<u64> {
    generation.checked_add(more).ok_or_else(|| {
        Error::input(format!("{more} more generations would pass the last one, 2^64 - 1"))
    })
}
