//! The mean density of a run over its later generations.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::format::checkpoint::as_text;
use crate::hint::Hint;
use crate::life::Universe;
use crate::numbers::grouped;
use crate::simulation::{SLICE, Simulation};

/// The sum of the populations of some consecutive generations. Checkpoints store this, so the stored
/// names must not change.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TimeAverage {
    /// The sum covers the generations after this one, up to and including `to`.
    from: u64,
    to: u64,
    #[serde(with = "as_text")]
    sum: u128,
    /// Whether the engine has been asked to count as it steps.
    #[serde(skip)]
    has_begun: bool,
}

impl TimeAverage {
    /// Begins an average over the generations after `from`, or goes on with the one that a checkpoint
    /// `saved`. The run will end at generation `last` at the latest.
    pub fn new(
        from: u64,
        last: Option<u64>,
        simulation: &Simulation,
        saved: Option<Self>,
    ) -> Result<Self> {
        let now = simulation.generation();
        check_average(from, last, simulation.universe())?;
        match saved {
            Some(saved) if (saved.from, saved.to) == (from, now) => Ok(saved),
            _ if from >= now => Ok(Self { from, to: from, sum: 0, has_begun: false }),
            _ => Err(Error::input(format!(
                "the run begins at generation {now}, and the populations since generation {} are not known: average from {now} or later",
                grouped(from),
                now = grouped(now),
            ))),
        }
    }

    /// The first generation whose population is still needed.
    pub fn due(&self) -> u64 {
        self.to.saturating_add(1)
    }

    /// Adds the populations that have arrived. Returns the next generation at which the simulation
    /// must pause for this.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64> {
        if simulation.generation() < self.from {
            return Ok(self.from);
        }
        while self.to < simulation.generation()
            && let Some(population) = simulation.large_population_at(self.to + 1)?
        {
            self.sum += population;
            self.to += 1;
        }
        if !std::mem::replace(&mut self.has_begun, true) && !simulation.counts_populations() {
            simulation.count_populations(true)?;
        }
        Ok(if simulation.counts_populations() { u64::MAX } else { self.due() })
    }

    /// Makes the sum end at the current generation, and waits for the engine if it must.
    pub fn catch_up(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.finish_steps()?;
        let now = simulation.generation();
        if now <= self.from {
            (self.to, self.sum) = (self.from, 0);
        } else if now < self.to {
            // A run that finds a cycle goes back to the generation at which the cycle first closed,
            // so the sum has too many generations. Count those again on a copy, and subtract them.
            let mut copy = simulation.fork()?;
            while copy.generation() < self.to {
                self.sum -=
                    copy.count_toward(self.to, SLICE)?.into_iter().map(u128::from).sum::<u128>();
            }
            self.to = now;
        }
        self.visit(simulation)?;
        if self.to < now {
            return Err(Error::failed(format!("generation {} was not counted", self.due())));
        }
        Ok(())
    }

    /// The mean so far, or `None` if the simulation has not yet passed the generation to average from.
    pub fn mean_density(&self, simulation: &Simulation) -> Option<f64> {
        let cells =
            u128::from(simulation.universe().size()?.area()) * u128::from(self.to - self.from);
        (cells > 0).then(|| self.sum as f64 / cells as f64)
    }
}

/// Refuses an average over the generations after `from`, if a run that ends at `last` has none, or
/// has no density.
pub(crate) fn check_average(from: u64, last: Option<u64>, universe: Universe) -> Result<()> {
    if universe.size().is_none() {
        return Err(Error::refusal("only a finite grid has a density to average", Hint::GiveSize));
    }
    match last {
        Some(last) if last <= from => Err(Error::input(format!(
            "the run ends at generation {}, so there is nothing after generation {} to average: run it longer, or average from earlier",
            grouped(last),
            grouped(from)
        ))),
        _ => Ok(()),
    }
}
