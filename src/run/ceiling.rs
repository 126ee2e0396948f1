//! Stopping at the first generation with more live cells than a limit.

use crate::error::Result;
use crate::life::Point;
use crate::numbers::saturated;
use crate::simulation::{Fate, Outcome, Simulation};

pub(super) struct Ceiling {
    most: u64,
    /// No earlier generation can have more.
    pub due: u64,
}

impl Ceiling {
    /// `None` if the grid is too small for that.
    pub fn new(most: u64, simulation: &Simulation) -> Option<Self> {
        simulation
            .universe()
            .size()
            .is_none_or(|size| size.area() > most)
            .then_some(Self { most, due: 0 })
    }

    pub fn look(&mut self, simulation: &mut Simulation) -> Result<Option<Outcome>> {
        let (now, rule) = (simulation.generation(), simulation.rule());
        if now < self.due {
            return Ok(None);
        }
        let population = saturated(&simulation.exact_live_population()?.0);
        if population > self.most {
            return Ok(Some(Outcome {
                fate: Fate::PopulationLimit,
                since: now,
                period: 0,
                displacement: Point::default(),
            }));
        }
        // At the worst, each cell fills a square that grows by the rule's range on every side.
        let safe = match self.most.checked_div(population) {
            _ if rule.fills_the_void() => 0,
            Some(room) => (room.isqrt() - 1) / u64::from(2 * rule.range()),
            None => u64::MAX,
        };
        self.due = now.saturating_add(safe.max(1));
        Ok(None)
    }
}
