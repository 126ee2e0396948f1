//! Stops a run at the first generation whose population exceeds a limit.
//!
//! Counting every generation would be slow, so the check skips those in which the pattern cannot
//! yet have grown enough.

use crate::error::Result;
use crate::life::Point;
use crate::numbers::saturated;
use crate::simulation::{Fate, Outcome, Simulation};

pub(super) struct PopulationLimit {
    max_population: u64,
    /// The next generation to count. No earlier one can exceed the limit.
    pub due: u64,
}

impl PopulationLimit {
    /// Returns `None` if the grid is too small to exceed `max_population`.
    pub fn new(max_population: u64, simulation: &Simulation) -> Option<Self> {
        let can_exceed =
            simulation.universe().size().is_none_or(|size| size.area() > max_population);
        can_exceed.then_some(Self { max_population, due: 0 })
    }

    /// Counts the population if that is due, and returns an outcome if it exceeds the limit.
    pub fn check(&mut self, simulation: &mut Simulation) -> Result<Option<Outcome>> {
        let (now, rule) = (simulation.generation(), simulation.rule());
        if now < self.due {
            return Ok(None);
        }
        let population = saturated(&simulation.exact_live_population()?.0);
        if population > self.max_population {
            let (fate, displacement) = (Fate::PopulationLimit, Point::default());
            return Ok(Some(Outcome { fate, since: now, period: 0, displacement }));
        }
        // At worst, each live cell fills a square that grows by the rule's range on every side in
        // each generation. Under B0 or noise, cells can be born anywhere.
        let safe_generations = match self.max_population.checked_div(population) {
            _ if rule.fills_empty_space() => 0,
            Some(cells_each) => (cells_each.isqrt() - 1) / u64::from(2 * rule.range()),
            None => u64::MAX,
        };
        self.due = now.saturating_add(safe_generations.max(1));
        Ok(None)
    }
}
