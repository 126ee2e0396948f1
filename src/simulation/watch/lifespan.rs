//! When the cells settled, given that their population has. That can be later: the last reaction
//! may end in a shape that only has as many cells as what it becomes.
//!
//! With ships flying off, the cells never repeat. Their [`texture`] does, and is compared instead.

use std::time::Duration;

use super::inquiry::Inquiry;
use super::outcome::{ASH_PERIOD, Outcome};
use super::replay::{Onset, Replay};
use crate::error::Result;
use crate::life::{Digest, texture};
use crate::simulation::{Setup, Simulation};

/// Each comparison visits every cell, and a run is not to stand still for long.
const MOST_CELLS: u64 = 1 << 22;
/// The cells nearly always settle within so many generations of the population.
const LIKELY: usize = 4;

pub(super) struct Lifespan {
    origin: Setup,
    /// From when the population settled to where the run stands.
    range: Onset,
    /// A multiple of the period of every object that it can follow.
    period: u64,
    stage: LifespanStage,
}

enum LifespanStage {
    Beginning,
    /// Sees whether the texture of now comes again at all. If not, the population's answer stands.
    Confirming(Digest),
    Narrowing(Replay),
    Over {
        settled_at: Option<u64>,
    },
}

impl Lifespan {
    /// The run's cells follow from `origin`. It gives `None` if they are not to be looked into.
    pub fn new(run: &mut Simulation, origin: &Setup, settled: Outcome) -> Result<Option<Self>> {
        let period = num_integer::lcm(ASH_PERIOD, settled.period);
        let range =
            Onset { earliest: settled.since.max(origin.generation), latest: run.generation() };
        let is_possible = !range.is_exact()
            && range.latest.checked_add(period).is_some()
            && run.population()? <= MOST_CELLS;
        Ok(is_possible.then(|| Self {
            origin: origin.clone(),
            range,
            period,
            stage: LifespanStage::Beginning,
        }))
    }

    /// The first generation in which the cells had settled, if that is later than the population did.
    pub fn later_start(&self) -> Option<u64> {
        let LifespanStage::Over { settled_at } = self.stage else { return None };
        settled_at.filter(|&generation| generation > self.range.earliest)
    }

    fn due(&self) -> Option<u64> {
        match &self.stage {
            LifespanStage::Beginning => Some(self.range.latest),
            LifespanStage::Confirming(_) => Some(self.range.latest + self.period),
            LifespanStage::Narrowing(replay) => replay.due(),
            LifespanStage::Over { .. } => None,
        }
    }

    fn visit(&mut self, found: Digest) {
        self.stage = match &mut self.stage {
            LifespanStage::Beginning => LifespanStage::Confirming(found),
            LifespanStage::Confirming(expected) if *expected == found => {
                LifespanStage::Narrowing(Replay::of_the_first(LIKELY, self.range, self.period))
            }
            LifespanStage::Confirming(_) => LifespanStage::Over { settled_at: None },
            LifespanStage::Narrowing(replay) => match (replay.visit(found), replay.onset) {
                (false, _) => return,
                (true, onset) if onset.is_exact() => {
                    LifespanStage::Over { settled_at: Some(onset.latest) }
                }
                // No engine's stride is taken, so that every engine tries the same generations.
                (true, onset) => {
                    LifespanStage::Narrowing(Replay::spread_over(onset, self.period, 1))
                }
            },
            LifespanStage::Over { .. } => return,
        };
    }
}

impl Inquiry for Lifespan {
    fn advance(&mut self, life: &mut Simulation, slice: Duration) -> Result<()> {
        let Some(due) = self.due() else { return Ok(()) };
        if life.replay_toward(due, &self.origin, slice)? {
            self.visit(texture(&life.cells()?, life.universe()));
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.stage = LifespanStage::Beginning;
    }

    fn is_over(&self) -> bool {
        self.due().is_none()
    }
}
