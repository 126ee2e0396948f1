//! Where a CPU tile keeps each cell.
//!
//! A row is `STRANDS` words of 64 bits, with its cells interleaved: position p is bit `p / STRANDS`
//! of word `p % STRANDS`. With four words:
//!
//! ```text
//! position  0  1  2  3  4  5  6  7  8 …
//! word      0  1  2  3  0  1  2  3  0 …
//! bit       0  0  0  0  1  1  1  1  2 …
//! ```
//!
//! A cell's west and east neighbours are thus the same bit of the adjacent words, and only the
//! first and last words need a shift. The tile's own cells start at position [`HALO`]. The
//! positions on both sides of them are the *halo*: zero in storage, and filled with the
//! neighbouring tiles' cells while the kernel works.
//!
//! A *strand* is the same word of every row, and a tile is stored strand by strand. So a vector of
//! any width holds consecutive rows, and loading it one word earlier or later gives the rows above
//! or below.

use std::ops::Range;

use super::vector::Vector;

/// The width of the halo on each side, which is also the most generations in a pass.
pub(super) const HALO: usize = 16;

/// The words in a cache line, and so the rows in the widest vector. A band has this many rows, and
/// a tile's height is a multiple of it.
pub(super) const LINE: usize = 8;

/// The words in a row of the widest tile.
pub(super) const MAX_STRANDS: usize = 8;

/// The height of the tallest tile. With its halo it takes 20 kB, which fits a first-level cache.
pub(super) const MAX_ROWS: usize = 256;

/// Rows for a tile, its halo, and the last vectors of a loop, which run past the rows that matter.
pub(super) const SCRATCH_ROWS: usize = MAX_ROWS + 2 * HALO + 3 * LINE;

/// The kernel's working copy of one bit plane of a tile and its halo, as `[strand][row]`.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Scratch<const STRANDS: usize>(pub [[u64; SCRATCH_ROWS]; STRANDS]);

// SAFETY: the only field is an array of `u64`, for which all zeros is a valid value.
unsafe impl<const STRANDS: usize> bytemuck::Zeroable for Scratch<STRANDS> {}
// SAFETY: any bits are a valid array of `u64`. The alignment adds no padding, because each strand
// is a whole number of 64-byte lines, as the assertion below checks.
unsafe impl<const STRANDS: usize> bytemuck::Pod for Scratch<STRANDS> {}
const _: () = assert!(SCRATCH_ROWS.is_multiple_of(LINE));

/// The width of a tile whose rows have this many words, not counting the halo.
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

/// [`strand_mask`] for every strand.
#[inline(always)]
pub(super) fn strand_masks<const STRANDS: usize>(positions: Range<usize>) -> [u64; STRANDS] {
    let mut masks = [0; STRANDS];
    for (strand, mask) in masks.iter_mut().enumerate() {
        *mask = strand_mask::<STRANDS>(strand, positions.clone());
    }
    masks
}

/// Undoes a row's interleaving and drops the halo, so that cell x is bit `x % 64` of word `x / 64`.
#[inline(always)]
pub(super) fn unpack<const STRANDS: usize>(row: [u64; STRANDS]) -> [u64; STRANDS] {
    let mut cells = row;
    for word in &mut cells {
        *word >>= HALO / STRANDS;
    }
    seq_macro::seq!(POSITION_BIT in 0..6 {
        exchange_index_bits(&mut cells, POSITION_BIT);
    });
    cells
}

/// The inverse of [`unpack`], for one row or for a vector of them.
///
/// Write a cell's place as a binary number, with its word above its bit. Interleaving rotates that
/// number, which takes one exchange for each of its low six digits.
#[inline(always)]
pub(super) fn pack<V: Vector, const STRANDS: usize>(cells: [V; STRANDS]) -> [V; STRANDS] {
    let mut row = cells;
    seq_macro::seq!(TURN in 0..6 {
        exchange_index_bits(&mut row, [5, 4, 3, 2, 1, 0][TURN]);
    });
    for word in &mut row {
        *word = word.shift_up((HALO / STRANDS) as u32);
    }
    row
}

/// Permutes the cells by swapping two binary digits of each cell's place. One is digit
/// `position_bit` of the cell's position in its word. The other is digit `position_bit %
/// log2(STRANDS)` of the word's index.
#[inline(always)]
fn exchange_index_bits<V: Vector, const STRANDS: usize>(
    words: &mut [V; STRANDS],
    position_bit: u32,
) {
    let (apart, distance) = (1 << (position_bit % STRANDS.ilog2()), 1 << position_bit);
    let stays_low = V::splat(without_index_bit(position_bit));
    for index in 0..STRANDS {
        if index & apart == 0 {
            let (low, high) = (words[index], words[index + apart]);
            words[index] = V::choose(stays_low, low, high.shift_up(distance));
            words[index + apart] = V::choose(stays_low, low.shift_down(distance), high);
        }
    }
}

/// A mask of the positions whose index has this bit clear: 0x5555…, 0x3333… and so on.
#[inline(always)]
const fn without_index_bit(bit: u32) -> u64 {
    u64::MAX / ((1 << (1 << bit)) + 1)
}
