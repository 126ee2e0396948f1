//! What a run reports to its caller: progress, notices and a final summary.

use std::time::Duration;

use super::verify::Coverage;
use crate::error::Error;
use crate::simulation::Outcome;

/// How far a run has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The current generation. It goes back only when a run finds a cycle and returns to the
    /// generation at which the cycle first closed.
    pub generation: u64,
    /// The generation at which the run began, which is the checkpoint's if it went on from one.
    pub first: u64,
    /// The run's last generation, if it has a limit.
    pub last: Option<u64>,
    /// The cell updates that the engine has computed.
    pub updates: u128,
    /// The time since the run was made.
    pub elapsed: Duration,
    /// Whether the run is paused while a copy is stepped, to confirm a cycle or find where it
    /// began.
    pub is_searching: bool,
}

/// A message for the run's user.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// Something that the run decided to do, such as resuming a checkpoint.
    Note(String),
    /// A problem that does not stop the run, such as a format that cannot store the rule.
    Warning(String),
    /// A further error, besides the one that [`Run::finish`](crate::Run::finish) returns.
    Failure(Error),
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// What the stop condition found, if it was met.
    pub outcome: Option<Outcome>,
    /// What was compared with the reference, if it was verified to its end.
    pub verified: Option<Coverage>,
    /// Whether it was cancelled before its end.
    pub was_cancelled: bool,
    /// The mean density over the generations after [`RunOptions::average_from`](crate::RunOptions::average_from),
    /// if that was set and the run got past it.
    pub mean_density: Option<f64>,
}
