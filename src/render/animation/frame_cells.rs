//! The cells of an animation's frame, and their compression for the spool file.

use std::io;

use crate::life::{Blocks, Cells, ColourSum, DensityMap, Point, Rect, StateColours};
use crate::platform::os;

/// The cells of one frame.
pub(crate) enum FrameCells {
    /// The cells of a two-state rule at level 0. Keeping them as bits is several times faster than
    /// a density map.
    Cells(Rect, Cells),
    /// Any other frame.
    Counts(DensityMap),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    /// One 32-bit word for each block.
    Words = 0,
    /// One bit for each cell, with each row padded to whole 32-bit words.
    Bits = 1,
    /// The same as `Words`, and then another word for each block with its mean colour.
    Coloured = 2,
}

/// The layout of a compressed frame, which is needed to decompress it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FrameLayout {
    pub blocks: Blocks,
    pub packing: Packing,
}

impl FrameCells {
    pub(super) fn population(&self) -> u64 {
        match self {
            Self::Cells(_, cells) => cells.population(),
            Self::Counts(map) => map.total(),
        }
    }

    /// Compresses the frame with zstd.
    pub(super) fn pack(&self) -> io::Result<(FrameLayout, Vec<u8>)> {
        let squeeze = |words: &[u32]| os::compress(bytemuck::cast_slice(words));
        Ok(match *self {
            Self::Cells(rect, ref cells) => {
                let back = rect.corner().negated();
                let rows = cells.moved(back).to_rows(rect.moved(back), 1);
                let blocks = Blocks { level: 0, rect };
                (FrameLayout { blocks, packing: Packing::Bits }, squeeze(&rows)?)
            }
            Self::Counts(ref map) if map.colours.is_some() => {
                let word = |[red, green, blue]: [u8; 3]| u32::from_le_bytes([red, green, blue, 0]);
                let words: Vec<u32> =
                    map.values.iter().copied().chain(map.mean_colours().map(word)).collect();
                (FrameLayout { blocks: map.blocks, packing: Packing::Coloured }, squeeze(&words)?)
            }
            Self::Counts(ref map) => {
                (FrameLayout { blocks: map.blocks, packing: Packing::Words }, squeeze(&map.values)?)
            }
        })
    }
}

impl FrameLayout {
    /// Decompresses a frame into a density map. `colours` are those with which it was counted.
    pub fn map(self, packed: &[u8], colours: Option<&StateColours>) -> io::Result<DensityMap> {
        if self.packing == Packing::Bits {
            let values =
                self.states(packed, self.blocks.rect)?.into_iter().map(u32::from).collect();
            return Ok(DensityMap::of_values(self.blocks, values));
        }
        let mut map = DensityMap::coloured(self.blocks, colours);
        let area = map.values.len();
        map.values.resize(if self.packing == Packing::Coloured { 2 * area } else { area }, 0);
        os::decompress_to_buffer(packed, bytemuck::cast_slice_mut(&mut map.values))?;
        let means = map.values.split_off(area);
        if let Some(colours) = &mut map.colours {
            for ((sum, mean), &count) in colours.sums.iter_mut().zip(means).zip(&map.values) {
                let [red, green, blue, _] = mean.to_le_bytes();
                *sum = ColourSum::of([red, green, blue], count as f32);
            }
        }
        Ok(map)
    }

    /// Decompresses a frame of [`Packing::Bits`] into one byte for each cell of `wanted`.
    pub fn states(self, packed: &[u8], wanted: Rect) -> io::Result<Vec<u8>> {
        let whole = wanted.union(self.blocks.rect);
        let (rect, stride) = (self.blocks.rect, 4 * self.blocks.rect.width.div_ceil(32) as usize);
        let bits = os::decompress(packed, stride * rect.height as usize)?;
        // Expands a byte into its eight bits.
        let spread: [[u8; 8]; 256] =
            std::array::from_fn(|byte| std::array::from_fn(|bit| (byte >> bit & 1) as u8));
        let (Point { x, y }, mut states) =
            (rect.corner().minus(whole.corner()), vec![0; whole.area() as usize]);
        let rows = states.chunks_mut(whole.width as usize).skip(y as usize);
        for (row, bits) in rows.zip(bits.chunks(stride)) {
            let (eights, rest) = row[x as usize..][..rect.width as usize].as_chunks_mut();
            for (eight, &byte) in eights.iter_mut().zip(bits) {
                *eight = spread[usize::from(byte)];
            }
            if let Some(&byte) = bits.get(eights.len()) {
                rest.copy_from_slice(&spread[usize::from(byte)][..rest.len()]);
            }
        }
        if whole == wanted {
            return Ok(states);
        }
        let Point { x, y } = wanted.corner().minus(whole.corner());
        let rows =
            states.chunks(whole.width as usize).skip(y as usize).take(wanted.height as usize);
        Ok(rows.map(|row| &row[x as usize..][..wanted.width as usize]).collect::<Vec<_>>().concat())
    }
}
