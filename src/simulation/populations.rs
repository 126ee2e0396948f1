//! The population of each generation, as an engine counts it on its way.
//!
//! A GPU's counts come late. So whoever wants them keeps its own place, asks from there on, and
//! lets the simulation run ahead meanwhile.

use std::time::Duration;

use super::Simulation;
use super::log::PopulationLog;
use crate::error::{Error, Result};
use crate::life::{Point, Tally};

impl Simulation {
    /// Has steps count every generation from the next on, if the engine can, or no longer.
    pub(crate) fn count_populations(&mut self, is_wanted: bool) -> Result<()> {
        self.selector.is_counting_wanted = is_wanted;
        if !is_wanted && self.log.is_none() {
            return Ok(());
        }
        self.finish_steps()?;
        if is_wanted {
            self.choose_an_engine_to_count();
        }
        self.start_the_log(is_wanted)
    }

    /// After the cells have been replaced by those of another generation. The engine stays.
    pub(super) fn restart_the_log(&mut self) -> Result<()> {
        if self.counts_populations() { self.start_the_log(true) } else { Ok(()) }
    }

    fn start_the_log(&mut self, is_wanted: bool) -> Result<()> {
        let first = self.generation.saturating_add(1);
        let will_count = self.built.engine.count_populations(is_wanted)?;
        self.log = will_count.then(|| PopulationLog::new(first));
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
            Some(log) if log.covers(generation) => Ok(log.get(generation)),
            _ if generation == self.generation => self.population().map(Some),
            _ => Ok(None),
        }
    }

    /// The same, with room for what a tree may hold.
    pub(crate) fn large_population_at(&mut self, generation: u64) -> Result<Option<u128>> {
        if !self.is_a_tree() || generation != self.generation {
            return Ok(self.population_at(generation)?.map(u128::from));
        }
        let population = self.exact_population()?.0.try_into();
        population.map(Some).map_err(|_| {
            Error::TooLarge(
                "the population has passed 2^128, which is as far as statistics go".into(),
            )
        })
    }

    /// Works for about `slice` toward `target`, and gives the population of each generation that it made.
    pub(crate) fn count_toward(&mut self, target: u64, slice: Duration) -> Result<Vec<u64>> {
        if !self.counts_populations() {
            self.count_populations(true)?;
        }
        let first = self.generation + 1;
        self.advance(if self.counts_populations() { target } else { first }, slice)?;
        self.finish_steps()?;
        let made = (first..=self.generation).map(|generation| self.population_at(generation));
        let populations = made.filter_map(Result::transpose).collect();
        self.forget_populations_before(u64::MAX);
        populations
    }

    /// Nobody will ask for a generation before this one, unless it is the current one.
    pub(crate) fn forget_populations_before(&mut self, generation: u64) {
        if let Some(log) = &mut self.log {
            log.forget_before(generation.min(self.generation));
        }
    }

    /// Whether the log goes on although the engine cannot count as it steps.
    pub(super) fn counts_between_steps(&self) -> bool {
        self.log.as_ref().is_some_and(|log| !log.is_counted_by_engine)
    }

    pub(super) fn log_the_current_population(&mut self) -> Result<()> {
        let census = self.census_in(self.universe().rect(), Tally::Population, Point::default())?;
        if let Some(log) = &mut self.log {
            log.extend(vec![census.population]);
        }
        Ok(())
    }

    pub(super) fn take_in_populations(&mut self) -> Result<()> {
        if let Some(log) = &mut self.log {
            log.extend(self.built.engine.populations()?);
        }
        Ok(())
    }
}
