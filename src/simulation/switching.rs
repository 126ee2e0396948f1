//! Moving the cells to another engine in mid-run. Which engine, and when, is decided by the
//! [`EngineSelector`](engine::EngineSelector).

use std::time::Duration;

use super::loading::start_engine;
use super::population_log::PopulationLog;
use super::resolved_start::active_area;
use super::{InitialCells, ResolvedStart, SLICE, Simulation};
use crate::engine::{self, EngineHandle, EngineKind, Options};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::hint::Message;

impl Simulation {
    /// Whether the simulation may change its engine by itself.
    pub(crate) fn is_free_to_move(&self) -> bool {
        self.switching.selector.is_automatic()
    }

    /// Changes to the best engine for advancing toward `target`. Returns the generation that may be
    /// reached before the choice is made again.
    pub(super) fn switch_engine_before_stepping(
        &mut self,
        target: Generation,
    ) -> Result<Generation> {
        let (now, mut limit) = (self.generation(), target.saturated());
        if !self.counts_populations() && now < limit {
            let (current, work) = (self.engine.current(), self.work());
            if let Some(kind) = self.switching.selector.before_stepping(current, work, now, limit) {
                self.try_to_move_to(kind);
            }
            limit = limit.min(self.switching.selector.next_decision(now));
        }
        if target.to_u64().is_some() {
            return Ok(limit.into());
        }
        if now == u64::MAX {
            // Neither the population log nor a dense engine goes past this generation.
            self.count_populations(false)?;
            if !self.capabilities().takes_long_steps {
                self.move_to(EngineKind::HashLife)?;
            }
        }
        Ok(if self.capabilities().takes_long_steps { target } else { limit.into() })
    }

    /// Changes engine if a slice of stepping ran out of memory, or showed that a GPU would be faster.
    pub(super) fn switch_engine_after_stepping(&mut self, advanced: Result<()>) -> Result<()> {
        match advanced {
            Ok(()) => self.consider_a_gpu(),
            Err(Error::OutOfMemory(why)) => self.leave_full_engine(why),
            Err(error) => Err(error),
        }
    }

    /// How long one call of the engine may work, within a `slice` of time.
    pub(super) fn effort_in(&self, slice: Duration) -> Duration {
        (slice.min(SLICE) / 2).min(self.switching.selector.max_effort(self.work()))
    }

    /// Changes to an engine that counts each generation as it steps, if that is better.
    pub(super) fn switch_engine_before_counting(&mut self) {
        let work = self.work();
        if let Some(engine) = self.switching.selector.before_counting(self.engine.current(), work) {
            self.try_to_move_to(engine);
        }
    }

    /// Moves to a hardware GPU, if the pattern has grown enough to be worth one.
    fn consider_a_gpu(&mut self) -> Result<()> {
        let work = self.work();
        let Some(mut job) = self.switching.selector.gpu_check(self.engine.kind, work) else {
            return Ok(());
        };
        // A thin stream of gliders keeps many tiles awake. Estimate its area from its population,
        // as for a job that is starting.
        job.active_cells = job.active_cells.min(active_area(self.population()?));
        job.cells_to_move = self.occupied().iter().map(|region| region.rect.area() as u64).sum();
        if self
            .switching
            .selector
            .should_move_to_gpu(&job, work, || engine::offer(&self.switching.options))
            && let Err(error) = self.move_to(EngineKind::Gpu)
        {
            self.switching.notices.push(format!("{error}, so this stays on the CPU"));
        }
        Ok(())
    }

    /// After a step has run out of memory: moves to another engine, or fails with that error.
    fn leave_full_engine(&mut self, why: Message) -> Result<()> {
        let (full, generation) = (self.engine.kind, self.generation());
        self.switching.selector.is_first_try(full, generation);
        for engine in self.switching.selector.fallbacks(full, engine::offer) {
            if self.switching.selector.is_first_try(engine, generation)
                && self.fall_back_to(engine, &why)
            {
                return Ok(());
            }
        }
        Err(Error::OutOfMemory(why))
    }

    /// Runs `edit`, and retries it on other engines while it runs out of memory. A failed `edit` must
    /// change no cell.
    pub(super) fn edit_on_any_engine(
        &mut self,
        edit: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let why = match edit(self) {
            Err(Error::OutOfMemory(why)) => why,
            edited => return edited,
        };
        for engine in self.switching.selector.fallbacks(self.engine.kind, engine::offer) {
            if self.fall_back_to(engine, &why) {
                match edit(self) {
                    Err(Error::OutOfMemory(_)) => {}
                    edited => return edited,
                }
            }
        }
        Err(Error::OutOfMemory(why))
    }

