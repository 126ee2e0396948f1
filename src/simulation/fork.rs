//! A second simulation to try things on, which leaves the first as it is.

use std::path::Path;
use std::sync::Arc;

use super::{Setup, Simulation};
use crate::engine::{EngineSelector, Options};
use crate::error::{Error, Result};
use crate::format::checkpoint::Checkpoint;

impl Simulation {
    /// Finding out by trying would take long, and leave the device with nothing to spare.
    pub(crate) fn has_room_for_a_copy(&self) -> bool {
        // Most of what a tree takes is its futures, which a copy lacks.
        self.built.engine.bytes() <= self.built.budget / 2 || self.is_a_tree()
    }

    /// A copy on an engine of the same kind. With too little memory for both, it is an
    /// [`Error::TooLarge`] or an [`Error::OutOfMemory`].
    pub(super) fn fork(&mut self) -> Result<Self> {
        let left = self.built.budget.saturating_sub(self.built.engine.bytes());
        if !self.has_room_for_a_copy() {
            return Err(Error::TooLarge("there is no memory for a copy of the cells".into()));
        }
        let options =
            Options { max_memory: Some(left), ..self.built.options_for_a_fellow(&self.options) };
        let mut copy = self.cluster.build(self.setup.workload(), &options)?;
        self.copy_cells_to(&mut copy)?;
        let fork = Self::holding(
            copy,
            EngineSelector::default(),
            self.setup.clone(),
            options,
            self.cluster.clone(),
        );
        Ok(Self {
            is_edited: self.is_edited,
            generation: self.generation,
            beyond: self.beyond.clone(),
            ..fork
        })
    }

    /// Takes the cells and the generation of one of its forks.
    pub(super) fn adopt(&mut self, mut fork: Self) -> Result<()> {
        self.finish_steps()?;
        self.built.engine.clear()?;
        (self.generation, self.sightings) = (fork.generation, Default::default());
        if fork.copy_cells_to(&mut self.built).is_err() {
            // The fork's engine has less room to grow in, but it has every cell.
            self.built = fork.built;
        }
        self.restart_the_log()
    }

    /// For where no fork fits: lets `borrower` use the simulation itself. Afterwards it returns to
    /// where it was, unless `borrower` says that it is to stay. Its cells follow from `origin`.
    pub(super) fn lend(
        &mut self,
        origin: &Setup,
        borrower: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let (own, meter) = (self.generation, self.meter);
        let was_counting = self.counts_populations();
        self.count_populations(false)?;
        // The file is only a short cut: with no room for it, the way back is a replay.
        let folder = tempfile::tempdir().ok();
        let set_aside = folder.as_ref().and_then(|folder| self.set_aside(folder.path()).ok());

        let is_to_stay = borrower(self);
        if !matches!(is_to_stay, Ok(true)) {
            // Not an error after which the cells could be saved, whatever its cause.
            self.return_to(own, set_aside.as_ref().unwrap_or(origin)).map_err(|why| {
                Error::Failed(format!(
                    "generation {own} could not be restored after the search for a cycle: {why}"
                ))
            })?;
        }
        self.finish_steps()?;
        self.meter = meter;
        self.count_populations(was_counting)?;
        is_to_stay.map(drop)
    }

    fn set_aside(&mut self, folder: &Path) -> Result<Setup> {
        let path = folder.join("set-aside.lwc");
        self.save_checkpoint(&path, None, serde_json::Value::Null)?;
        let seed = Setup::of_checkpoint(Arc::new(Checkpoint::open(&path)?), None)?.seed;
        Ok(Setup { seed, generation: self.generation, ..self.setup.clone() })
    }

    fn return_to(&mut self, generation: u64, from: &Setup) -> Result<()> {
        self.rewind(from)?;
        self.step(generation - from.generation)
    }
}
