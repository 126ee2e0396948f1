//! Adam P. Goucher's StreamLife: a shortcut for streams of gliders that pass each other.
//!
//! # The problem
//!
//! Self-constructing patterns, such as a linear propagator, keep their instructions in long streams
//! of gliders that fly back and forth. HashLife handles one stream well, since each piece of it
//! comes up again and again. But where two streams pass in opposite directions, one node holds a
//! piece of each. With n pieces in a stream there are n² such nodes, and hardly any is met twice.
//!
//! # The method
//!
//! A *lane* is one diagonal line of cells, and a glider stays within a few neighbouring lanes. The
//! pattern is kept as a [`StreamPair`] of two trees: the cells in the lanes of the northbound stream,
//! and all the rest. `pair_step` runs the HashLife recursion on pairs of nodes, with one
//! addition. For each node `gliding` caches a `Motion`, which says whether all its cells simply glide, and
//! in which lanes. If both nodes of a pair glide in lanes too far apart to touch, each is just moved,
//! and the recursion ends there. Otherwise it goes on down to small nodes, where the pair is merged,
//! advanced by plain HashLife and split again, which `splitting` does.
//!
//! The answer never depends on how the cells are split, because a shortcut is taken only where the
//! motions prove it right. A poor split only costs time.
//!
//! # When it is used
//!
//! Only under B3/S23 on the infinite plane. On most patterns it is several times
//! slower than plain HashLife. So [`StreamPolicy`] turns it on only when `detect` finds opposing
//! streams in samples of the pattern, and turns it off again if its first step is too slow.

mod detect;
mod gliding;
mod memo;
mod motion;
mod pair;
mod pair_step;
mod policy;
mod splitting;

pub(super) use motion::StreamSplit;
pub(super) use pair::StreamPair;
pub(super) use pair_step::advance as advance_pairs;
pub(crate) use policy::StreamLifeMode;
pub(super) use policy::{StreamPolicy, TimedStep};
