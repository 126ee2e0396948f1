//! What a run tells its caller.

use std::time::Duration;

use super::verify::Coverage;
use crate::error::Error;
use crate::simulation::Outcome;

/// How far a run has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The current generation. It only rises, until the last slice of a run that finds a cycle:
    /// that leaves the generation at which the cycle first closed.
    pub generation: u64,
    /// The generation at which the run began, which is the checkpoint's if it went on from one.
    pub first: u64,
    /// The generation past which it will not go, if it has a limit.
    pub last: Option<u64>,
    /// The cell updates that the engine has computed.
    pub updates: u128,
    /// The time since the run was made.
    pub elapsed: Duration,
    /// Whether it stands still, because a copy is being stepped to find whether there is a cycle,
    /// and where it began.
    pub is_searching: bool,
}

/// Something for a run's user to read.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// A thing that the run chose to do, such as going on from a checkpoint.
    Note(String),
    /// A file holds less than its name promises.
    Warning(String),
    /// One of several failures. The last is the run's own error.
    Failure(Error),
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// What it found, if its condition was met.
    pub outcome: Option<Outcome>,
    /// What was compared with the reference, if it was verified to its end.
    pub verified: Option<Coverage>,
    /// Whether it was cancelled before its end.
    pub was_cancelled: bool,
}
