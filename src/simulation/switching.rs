//! Moving the cells to another engine in mid-run. Which engine, and when, is decided by the
//! [`EngineSelector`](engine::EngineSelector).

use std::time::Duration;

use super::loading::start_engine;
use super::log::PopulationLog;
use super::setup::active_area;
use super::{SLICE, Seed, Setup, Simulation};
use crate::engine::{self, Built, EngineKind, Options, SLAB_CELLS};
use crate::error::{Error, Result};
use crate::life::Rect;

impl Simulation {
    /// Whether it may change its engine by itself.
    pub(crate) fn is_free_to_move(&self) -> bool {
        self.selector.is_automatic()
    }

    /// Changes to the best engine for advancing toward `target`, and gives how far that may go.
    pub(super) fn choose_an_engine(&mut self, target: u64) -> u64 {
        if self.counts_populations() || target <= self.generation {
            return target;
        }
        let work = self.work();
        let choice =
            self.selector.before_stepping(self.built.current(), work, self.generation, target);
        if let Some(engine) = choice {
            self.try_to_move_to(engine);
        }
        target.min(self.selector.next_decision(self.generation))
    }

    /// How long one call of the engine may work, within a `slice` of time.
    pub(super) fn effort_in(&self, slice: Duration) -> Duration {
        (slice.min(SLICE) / 2).min(self.selector.max_effort(self.work()))
    }

    /// Changes to an engine that counts each generation as it steps, if that is better.
    pub(super) fn choose_an_engine_to_count(&mut self) {
        let work = self.work();
        if let Some(engine) = self.selector.before_counting(self.built.current(), work) {
            self.try_to_move_to(engine);
        }
    }

    /// Moves to a hardware GPU, if the pattern has grown enough to be worth one.
    pub(super) fn consider_a_gpu(&mut self) -> Result<()> {
        let work = self.work();
        let Some(mut job) = self.selector.gpu_check(self.built.kind, work) else { return Ok(()) };
        // A thin stream of gliders keeps many tiles awake, but is judged as it would be at the start.
        job.active_cells = job.active_cells.min(active_area(self.population()?));
        job.cells_to_move = self.occupied().iter().map(|region| region.rect.area() as u64).sum();
        if self.selector.should_move_to_gpu(&job, work, || engine::offer(&self.options))
            && let Err(error) = self.move_to(EngineKind::Gpu)
        {
            self.notices.push(format!("{error}, so this stays on the CPU"));
        }
        Ok(())
    }

    /// After a step has run out of memory: moves to another engine, or fails with that error.
    pub(super) fn leave_a_full_engine(&mut self, why: String) -> Result<()> {
        let (full, generation) = (self.built.kind, self.generation);
        self.selector.is_first_try(full, generation);
        for engine in self.selector.fallbacks(full, engine::offer) {
            if self.selector.is_first_try(engine, generation) && self.fall_back_to(engine, &why) {
                return Ok(());
            }
        }
        Err(Error::OutOfMemory(why))
    }

    /// Does `edit`, on another engine if this one lacks the memory. A failed `edit` must change no cell.
    pub(super) fn edit_on_any_engine(
        &mut self,
        edit: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let why = match edit(self) {
            Err(Error::OutOfMemory(why)) => why,
            edited => return edited,
        };
        for engine in self.selector.fallbacks(self.built.kind, engine::offer) {
            if self.fall_back_to(engine, &why) {
                match edit(self) {
                    Err(Error::OutOfMemory(_)) => {}
                    edited => return edited,
                }
            }
        }
        Err(Error::OutOfMemory(why))
    }

    /// Moves from an engine that is out of memory for the reason `why`, and says whether it could.
    fn fall_back_to(&mut self, engine: EngineKind, why: &str) -> bool {
        if engine == EngineKind::HashLife {
            // HashLife needs about three times the size of its cells to take a step. A pattern that
            // is larger stays where it is, and can be saved from there.
            if self.move_within(engine, Some(self.built.budget / 3)).is_err() {
                return false;
            }
            // The full engine's memory is free now, so a second copy gets the whole budget.
            self.try_to_move_to(engine);
            return true;
        }
        let was_on_a_gpu = self.built.adapter.is_some();
        let has_moved = self.try_to_move_to(engine);
        if has_moved && was_on_a_gpu {
            self.notices.push(format!("{why}, so this goes on on the CPU"));
        }
        has_moved
    }

