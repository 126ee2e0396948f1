//! Advances a bare engine by a number of generations, blocking whenever the engine asks to wait.
//!
//! Clusters, self-tests and speed tests use this, as they have no `Simulation` to drive the engine.

use std::time::Duration;

use super::{Advance, Engine};
use crate::error::{Error, Result};

/// The work to submit at a time. It is short so that a cluster can poll MPI often enough.
const EFFORT: Duration = Duration::from_millis(20);

/// A step that is being submitted to an engine.
pub(super) struct Step {
    /// The generations still to submit.
    pub left: u64,
    /// The cell updates submitted so far.
    pub updates: u128,
    /// Whether some of the time went in compiling a kernel.
    pub has_compiled: bool,
    /// Whether the engine refused to step because its GPU failed a self-test.
    is_distrusted: bool,
}

impl Step {
    pub fn of(generations: u64) -> Self {
        Self { left: generations, updates: 0, has_compiled: false, is_distrusted: false }
    }

    /// Submits some of the generations, or waits until the engine can accept more.
    pub fn submit_some(&mut self, engine: &mut dyn Engine) -> Result<()> {
        match engine.advance(self.left, EFFORT)? {
            Advance::By { generations, updates } => {
                self.left -= generations;
                self.updates += updates;
                Ok(())
            }
            Advance::Blocked(room) => room.wait(),
            Advance::Compiling(compiled) => {
                self.has_compiled = true;
                compiled.wait()
            }
            Advance::Distrusted(why) => {
                self.is_distrusted = true;
                Err(Error::device(why))
            }
        }
    }

    /// Submits all the remaining generations, and calls `poll` before each submission.
    pub fn finish(&mut self, engine: &mut dyn Engine, poll: &mut dyn FnMut()) -> Result<()> {
        while self.left > 0 {
            poll();
            self.submit_some(engine)?;
        }
        Ok(())
    }

    /// Submits `generations` to the engine. Returns `false` if its GPU failed a self-test.
    pub fn is_taken(engine: &mut dyn Engine, generations: u64) -> Result<bool> {
        let mut step = Self::of(generations);
        match step.finish(engine, &mut || {}) {
            Err(_) if step.is_distrusted => Ok(false),
            taken => taken.map(|()| true),
        }
    }
}
