//! A second simulation to try things on, which leaves the first as it is.

use std::sync::Arc;

use super::meter::Meter;
use super::{Seed, Setup, Simulation};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::checkpoint::Checkpoint;

impl Simulation {
    /// A copy on an engine of the same kind. With too little memory for both, it is an
    /// [`Error::TooLarge`] or an [`Error::OutOfMemory`].
    pub(super) fn fork(&mut self) -> Result<Self> {
        let taken = self.built.engine.bytes();
        let options = Options {
            engine: self.built.kind,
            max_memory: self.options.max_memory.map(|most| most.saturating_sub(taken)),
            ..self.options.clone()
        };
        Ok(Self {
            built: self.copied(&options)?,
            options,
            cluster: self.cluster.clone(),
            last_look: None,
            engines: Vec::new(),
            notices: Vec::new(),
            setup: self.setup.clone(),
            is_edited: self.is_edited,
            generation: self.generation,
            meter: Meter::default(),
        })
    }

    /// Takes the cells and the generation of one of its forks.
    pub(super) fn adopt(&mut self, fork: &mut Self) -> Result<()> {
        self.finish_steps()?;
        self.built.engine.clear()?;
        self.generation = fork.generation;
        fork.copy_cells_to(&mut *self.built.engine)
    }

    /// For where no fork fits: lets `borrower` use the simulation itself, with its cells set aside
    /// in a temporary file. They are put back afterwards, unless it says that its own are to stay.
    pub(super) fn lend(&mut self, borrower: impl FnOnce(&mut Self) -> Result<bool>) -> Result<()> {
        let folder = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let path = folder.path().join("set-aside.lwc");
        self.save_checkpoint(&path, None, serde_json::Value::Null)?;
        let seed = Seed::Checkpoint(Arc::new(Checkpoint::open(&path)?));
        let own = Setup { seed, generation: self.generation, ..self.setup.clone() };

        let (meter, last_look) = (self.meter, self.last_look.take());
        let are_to_stay = borrower(self);
        self.finish_steps()?;
        (self.meter, self.last_look) = (meter, last_look);
        if !matches!(are_to_stay, Ok(true)) {
            self.rewind(&own)?;
        }
        are_to_stay.map(drop)
    }
}
