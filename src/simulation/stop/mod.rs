//! Stop conditions: running until a pattern is still, periodic or settled.
//!
//! A [`StopDriver`] steps a simulation toward its [`Goal`], and ends with an [`Outcome`]. It cannot
//! afford to look at every cell of every generation, so it works in two stages.
//!
//! **While the run goes on,** a `Detector` only gathers hints, from the generations that the
//! `Sampler` counts and hashes:
//! - Two equal hashes show that the run is in a cycle.
//! - A population that keeps to a few values is the cue to try the proof in [`crate::settling`]. If
//!   the proof foresees a distant collision, the run jumps there.
//!
//! **Once a hint needs following up,** the run stands still while a *probe* works on a copy of it:
//! - `PeriodFinder` finds a cycle's least period and first generation.
//! - [`LifespanFinder`] finds the generation at which a pattern settled.
//! - `FinalCheck` finds a cycle that has closed by the end of the run, but between two samples.
//!
//! Probes reach earlier generations through the [`Timeline`], which replays parts of the run.
//! Under a History or Super rule, all of this watches a `LiveCopy`, which has no marks.

mod detector;
mod driver;
mod final_check;
mod lifespan;
mod live_copy;
mod onset;
mod outcome;
mod period;
mod probe;
mod run_until;
mod timeline;

pub(crate) use detector::SavedStopState;
pub(crate) use driver::StopDriver;
pub(crate) use lifespan::LifespanFinder;
pub use outcome::{Fate, Outcome, Until};
pub(crate) use outcome::{Goal, Stop};
pub(crate) use timeline::{SHORTEST_JUMP, Timeline};
