//! Where a cell lies in a CPU tile.
//!
//! A row is `STRANDS` words of 64 bits. Position p of the row is bit `p / STRANDS` of word
//! `p % STRANDS`, so a cell's west and east neighbours are the same bit of the words beside it, and
//! only the first and the last word need a shift. The tile's cells start at position [`HALO`];
//! the positions before and after them are zero in storage, and the kernel fills them with the
//! neighbours' cells.
//!
//! A tile is stored strand by strand: word 0 of every row, then word 1 of every row, and so on. So a
//! vector of any width holds consecutive rows, and the rows above and below are one load away.

use std::ops::Range;

/// Cells of halo on each side, and so the most generations in a pass.
pub(super) const HALO: usize = 16;

/// The widest vector's rows. Tiles and bands are a multiple of this in height.
pub(super) const LINE: usize = 8;

/// The words in the widest row.
pub(super) const MOST_STRANDS: usize = 8;

/// The tallest tile. With its halo it takes 20 kB, which fits any first-level cache.
pub(super) const MOST_ROWS: usize = 256;

/// A tile, its halo, and slack for the last vectors, which run past the rows that matter.
pub(super) const SCRATCH_ROWS: usize = MOST_ROWS + 2 * HALO + 3 * LINE;

/// One layer of a tile and its halo.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Scratch<const STRANDS: usize>(pub [[u64; SCRATCH_ROWS]; STRANDS]);

// SAFETY: it holds only words, and a whole number of lines of them, so it has no padding.
unsafe impl<const STRANDS: usize> bytemuck::Zeroable for Scratch<STRANDS> {}
unsafe impl<const STRANDS: usize> bytemuck::Pod for Scratch<STRANDS> {}
const _: () = assert!(SCRATCH_ROWS.is_multiple_of(LINE));

/// The number of cells in a row of this many strands.
pub(super) const fn tile_width(strands: usize) -> usize {
    64 * strands - 2 * HALO
}

/// The bits of `strand` that hold these positions.
#[inline(always)]
pub(super) fn strand_mask<const STRANDS: usize>(strand: usize, positions: Range<usize>) -> u64 {
    let below = |position: usize| {
        ((1u128 << position.saturating_sub(strand).div_ceil(STRANDS).min(64)) - 1) as u64
    };
    below(positions.end) & !below(positions.start)
}

/// The same for each strand.
#[inline(always)]
pub(super) fn strand_masks<const STRANDS: usize>(positions: Range<usize>) -> [u64; STRANDS] {
    let mut masks = [0; STRANDS];
    for (strand, mask) in masks.iter_mut().enumerate() {
        *mask = strand_mask::<STRANDS>(strand, positions.clone());
    }
    masks
}

/// A row's cells in natural order, 64 to a word.
#[inline(always)]
pub(super) fn unpack<const STRANDS: usize>(row: [u64; STRANDS]) -> [u64; STRANDS] {
    let mut cells = row;
    for word in &mut cells {
        *word >>= HALO / STRANDS;
    }
    transpose_parts(&mut cells);
    for word in &mut cells {
        for &[low, high] in index_swaps::<STRANDS>() {
            *word = swap_index_bits(*word, low, high);
        }
    }
    cells
}

/// The inverse of [`unpack`].
#[inline(always)]
pub(super) fn pack<const STRANDS: usize>(cells: [u64; STRANDS]) -> [u64; STRANDS] {
    let mut row = cells;
    for word in &mut row {
        for &[low, high] in index_swaps::<STRANDS>().iter().rev() {
            *word = swap_index_bits(*word, low, high);
        }
    }
    transpose_parts(&mut row);
    for word in &mut row {
        *word <<= HALO / STRANDS;
    }
    row
}

/// Cuts each word into `STRANDS` parts, and swaps part i of word j with part j of word i.
#[inline(always)]
fn transpose_parts<const STRANDS: usize>(words: &mut [u64; STRANDS]) {
    for level in 0..STRANDS.ilog2() {
        let (apart, bits) = (1 << level, (64 / STRANDS) << level);
        for low in 0..STRANDS {
            if low & apart == 0 {
                let moved =
                    (words[low] >> bits ^ words[low + apart]) & without_index_bit(bits.ilog2());
                words[low] ^= moved << bits;
                words[low + apart] ^= moved;
            }
        }
    }
}

/// The swaps of a bit's index that turn `STRANDS` parts side by side into parts interleaved.
#[inline(always)]
const fn index_swaps<const STRANDS: usize>() -> &'static [[u32; 2]] {
    match STRANDS {
        4 => &[[0, 2], [0, 4], [1, 3], [1, 5]],
        8 => &[[0, 3], [1, 4], [2, 5]],
        _ => panic!("a row has 4 or 8 strands"),
    }
}

#[inline(always)]
const fn swap_index_bits(word: u64, low: u32, high: u32) -> u64 {
    let distance = (1 << high) - (1 << low);
    let moved = (word >> distance ^ word) & !without_index_bit(low) & without_index_bit(high);
    word ^ moved ^ moved << distance
}

/// The bits of a word whose index lacks this bit: 0x5555…, 0x3333… and so on.
#[inline(always)]
const fn without_index_bit(bit: u32) -> u64 {
    u64::MAX / ((1 << (1 << bit)) + 1)
}
