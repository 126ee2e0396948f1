//! Where tiles lie on the device.
//!
//! A *page* is a pair of textures, one for each buffer, that holds tiles in no particular order.
//! There are as many pages as the tiles need, so no limit on a texture limits a grid. The first
//! tile of each page stays empty, and stands in for neighbours that do not exist.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Kernel;
use crate::engine::tiles::Slot;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::cell_texture;
use crate::life::Size;
use crate::numbers;
use crate::platform::memory;

/// The largest allocation that every Vulkan driver must allow.
const MOST_TEXTURE_BYTES: u64 = 1 << 30;

/// Room for a few transfers of rows.
const RESERVE_BYTES: u64 = 64 << 20;

struct Page {
    textures: [wgpu::TextureView; 2],
    /// The tiles that it has room for, the empty one included.
    capacity: u32,
}

pub(super) struct Pages {
    pages: Vec<Page>,
    /// Which of a page's textures holds the current generation.
    pub current: usize,
    tile: wgpu::Extent3d,
    tile_bytes: u64,
    /// Tiles in a row of a page.
    across: u32,
    /// Tiles in a full page.
    per_page: u32,
    /// A slot is its page's number above this many bits, and its index in the page below them. A
    /// huge grid has millions looked up, so this and the table of `places` spare the divisions.
    index_bits: u32,
    places: Vec<u32>,
    /// Handed out lowest first, so that tiles made together lie together.
    free: BinaryHeap<Reverse<Slot>>,
    pub budget: u64,
    /// The tiles of a whole finite grid.
    whole: Option<u64>,
    /// Device memory that is given up when the rest runs out, so that the cells can still be saved.
    reserve: Option<wgpu::Buffer>,
}

impl Pages {
    pub fn new(kernel: &Kernel, budget: u64, size: Option<Size>) -> Self {
        let (tile, tile_bytes) = (kernel.tile_texels(), kernel.shape().bytes);
        let most = (MOST_TEXTURE_BYTES / (tile_bytes / 2)) as u32;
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
            places: Vec::new(),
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
    pub fn place_of(&self, slot: Slot) -> u32 {
        self.places[(slot.0 & ((1 << self.index_bits) - 1)) as usize]
    }

    pub fn texture(&self, page: usize, buffer: usize) -> &wgpu::TextureView {
        &self.pages[page].textures[buffer]
    }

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
                return Err(match needed > self.budget {
                    true => Error::over_budget(self.budget),
                    false => Error::OutOfMemory(format!(
                        "the pattern needs {} of memory, more than {} could give",
                        numbers::bytes(needed),
                        gpu.found.info.name
                    )),
                });
            }
        }
        Ok(std::iter::from_fn(|| self.free.pop()).take(count).map(|Reverse(slot)| slot).collect())
    }

    pub fn release(&mut self, slot: Slot) {
        self.free.push(Reverse(slot));
    }

    pub fn clear(&mut self) {
        self.free.clear();
        for view in self.pages.drain(..).flat_map(|page| page.textures) {
            view.texture().destroy();
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(|page| u64::from(page.capacity) * self.tile_bytes).sum()
    }

    /// Makes room for some of `wanted` more tiles, in the last page or a new one, if there is memory.
    fn grow(&mut self, gpu: &Gpu, wanted: usize) -> Result<bool> {
        let index = self
            .pages
            .iter()
            .position(|page| page.capacity < self.per_page)
            .unwrap_or(self.pages.len());
        let old = self.pages.get(index).map_or(1, |page| page.capacity);
        // A growing pattern takes half as much again each time, so that copying stays rare.
        let spare = self.budget.saturating_sub(self.bytes()) / self.tile_bytes;
        let more = (wanted as u64).max(u64::from(old / 2 + 4).min(spare / 2));
        // Growing a page holds it twice for a moment, which a grid that fills the device cannot afford.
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

        let place = |index: u32| {
            (index % self.across * self.tile.width) | (index / self.across * self.tile.height) << 16
        };
        self.places.extend((self.places.len() as u32..page.capacity).map(place));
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
            // wgpu keeps it until the copy is done.
            from.texture().destroy();
        }
        Ok(true)
    }
}
