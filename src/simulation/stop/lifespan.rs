//! Finds the generation at which a pattern settled: the first whose cells are those of its final
//! ash, run backward.
//!
//! The recorded populations rule out most generations. The cells then have to be compared, since the
//! last reaction may pass through a shape that only has as many cells as what it becomes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::onset::Onset;
use super::probe::Probe;
use super::sampler::Sample;
use super::timeline::Timeline;
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::settling::Ash;
use crate::simulation::{SLICE, Simulation};

/// The cells nearly always settle within so many generations of the population.
const LIKELY: u64 = 8;
/// Otherwise each replay tries so many generations, spread over the range that is left.
const FAN_OUT: u64 = 32;

pub(crate) struct LifespanFinder {
    pub(super) ash: Arc<Ash>,
    range: Onset,
    /// The generations that this replay is still to try, in order.
    candidates: VecDeque<u64>,
}

impl LifespanFinder {
    /// `ash` has settled. `samples` may tell of generations that the timeline has no population for.
    pub(super) fn new(ash: Arc<Ash>, timeline: &Timeline, samples: &[Sample]) -> Self {
        let differs = |&(generation, count): &(u64, u64)| ash.population_at(generation) != count;
        let sampled = samples.iter().rev().map(|sample| (sample.generation, sample.population));
        let mismatches = [timeline.populations_backward().find(differs), { sampled }.find(differs)];
        let after_last =
            mismatches.into_iter().flatten().map(|(generation, _)| generation + 1).max();
        let earliest = after_last.unwrap_or(timeline.origin.generation.saturated());
        let range = Onset { earliest, latest: ash.generation() };
        Self { ash, range, candidates: (earliest..range.latest).take(LIKELY as usize).collect() }
    }

    /// Does it all at once, on `copy`, which is any generation of the timeline. It gives `None` if
    /// it is cancelled.
    pub fn find(
        ash: Arc<Ash>,
        timeline: &mut Timeline,
        copy: &mut Simulation,
        canceller: &Canceller,
    ) -> Result<Option<u64>> {
        let mut finder = Self::new(ash, timeline, &[]);
        while !finder.is_over() && !canceller.is_cancelled() {
            finder.advance(copy, timeline, SLICE)?;
        }
        Ok(finder.is_over().then(|| finder.lifespan()))
    }

    /// The answer, once the probe is over.
    pub(super) fn lifespan(&self) -> u64 {
        self.range.latest
    }
}

impl Probe for LifespanFinder {
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        let Some(&generation) = self.candidates.front() else { return Ok(()) };
        if !timeline.seek(life, generation, slice)? {
            return Ok(());
        }
        if life.cells()? == self.ash.cells_at(generation) {
            self.range.latest = generation;
            self.candidates.clear();
        } else {
            self.range.earliest = generation + 1;
            self.candidates.pop_front();
        }
        if self.candidates.is_empty() && !self.range.is_exact() {
            let Onset { earliest, latest } = self.range;
            let step = (latest - earliest).div_ceil(FAN_OUT);
            self.candidates = (0..FAN_OUT).map(|index| earliest + index * step).collect();
            self.candidates.retain(|&generation| generation < latest);
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.range.is_exact()
    }
}
