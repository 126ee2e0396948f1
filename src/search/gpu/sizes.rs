//! How much of everything a soup search has on one device.

use crate::engine::parts::Tuning;
use crate::gpu::Found;

/// Places along a board's side, of 24 cells each.
pub(super) const SIDE: u32 = 48;
/// The catalogue's first entries, which are counted on the device. Others are logged one by one.
pub(super) const COMMON: usize = 20;
/// The most batches on their way.
pub(super) const BATCHES: usize = 4096;
/// One thread finishes a batch, with all the soups that the device gives up.
const LARGEST_BATCH: u32 = 2048;
/// The average over the soups in hand is under half of this, in most symmetries.
const TILES_FOR_A_SOUP: u32 = 96;
const TILE_BYTES: u64 = 3 * 24 * 4;
/// Where a tile's number must fit.
const MOST_TILES: u32 = 1 << 22;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MillSize {
    /// The soups that run at once.
    pub slots: u32,
    pub tiles: u32,
    /// The soups in a batch: a power of two.
    pub batch: u32,
    pub workgroup: u32,
    /// Of each dispatch.
    pub workgroups: u32,
}

impl MillSize {
    #[cfg(test)]
    pub const EXAMPLE: Self =
        Self { slots: 8192, tiles: 1 << 19, batch: 2048, workgroup: 32, workgroups: 1024 };

    /// `weight` is how many times a soup of C1 each is likely to be.
    pub fn new(found: &Found, tuning: &Tuning, weight: u32) -> Self {
        let limits = found.adapter.limits();
        let bytes =
            limits.max_storage_buffer_binding_size.min(found.memory().unwrap_or(u64::MAX) / 4);
        let most_tiles = (bytes / TILE_BYTES).min(MOST_TILES.into()) as u32;
        // A step must be long beside its dispatch, and software has none to speak of.
        let (for_a_unit, workgroup, waves) =
            if found.is_software() { (128, 8, 4) } else { (256, 32, 32) };
        let slots = tuning.slots.unwrap_or((found.units() * for_a_unit / weight).max(128));
        let slots = slots.min(most_tiles / (TILES_FOR_A_SOUP * weight)).max(1);
        Self {
            slots,
            tiles: slots * TILES_FOR_A_SOUP * weight,
            batch: slots.next_power_of_two().min(LARGEST_BATCH),
            // Any more would not have the workgroup memory that counting needs.
            workgroup: tuning.workgroup.unwrap_or(workgroup).min(32),
            workgroups: found.units() * waves,
        }
    }

    /// Enough that the slots stay busy while one soup that lives long holds up all that come after.
    pub fn batches(self) -> usize {
        (128 * self.slots.div_ceil(self.batch) as usize).min(BATCHES)
    }

    /// Of `Book` in `shaders/soups/common.wgsl`.
    pub fn book_words(self) -> usize {
        let slot = 63 + COMMON / 2;
        7 + self.slots as usize * slot + 6 * self.tiles as usize
    }

    pub fn place_words(self) -> usize {
        (self.slots * SIDE * SIDE) as usize
    }

    pub fn cell_words(self) -> usize {
        self.tiles as usize * TILE_BYTES as usize / 4
    }

    /// Enough for about four soups to end in each slot.
    pub fn log_words(self) -> usize {
        self.tiles as usize * 2 / 3 + 256
    }
}
