//! The 32×32 bits at the bottom of the tree.

use crate::life::{Rect, brick_mask};

/// One bit plane of a leaf: 32 rows of 32 bits, with bit 0 at the west.
///
/// The rows are interleaved for SIMD. Row `8 * lane + line` is stored at `lines[line][lane]`, so
/// when each line is a vector, the rows above and below it are simply the neighbouring vectors.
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

    /// All the bits in storage order, for hashing and comparing.
    #[inline(always)]
    pub fn words(&self) -> [u64; 16] {
        bytemuck::cast(*self)
    }

    #[inline(always)]
    pub fn population(&self) -> u64 {
        self.words().iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// A leaf with the bits of `rect` set. `rect` is relative to the leaf's corner.
    pub fn filled(rect: Rect) -> Self {
        let (bits, rows) = (brick_mask(0, &rect.columns()), rect.rows());
        Self::from_rows(|y| if rows.contains(&(y as i64)) { bits } else { 0 })
    }

    /// Applies `combine` to each pair of corresponding rows.
    pub fn combined(&self, other: &Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self::from_rows(|y| combine(self.row(y), other.row(y)))
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        self.combined(other, |one, other| one | other)
    }

    /// The 32×32 bits whose corner is at (`x`, `y`) in a 2×2 block of leaves.
    pub fn cut_from([nw, ne, sw, se]: [&Self; 4], x: usize, y: usize) -> Self {
        Self::from_rows(|row| {
            let (west, east) = if y + row < Self::SIDE { (nw, ne) } else { (sw, se) };
            let row = (y + row) % Self::SIDE;
            ((u64::from(west.row(row)) | u64::from(east.row(row)) << 32) >> x) as u32
        })
    }
}
