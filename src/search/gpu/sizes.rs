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
/// A group's pool has this many tiles for each slot. In most symmetries the average use is under
/// half of it.
const TILES_PER_SOUP: u32 = 96;
/// Three buffers of five parts. See `shaders/soups/tile.wgsl`.
const TILE_WORDS: usize = 3 * 5 * 4;
/// The slots in a group of asymmetric soups. Such a soup has 7.5 places awake on average, so each of
/// 128 invocations gets about one. More would take more of the cache, and fewer would leave more
/// invocations idle.
const GROUP_SLOTS: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// The number of groups.
    pub groups: u32,
    /// The soups that each group runs at once.
    pub group_slots: u32,
    /// The size of each group's tile pool.
    pub group_tiles: u32,
    /// The soups in a batch: a power of two.
    pub batch: u32,
    /// The invocations that step a group.
    pub workgroup: u32,
}

impl Sizes {
    /// The sizes on an H100.
    #[cfg(test)]
    pub const EXAMPLE: Self =
        Self { groups: 2112, group_slots: 16, group_tiles: 1536, batch: 2048, workgroup: 128 };

    /// `weight` is how many times larger than an asymmetric soup each soup is likely to be.
    pub fn new(found: &AdapterInfo, tuning: &Tuning, weight: u32) -> Self {
        // A multiprocessor holds some four workgroups of 128 at a time. With four times as many
        // groups, it is seldom idle for long while the slowest group ends its round.
        let (groups_per_unit, workgroup) = if found.is_software() { (8, 8) } else { (16, 128) };
        let group_slots = (GROUP_SLOTS / weight).min(tuning.slots.unwrap_or(u32::MAX));
        let group_tiles = group_slots * TILES_PER_SOUP * weight;

        let limits = found.adapter.limits();
        let bytes =
            limits.max_storage_buffer_binding_size.min(found.memory().unwrap_or(u64::MAX) / 6);
        let max_groups = (bytes / (4 * TILE_WORDS as u64 * u64::from(group_tiles))).max(1) as u32;
        let groups = match tuning.slots {
            Some(slots) => slots.div_ceil(group_slots),
            None => found.units() * groups_per_unit,
        };
        let groups = groups.min(max_groups);
        Self {
            groups,
            group_slots,
            group_tiles,
            batch: (groups * group_slots).next_power_of_two().min(MAX_BATCH_SIZE),
            workgroup: tuning.workgroup.unwrap_or(workgroup),
        }
    }

    /// The number of soups that run at once.
    pub fn slots(self) -> u32 {
        self.groups * self.group_slots
    }

    fn tiles(self) -> usize {
        (self.groups * self.group_tiles) as usize
    }

    /// The size of `SearchState` in `shaders/soups/common.wgsl`. A test compares them.
    pub fn state_words(self) -> usize {
        let slots = self.slots() as usize * (10 + COMMON_IDS / 2);
        1 + 5 * self.groups as usize + slots + 11 * self.tiles() + self.tiles() / 32
    }

    pub fn place_words(self) -> usize {
        (self.slots() * BOARD_SIDE * BOARD_SIDE) as usize
    }

    pub fn cell_words(self) -> usize {
        self.tiles() * TILE_WORDS
    }

    /// How many listed starts can wait on the device. It is a power of two, and at least four
    /// batches.
    pub fn listed_starts(self) -> u32 {
        (2 * self.slots()).next_power_of_two().clamp(4 * self.batch, 1 << 18)
    }

    /// Enough for about four soups to end in each slot.
    pub fn log_words(self) -> usize {
        self.tiles() * 2 / 3 + 256
    }
}
