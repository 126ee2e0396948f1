//! Work that is done on a copy of a run, while the run itself stands still.

use std::time::Duration;

use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::simulation::{SLICE, Simulation};

/// A question that is answered by stepping or replaying a simulation.
pub(super) trait Probe {
    /// Works on `life` for about `slice`. At first `life` is at the same generation as the run.
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()>;

    /// Prepares to begin again on another `life`, at the run's generation.
    fn restart(&mut self) {}

    fn is_over(&self) -> bool;

    /// Whether the run is to take the generation at which the probe has ended.
    fn moves_the_run(&self) -> bool {
        false
    }
}

/// A probe, and the copy that it works on.
pub(super) struct RunningProbe<P> {
    pub probe: P,
    fork: Option<Simulation>,
}

impl<P: Probe> RunningProbe<P> {
    pub fn new(probe: P) -> Box<Self> {
        Box::new(Self { probe, fork: None })
    }

    /// Works for about `slice`, and says whether the probe is over. With no memory for a copy, it
    /// borrows the run's own engine, and does not return until the probe is over or cancelled.
    pub fn advance(
        &mut self,
        run: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
        canceller: &Canceller,
    ) -> Result<bool> {
        match self.advance_on_fork(run, timeline, slice) {
            Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => {
                self.fork = None;
                self.probe.restart();
                run.lend(&timeline.origin.clone(), |borrowed| {
                    while !canceller.is_cancelled() && !self.probe.is_over() {
                        self.probe.advance(borrowed, timeline, SLICE)?;
                    }
                    Ok(self.probe.moves_the_run())
                })?;
            }
            advanced => advanced?,
        }
        if let Some(fork) = self.fork.take_if(|_| self.probe.moves_the_run()) {
            run.adopt(fork)?;
        }
        Ok(self.probe.is_over())
    }

    fn advance_on_fork(
        &mut self,
        run: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        let fork = match &mut self.fork {
            Some(fork) => fork,
            None => self.fork.insert(run.fork()?),
        };
        self.probe.advance(fork, timeline, slice)
    }
}
