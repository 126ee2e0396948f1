//! What Life is: cells, rules and universes. No files and no wgpu.

mod bitmap;
mod brick;
mod cells;
mod census;
mod density;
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
pub(crate) use brick::{BRICK, brick_mask};
pub use cells::Cells;
pub(crate) use cells::{Segment, Span};
pub(crate) use census::Tally;
pub use census::{Census, Digest};
pub(crate) use density::{Blocks, DensityMap};
pub use geometry::{Rect, Size};
pub use grid::Grid;
pub use pattern::Pattern;
pub use rule::Rule;
pub(crate) use series::{BirthsDeaths, Sample, Series};
pub(crate) use soup::Soup;
pub(crate) use turn::Turn;
pub(crate) use universe::{Edges, FiniteGrid, Pair};
pub use universe::{Topology, Universe};

pub use crate::point::Point;
