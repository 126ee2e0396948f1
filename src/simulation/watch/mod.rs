//! Stop conditions.
//!
//! `repeats` notices that the cells have come round, `last_check` finds at the end what that has missed,
//! and `search` then finds the cycle's period and first generation. `settling` follows the
//! population, `voyage` sees whether it stays settled, and `lifespan` finds when the cells did. Those
//! four that work on a copy are each an `inquiry`. `course` steps a simulation under their eyes.

mod course;
mod escape;
mod inquiry;
mod last_check;
mod lifespan;
mod outcome;
mod repeats;
mod replay;
mod search;
mod settling;
mod vigil;
mod voyage;

pub(crate) use course::{Attendance, Course, Stop, Watched};
pub use outcome::{Fate, Outcome, Until};
