//! The input of the base case, where the recursion ends and cells are computed directly.

use crate::life::Rect;
use crate::life::tree::{Children, Leaf, NodeStore};

/// The level of the nodes that the base case advances: 2×2 leaves, or 64×64 cells.
pub(super) const BASE_LEVEL: u32 = Leaf::LEVEL + 1;
/// The generations in the full result of such a node.
pub(super) const BASE_GENERATIONS: u32 = 1 << (BASE_LEVEL - 2);

/// Asks for the leaf at the centre of four leaves, some generations later.
pub(super) struct LeafJob<'a> {
    pub store: &'a NodeStore,
    pub leaves: Children,
    /// At most [`BASE_GENERATIONS`].
    pub generations: u32,
    /// Where cells may live, relative to the first leaf's corner. `None` means everywhere.
    pub bounds: Option<Rect>,
}
