//! The population of every generation, counted by the engine while it steps.
//!
//! A GPU's counts arrive some time after the steps were submitted. So they go into a
//! [`PopulationLog`], and each reader follows it at its own pace while the simulation runs ahead.

use std::time::Duration;

use super::Simulation;
use super::population_log::PopulationLog;
use crate::error::{Error, Result};
use crate::life::{CensusKind, Point};

impl Simulation {
    /// Turns the counting of every generation on or off, from the next generation. It stays off if
    /// the engine cannot count as it steps.
    pub(crate) fn count_populations(&mut self, is_wanted: bool) -> Result<()> {
        self.switching.selector.is_counting_wanted = is_wanted;
        if !is_wanted && self.tracking.populations.is_none() {
            return Ok(());
        }
        self.finish_steps()?;
        if is_wanted {
            self.switch_engine_before_counting();
        }
        self.start_population_log(is_wanted)
    }

    /// Empties the log, after the cells have been replaced by those of another generation.
    pub(super) fn restart_population_log(&mut self) -> Result<()> {
        if self.counts_populations() { self.start_population_log(true) } else { Ok(()) }
    }

    fn start_population_log(&mut self, is_wanted: bool) -> Result<()> {
        let first = self.generation().saturating_add(1);
        let will_count = self.engine.count_populations(is_wanted)?;
        self.tracking.populations = will_count.then(|| PopulationLog::new(first));
        Ok(())
    }

    /// Whether [`Self::population_at`] will have every generation to come. If not, the simulation
    /// must stop at each that is wanted.
    pub(crate) fn counts_populations(&self) -> bool {
        self.tracking.populations.is_some()
    }

    /// The population of the current generation or of a logged one. It is `None` for a count that
    /// has not arrived, and they all have after [`Self::finish_steps`].
    pub(crate) fn population_at(&mut self, generation: u64) -> Result<Option<u64>> {
        match &self.tracking.populations {
            Some(log) if log.covers(generation) => Ok(log.get(generation)),
            _ if generation == self.generation() => self.population().map(Some),
            _ => Ok(None),
        }
    }

    /// The current population according to the log, which spares the engine a count.
    pub(super) fn logged_population(&mut self) -> Result<Option<u64>> {
        if !self.counts_populations() || self.is_edited {
            return Ok(None);
        }
        self.finish_steps()?;
        let logged = self.tracking.populations.as_ref().and_then(|log| log.get(self.generation()));
        // The log's counts saturate.
        Ok(logged.filter(|&population| population < u64::MAX))
    }

    /// Like [`Self::population_at`], but the current population may need up to 128 bits.
    pub(crate) fn large_population_at(&mut self, generation: u64) -> Result<Option<u128>> {
        if !self.capabilities().compresses_cells || generation != self.generation() {
            return Ok(self.population_at(generation)?.map(u128::from));
        }
        let population = self.exact_population()?.0.try_into();
        population.map(Some).map_err(|_| {
            Error::too_large("the population has passed 2^128, which is as far as statistics go")
        })
    }

    /// Works for about `slice` toward `target`, and returns the population of each new generation.
    pub(crate) fn count_toward(&mut self, target: u64, slice: Duration) -> Result<Vec<u64>> {
        if !self.counts_populations() {
            self.count_populations(true)?;
        }
        let first = self.generation() + 1;
        self.advance(if self.counts_populations() { target } else { first }, slice)?;
        self.finish_steps()?;
        let made = (first..=self.generation()).map(|generation| self.population_at(generation));
        let populations = made.filter_map(Result::transpose).collect();
        self.forget_populations_before(u64::MAX);
        populations
    }

    /// Drops the counts before `generation`, except that of the current generation.
    pub(crate) fn forget_populations_before(&mut self, generation: u64) {
        if let Some(log) = &mut self.tracking.populations {
            log.forget_before(generation.min(self.generation.saturated()));
        }
    }

    /// Whether the simulation must fill the log itself, since a new engine cannot count as it steps.
    pub(super) fn counts_between_steps(&self) -> bool {
        self.tracking.populations.as_ref().is_some_and(|log| !log.is_counted_by_engine)
    }

    pub(super) fn log_current_population(&mut self) -> Result<()> {
        let census =
            self.census_in(self.universe().rect(), CensusKind::Population, Point::default())?;
        if let Some(log) = &mut self.tracking.populations {
            log.extend(vec![census.population]);
        }
        Ok(())
    }

    /// Moves the counts that have arrived from the engine to the log.
    pub(super) fn collect_populations(&mut self) -> Result<()> {
        if let Some(log) = &mut self.tracking.populations {
            log.extend(self.engine.populations()?);
        }
        Ok(())
    }
}
