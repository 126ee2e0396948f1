//! Work on a copy of a run's cells, while the run itself stands still.

use std::time::Duration;

use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::simulation::{SLICE, Setup, Simulation};

pub(super) trait Inquiry {
    /// Takes `life` on for about `slice`. At first it stands where the run does.
    fn advance(&mut self, life: &mut Simulation, slice: Duration) -> Result<()>;

    /// Forgets what it has done, since it is to begin again on other cells.
    fn restart(&mut self);

    fn is_over(&self) -> bool;

    /// Whether the run is to be left where the inquiry ended.
    fn moves_the_run(&self) -> bool {
        false
    }
}

/// An inquiry with its copy.
pub(super) struct Aside<I> {
    pub inquiry: I,
    fork: Option<Simulation>,
}

impl<I: Inquiry> Aside<I> {
    pub fn new(inquiry: I) -> Box<Self> {
        Box::new(Self { inquiry, fork: None })
    }

    /// Works for about `slice`, and says whether the inquiry is over. With no memory for a fork, it
    /// borrows the run's engine until it is over or cancelled. The run's cells follow from `origin`.
    pub fn advance(
        &mut self,
        run: &mut Simulation,
        origin: &Setup,
        slice: Duration,
        canceller: &Canceller,
    ) -> Result<bool> {
        match self.advance_on_fork(run, slice) {
            Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => {
                self.fork = None;
                self.inquiry.restart();
                run.lend(origin, |borrowed| {
                    while !canceller.is_cancelled() && !self.inquiry.is_over() {
                        self.inquiry.advance(borrowed, SLICE)?;
                    }
                    Ok(self.inquiry.moves_the_run())
                })?;
            }
            advanced => advanced?,
        }
        if let Some(fork) = self.fork.take_if(|_| self.inquiry.moves_the_run()) {
            run.adopt(fork)?;
        }
        Ok(self.inquiry.is_over())
    }

    fn advance_on_fork(&mut self, run: &mut Simulation, slice: Duration) -> Result<()> {
        let fork = match &mut self.fork {
            Some(fork) => fork,
            None => self.fork.insert(run.fork()?),
        };
        self.inquiry.advance(fork, slice)
    }
}
