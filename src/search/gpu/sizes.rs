//! The sizes of a soup search's buffers and dispatches on one device.

use crate::engine::parts::Tuning;
use crate::gpu::AdapterInfo;

/// The side of a soup's board, in tiles of 24×24 cells.
pub(super) const BOARD_SIDE: u32 = 48;
/// The clusters with ids below this are counted in their soup's slot. Others are logged one by one.
pub(super) const COMMON_IDS: usize = 20;
/// The most batches in progress.
pub(super) const MAX_BATCHES: usize = 4096;
/// One CPU thread finishes a whole batch, with every soup that the GPU gave up, so it must be
/// small.
const MAX_BATCH_SIZE: u32 = 2048;
/// The tile pool has this many for each slot. In most symmetries the average use is under half of
/// it.
const TILES_PER_SOUP: u32 = 96;
/// Three buffers of 24 rows.
const TILE_BYTES: u64 = 3 * 24 * 4;
/// The shaders keep a tile's number in 22 bits.
const MAX_TILES: u32 = 1 << 22;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// The number of soups that run at once.
    pub slots: u32,
    /// The size of the tile pool.
    pub tiles: u32,
    /// The soups in a batch: a power of two.
    pub batch: u32,
    /// The invocations in a workgroup.
    pub workgroup: u32,
    /// The workgroups in each dispatch.
    pub workgroups: u32,
}

impl Sizes {
    #[cfg(test)]
    pub const EXAMPLE: Self =
        Self { slots: 8192, tiles: 1 << 19, batch: 2048, workgroup: 32, workgroups: 1024 };

    /// `weight` is how many times larger than an asymmetric soup each soup is likely to be.
    pub fn new(found: &AdapterInfo, tuning: &Tuning, weight: u32) -> Self {
        let limits = found.adapter.limits();
        let bytes =
            limits.max_storage_buffer_binding_size.min(found.memory().unwrap_or(u64::MAX) / 4);
        let max_tiles = (bytes / TILE_BYTES).min(MAX_TILES.into()) as u32;
        // A real GPU needs many soups, so that a step takes long compared with starting its
        // dispatch.
        let (slots_per_unit, workgroup, workgroups_per_unit) =
            if found.is_software() { (128, 8, 4) } else { (256, 32, 32) };
        let slots = tuning.slots.unwrap_or((found.units() * slots_per_unit / weight).max(128));
        let slots = slots.min(max_tiles / (TILES_PER_SOUP * weight)).max(1);
        Self {
            slots,
            tiles: slots * TILES_PER_SOUP * weight,
            batch: slots.next_power_of_two().min(MAX_BATCH_SIZE),
            // The count kernel would need too much workgroup memory for more than 32.
            workgroup: tuning.workgroup.unwrap_or(workgroup).min(32),
            workgroups: found.units() * workgroups_per_unit,
        }
    }

    /// How many batches may be in progress: enough to keep the slots busy while one long-lived soup
    /// holds the oldest batch open.
    pub fn batches(self) -> usize {
        (128 * self.slots.div_ceil(self.batch) as usize).min(MAX_BATCHES)
    }

    /// The size of `SearchState` in `shaders/soups/common.wgsl`. A test compares them.
    pub fn state_words(self) -> usize {
        let slot = 63 + COMMON_IDS / 2;
        7 + self.slots as usize * slot + 6 * self.tiles as usize
    }

    pub fn place_words(self) -> usize {
        (self.slots * BOARD_SIDE * BOARD_SIDE) as usize
    }

    pub fn cell_words(self) -> usize {
        self.tiles as usize * TILE_BYTES as usize / 4
    }

    /// Enough for about four soups to end in each slot.
    pub fn log_words(self) -> usize {
        self.tiles as usize * 2 / 3 + 256
    }
}
