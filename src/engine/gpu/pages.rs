//! Allocates tiles in textures.
//!
//! The engine has two buffers, and each pass reads one and writes the other. A *page* is a pair of
//! textures, one for each buffer, used as an atlas: it holds tiles in no particular order. There
//! are as many pages as the tiles need, so the largest texture does not limit the grid. The first
//! tile of each page stays empty, and is read in place of a neighbour that does not exist.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::KernelConfig;
use crate::engine::tiles::Slot;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, cell_texture};
use crate::life::Size;
use crate::numbers;
use crate::platform::memory;

/// The largest allocation that every Vulkan driver must allow.
const MAX_TEXTURE_BYTES: u64 = 1 << 30;

/// The size of [`Pages::reserve`]: enough to read the cells back a few rows of tiles at a time.
const RESERVE_BYTES: u64 = 64 << 20;

struct Page {
    textures: [wgpu::TextureView; 2],
    /// The tiles that it has room for, including the empty one.
    capacity: u32,
}

pub(super) struct Pages {
    pages: Vec<Page>,
    /// Which texture of each page holds the current generation.
    pub current: usize,
    /// A tile's size in texels.
    tile: wgpu::Extent3d,
    /// A tile's size in both buffers together.
    tile_bytes: u64,
    /// The tiles in one row of a full page.
    across: u32,
    /// The tiles in a full page.
    per_page: u32,
    /// A [`Slot`] is `page << index_bits | index`. A huge grid looks up millions of slots, and this
    /// layout and the table of `addresses` spare it the divisions.
    index_bits: u32,
    /// The address of each index within a page.
    addresses: Vec<u32>,
    /// The unused slots. The lowest go first, so that tiles allocated together lie together.
    free: BinaryHeap<Reverse<Slot>>,
    /// The bytes that the textures may take.
    pub budget: u64,
    /// The number of tiles in the whole grid, if it is finite.
    whole: Option<u64>,
    /// A spare buffer, freed when memory runs out, so that the cells can still be read and saved.
    reserve: Option<wgpu::Buffer>,
}

impl Pages {
    pub fn new(kernel: &KernelConfig, budget: u64, size: Option<Size>) -> Self {
        let (tile, tile_bytes) = (kernel.tile_texels(), kernel.shape().bytes);
        let most = (MAX_TEXTURE_BYTES / (tile_bytes / 2)) as u32;
        let down = (kernel.texture_side / tile.height).min(most);
        let across = (kernel.texture_side / tile.width).min(most / down);
        Self {
            pages: Vec::new(),
            current: 0,
            tile,
            tile_bytes,
            across,
            per_page: across * down,
            index_bits: (across * down).next_power_of_two().ilog2(),
            addresses: Vec::new(),
            free: BinaryHeap::new(),
            budget,
            whole: size.map(|size| {
                (kernel.shape().footprint_of(size) / u128::from(kernel.shape().footprint())) as u64
            }),
            reserve: None,
        }
    }

    pub fn page_of(&self, slot: Slot) -> usize {
        (slot.0 >> self.index_bits) as usize
    }

    /// The tile's first texel in its page, as `x | y << 16`. The empty tile is at 0.
    pub fn address_of(&self, slot: Slot) -> u32 {
        self.addresses[(slot.0 & ((1 << self.index_bits) - 1)) as usize]
    }

    pub fn texture(&self, page: usize, buffer: usize) -> &wgpu::TextureView {
        &self.pages[page].textures[buffer]
    }

