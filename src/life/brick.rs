//! A *brick* is 32 cells side by side that start at a multiple of 32. With two states it is one
//! word, whose lowest bit is the leftmost cell. Cells travel, and are hashed, brick by brick.

use std::ops::Range;

/// The number of cells in a brick.
pub(crate) const BRICK: i64 = 32;

/// The bits of brick number `column` whose cells lie in `columns`.
#[inline]
pub(crate) fn brick_mask(column: i64, columns: &Range<i64>) -> u32 {
    let below = |x: i64| ((1u64 << x.saturating_sub(column * BRICK).clamp(0, BRICK)) - 1) as u32;
    below(columns.end) & !below(columns.start)
}
