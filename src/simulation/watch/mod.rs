//! Stop conditions.
//!
//! `repeats` notices that the cells have come round, and `search` then finds the cycle's period
//! and first generation on a fork. `settling` follows the population. `course` steps a simulation
//! under their eyes.

mod course;
mod outcome;
mod repeats;
mod search;
mod settling;

pub(crate) use course::{Attendance, Course, Stop};
pub use outcome::{Fate, Outcome, Until};
#[cfg(test)]
pub(super) use repeats::Fingerprint;
pub(crate) use settling::Settling;
