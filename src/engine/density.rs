//! Collects a density map: the number of live cells in each square block of a region.
//!
//! The map stays where the engine counts it until it is asked for elsewhere. So the window can draw
//! a GPU's cells without copying anything to the host.

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::{Gpu, Pending};
use crate::life::{BlockColours, Blocks, ColourSum, DensityMap, Point, StateColours};

/// A density map that is being filled, by any number of calls of `Engine::density` on one engine.
pub(crate) struct Density {
    pub blocks: Blocks,
    /// The cell, in the engine's coordinates, from which the blocks are laid out. Its x is a
    /// multiple of 32.
    pub origin: Point,
    /// If these are set before the first call, the map also sums the colours of each block's cells.
    /// They must not be set at level 0.
    pub colours: Option<StateColours>,
    on_host: Option<DensityMap>,
    on_device: Option<DeviceMap>,
}

impl Density {
    pub fn new(blocks: Blocks) -> Self {
        Self { blocks, origin: Point::default(), colours: None, on_host: None, on_device: None }
    }

    /// The map for a CPU engine to add to. The first call allocates it.
    pub(super) fn on_host(&mut self) -> &mut DensityMap {
        self.on_host.get_or_insert_with(|| DensityMap::coloured(self.blocks, self.colours.as_ref()))
    }

    /// The map for a GPU engine to add to. The first call allocates it.
    pub(super) fn on_device(&mut self, gpu: &Arc<Gpu>) -> &DeviceMap {
        let colours =
            if self.colours.is_some() { DeviceColours::Sums } else { DeviceColours::None };
        let words =
            DeviceMap::words(self.blocks) + colours.words() * DeviceMap::padded_area(self.blocks);
        self.on_device.get_or_insert_with(|| DeviceMap {
            buffer: gpu.results("density", words),
            blocks: self.blocks,
            colours,
            gpu: gpu.clone(),
        })
    }

    /// Returns the finished map in main memory, reading it back from the GPU if it is there.
    pub fn fetch(self) -> Result<Pending<DensityMap>> {
        match self.on_device {
            Some(map) => map.fetch(self.colours),
            None => {
                let empty = || DensityMap::coloured(self.blocks, self.colours.as_ref());
                Ok(Pending::ready(self.on_host.unwrap_or_else(empty)))
            }
        }
    }

    /// Returns the finished map on `gpu`. If it was counted on a GPU, that must be the same one.
    pub fn send_to(mut self, gpu: &Arc<Gpu>) -> DeviceMap {
        if let Some(map) = &self.on_host {
            return DeviceMap::upload(map, gpu);
        }
        self.on_device(gpu).clone()
    }
}

/// A [`DensityMap`] in a GPU's buffer. Each row is padded to whole groups of four blocks. A group
/// takes one word if a block's count fits in a byte, and otherwise four words. Any colours follow
/// the counts, in rows that are padded in the same way.
#[derive(Clone)]
pub(crate) struct DeviceMap {
    pub blocks: Blocks,
    pub buffer: wgpu::Buffer,
    pub colours: DeviceColours,
    gpu: Arc<Gpu>,
}

/// What a [`DeviceMap`] holds of each block's colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeviceColours {
    None,
    /// A [`ColourSum`] in whole numbers, as a GPU counts it.
    Sums,
    /// The mean as RGBA8, which is less to upload.
    Means,
}

impl DeviceColours {
    /// The words for each block.
    pub fn words(self) -> usize {
        match self {
            Self::None => 0,
            Self::Sums => 4,
            Self::Means => 1,
        }
    }
}

impl DeviceMap {
    /// The blocks in a group.
    pub const GROUP: u64 = 4;

    /// Whether a count fits in a byte, as it does for blocks of up to 8×8 cells.
    pub fn is_in_bytes(blocks: Blocks) -> bool {
        blocks.level <= 3
    }

    pub fn groups_in_row(blocks: Blocks) -> u64 {
        blocks.rect.width.div_ceil(Self::GROUP)
    }

    fn padded_area(blocks: Blocks) -> usize {
        (Self::groups_in_row(blocks) * Self::GROUP * blocks.rect.height) as usize
    }

    /// The words that the counts take.
    pub fn words(blocks: Blocks) -> usize {
        let groups = Self::groups_in_row(blocks) * blocks.rect.height;
        (if Self::is_in_bytes(blocks) { groups } else { groups * Self::GROUP }) as usize
    }

    fn upload(map: &DensityMap, gpu: &Arc<Gpu>) -> Self {
        let blocks = map.blocks;
        let mut words = vec![0u32; Self::words(blocks)];
        let padded_rows = words.chunks_exact_mut(Self::words(blocks) / blocks.rect.height as usize);
        for (padded, values) in padded_rows.zip(map.values.chunks(blocks.rect.width as usize)) {
            if Self::is_in_bytes(blocks) {
                let bytes: &mut [u8] = bytemuck::cast_slice_mut(padded);
                bytes.iter_mut().zip(values).for_each(|(byte, &value)| *byte = value as u8);
            } else {
                padded[..values.len()].copy_from_slice(values);
            }
        }
        let mut colours = DeviceColours::None;
        if let Some(BlockColours { sums, .. }) = &map.colours {
            colours = DeviceColours::Means;
            for row in sums.chunks(blocks.rect.width as usize) {
                let means = row.iter().map(|sum| sum.mean());
                words.extend(
                    means.map(|[red, green, blue]| u32::from_le_bytes([red, green, blue, 0])),
                );
                words.extend(std::iter::repeat_n(
                    0,
                    row.len().next_multiple_of(Self::GROUP as usize) - row.len(),
                ));
            }
        }
        let buffer = gpu.upload("density", &words, wgpu::BufferUsages::STORAGE);
        Self { blocks, buffer, colours, gpu: gpu.clone() }
    }

    fn fetch(self, of_state: Option<StateColours>) -> Result<Pending<DensityMap>> {
        let Self { blocks, buffer, gpu, .. } = self;
        let width = blocks.rect.width as usize;
        let unpadded = move |words: Vec<u32>| {
            let (words, sums) = words.split_at(Self::words(blocks));
            let mut values = Vec::with_capacity(blocks.rect.area() as usize);
            for padded in words.chunks_exact(words.len() / blocks.rect.height as usize) {
                if Self::is_in_bytes(blocks) {
                    let bytes: &[u8] = bytemuck::cast_slice(padded);
                    values.extend(bytes[..width].iter().map(|&byte| u32::from(byte)));
                } else {
                    values.extend(&padded[..width]);
                }
            }
            let colours = of_state.map(|of_state| {
                let rows =
                    sums.as_chunks::<4>().0.chunks(width.next_multiple_of(Self::GROUP as usize));
                let sums = rows.flat_map(|row| &row[..width]);
                let sums = sums.map(|sum| ColourSum(sum.map(|number| number as f32))).collect();
                BlockColours { of_state, sums }
            });
            DensityMap { blocks, values, colours }
        };
        Ok(gpu.submit_and_read_buffer(gpu.encoder("density"), &buffer)?.map(unpadded))
    }
}
