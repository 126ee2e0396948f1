//! Stepping an engine with no simulation around it, for those who may wait.

use std::time::Duration;

use super::{Advance, Engine};
use crate::error::{Error, Result};

/// Short enough for a cluster to give MPI its turns.
const EFFORT: Duration = Duration::from_millis(20);

/// Generations on their way to an engine's device.
pub(super) struct Step {
    pub left: u64,
    pub updates: u128,
    /// Whether it has failed because the engine distrusts its device.
    pub is_distrusted: bool,
}

impl Step {
    pub fn of(generations: u64) -> Self {
        Self { left: generations, updates: 0, is_distrusted: false }
    }

    pub fn take_some(&mut self, engine: &mut dyn Engine) -> Result<()> {
        match engine.advance(self.left, EFFORT)? {
            Advance::By { generations, updates } => {
                self.left -= generations;
                self.updates += updates;
                Ok(())
            }
            Advance::Blocked(pending) | Advance::Compiling(pending) => pending.wait(),
            Advance::Distrusted(why) => {
                self.is_distrusted = true;
                Err(Error::Device(why))
            }
        }
    }

    /// Submits all that is left, and calls `poll` now and then.
    pub fn finish(&mut self, engine: &mut dyn Engine, poll: &mut dyn FnMut()) -> Result<()> {
        while self.left > 0 {
            poll();
            self.take_some(engine)?;
        }
        Ok(())
    }

    /// Whether the engine would take so many generations. It has then been given them.
    pub fn is_taken(engine: &mut dyn Engine, generations: u64) -> Result<bool> {
        let mut step = Self::of(generations);
        match step.finish(engine, &mut || {}) {
            Err(_) if step.is_distrusted => Ok(false),
            taken => taken.map(|()| true),
        }
    }
}
