//! Adam P. Goucher's StreamLife, for B3/S23 on the infinite plane.
//!
//! Where two streams of gliders pass each other, HashLife meets every glider of one beside every
//! glider of the other. So whatever lies in the lanes of the northbound one is kept in a tree of its own.
//! Wherever the `motion` of the two trees proves that they cannot touch, the `weaver` only moves
//! them. That costs several times as much elsewhere, so the `scout` must first find such streams, and
//! a step must pass a trial (`choice`).

mod choice;
mod motion;
mod parted;
mod scout;
mod weaver;

pub(crate) use choice::Streaming;
pub(super) use choice::{Streams, TimedStep};
pub(super) use parted::Parted;
pub(super) use weaver::{Weave, Weaver};
