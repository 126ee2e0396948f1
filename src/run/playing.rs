//! A run for a web page, which only plays: it has no files, records or verification.
//!
//! `Run::interactive` with no options would do the same. This way a page does not download the code
//! behind those options.

use std::time::Duration;

use super::{Run, State};
use crate::engine::Options;
use crate::error::Result;
use crate::generation::Generation;
use crate::platform::cancel::Canceller;
use crate::platform::clock::Instant;
use crate::simulation::stop::{Goal, Stop, StopDriver};
use crate::simulation::{ResolvedStart, Simulation};

impl Run {
    pub(crate) fn only_playing(start: ResolvedStart, engine: &Options) -> Result<Self> {
        let simulation = Simulation::from_resolved(start, engine)?;
        let (now, canceller) = (simulation.generation(), Canceller::default());
        Ok(Self {
            simulation,
            stop_driver: StopDriver::new(Goal::new(None, None, true), canceller.clone()),
            limit: None,
            population_limit: None,
            verifier: None,
            records: Default::default(),
            checkpoints: None,
            stills: Vec::new(),
            locks: Vec::new(),
            picture: Default::default(),
            canceller,
            notices: Vec::new(),
            first: now,
            started: Instant::now(),
            left_at: now,
            state: State::Going,
        })
    }

    /// Steps toward `target` for about `slice`. A page sets no stop condition.
    pub(super) fn play_toward(
        &mut self,
        target: Generation,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        let now = self.simulation.now();
        let target = self.limit.clone().map_or(target.clone(), |limit| limit.min(target));
        self.simulation.forget_populations_before(self.records.population_due());
        if now < target {
            self.simulation.advance(target, slice)?;
        }
        Ok((self.limit == Some(now)).then_some(Stop::Limit))
    }
}
