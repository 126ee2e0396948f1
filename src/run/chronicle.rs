//! The population of each generation that a player passes, for a graph.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::life::Sample;
use crate::simulation::Simulation;

/// An engine that cannot count on its way is stopped at every generation, for this long after
/// each start.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Chronicle {
    /// Those that nobody has taken yet.
    pub samples: Vec<Sample>,
    spent_stopping: Duration,
}

impl Chronicle {
    /// Counting slows an engine and keeps it from a tree, so faster and farther go uncounted.
    pub(super) const HIGHEST_RATE: u64 = 4000;
    pub(super) const LONGEST_WAY: u64 = 10_000;

    pub(super) fn set_out(&mut self) {
        self.spent_stopping = Duration::ZERO;
    }

    pub(super) fn wants_a_stop(&self, simulation: &Simulation) -> bool {
        !simulation.counts_populations() && self.spent_stopping < PATIENCE
    }

    /// Takes what is known of the generations since `before`, whose steps were `started` then.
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
        } else if self.wants_a_stop(simulation) {
            let population = simulation.exact_population()?.0.try_into().ok();
            self.spent_stopping += started.elapsed();
            self.samples
                .extend(population.map(|population| Sample { generation: now, population }));
        }
        Ok(())
    }
}
