//! Stop conditions: running until a pattern is still, periodic or settled.
//!
//! A [`StopDriver`] steps a simulation toward a limit or an [`Until`], and ends with an [`Outcome`].
//! It cannot afford to look at every cell of every generation, so it works in two stages.
//!
//! **While the run goes on,** it only gathers hints, in a `Detector`:
//! - The `Sampler` counts and hashes some generations. Two equal hashes show that the run is in a cycle.
//! - Under [`Until::Settled`], `SteadyPopulation` notices when the population has become periodic.
//!   That, or reaching a certain age, is the cue to try the proof in [`crate::settling`]. If the proof
//!   foresees a distant collision, the run jumps there.
//!
//! **Once a hint needs following up,** the run stands still while a *probe* works on a copy of it:
//! - `PeriodFinder` finds a cycle's least period and first generation.
//! - [`LifespanFinder`] finds the generation at which a pattern settled.
//! - `FinalCheck` finds a cycle that has closed by the end of the run, but between two samples.
//!
//! Probes reach earlier generations through the [`Timeline`], which replays the run from its start.
//! Under a History or Super rule, all of this watches a `LiveCopy`, which has no marks.

mod detector;
mod driver;
mod final_check;
mod lifespan;
mod live_copy;
mod onset;
mod outcome;
mod period;
mod population;
mod probe;
mod sampler;
mod timeline;

pub(crate) use driver::{Attendance, SavedStopState, StopDriver};
pub(crate) use lifespan::LifespanFinder;
pub(crate) use outcome::Stop;
pub use outcome::{Fate, Outcome, Until};
pub(crate) use timeline::{SHORTEST_JUMP, Timeline};
