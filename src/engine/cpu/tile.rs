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
    pub fn plane<const PLANES: usize>(&self, plane: usize) -> &[u64] {
        let rows = self.words().len() / PLANES;
        &self.words()[plane * rows..][..rows]
    }

    #[inline(always)]
    pub fn plane_mut<const PLANES: usize>(&mut self, plane: usize) -> &mut [u64] {
        let rows = self.words().len() / PLANES;
        &mut bytemuck::cast_slice_mut(&mut self.0)[plane * rows..][..rows]
    }

    #[inline(always)]
    pub fn row<const PLANES: usize>(&self, y: u32) -> [u64; PLANES] {
        std::array::from_fn(|plane| self.plane::<PLANES>(plane)[y as usize])
    }

    #[inline(always)]
    pub fn read_row<const PLANES: usize>(&self, y: u32, runs: &mut [u32]) {
        let cells = layout::unpack(self.row::<PLANES>(y));
        for (index, run) in runs.iter_mut().enumerate() {
            *run = (cells[index / 2] >> (index % 2 * 32)) as u32;
        }
    }

    pub fn write_row<const PLANES: usize>(&mut self, y: u32, runs: &[u32]) {
        let run = |index: usize| u64::from(runs.get(index).copied().unwrap_or(0));
        let row = layout::pack::<PLANES>(std::array::from_fn(|word| {
            run(2 * word) | run(2 * word + 1) << 32
        }));
        for (plane, word) in row.into_iter().enumerate() {
            self.plane_mut::<PLANES>(plane)[y as usize] = word;
        }
    }
}