    /// Leaves an engine that is out of memory for the reason `why`. Returns whether the move worked.
    fn fall_back_to(&mut self, engine: EngineKind, why: &Message) -> bool {
        if engine == EngineKind::HashLife {
            // HashLife needs about three times the size of its cells to take a step. A pattern that
            // is larger stays where it is, and can be saved from there.
            if self.move_within(engine, Some(self.engine.budget / 3)).is_err() {
                return false;
            }
            // The full engine's memory is free now, so a second copy gets the whole budget.
            self.try_to_move_to(engine);
            return true;
        }
        let was_on_a_gpu = self.engine.adapter.is_some();
        let has_moved = self.try_to_move_to(engine);
        if has_moved && was_on_a_gpu {
            self.switching.notices.push(format!("{why}, so this goes on on the CPU"));
        }
        has_moved
    }

    /// Moves from a GPU that failed its self-test to the CPU, even if the user asked for the GPU.
    pub(super) fn leave_faulty_gpu(&mut self, why: &str) -> Result<()> {
        self.move_to(EngineKind::Cpu).map_err(|error| match error {
            // `OutOfMemory` tells the caller that the cells are intact and can be saved.
            Error::TooLarge(cause) | Error::OutOfMemory(cause) => Error::OutOfMemory(
                cause.preceded_by(format!("{why}, and the CPU cannot take over: ")),
            ),
            error => error,
        })?;
        self.switching.notices.push(format!("{why}, so this goes on on the CPU"));
        Ok(())
    }

    /// Replaces all the cells by those of `start`, on another engine if this one does not suit them.
    pub(super) fn reload(&mut self, start: &ResolvedStart) -> Result<()> {
        self.engine.clear()?;
        let wants_hashlife = matches!(start.cells, InitialCells::Tree { .. })
            && self.switching.selector.may_use_hashlife()
            && !self.counts_populations();
        let first = if wants_hashlife { EngineKind::HashLife } else { self.engine.kind };
        if first == self.engine.kind {
            match start.cells.load_into(&mut self.engine) {
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) if self.is_free_to_move() => {
                    self.engine.clear()?
                }
                loaded => return loaded,
            }
        }
        let built = start_engine(
            first,
            start,
            &self.switching.selector,
            &self.switching.options,
            &self.switching.cluster,
        )?;
        self.install(built)
    }

    /// Returns whether the move worked. If not, the cells are still on the old engine.
    fn try_to_move_to(&mut self, engine: EngineKind) -> bool {
        // Only HashLife has generations beyond this one.
        if self.generation() == u64::MAX && engine != EngineKind::HashLife {
            return false;
        }
        // The two engines are in memory together for a moment.
        self.engine.free_caches();
        let has_moved = self.move_to(engine).is_ok();
        if !has_moved {
            self.switching.selector.note_failed_switch(engine, self.tracking.meter.work());
        }
        has_moved
    }

    /// Moves the cells to a new engine of this kind. After an error they are still on the old one.
    pub(super) fn move_to(&mut self, engine: EngineKind) -> Result<()> {
        self.move_within(engine, self.switching.options.max_memory)
    }

    fn move_within(&mut self, engine: EngineKind, max_memory: Option<u64>) -> Result<()> {
        self.finish_steps()?;
        let options =
            Options { engine, max_memory, adapter: None, ..self.switching.options.clone() };
        let mut built = self.switching.cluster.build(self.start.workload(), &options)?;
        if self.is_at_start() {
            // A soup is quicker to make again than to copy.
            self.start.cells.load_into(&mut built)?;
        } else {
            self.copy_cells_to(&mut built)?;
        }
        self.install(built)
    }

    /// Replaces the engine by `built`, which already holds the current cells.
    fn install(&mut self, mut built: EngineHandle) -> Result<()> {
        if let Some(log) = &mut self.tracking.populations {
            log.is_counted_by_engine = built.count_populations(true)?;
        } else if self.switching.selector.is_counting_wanted && built.count_populations(true)? {
            // The old engine could not count as it stepped, and the new one can.
            self.tracking.populations =
                Some(PopulationLog::new(self.generation().saturating_add(1)));
        }
        let mut previous = std::mem::replace(&mut self.engine, built);
        self.switching.notices.extend(previous.take_notices());
        self.switching.selector.note_switch(
            previous.kind,
            self.engine.current(),
            self.tracking.meter.work(),
        );
        self.record_new_engine();
        Ok(())
    }

    /// Adds the current engine to those that the report lists, and queues the notice from building it.
    pub(super) fn record_new_engine(&mut self) {
        if self.engine.adapter.is_some() || self.engine.notice.is_some() {
            self.switching.selector.stop_gpu_checks();
        }
        self.switching.notices.extend(self.engine.notice.clone());
        if !self.switching.engines_used.contains(&self.engine.kind) {
            self.switching.engines_used.push(self.engine.kind);
        }
    }

    /// Copies the current cells to `other`, which is empty and has the same rule and grid.
    pub(super) fn copy_cells_to(&mut self, other: &mut EngineHandle) -> Result<()> {
        self.finish_steps()?;
        self.engine.copy_to(self.start.universe.rect(), other)
    }
}
