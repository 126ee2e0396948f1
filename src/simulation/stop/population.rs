//! Notices that the population has become periodic, which hints that the pattern has settled.

use std::collections::VecDeque;

use super::outcome::SETTLING_WINDOW;
use super::timeline::Timeline;
use crate::error::Result;
use crate::settling::Effort;
use crate::simulation::Simulation;

/// Checkpoints store this, so its fields keep their names and meanings.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct SteadyPopulation {
    /// The latest generation that was looked at.
    generation: u64,
    /// The latest first.
    populations: VecDeque<u64>,
    /// For each period from 1: for how many generations in a row the population has equalled that
    /// of one period before.
    streaks: Vec<u64>,
    /// It gives no hint before this generation.
    #[serde(skip)]
    pub quiet_until: u64,
}

impl SteadyPopulation {
    /// Ash commonly holds periods 2, 3, 4, 8, 15 and 30, all of which divide this.
    const LONGEST_PERIOD: usize = 120;

    /// The next generation whose population it wants.
    pub fn due(&self) -> u64 {
        self.generation.saturating_add(1)
    }

    /// Takes in the populations that have been counted. If it `waits`, that is all of them, even on a GPU.
    pub fn catch_up(
        &mut self,
        simulation: &mut Simulation,
        timeline: &mut Timeline,
        waits: bool,
    ) -> Result<()> {
        let now = simulation.generation();
        if waits {
            simulation.finish_steps()?;
        }
        while !self.populations.is_empty() && self.generation < now {
            let Some(population) = simulation.population_at(self.due())? else { break };
            self.record(self.due(), population, timeline);
        }
        let will_come = self.generation < now && simulation.counts_populations() && !waits;
        if self.populations.is_empty() || self.generation != now && !will_come {
            *self = Self { quiet_until: self.quiet_until, ..Self::default() };
            self.record(now, simulation.population()?, timeline);
        }
        timeline.forget_old_populations();
        Ok(())
    }

    /// The effort that a proof deserves, if the population has been periodic for long enough. It
    /// waits for a GPU's counts only if it is told to, or if that could be so by now.
    pub fn look(
        &mut self,
        simulation: &mut Simulation,
        timeline: &mut Timeline,
        waits: bool,
    ) -> Result<Option<Effort>> {
        let now = simulation.generation();
        self.catch_up(simulation, timeline, false)?;
        if waits || self.horizon() < now.saturating_add(simulation.stride()) {
            self.catch_up(simulation, timeline, true)?;
        }
        Ok(self.hint())
    }

    /// How far the simulation may run before the next look. It goes in whole strides while it can.
    pub fn target(&self, simulation: &Simulation) -> u64 {
        let (now, stride) = (simulation.generation(), simulation.stride());
        let room =
            if simulation.counts_populations() { self.horizon().saturating_sub(now) } else { 1 };
        now.saturating_add(if room < stride { room } else { room - room % stride })
    }

    /// The earliest generation to come at which it could give a hint.
    fn horizon(&self) -> u64 {
        let wait = |period: u64| {
            let streak = self.streaks.get(period as usize - 1).copied().unwrap_or(0);
            let enough = streak.saturating_add(1).max(SETTLING_WINDOW);
            // A hint comes a whole number of periods after the streak began.
            enough - streak + (period - (enough - 1) % period) % period
        };
        self.generation
            .saturating_add((1..=Self::LONGEST_PERIOD as u64).map(wait).min().unwrap_or(1).max(1))
            .max(self.quiet_until)
    }

    fn hint(&self) -> Option<Effort> {
        let mut periods = (1..).zip(self.streaks.iter().copied());
        let (period, streak) = periods.find(|&(_, streak)| streak >= SETTLING_WINDOW)?;
        let age = streak.saturating_add(period - 1);
        let is_due = age.is_multiple_of(period) && self.generation >= self.quiet_until;
        is_due.then(|| Effort::after_a_steady_population(period, age))
    }

    fn record(&mut self, generation: u64, population: u64, timeline: &mut Timeline) {
        timeline.record_population(generation, population);
        self.streaks.resize(self.populations.len(), 0);
        for (streak, &earlier) in self.streaks.iter_mut().zip(&self.populations) {
            *streak = if earlier == population { streak.saturating_add(1) } else { 0 };
        }
        self.populations.push_front(population);
        self.populations.truncate(Self::LONGEST_PERIOD);
        self.generation = generation;
    }
}
