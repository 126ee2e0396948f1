//! Counting the cells that are born and that die in one generation.

use super::{BirthsDeathsRequest, SLICE, Simulation};
use crate::error::Result;
use crate::life::BirthsDeaths;

impl Simulation {
    /// Asks for the births and deaths of a generation that is still to come. This replaces any
    /// earlier request.
    pub(crate) fn request_births_deaths(&mut self, generation: Option<u64>) {
        self.tracking.births_deaths =
            generation.map(|generation| BirthsDeathsRequest { generation, counts: None });
    }

    /// The births and deaths of the current generation, if they were requested in time.
    pub(crate) fn births_deaths(&self) -> Option<BirthsDeaths> {
        let request = self.tracking.births_deaths?;
        if request.generation == self.generation() { request.counts } else { None }
    }

    /// The requested generation, if it lies on the way to `target`.
    pub(super) fn births_deaths_due_by(&self, target: u64) -> Option<u64> {
        let due = self.tracking.births_deaths?.generation;
        (self.generation() < due && due <= target).then_some(due)
    }

    /// Advances exactly one generation, and counts the cells that survive it. The births and deaths
    /// follow from that and the two populations.
    pub(super) fn step_and_count_births_deaths(&mut self) -> Result<()> {
        let (generation, before) = (self.generation() + 1, self.population()?);
        let cells_before = if self.engine.counts_survivors() { None } else { Some(self.cells()?) };
        let kind = self.engine.kind;
        while self.generation() < generation {
            self.advance_once(&1.into(), SLICE)?;
            if kind != self.engine.kind {
                // A GPU failed its self-test. The next call starts again on the CPU.
                return Ok(());
            }
        }
        let survivors = match cells_before {
            Some(cells) => before - cells.without(&self.cells()?).population(),
            None => {
                let counted = self.engine.survivors(self.start.universe.rect())?;
                self.wait_for(counted)?
            }
        };
        let (births, deaths) = (self.population()? - survivors, before - survivors);
        let counts = Some(BirthsDeaths { births, deaths });
        self.tracking.births_deaths = Some(BirthsDeathsRequest { generation, counts });
        Ok(())
    }
}
