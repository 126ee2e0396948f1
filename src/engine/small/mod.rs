//! Small grids, each run to its end by itself with none of the tiled engine's bookkeeping. A sweep has thousands.
//!
//! A GPU can give them a head start, in `engine/gpu/herd.rs`. The CPU always finishes them.

mod cycle;
mod grid;

pub(super) use cycle::STRIDE;
pub(crate) use cycle::{HeadStart, SmallEnding};
pub(crate) use grid::{SmallGrid, SmallWorld};
