//! Moving the cells to another engine in mid-run. Which engine, and when, is decided by the
//! [`EngineSelector`].

use std::time::Duration;

use super::loading::{form_of, start_engine};
use super::population_log::PopulationLog;
use super::{ResolvedStart, SLICE, Simulation};
use crate::engine::{EngineHandle, EngineKind, EngineSelector, Options, Progress, Switch};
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
        if self.is_free_to_move() && now < limit {
            let progress = Progress {
                work: self.work(),
                generation: now,
                step: limit - now,
                is_counted: self.counts_populations(),
                unedited_generations: self.generations_since_start().filter(|_| !self.is_edited),
            };
            let selector = &mut self.switching.selector;
            if let Some(switch) = selector.before_stepping(&mut self.engine, progress)? {
                self.try_to_switch(switch);
            }
            self.switching.notices.extend(self.switching.selector.take_notice());
            if !self.counts_populations() {
                limit = limit.min(self.switching.selector.next_decision(now));
            }
        }
        if target.to_u64().is_some() {
            return Ok(limit.into());
        }
        if now == u64::MAX {
            // Neither the population log nor a dense engine goes past this generation.
            self.count_populations(false)?;
            if !self.capabilities().takes_long_steps {
                self.move_to(EngineSelector::UNBOUNDED)?;
            }
        }
        Ok(if self.capabilities().takes_long_steps { target } else { limit.into() })
    }

    /// Changes engine if a slice of stepping ran out of memory.
    pub(super) fn switch_engine_after_stepping(&mut self, advanced: Result<()>) -> Result<()> {
        match advanced {
            Err(Error::OutOfMemory(why)) => self.leave_full_engine(why),
            advanced => advanced,
        }
    }

    /// How long one call of the engine may work, within a `slice` of time.
    pub(super) fn effort_in(&self, slice: Duration) -> Duration {
        (slice.min(SLICE) / 2)
            .min(self.switching.selector.max_effort(self.engine.kind, self.work()))
    }

    /// Changes to an engine that counts each generation as it steps, if that is better.
    pub(super) fn switch_engine_before_counting(&mut self) {
        let work = self.work();
        if let Some(engine) = self.switching.selector.before_counting(&self.engine, work) {
            self.try_to_move_to(engine);
        }
    }

    /// After a step has run out of memory: moves to another engine, or fails with that error.
    fn leave_full_engine(&mut self, why: Message) -> Result<()> {
        let (full, generation) = (self.engine.kind, self.generation());
        self.switching.selector.is_first_try(full, generation);
        for engine in self.switching.selector.fallbacks(full) {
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
        for engine in self.switching.selector.fallbacks(self.engine.kind) {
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
        if let Some(max_bytes) = EngineSelector::max_bytes_in(engine, self.engine.budget) {
            if self.move_within(Switch { to: engine, by_replay: false }, Some(max_bytes)).is_err() {
                return false;
            }
            // The full engine's memory is free now, so a second copy gets the whole budget.
            self.try_to_move_to(engine);
            return true;
        }
        let was_on_a_gpu = self.engine.adapter.is_some();
        let has_moved = self.try_to_move_to(engine);
        if has_moved && was_on_a_gpu {
            self.switching.selector.note_unusable_gpu();
            self.switching.notices.push(format!("{why}, so this goes on on the CPU"));
        }
        has_moved
    }

    /// Moves from a GPU that failed its self-test to the CPU, even if the user asked for the GPU.
    pub(super) fn leave_faulty_gpu(&mut self, why: &str) -> Result<()> {
        self.switching.selector.note_unusable_gpu();
        self.move_to(EngineSelector::AFTER_A_FAULTY_GPU).map_err(|error| match error {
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
        let (current, is_counted, work) =
            (self.engine.kind, self.counts_populations(), self.work());
        let first =
            self.switching.selector.before_reloading(current, form_of(start), is_counted, work);
        if first == current {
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

    fn try_to_move_to(&mut self, engine: EngineKind) -> bool {
        self.try_to_switch(Switch { to: engine, by_replay: false })
    }

    /// Returns whether the move worked. If not, the cells are still on the old engine.
    fn try_to_switch(&mut self, switch: Switch) -> bool {
        if self.generation() == u64::MAX && switch.to != EngineSelector::UNBOUNDED {
            return false;
        }
        // The two engines are in memory together for a moment.
        self.engine.free_caches();
        let moved = self.move_within(switch, self.switching.options.max_memory);
        if let Err(why) = &moved {
            self.switching.selector.note_failed_switch(switch.to, why, self.tracking.meter.work());
        }
        moved.is_ok()
    }

    /// Moves the cells to a new engine of this kind. After an error they are still on the old one.
    pub(super) fn move_to(&mut self, engine: EngineKind) -> Result<()> {
        self.move_within(Switch { to: engine, by_replay: false }, self.switching.options.max_memory)
    }

    fn move_within(&mut self, switch: Switch, max_memory: Option<u64>) -> Result<()> {
        self.finish_steps()?;
        let options = Options {
            engine: switch.to,
            max_memory,
            adapter: None,
            ..self.switching.options.clone()
        };
        let mut built = self.switching.cluster.build(self.start.workload(), &options)?;
        match self.generations_since_start() {
            // A soup is quicker to make again than to copy.
            Some(generations) if switch.by_replay || self.is_at_start() => {
                self.start.cells.load_into(&mut built)?;
                built.step_and_wait(self.start.generation.wrapped(), generations)?;
            }
            _ => self.copy_cells_to(&mut built)?,
        }
        self.install(built)
    }

    /// `None` if the count does not fit in 64 bits, or the simulation has gone back before its start.
    fn generations_since_start(&self) -> Option<u64> {
        self.generation.to_u64()?.checked_sub(self.start.generation.to_u64()?)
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
        let work = self.work();
        self.switching.selector.note_switch(previous.kind, self.engine.kind, work);
        self.record_new_engine();
        Ok(())
    }

    /// Adds the current engine to those that the report lists, and queues the notice from building it.
    pub(super) fn record_new_engine(&mut self) {
        if self.engine.notice.is_some() {
            self.switching.selector.note_unusable_gpu();
        }
        self.switching.notices.extend(self.switching.selector.take_notice());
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
