//! What Life is: cells, rules and universes. No files and no wgpu.

mod cells;
mod census;
mod density;
mod geometry;
mod grid;
mod mix;
mod pattern;
pub(crate) mod rule;
mod soup;
mod universe;

pub use cells::Cells;
pub(crate) use cells::{BRICK, Segment, Span, brick_mask};
pub(crate) use census::Tally;
pub use census::{Census, Digest};
pub(crate) use density::{Blocks, DensityMap};
pub use geometry::{Rect, Size};
pub use grid::Grid;
pub use pattern::Pattern;
pub use rule::Rule;
pub(crate) use soup::Soup;
pub(crate) use universe::{Edges, FiniteGrid, Pair};
pub use universe::{Topology, Universe};

pub use crate::point::Point;
