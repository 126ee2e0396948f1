//! Notices that the population has become periodic.

use std::collections::VecDeque;

use super::outcome::{Fate, Outcome, SETTLING_WINDOW};
use crate::error::Result;
use crate::life::Point;
use crate::simulation::Simulation;

/// Checkpoints store this, so its fields keep their names and meanings.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Settling {
    /// The latest generation that was looked at.
    generation: u64,
    /// The latest first.
    populations: VecDeque<u64>,
    /// For each period from 1: in how many generations on end the population equalled that of a
    /// period before.
    streaks: Vec<u64>,
}

impl Settling {
    /// Ash holds periods 2, 3, 4, 8, 15 and 30, all of which divide this.
    const LONGEST_PERIOD: usize = 120;

    pub fn look(&mut self, simulation: &mut Simulation) -> Result<Option<Outcome>> {
        let now = simulation.generation();
        if self.populations.is_empty() || now != self.generation {
            if now != self.generation.wrapping_add(1) {
                *self = Self::default();
            }
            self.record(now, simulation.population()?);
        }
        let mut periods = (1..).zip(self.streaks.iter().copied());
        let Some((period, streak)) = periods.find(|&(_, streak)| streak >= SETTLING_WINDOW) else {
            return Ok(None);
        };
        let since = now.saturating_sub(streak.saturating_add(period - 1));
        let outcome =
            Outcome { fate: Fate::Settled, since, period, displacement: Point::default() };
        Ok((now - since).is_multiple_of(period).then_some(outcome))
    }

    fn record(&mut self, generation: u64, population: u64) {
        self.streaks.resize(self.populations.len(), 0);
        for (streak, &earlier) in self.streaks.iter_mut().zip(&self.populations) {
            *streak = if earlier == population { streak.saturating_add(1) } else { 0 };
        }
        self.populations.push_front(population);
        self.populations.truncate(Self::LONGEST_PERIOD);
        self.generation = generation;
    }
}
