//! Saying what a pattern is, or what becomes of it.

mod destiny;
mod identify;
mod identity;
mod pieces;
mod vitals;

pub(crate) use destiny::{Destiny, Follower, Patience};
pub(crate) use identify::identify_setup;
pub use identify::{IdentifyOptions, identify};
pub use identity::{Identity, Kind};
