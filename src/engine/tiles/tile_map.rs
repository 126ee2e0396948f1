//! Which tiles exist, where the store keeps each, and which of its bands are occupied or changing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::area::{Area, TileBands};
use super::store::{Activity, Piece, Shape, Slot, Store, Task, Walls};
use super::tiling::{TileKey, Tiling};
use crate::error::{Error, Result};
use crate::life::{Rect, Universe};
use crate::numbers;

/// No machine has memory for more tiles than this, and even listing them would take too long.
const MAX_TILES: u128 = 1 << 26;

pub(super) struct Tile {
    pub slot: Slot,
    /// What the last change scan found, plus whatever may have happened since. It may include bands
    /// that are empty or still, but never omits one that is not.
    pub activity: Activity,
    /// Bands whose next buffer an abandoned pass may have overwritten. They must be computed again.
    pub stale: u32,
}

/// The tiles that exist. Everywhere else is empty space.
pub(super) struct TileMap {
    pub tiling: Tiling,
    pub tiles: FxHashMap<TileKey, Tile>,
    /// Rises whenever a tile is created or released, since that outdates its neighbours' tasks.
    pub version: u64,
}

impl TileMap {
    pub fn new(universe: Universe, shape: Shape) -> Self {
        Self { tiling: Tiling::new(universe, shape), tiles: FxHashMap::default(), version: 0 }
    }

    pub fn clear(&mut self) {
        self.tiles.clear();
        self.version += 1;
    }

    /// Panics if the tile does not exist.
    pub fn tile(&mut self, key: TileKey) -> &mut Tile {
        self.tiles.get_mut(&key).expect("a tile lasts from its planning to its change scan")
    }

    /// Describes these bands and their tile's surroundings for the store.
    pub fn task(&self, TileBands { key, bands }: TileBands) -> Task {
        let Tiling { shape, columns, rows, .. } = &self.tiling;
        let (across, down) = (columns.around(key.column), rows.around(key.row));
        let mut around = [[None; 3]; 3];
        for (slots, row) in around.iter_mut().zip(down) {
            for (slot, column) in slots.iter_mut().zip(across) {
                if let (Some(row), Some(column)) = (row, column) {
                    *slot = self.tiles.get(&TileKey { row, column }).map(|tile| tile.slot);
                }
            }
        }
        Task {
            slot: self.tiles[&key].slot,
            origin: self.tiling.rect(key).corner(),
            around,
            width: columns.length(key.column),
            height: rows.length(key.row),
            west_width: across[0].map_or(shape.width, |column| columns.length(column)),
            north_height: down[0].map_or(shape.height, |row| rows.length(row)),
            walls: Walls {
                north: down[0].is_none(),
                south: down[2].is_none(),
                west: across[0].is_none(),
                east: across[2].is_none(),
            },
            band: shape.band,
            bands,
        }
    }

    /// Creates any missing tiles under `rects`. Returns, for each tile in reading order, the
    /// smallest piece that covers the parts of `rects` in it.
    pub fn claim(
        &mut self,
        store: &mut impl Store,
        rects: impl IntoIterator<Item = Rect>,
    ) -> Result<Vec<Piece>> {
        let mut parts: FxHashMap<TileKey, Rect> = FxHashMap::default();
        // Check the budget while listing: for a vast pattern, the list alone could exceed it.
        let most = MAX_TILES.min((store.budget() / self.tiling.shape.bytes).into());
        let too_many = || {
            let limit = match most < MAX_TILES {
                true => format!("the {} of memory that it may use", numbers::bytes(store.budget())),
                false => "any memory".into(),
            };
            Error::out_of_memory(format!(
                "the pattern is spread over more space than fits in {limit}"
            ))
        };
        for rect in rects {
            let under = self.tiling.under(rect);
            if under.count() > most {
                return Err(too_many());
            }
            for key in under.keys() {
                if let Some(part) = self.tiling.rect(key).intersection(rect) {
                    parts.entry(key).and_modify(|all| *all = all.union(part)).or_insert(part);
                }
            }
            if parts.len() as u128 > most {
                return Err(too_many());
            }
        }
        let mut keys: Vec<TileKey> = parts.keys().copied().collect();
        keys.sort_unstable();
        self.create(store, keys.iter().copied())?;
        Ok(keys.into_iter().map(|key| self.piece(key, parts[&key])).collect())
    }

