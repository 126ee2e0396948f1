//! The data model of Life: cells, rules and universes. Nothing here touches files or the GPU.
//!
//! - [`Cells`] is a sparse set of cells at one bit each. Files and engines exchange cells in this
//!   form, or as a HashLife quadtree from [`tree`].
//! - [`Rule`] says how a cell's next state follows from its neighbourhood.
//! - [`Universe`] is the space that the cells occupy: the infinite plane, a torus and so on.
//! - [`Pattern`] is what a file holds: cells, and perhaps a rule, a universe and comments.
//!
//! The other types summarise cells without listing them. A [`Census`] holds the population, the
//! bounding box and a [`Digest`]; a [`DensityMap`] holds the counts from which a picture is drawn;
//! and a [`Series`] holds the population over time.
//!
//! Two terms describe how cells are packed. A *brick* is 32 adjacent cells of one row, starting at
//! a multiple of 32. A *bit plane* is one bit of every cell's state, so a brick takes one `u32` for
//! each bit plane, and a two-state rule needs only one.

mod bitmap;
mod brick;
mod cells;
mod census;
mod colour_sums;
mod density;
mod draws;
mod geometry;
mod grid;
mod mix;
mod pattern;
pub(crate) mod rule;
mod series;
mod soup;
pub(crate) mod tree;
mod turn;
mod universe;

pub(crate) use bitmap::Bitmap;
pub(crate) use brick::{BRICK, brick_mask, occupied_bits};
pub use cells::Cells;
pub(crate) use cells::{CellRun, Span};
pub(crate) use census::CensusKind;
pub use census::{Census, Digest};
pub(crate) use colour_sums::{ColourSum, StateColours};
pub(crate) use density::{BlockColours, Blocks, DensityMap};
pub(crate) use draws::{CellDraws, Draws, ROW_TAG, RowMap};
pub use geometry::{Rect, Size};
pub use grid::Grid;
pub(crate) use mix::MIX_CONSTANT;
pub use pattern::Pattern;
pub use rule::Rule;
pub(crate) use series::{BirthsDeaths, Sample, Series};
pub(crate) use soup::Soup;
pub(crate) use turn::Turn;
pub(crate) use universe::{EdgePair, Edges, FiniteGrid};
pub use universe::{Topology, Universe};

pub use crate::point::Point;
