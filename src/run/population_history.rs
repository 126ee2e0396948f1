//! Collects the population of each generation that a player passes, for the window's graph.

use std::time::Duration;

use crate::error::Result;
use crate::life::Sample;
use crate::platform::clock::Instant;
use crate::simulation::Simulation;

/// An engine that cannot count while it steps is paused at every generation instead. That is slow,
/// so it is done only for this long each time that the player starts moving.
const MAX_PAUSING_TIME: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct PopulationHistory {
    /// The samples that the graph has not taken yet.
    pub samples: Vec<Sample>,
    spent_pausing: Duration,
}

impl PopulationHistory {
    /// Counting slows an engine and rules out HashLife, so it is off above this many generations a
    /// second.
    pub(super) const MAX_RATE: u64 = 4000;
    /// Counting is also off for a jump of more than this many generations.
    pub(super) const MAX_JUMP: u64 = 10_000;

    /// Renews the time that may be spent pausing to count.
    pub(super) fn start_moving(&mut self) {
        self.spent_pausing = Duration::ZERO;
    }

    /// Whether the next step should be one generation long, so that it can be counted.
    pub(super) fn needs_pause(&self, simulation: &Simulation) -> bool {
        !simulation.counts_populations() && self.spent_pausing < MAX_PAUSING_TIME
    }

    /// Adds the known populations of the generations after `before`. Stepping began at `started`.
    pub(super) fn catch_up(
        &mut self,
        simulation: &mut Simulation,
        before: u64,
        started: Instant,
    ) -> Result<()> {
        let now = simulation.generation();
        if simulation.counts_populations() {
            simulation.finish_steps()?;
            for generation in (before..now).map(|earlier| earlier + 1) {
                let population = simulation.population_at(generation)?.map(u128::from);
                self.samples.extend(population.map(|population| Sample { generation, population }));
            }
        } else if self.needs_pause(simulation) {
            let population = simulation.exact_population()?.0.try_into().ok();
            self.spent_pausing += started.elapsed();
            self.samples
                .extend(population.map(|population| Sample { generation: now, population }));
        }
        Ok(())
    }
}
