//! The memory of one CPU tile, and conversion of its rows to and from *bricks*: words of 32 cells
//! side by side, which is how cells travel in the rest of the program.

use bytemuck::TransparentWrapper;

use super::layout::{self, LINE};
use crate::engine::tiles::Shape;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; LINE]);

/// One buffer of one tile: its bit planes, one after another. The default value holds no memory.
#[derive(Default)]
pub(super) struct TileData {
    lines: Box<[CacheLine]>,
    lines_per_plane: usize,
}

/// One bit of the state of every cell in a tile. It is stored by *strands*: word 0 of every row,
/// then word 1 of every row, and so on.
#[derive(TransparentWrapper)]
#[repr(transparent)]
pub(super) struct BitPlane([u64]);

impl TileData {
    pub fn zeroed(shape: &Shape) -> Self {
        let lines = shape.bytes as usize / 2 / size_of::<CacheLine>();
        Self {
            lines: vec![CacheLine::default(); lines].into(),
            lines_per_plane: lines / shape.bit_planes,
        }
    }

    /// The words of all the bit planes.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn plane(&self, plane: usize) -> &BitPlane {
        BitPlane::wrap_ref(bytemuck::cast_slice(
            &self.lines[plane * self.lines_per_plane..][..self.lines_per_plane],
        ))
    }

    #[inline(always)]
    pub fn plane_mut(&mut self, plane: usize) -> &mut BitPlane {
        BitPlane::wrap_mut(bytemuck::cast_slice_mut(
            &mut self.lines[plane * self.lines_per_plane..][..self.lines_per_plane],
        ))
    }

    /// Calls `look` with a bit plane that marks the cells whose state is not 0.
    #[inline(always)]
    pub fn with_occupied<T>(&self, look: impl FnOnce(&BitPlane) -> T) -> T {
        let (first, higher) = self.words().split_at(self.lines_per_plane * LINE);
        let mut any = std::borrow::Cow::Borrowed(first);
        for plane in higher.chunks(first.len()) {
            any.to_mut().iter_mut().zip(plane).for_each(|(any, word)| *any |= word);
        }
        look(BitPlane::wrap_ref(&any))
    }

    /// Unpacks row `y` into `words`: the first brick's bit planes, then the second's, and so on.
    #[inline(always)]
    pub fn read_row<const STRANDS: usize>(&self, y: u32, planes: usize, words: &mut [u32]) {
        for plane in 0..planes {
            let bricks = self.plane(plane).bricks::<STRANDS>(y);
            if planes == 1 {
                words.copy_from_slice(&bricks[..words.len()]);
            } else {
                for (word, brick) in words[plane..].iter_mut().step_by(planes).zip(bricks) {
                    *word = brick;
                }
            }
        }
    }

    /// The reverse of [`Self::read_row`].
    pub fn write_row<const STRANDS: usize>(&mut self, y: u32, planes: usize, words: &[u32]) {
        for plane in 0..planes {
            let brick =
                |index: usize| u64::from(words.get(index * planes + plane).copied().unwrap_or(0));
            let row = layout::pack::<u64, STRANDS>(std::array::from_fn(|word| {
                brick(2 * word) | brick(2 * word + 1) << 32
            }));
            for (strand, word) in row.into_iter().enumerate() {
                self.plane_mut(plane).strand_mut::<STRANDS>(strand)[y as usize] = word;
            }
        }
    }
}

impl BitPlane {
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    pub fn strand<const STRANDS: usize>(&self, strand: usize) -> &[u64] {
        let rows = self.0.len() / STRANDS;
        &self.0[strand * rows..][..rows]
    }

    #[inline(always)]
    pub fn strand_mut<const STRANDS: usize>(&mut self, strand: usize) -> &mut [u64] {
        let rows = self.0.len() / STRANDS;
        &mut self.0[strand * rows..][..rows]
    }

    /// Row `y` as it is stored, with its cells interleaved.
    #[inline(always)]
    pub fn row<const STRANDS: usize>(&self, y: u32) -> [u64; STRANDS] {
        std::array::from_fn(|strand| self.strand::<STRANDS>(strand)[y as usize])
    }

    /// Row `y` as bricks, from west to east. Those past the tile's width are zero.
    #[inline(always)]
    pub fn bricks<const STRANDS: usize>(&self, y: u32) -> [u32; 2 * layout::MAX_STRANDS] {
        let (cells, mut bricks) =
            (layout::unpack(self.row::<STRANDS>(y)), [0; 2 * layout::MAX_STRANDS]);
        for (index, brick) in bricks[..2 * STRANDS].iter_mut().enumerate() {
            *brick = (cells[index / 2] >> (index % 2 * 32)) as u32;
        }
        bricks
    }
}
