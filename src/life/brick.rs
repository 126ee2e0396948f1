//! The unit in which cells are stored, transferred and hashed.
//!
//! A *brick* is 32 adjacent cells of one row, starting at a multiple of 32. Brick column `c` holds
//! the cells from x = 32c to 32c + 31. Each bit plane of a brick is one `u32`, with the leftmost
//! cell in the lowest bit.

use std::ops::Range;

/// The number of cells in a brick.
pub(crate) const BRICK: i64 = 32;

/// The cells of a brick that are not dead, given its bit planes.
#[inline(always)]
pub(crate) fn occupied_bits(planes: &[u32]) -> u32 {
    planes.iter().fold(0, |any, bits| any | bits)
}

/// A mask of the cells in brick column `column` whose x coordinates lie in `columns`.
#[inline]
pub(crate) fn brick_mask(column: i64, columns: &Range<i64>) -> u32 {
    let below = |x: i64| ((1u64 << x.saturating_sub(column * BRICK).clamp(0, BRICK)) - 1) as u32;
    below(columns.end) & !below(columns.start)
}
