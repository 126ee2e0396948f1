//! Golly's macrocell format: a quadtree in which equal squares are written once.
//!
//! With two states a leaf is a picture of 8×8 cells. With more, it is a node of level 1 whose four
//! numbers are states. The root is centred so that its south-east quarter starts at (0, 1).

mod growing;
mod item;
mod reading;
mod writing;

pub(super) use reading::read;
pub(super) use writing::write;
