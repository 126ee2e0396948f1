//! A tile's memory.

use bytemuck::TransparentWrapper;

use super::layout::{self, LINE};
use crate::engine::tiles::Shape;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; LINE]);

/// One tile in one buffer, layer after layer.
#[derive(Default)]
pub(super) struct TileData {
    lines: Box<[CacheLine]>,
    lines_in_layer: usize,
}

/// One layer of that, laid out as `layout` describes.
#[derive(TransparentWrapper)]
#[repr(transparent)]
pub(super) struct TileLayer([u64]);

impl TileData {
    pub fn zeroed(shape: &Shape) -> Self {
        let lines = shape.bytes as usize / 2 / size_of::<CacheLine>();
        Self {
            lines: vec![CacheLine::default(); lines].into(),
            lines_in_layer: lines / shape.layers,
        }
    }

    /// Of all its layers.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn layer(&self, layer: usize) -> &TileLayer {
        TileLayer::wrap_ref(bytemuck::cast_slice(
            &self.lines[layer * self.lines_in_layer..][..self.lines_in_layer],
        ))
    }

    #[inline(always)]
    pub fn layer_mut(&mut self, layer: usize) -> &mut TileLayer {
        TileLayer::wrap_mut(bytemuck::cast_slice_mut(
            &mut self.lines[layer * self.lines_in_layer..][..self.lines_in_layer],
        ))
    }

    /// Gives `look` the cells that are not dead, as one layer.
    #[inline(always)]
    pub fn with_occupied<T>(&self, look: impl FnOnce(&TileLayer) -> T) -> T {
        let (first, higher) = self.words().split_at(self.lines_in_layer * LINE);
        let mut any = std::borrow::Cow::Borrowed(first);
        for layer in higher.chunks(first.len()) {
            any.to_mut().iter_mut().zip(layer).for_each(|(any, word)| *any |= word);
        }
        look(TileLayer::wrap_ref(&any))
    }

    /// `words` are each brick's layers in turn.
    #[inline(always)]
    pub fn read_row<const STRANDS: usize>(&self, y: u32, layers: usize, words: &mut [u32]) {
        for layer in 0..layers {
            let bricks = self.layer(layer).bricks::<STRANDS>(y);
            match layers {
                1 => words.copy_from_slice(&bricks[..words.len()]),
                _ => words[layer..]
                    .iter_mut()
                    .step_by(layers)
                    .zip(bricks)
                    .for_each(|(word, brick)| *word = brick),
            }
        }
    }

    pub fn write_row<const STRANDS: usize>(&mut self, y: u32, layers: usize, words: &[u32]) {
        for layer in 0..layers {
            let brick =
                |index: usize| u64::from(words.get(index * layers + layer).copied().unwrap_or(0));
            let row = layout::pack::<STRANDS>(std::array::from_fn(|word| {
                brick(2 * word) | brick(2 * word + 1) << 32
            }));
            for (strand, word) in row.into_iter().enumerate() {
                self.layer_mut(layer).strand_mut::<STRANDS>(strand)[y as usize] = word;
            }
        }
    }
}

impl TileLayer {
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

    #[inline(always)]
    pub fn row<const STRANDS: usize>(&self, y: u32) -> [u64; STRANDS] {
        std::array::from_fn(|strand| self.strand::<STRANDS>(strand)[y as usize])
    }

    /// A row in natural order.
    #[inline(always)]
    pub fn bricks<const STRANDS: usize>(&self, y: u32) -> [u32; 2 * layout::MOST_STRANDS] {
        let (cells, mut bricks) =
            (layout::unpack(self.row::<STRANDS>(y)), [0; 2 * layout::MOST_STRANDS]);
        for (index, brick) in bricks[..2 * STRANDS].iter_mut().enumerate() {
            *brick = (cells[index / 2] >> (index % 2 * 32)) as u32;
        }
        bricks
    }
}
