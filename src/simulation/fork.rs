//! Copies of a simulation, which can be run ahead or replayed while the original stands still.

use std::path::Path;
use std::sync::Arc;

use super::loading::selector_for;
use super::{ResolvedStart, Simulation, Switching};
use crate::engine::{EngineSelector, Options};
use crate::error::{Error, Result};
use crate::format::checkpoint::Checkpoint;
use crate::life::Rule;
use crate::platform::os;

impl Simulation {
    /// Whether a copy is likely to fit. Finding out by trying would be slow, and would fill the device.
    pub(crate) fn has_room_for_a_copy(&self) -> bool {
        // Most of HashLife's memory is cached results, which are not copied.
        self.engine.bytes() <= self.engine.budget / 2 || self.capabilities().compresses_cells
    }

    /// The simulation's options, capped at the memory that its engine has not used.
    fn options_for_spare_memory(&self) -> Options {
        let spare = self.engine.budget.saturating_sub(self.engine.bytes());
        Options { max_memory: Some(spare), ..self.switching.options.clone() }
    }

    /// A new simulation of `start`, in the memory that this one has to spare.
    pub(crate) fn replay_from(&self, start: ResolvedStart) -> Result<Self> {
        Self::on_cluster(start, &self.options_for_spare_memory(), &self.switching.cluster)
    }

    /// A copy on an engine of the same kind, which it never leaves. With too little memory for both,
    /// the error is [`Error::TooLarge`] or [`Error::OutOfMemory`].
    pub(crate) fn fork(&mut self) -> Result<Self> {
        if !self.has_room_for_a_copy() {
            return Err(Error::too_large("there is no memory for a copy of the cells"));
        }
        let options = self.engine.options_for_same_kind(&self.options_for_spare_memory());
        let mut copy = self.switching.cluster.build(self.start.workload(), &options)?;
        self.copy_cells_to(&mut copy)?;
        let (start, cluster) = (self.start.clone(), self.switching.cluster.clone());
        let fork = Self::with_engine(copy, start, EngineSelector::default(), options, cluster);
        Ok(Self { is_edited: self.is_edited, generation: self.generation.clone(), ..fork })
    }

    /// An independent simulation of the current generation, with the same options. Under synchrony or
    /// noise it also has the same seed, and so gets the same random bits as this one.
    ///
    /// ```
    /// use lifewarp::{Point, Simulation, Size, Start};
    ///
    /// let mut life = Simulation::new(&Start::soup(0.5, 0).size(Size::new(64, 64)?))?;
    /// let mut damaged = life.copy()?;
    /// damaged.flip(Point::new(3, 4))?;
    /// assert_eq!(life.population()?.abs_diff(damaged.population()?), 1);
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn copy(&mut self) -> Result<Self> {
        let Switching { options, cluster, .. } = &self.switching;
        let (options, cluster) = (options.clone(), cluster.clone());
        let same_kind = self.engine.options_for_same_kind(&options);
        let mut engine = cluster.build(self.start.workload(), &same_kind)?;
        self.copy_cells_to(&mut engine)?;
        let selector = selector_for(&self.start, &options, &cluster);
        let copy = Self::with_engine(engine, self.start.clone(), selector, options, cluster);
        Ok(Self { is_edited: self.is_edited, generation: self.generation.clone(), ..copy })
    }

    /// Goes on from the current cells under `rule`, which must have the same states, on whichever
    /// engine `options` give it. On an error, nothing changes.
    pub(crate) fn change_rule(&mut self, rule: Rule, options: &Options) -> Result<()> {
        *self =
            Self::from_resolved(ResolvedStart { rule, ..self.replayable_from_here()? }, options)?;
        Ok(())
    }

    /// Takes the cells and the generation of a fork of this simulation.
    pub(super) fn adopt(&mut self, mut fork: Self) -> Result<()> {
        self.finish_steps()?;
        self.engine.clear()?;
        self.set_generation(fork.generation.clone());
        if fork.copy_cells_to(&mut self.engine).is_err() {
            // Keep the fork's engine, then. It has a smaller budget, but it holds every cell.
            self.engine = fork.engine;
        }
        self.restart_population_log()
    }

    /// Lets `borrower` use the simulation itself, when there is no memory for a fork. Unless
    /// `borrower` returns `true`, the current generation is restored afterwards: from a temporary
    /// checkpoint, or failing that by replaying `origin`.
    pub(super) fn lend(
        &mut self,
        origin: &ResolvedStart,
        borrower: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let (own, meter) = (self.generation(), self.tracking.meter);
        let was_counting = self.counts_populations();
        self.count_populations(false)?;
        let folder = os::temporary_folder().ok();
        let set_aside =
            folder.as_ref().and_then(|folder| self.save_temporarily(folder.path()).ok());

        let is_to_stay = borrower(self);
        if !matches!(is_to_stay, Ok(true)) {
            // The cells are now wrong, so this must not be an error after which they are saved.
            self.return_to(own, set_aside.as_ref().unwrap_or(origin)).map_err(|why| {
                Error::failed(format!(
                    "generation {own} could not be restored after the search for a cycle: {why}"
                ))
            })?;
        }
        self.finish_steps()?;
        self.tracking.meter = meter;
        self.count_populations(was_counting)?;
        is_to_stay.map(drop)
    }

    fn save_temporarily(&mut self, folder: &Path) -> Result<ResolvedStart> {
        let path = folder.join("set-aside.lwc");
        self.save_checkpoint(&path, None, serde_json::Value::Null)?;
        let cells = ResolvedStart::of_checkpoint(Arc::new(Checkpoint::open(&path)?), None)?.cells;
        Ok(ResolvedStart { cells, generation: self.generation.clone(), ..self.start.clone() })
    }

    fn return_to(&mut self, generation: u64, from: &ResolvedStart) -> Result<()> {
        self.rewind(from)?;
        self.step(generation - from.generation.saturated())
    }
}
