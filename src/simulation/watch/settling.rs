//! Notices that the population has become periodic.

use std::collections::VecDeque;

use super::outcome::{ASH_PERIOD, Fate, Outcome, SETTLING_WINDOW};
use super::voyage::Voyage;
use crate::error::Result;
use crate::life::{Census, Point};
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
    /// The longer side of the box around the cells, when it began.
    #[serde(default)]
    extent: u64,
    /// The population is known to break its period here, so nothing has settled before.
    #[serde(skip)]
    pub will_break_at: u64,
}

impl Settling {
    const LONGEST_PERIOD: usize = ASH_PERIOD as usize;

    /// The next generation whose population it wants.
    pub fn due(&self) -> u64 {
        self.generation.saturating_add(1)
    }

    /// Takes in the populations that have been counted. With `waits`, that is all of them.
    pub fn catch_up(&mut self, simulation: &mut Simulation, waits: bool) -> Result<()> {
        let now = simulation.generation();
        if waits {
            simulation.finish_steps()?;
        }
        while !self.populations.is_empty() && self.generation < now {
            let Some(population) = simulation.population_at(self.due())? else { break };
            self.record(self.due(), population);
        }
        let will_come = self.generation < now && simulation.counts_populations() && !waits;
        if self.populations.is_empty() || self.generation != now && !will_come {
            let Census { population, bbox, .. } = simulation.outline()?;
            let extent = bbox.map_or(0, |bbox| bbox.width.max(bbox.height));
            *self = Self { extent, ..Self::default() };
            self.record(now, population);
        }
        Ok(())
    }

    /// Looks at all that is known, and at the current generation if it `waits` or might end there.
    pub fn look(&mut self, simulation: &mut Simulation, waits: bool) -> Result<Option<Outcome>> {
        let now = simulation.generation();
        self.catch_up(simulation, false)?;
        if waits || self.horizon() < now.saturating_add(simulation.stride()) {
            self.catch_up(simulation, true)?;
        }
        Ok(self.outcome())
    }

    /// How far the simulation may run before the next look. It goes in whole strides while it can.
    pub fn target(&self, simulation: &Simulation) -> u64 {
        let (now, stride) = (simulation.generation(), simulation.stride());
        let room =
            if simulation.counts_populations() { self.horizon().saturating_sub(now) } else { 1 };
        now.saturating_add(if room < stride { room } else { room - room % stride })
    }

    /// The earliest generation to come at which it could find an outcome.
    fn horizon(&self) -> u64 {
        let wait = |period: u64| {
            let streak = self.streaks.get(period as usize - 1).copied().unwrap_or(0);
            let enough = streak.saturating_add(1).max(SETTLING_WINDOW);
            // It ends whole periods after it began.
            enough - streak + (period - (enough - 1) % period) % period
        };
        self.generation
            .saturating_add((1..=Self::LONGEST_PERIOD as u64).map(wait).min().unwrap_or(1).max(1))
            .max(self.will_break_at)
    }

    /// What would tell whether this outcome, which it has just found, is to last.
    pub(super) fn voyage(&self, run: &Simulation, settled: Outcome) -> Option<Voyage> {
        let expected =
            self.populations.iter().take(settled.period as usize).rev().copied().collect();
        Voyage::new(run, settled, expected, self.extent)
    }

    /// Nothing had settled before this generation, whatever the populations say.
    pub(super) fn discount_before(&mut self, generation: u64) {
        let age = self.generation.saturating_sub(generation);
        for (period, streak) in (1..).zip(&mut self.streaks) {
            *streak = age.saturating_sub(period - 1).min(*streak);
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let now = self.generation;
        let mut periods = (1..).zip(self.streaks.iter().copied());
        let (period, streak) = periods.find(|&(_, streak)| streak >= SETTLING_WINDOW)?;
        let since = now.saturating_sub(streak.saturating_add(period - 1));
        let outcome =
            Outcome { fate: Fate::Settled, since, period, displacement: Point::default() };
        ((now - since).is_multiple_of(period) && now >= self.will_break_at).then_some(outcome)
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
