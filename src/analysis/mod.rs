//! Says what a pattern is, or what becomes of it.
//!
//! [`identify`] is the way in, and gives an [`Identity`]. In endless space an [`Analyser`] runs the
//! pattern until it repeats, settles or grows regularly; the soup search uses that too, for the
//! soups that its fast engines give up. A finite grid is run until it repeats, and `pieces` then
//! counts its objects. `statistics` measures whatever repeats from the start: its heat, its apgcode
//! and so on.

mod analyser;
mod identify;
mod identity;
mod pieces;
mod statistics;

pub(crate) use analyser::{Analyser, Budget, Classification};
pub(crate) use identify::identify_with_ash;
pub use identify::{IdentifyOptions, identify};
pub use identity::{Identity, Kind};
