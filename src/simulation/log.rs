//! The population of each generation, as an engine counts it on its way.
//!
//! A GPU's counts come late. So whoever wants them keeps its own place, asks from there on, and
//! lets the simulation run ahead meanwhile.

use std::collections::VecDeque;

use super::Simulation;
use crate::error::Result;

pub(super) struct PopulationLog {
    /// The generation of the first of the `populations`.
    first: u64,
    populations: VecDeque<u64>,
}

impl Simulation {
    /// Has steps count every generation from the next on, if the engine can, or no longer.
    pub(crate) fn count_populations(&mut self, is_wanted: bool) -> Result<()> {
        if !is_wanted && self.log.is_none() {
            return Ok(());
        }
        self.finish_steps()?;
        let first = self.generation.saturating_add(1);
        let will_count = self.built.engine.count_populations(is_wanted)?;
        self.log = will_count.then(|| PopulationLog { first, populations: VecDeque::new() });
        Ok(())
    }

    /// Whether [`Self::population_at`] will have every generation to come. If not, the simulation
    /// must stop at each that is wanted.
    pub(crate) fn counts_populations(&self) -> bool {
        self.log.is_some()
    }

    /// The population of a generation that has been reached, and counted. After
    /// [`Self::finish_steps`], no count is still to come.
    pub(crate) fn population_at(&mut self, generation: u64) -> Result<Option<u64>> {
        match &self.log {
            Some(log) if generation >= log.first => Ok(self.logged(generation)),
            _ if generation == self.generation => self.population().map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn logged(&self, generation: u64) -> Option<u64> {
        let log = self.log.as_ref().filter(|_| generation <= self.generation)?;
        log.populations.get(usize::try_from(generation.checked_sub(log.first)?).ok()?).copied()
    }

    /// Nobody will ask for a generation before this one, unless it is the current one.
    pub(crate) fn forget_populations_before(&mut self, generation: u64) {
        if let Some(log) = &mut self.log {
            let unwanted = generation.min(self.generation).saturating_sub(log.first);
            let dropped = unwanted.min(log.populations.len() as u64);
            log.populations.drain(..dropped as usize);
            log.first += dropped;
        }
    }

    pub(super) fn take_in_populations(&mut self) -> Result<()> {
        if let Some(log) = &mut self.log {
            log.populations.extend(self.built.engine.populations()?);
        }
        Ok(())
    }
}