    /// Goes on on the CPU, whichever engine was asked for: a wrong cell is worse than a slow one.
    pub(super) fn leave_a_wrong_gpu(&mut self, why: &str) -> Result<()> {
        self.move_to(EngineKind::Cpu).map_err(|error| match error {
            // The cells are sound, and can be saved.
            Error::TooLarge(cause) | Error::OutOfMemory(cause) => {
                Error::OutOfMemory(format!("{why}, and the CPU cannot take over: {cause}"))
            }
            error => error,
        })?;
        self.notices.push(format!("{why}, so this goes on on the CPU"));
        Ok(())
    }

    /// Replaces all the cells by those of `setup`, on another engine if this one does not suit them.
    pub(super) fn reload(&mut self, setup: &Setup) -> Result<()> {
        self.built.engine.clear()?;
        let wants_hashlife = matches!(setup.seed, Seed::Tree { .. })
            && self.selector.may_use_hashlife()
            && !self.counts_populations();
        let first = if wants_hashlife { EngineKind::HashLife } else { self.built.kind };
        if first == self.built.kind {
            match setup.seed.plant(&mut self.built) {
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) if self.is_free_to_move() => {
                    self.built.engine.clear()?
                }
                planted => return planted,
            }
        }
        let built = start_engine(first, setup, &self.selector, &self.options, &self.cluster)?;
        self.install(built)
    }

    /// Says whether it could move. If not, nothing has changed.
    fn try_to_move_to(&mut self, engine: EngineKind) -> bool {
        // Only HashLife has generations beyond this one.
        if self.generation == u64::MAX && engine != EngineKind::HashLife {
            return false;
        }
        if let Some(hashlife) = self.built.as_hashlife() {
            // The two engines are in memory together for a moment.
            hashlife.give_up_the_step();
        }
        let has_moved = self.move_to(engine).is_ok();
        if !has_moved {
            self.selector.note_failed_switch(engine, self.meter.work());
        }
        has_moved
    }

    /// After an error it is still on the old engine, and nothing is lost.
    pub(super) fn move_to(&mut self, engine: EngineKind) -> Result<()> {
        self.move_within(engine, self.options.max_memory)
    }

    fn move_within(&mut self, engine: EngineKind, max_memory: Option<u64>) -> Result<()> {
        self.finish_steps()?;
        let options = Options { engine, max_memory, adapter: None, ..self.options.clone() };
        let mut built = self.cluster.build(self.setup.workload(), &options)?;
        if self.is_at_its_start() {
            // A soup is quicker to make again than to copy.
            self.setup.seed.plant(&mut built)?;
        } else {
            self.copy_cells_to(&mut built)?;
        }
        self.install(built)
    }

    /// Takes `built`, which holds the current cells, in place of its engine.
    fn install(&mut self, mut built: Built) -> Result<()> {
        if let Some(log) = &mut self.log {
            log.is_counted_by_engine = built.engine.count_populations(true)?;
        } else if self.selector.is_counting_wanted && built.engine.count_populations(true)? {
            // The engine before had to be stopped at every generation, and this one need not be.
            self.log = Some(PopulationLog::new(self.generation.saturating_add(1)));
        }
        let mut previous = std::mem::replace(&mut self.built, built);
        self.notices.extend(previous.engine.take_notices());
        self.selector.note_switch(previous.kind, self.built.current(), self.meter.work());
        self.note_the_engine();
        Ok(())
    }

    /// Adds a new engine to those that the report lists, and passes on what building it had to say.
    pub(super) fn note_the_engine(&mut self) {
        if self.built.adapter.is_some() || self.built.notice.is_some() {
            self.selector.stop_gpu_checks();
        }
        self.notices.extend(self.built.notice.clone());
        if !self.engines.contains(&self.built.kind) {
            self.engines.push(self.built.kind);
        }
    }

    /// `other` is empty, and has the same rule and grid.
    pub(super) fn copy_cells_to(&mut self, other: &mut Built) -> Result<()> {
        if let Some(own) = self.built.as_hashlife() {
            return other.plant(own.tree(), Default::default());
        }
        for slab in self.slabs(Rect::EVERYWHERE, SLAB_CELLS) {
            let cells = self.read(slab)?;
            if let Some(bbox) = cells.bbox() {
                other.engine.write(bbox, &cells)?.wait()?;
            }
        }
        Ok(())
    }
}