    /// Returns `count` empty tiles, or an error and none.
    pub fn allocate(&mut self, gpu: &Gpu, count: usize) -> Result<Vec<Slot>> {
        let needed = self.bytes() + count.saturating_sub(self.free.len()) as u64 * self.tile_bytes;
        if self.reserve.is_none()
            && self.free.len() < count
            && needed > RESERVE_BYTES
            && !gpu.found.uses_host_memory()
        {
            self.reserve = gpu.try_allocate(|_| {
                gpu.buffer("reserve", RESERVE_BYTES as usize, wgpu::BufferUsages::STORAGE)
            })?;
        }
        while self.free.len() < count {
            if needed > self.budget || !self.grow(gpu, count - self.free.len())? {
                if let Some(reserve) = self.reserve.take() {
                    reserve.destroy();
                }
                if needed > self.budget {
                    return Err(Error::over_budget(self.budget));
                }
                return Err(Error::out_of_memory(format!(
                    "the pattern needs {} of memory, more than {} could give",
                    numbers::bytes(needed),
                    gpu.found.info.name
                )));
            }
        }
        Ok(std::iter::from_fn(|| self.free.pop()).take(count).map(|Reverse(slot)| slot).collect())
    }

    /// Takes back a tile, which must be empty in both buffers.
    pub fn release(&mut self, slot: Slot) {
        self.free.push(Reverse(slot));
    }

    /// Frees every page.
    pub fn clear(&mut self) {
        self.free.clear();
        for view in self.pages.drain(..).flat_map(|page| page.textures) {
            view.texture().destroy();
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(|page| u64::from(page.capacity) * self.tile_bytes).sum()
    }

    /// Enlarges the last page or starts a new one, to make room for `wanted` more tiles, or for as
    /// many of them as a page holds. Returns `false` if the device has no memory for that.
    fn grow(&mut self, gpu: &Gpu, wanted: usize) -> Result<bool> {
        let index = self
            .pages
            .iter()
            .position(|page| page.capacity < self.per_page)
            .unwrap_or(self.pages.len());
        let old = self.pages.get(index).map_or(1, |page| page.capacity);
        // Grow by half, as a vector does, so that copying stays rare.
        let spare = self.budget.saturating_sub(self.bytes()) / self.tile_bytes;
        let more = (wanted as u64).max(u64::from(old / 2 + 4).min(spare / 2));
        // Enlarging a page briefly holds it twice, which a grid that fills the device cannot
        // afford. So once a finite grid needs a second page, allocate for all the rest of it.
        let rest = self
            .whole
            .filter(|_| index > 0)
            .map_or(0, |whole| whole.saturating_sub(index as u64 * u64::from(self.per_page - 1)));
        let more = more.max(rest.saturating_sub((old - 1).into()).min(spare));
        let least = (u64::from(old) + more).min(self.per_page.into()) as u32;
        let (across, down) = (least.min(self.across), least.div_ceil(self.across));

        let size = wgpu::Extent3d {
            width: across * self.tile.width,
            height: down * self.tile.height,
            ..self.tile
        };
        if gpu.found.uses_host_memory() {
            memory::check_address_space(u64::from(across * down) * self.tile_bytes)?;
        }
        let create = |device: &wgpu::Device| {
            ["tiles A", "tiles B"]
                .map(|label| cell_texture(device, label, size, wgpu::TextureFormat::Rgba32Uint))
        };
        let Some(textures) = gpu.try_allocate(create)? else { return Ok(false) };
        let page = Page { textures, capacity: across * down };

        let address = |index: u32| {
            (index % self.across * self.tile.width) | (index / self.across * self.tile.height) << 16
        };
        self.addresses.extend((self.addresses.len() as u32..page.capacity).map(address));
        let first_slot = (index as u32) << self.index_bits;
        self.free.extend((old..page.capacity).map(|index| Reverse(Slot(first_slot + index))));
        let Some(smaller) = self.pages.get_mut(index) else {
            self.pages.push(page);
            return Ok(true);
        };
        let smaller = std::mem::replace(smaller, page);
        for (from, to) in smaller.textures.iter().zip(&self.pages[index].textures) {
            let mut encoder = gpu.encoder("grow a page");
            encoder.copy_texture_to_texture(
                from.texture().as_image_copy(),
                to.texture().as_image_copy(),
                from.texture().size(),
            );
            gpu.submit(encoder)?;
            // wgpu keeps the texture alive until the copy is done.
            from.texture().destroy();
        }
        Ok(true)
    }
}
