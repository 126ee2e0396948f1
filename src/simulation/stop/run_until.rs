//! Stop conditions for users of the library.

use super::driver::StopDriver;
use super::outcome::{Goal, Outcome, Until};
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::simulation::{SLICE, Simulation, generation_after};

impl Simulation {
    /// Runs until the condition holds, for at most `limit` more generations.
    ///
    /// It gives `None` if the limit came first. Without a limit, [`Until::Still`] stops on any
    /// cycle too, since it could never end, and a pattern that sends ships away for ever is an error
    /// unless [`Until::Settled`] was asked for. Afterwards the simulation stands a whole number of
    /// periods after [`Outcome::since`]. To find that, it replays part of the run on a copy.
    ///
    /// ```
    /// use lifewarp::{Fate, Pattern, Simulation, Start, Until};
    ///
    /// let mut life = Simulation::new(&Start::pattern(Pattern::named("diehard")?))?;
    /// let outcome = life.run_until(Until::Still, None)?.unwrap();
    /// assert_eq!((outcome.fate, outcome.since), (Fate::Extinct, 130));
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn run_until(&mut self, until: Until, limit: Option<u64>) -> Result<Option<Outcome>> {
        self.run_until_while(until, limit, || true)
    }

    /// Like [`Self::run_until`], but calls `goes_on` at least ten times a second, and returns
    /// `None` if that returns `false`.
    pub fn run_until_while(
        &mut self,
        until: Until,
        limit: Option<u64>,
        mut goes_on: impl FnMut() -> bool,
    ) -> Result<Option<Outcome>> {
        let limit = limit.map(|count| generation_after(self.generation(), count)).transpose()?;
        let mut driver =
            StopDriver::new(Goal::new(Some(until), limit, false), Canceller::default());
        loop {
            if let Some(stop) = driver.advance(self, u64::MAX, SLICE)? {
                return Ok(stop.outcome());
            } else if !goes_on() {
                return Ok(None);
            }
        }
    }
}
