//! Golly's macrocell format, `.mc`: a quadtree in which each distinct node is written once.
//!
//! Each line is a node, numbered from 1, and the last is the root. A line such as `4 1 0 2 1` gives
//! a node's level and the numbers of its four children, where 0 is empty space. With two states, a
//! leaf is a picture of 8×8 cells. With more, it is a node of level 1 whose four numbers are
//! states. The root is centred so that its south-east child starts at (0, 1).

mod building;
mod item;
mod reading;
mod writing;

pub(super) use reading::read;
pub(super) use writing::write;