    /// Creates those of `tiles` that are missing. They must be in reading order.
    pub fn make_area(
        &mut self,
        store: &mut impl Store,
        tiles: Vec<TileBands>,
        is_whole_grid: bool,
    ) -> Result<Area> {
        self.create(store, tiles.iter().map(|tile| tile.key))?;
        let cells = tiles.iter().map(|tile| tile.cells(&self.tiling)).sum();
        Ok(Area { version: self.version, cells, is_whole_grid, tiles })
    }

    /// Marks `area` as occupied: until its change scan comes back, cells may be born anywhere in
    /// it.
    pub fn assume_occupied(&mut self, area: &Area) {
        for awake in &area.tiles {
            self.tile(awake.key).activity.occupied |= awake.bands;
        }
    }

    /// Frees the tile if it is empty and unchanged, which means that both its buffers are empty.
    pub fn release_if_empty(&mut self, store: &mut impl Store, key: TileKey) {
        let Tile { slot, activity, .. } = *self.tile(key);
        if activity == Activity::default() {
            self.tiles.remove(&key);
            store.release(slot);
            self.version += 1;
        }
    }

    /// Creates the missing tiles among `keys`: all of them, or none if memory runs out.
    fn create(
        &mut self,
        store: &mut impl Store,
        keys: impl Iterator<Item = TileKey>,
    ) -> Result<()> {
        let missing: Vec<TileKey> = keys.filter(|key| !self.tiles.contains_key(key)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.version += 1;
        let slots = store.allocate(missing.len())?;
        for (key, slot) in missing.into_iter().zip(slots) {
            self.tiles.insert(key, Tile { slot, activity: Activity::default(), stale: 0 });
        }
        Ok(())
    }

    /// For each tile in reading order, the part of `rect` that may hold live cells.
    pub fn pieces(&self, rect: Rect) -> Vec<Piece> {
        let Some(rect) = rect.intersection(self.tiling.universe.rect()) else {
            return Vec::new();
        };
        let under = self.tiling.under(rect);
        // Go through the tiles under `rect` or the tiles that exist, whichever are fewer.
        let mut keys: Vec<TileKey> = if under.count() <= self.tiles.len() as u128 {
            under.keys().collect()
        } else {
            self.tiles.keys().copied().collect()
        };
        keys.sort_unstable();
        let piece = |key| Some(self.piece(key, self.occupied_rows(key)?.intersection(rect)?));
        keys.into_iter().filter_map(piece).collect()
    }

    /// A tile's rectangle, cut down to the rows from its first occupied band to its last.
    fn occupied_rows(&self, key: TileKey) -> Option<Rect> {
        let (bands, whole) = (self.tiles.get(&key)?.activity.occupied, self.tiling.rect(key));
        let top_of =
            |band: u32| whole.bottom().min(whole.y + i64::from(band * self.tiling.shape.band));
        let rows = top_of(bands.trailing_zeros())..top_of(u32::BITS - bands.leading_zeros());
        Some(Rect::spanning(whole.columns(), rows))
    }

    /// `rect`, which lies within the tile, in the tile's own coordinates.
    fn piece(&self, key: TileKey, rect: Rect) -> Piece {
        let origin = self.tiling.rect(key).corner();
        let local = rect.moved(origin.negated());
        let narrow = |range: Range<i64>| range.start as u32..range.end as u32;
        Piece {
            slot: self.tiles[&key].slot,
            origin,
            columns: narrow(local.columns()),
            rows: narrow(local.rows()),
        }
    }
}
