//! The input of the base case, where the recursion ends and cells are computed directly.

use crate::life::tree::{Children, Leaf, NodeStore};
use crate::life::{Rect, brick_mask};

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

impl LeafJob<'_> {
    /// For each of the 64 rows, a bit for each cell that may live.
    pub fn row_masks(&self) -> [u64; 2 * Leaf::SIDE] {
        let Some(rect) = self.bounds else { return [u64::MAX; 2 * Leaf::SIDE] };
        let [west, east] = [0, 1].map(|leaf| u64::from(brick_mask(leaf, &rect.columns())));
        let bits = west | east << Leaf::SIDE;
        std::array::from_fn(|y| if rect.rows().contains(&(y as i64)) { bits } else { 0 })
    }
}
