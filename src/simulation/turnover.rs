//! The births and the deaths of one generation.

use super::{SLICE, Simulation, TurnoverWatch};
use crate::error::Result;
use crate::life::Turnover;

impl Simulation {
    /// Has the step to this later generation counted, in place of any other.
    pub(crate) fn watch_turnover(&mut self, generation: Option<u64>) {
        self.turnover = generation.map(|generation| TurnoverWatch { generation, found: None });
    }

    /// Of the current generation, if it was watched.
    pub(crate) fn turnover(&self) -> Option<Turnover> {
        self.turnover.filter(|watch| watch.generation == self.generation)?.found
    }

    /// One generation on one engine, which still has the one before.
    pub(super) fn step_and_count_turnover(&mut self) -> Result<()> {
        let (generation, before) = (self.generation + 1, self.population()?);
        let copy = (!self.built.engine.counts_survivors()).then(|| self.cells()).transpose()?;
        let engine = self.built.kind;
        while self.generation < generation {
            self.advance_once(1, SLICE)?;
            if engine != self.built.kind {
                // It has left a GPU that it could not trust, and begins again.
                return Ok(());
            }
        }
        let survivors = match copy {
            Some(copy) => before - copy.without(&self.cells()?).population(),
            None => {
                let counted = self.built.engine.survivors(self.setup.universe.rect())?;
                self.wait_for(counted)?
            }
        };
        let turnover =
            Turnover { births: self.population()? - survivors, deaths: before - survivors };
        self.turnover = Some(TurnoverWatch { generation, found: Some(turnover) });
        Ok(())
    }
}
