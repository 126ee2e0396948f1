//! A tile's memory.

use super::layout::{self, LINE};
use crate::engine::tiles::Shape;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; LINE]);

/// One tile in one buffer, laid out as `layout` describes.
#[derive(Default)]
pub(super) struct TileData(Box<[CacheLine]>);

impl TileData {
    pub fn zeroed(shape: &Shape) -> Self {
        Self(vec![CacheLine::default(); shape.bytes as usize / 2 / size_of::<CacheLine>()].into())
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn strand<const STRANDS: usize>(&self, strand: usize) -> &[u64] {
        let rows = self.words().len() / STRANDS;
        &self.words()[strand * rows..][..rows]
    }

    #[inline(always)]
    pub fn strand_mut<const STRANDS: usize>(&mut self, strand: usize) -> &mut [u64] {
        let rows = self.words().len() / STRANDS;
        &mut bytemuck::cast_slice_mut(&mut self.0)[strand * rows..][..rows]
    }

    #[inline(always)]
    pub fn row<const STRANDS: usize>(&self, y: u32) -> [u64; STRANDS] {
        std::array::from_fn(|strand| self.strand::<STRANDS>(strand)[y as usize])
    }

    #[inline(always)]
    pub fn read_row<const STRANDS: usize>(&self, y: u32, bricks: &mut [u32]) {
        let cells = layout::unpack(self.row::<STRANDS>(y));
        for (index, brick) in bricks.iter_mut().enumerate() {
            *brick = (cells[index / 2] >> (index % 2 * 32)) as u32;
        }
    }

    pub fn write_row<const STRANDS: usize>(&mut self, y: u32, bricks: &[u32]) {
        let brick = |index: usize| u64::from(bricks.get(index).copied().unwrap_or(0));
        let row = layout::pack::<STRANDS>(std::array::from_fn(|word| {
            brick(2 * word) | brick(2 * word + 1) << 32
        }));
        for (strand, word) in row.into_iter().enumerate() {
            self.strand_mut::<STRANDS>(strand)[y as usize] = word;
        }
    }
}
