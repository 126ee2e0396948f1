//! The smallest square of a tree.

use std::ops::Range;

use crate::life::{Rect, brick_mask};

/// 32 rows of one brick each. Row `8 * lane + line` is `lines[line][lane]`, so that in a vector
/// kernel the row above is the same lane of the line before.
#[derive(Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Leaf {
    pub lines: [[u32; 4]; 8],
}

impl Leaf {
    pub const LEVEL: u32 = 5;
    pub const SIDE: usize = 32;

    #[inline(always)]
    pub fn row(&self, y: usize) -> u32 {
        self.lines[y % 8][y / 8]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u32 {
        &mut self.lines[y % 8][y / 8]
    }

    #[inline(always)]
    pub fn from_rows(mut row: impl FnMut(usize) -> u32) -> Self {
        Self { lines: std::array::from_fn(|line| std::array::from_fn(|lane| row(8 * lane + line))) }
    }

    #[inline(always)]
    pub fn words(&self) -> [u64; 16] {
        bytemuck::cast(*self)
    }

    #[inline(always)]
    pub fn population(&self) -> u64 {
        self.words().iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The cells of `rect`, whose coordinates are the leaf's own.
    pub fn filled(rect: Rect) -> Self {
        let (bits, rows): (u32, Range<i64>) = (brick_mask(0, &rect.columns()), rect.rows());
        Self::from_rows(|y| if rows.contains(&(y as i64)) { bits } else { 0 })
    }

    pub fn combined(&self, other: &Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self::from_rows(|y| combine(self.row(y), other.row(y)))
    }

    /// The square whose corner is at `x` and `y` in the first of four that lie together.
    pub fn among([nw, ne, sw, se]: [&Self; 4], x: usize, y: usize) -> Self {
        Self::from_rows(|row| {
            let (west, east) = if y + row < Self::SIDE { (nw, ne) } else { (sw, se) };
            let row = (y + row) % Self::SIDE;
            ((u64::from(west.row(row)) | u64::from(east.row(row)) << 32) >> x) as u32
        })
    }
}
