//! Finds the generation at which a pattern settled: the first whose cells are those of its final
//! ash, run backward.
//!
//! Known populations rule out most generations. The cells then have to be compared, since the
//! last reaction may pass through a shape that only has as many cells as what it becomes.

use std::sync::Arc;
use std::time::Duration;

use super::onset::OnsetSearch;
use super::probe::Probe;
use super::timeline::Timeline;
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::settling::Ash;
use crate::simulation::{SLICE, Simulation};

pub(crate) struct LifespanFinder {
    pub(super) ash: Arc<Ash>,
    pub(super) search: OnsetSearch,
}

impl LifespanFinder {
    /// `ash` has settled. `populations` are some generations with their populations, in order.
    pub fn new(
        ash: Arc<Ash>,
        timeline: &Timeline,
        populations: impl DoubleEndedIterator<Item = (u64, u64)>,
    ) -> Self {
        let last_mismatch =
            populations.rev().find(|&(generation, count)| ash.population_at(generation) != count);
        let earliest = last_mismatch.map_or(timeline.first(), |(generation, _)| generation + 1);
        Self { search: OnsetSearch::new(earliest, ash.generation(), true), ash }
    }

    /// Does it all at once, on `copy`, which is any generation of the timeline. It gives `None` if
    /// it is cancelled.
    pub fn find(
        mut self,
        timeline: &mut Timeline,
        copy: &mut Simulation,
        canceller: &Canceller,
    ) -> Result<Option<u64>> {
        while !self.is_over() && !canceller.is_cancelled() {
            self.advance(copy, timeline, SLICE)?;
        }
        Ok(self.search.answer())
    }
}

impl Probe for LifespanFinder {
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        if let Some(generation) = self.search.next_candidate()
            && timeline.seek(life, generation, slice)?
        {
            let has_settled = life.population()? == self.ash.population_at(generation)
                && life.cells()? == self.ash.cells_at(generation);
            self.search.visit(life, timeline)?;
            self.search.record(generation, has_settled);
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.search.answer().is_some()
    }
}
