//! Stop conditions under a History or Super rule, which look at the live cells only.
//!
//! A glider's trail grows for ever, so the marked cells never repeat. The conditions therefore watch a
//! second simulation that has no marks, and the real one follows it generation by generation.

use std::time::Duration;

use super::outcome::{Fate, Stop};
use super::probe::{Probe, RunningProbe};
use super::timeline::Timeline;
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::simulation::Simulation;
use crate::simulation::unmarked::{BOUNDARY, Unmarked};

pub(super) struct LiveCopy {
    pub simulation: Simulation,
    /// The state of boundary cells in the copy, if it has any.
    pub boundary: Option<u8>,
    /// Why the copy has stopped. The marked run may not have reached it yet.
    stop: Option<Stop>,
    /// The marked run's past.
    timeline: Timeline,
    going_back: Option<Box<RunningProbe<ReplayToGeneration>>>,
    canceller: Canceller,
}

impl LiveCopy {
    pub fn of(run: &mut Simulation, canceller: &Canceller) -> Result<Box<Self>> {
        let origin = run.replayable()?;
        let unmarked = Unmarked::of(&origin, &run.switching.options)?;
        let mut simulation = Simulation::on_cluster(
            unmarked.start.clone(),
            &run.switching.options,
            &run.switching.cluster,
        )?;
        if run.generation() > origin.generation.saturated() {
            simulation
                .rewind(&unmarked.later(&run.replayable_from_here()?, &run.switching.options)?)?;
        }
        Ok(Box::new(Self {
            simulation,
            boundary: unmarked.has_boundary.then_some(BOUNDARY),
            stop: None,
            timeline: Timeline::new(origin, canceller.clone()),
            going_back: None,
            canceller: canceller.clone(),
        }))
    }

    /// Whether it is the copy's turn to be watched and stepped.
    pub fn is_due(&self, run: &Simulation) -> bool {
        self.stop.is_none() && run.generation() >= self.simulation.generation()
    }

    pub fn is_going_back(&self) -> bool {
        self.going_back.is_some()
    }

    pub fn note_stop(&mut self, mut stop: Stop) -> Result<()> {
        if let Stop::Found(outcome) = &mut stop
            && outcome.fate == Fate::Still
            && self.boundary.is_some()
            && self.simulation.cells()?.iter().all(|(_, state)| state == BOUNDARY)
        {
            outcome.fate = Fate::Extinct;
        }
        self.stop = Some(stop);
        Ok(())
    }

    /// Works for about `slice` to bring `run` level with the copy, but not past `target`. Once both
    /// are where the copy has stopped, it says why.
    pub fn lead(
        &mut self,
        run: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        run.switching.notices.extend(self.simulation.take_notices());
        let generation = self.simulation.generation();
        if run.generation() < generation {
            return run.advance(generation.min(target), slice).map(|()| None);
        }
        if run.generation() > generation && self.stop.is_some() {
            let probe = || RunningProbe::new(ReplayToGeneration { generation, is_there: false });
            let going_back = self.going_back.get_or_insert_with(probe);
            if !going_back.advance(run, &mut self.timeline, slice, &self.canceller)? {
                return Ok(None);
            }
            self.going_back = None;
        }
        Ok(self.stop.take())
    }
}

/// Replays the marked run to an earlier generation, since the marks tell one period from the next.
struct ReplayToGeneration {
    generation: u64,
    is_there: bool,
}

impl Probe for ReplayToGeneration {
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        self.is_there = timeline.seek(life, self.generation, slice)?;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_there
    }

    fn moves_the_run(&self) -> bool {
        self.is_there
    }
}
