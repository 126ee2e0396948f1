//! Which tiles exist, and what is known of each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::area::{Area, Awake};
use super::space::{Space, TileKey};
use super::store::{Activity, Piece, Shape, Slot, Store, Task, Walls};
use crate::error::{Error, Result};
use crate::life::{Rect, Universe};
use crate::numbers;

/// More tiles than this fit in no machine, and listing them would take too long.
const MOST_TILES: u128 = 1 << 26;

pub(super) struct Tile {
    pub slot: Slot,
    /// `occupied` and `changed` may say too much, and never too little.
    pub activity: Activity,
    /// Bands of the next buffer that an abandoned pass may have overwritten.
    pub spoiled: u32,
}

pub(super) struct Board {
    pub space: Space,
    pub tiles: FxHashMap<TileKey, Tile>,
    /// Rises whenever a tile is made or given back, which changes its neighbours' tasks.
    pub edition: u64,
}

impl Board {
    pub fn new(universe: Universe, shape: Shape) -> Self {
        Self { space: Space::new(universe, shape), tiles: FxHashMap::default(), edition: 0 }
    }

    pub fn clear(&mut self) {
        self.tiles.clear();
        self.edition += 1;
    }

    /// A tile that has been claimed or planned, and not released since.
    pub fn tile(&mut self, key: TileKey) -> &mut Tile {
        self.tiles.get_mut(&key).expect("a tile lasts from its planning to its survey")
    }

    pub fn task(&self, Awake { key, bands }: Awake) -> Task {
        let Space { shape, columns, rows, .. } = &self.space;
        let (across, down) = (columns.around(key.column), rows.around(key.row));
        let mut around = [[None; 3]; 3];
        for (slots, row) in around.iter_mut().zip(down) {
            for (slot, column) in slots.iter_mut().zip(across) {
                let key = row.zip(column).map(|(row, column)| TileKey { row, column });
                *slot = key.and_then(|key| self.tiles.get(&key)).map(|tile| tile.slot);
            }
        }
        Task {
            slot: self.tiles[&key].slot,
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

    /// Makes sure of the tiles under `rects`, and gives for each the part that spans them.
    pub fn claim(
        &mut self,
        store: &mut impl Store,
        rects: impl IntoIterator<Item = Rect>,
    ) -> Result<Vec<Piece>> {
        let mut parts: FxHashMap<TileKey, Rect> = FxHashMap::default();
        // Only listing the tiles of a pattern that is far too large would pass the budget.
        let most = MOST_TILES.min((store.budget() / self.space.shape.bytes).into());
        let too_many = || {
            let limit = match most < MOST_TILES {
                true => format!("the {} of memory that it may use", numbers::bytes(store.budget())),
                false => "any memory".into(),
            };
            Error::OutOfMemory(format!(
                "the pattern is spread over more space than fits in {limit}"
            ))
        };
        for rect in rects {
            let under = self.space.under(rect);
            if under.count() > most {
                return Err(too_many());
            }
            for key in under.keys() {
                if let Some(part) = self.space.rect(key).intersection(rect) {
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

    /// Makes sure of these tiles, which are in reading order.
    pub fn make_area(
        &mut self,
        store: &mut impl Store,
        tiles: Vec<Awake>,
        is_everything: bool,
    ) -> Result<Area> {
        self.create(store, tiles.iter().map(|tile| tile.key))?;
        let cells = tiles.iter().map(|tile| tile.cells(&self.space)).sum();
        Ok(Area { edition: self.edition, cells, is_everything, tiles })
    }

    /// Until it has been surveyed, anything may live where a round has been.
    pub fn assume_occupied(&mut self, area: &Area) {
        for awake in &area.tiles {
            self.tile(awake.key).activity.occupied |= awake.bands;
        }
    }

    pub fn release_if_empty(&mut self, store: &mut impl Store, key: TileKey) {
        let Tile { slot, activity, .. } = *self.tile(key);
        if activity == Activity::default() {
            self.tiles.remove(&key);
            store.release(slot);
            self.edition += 1;
        }
    }

    /// If memory runs out, none is made.
    fn create(
        &mut self,
        store: &mut impl Store,
        keys: impl Iterator<Item = TileKey>,
    ) -> Result<()> {
        let missing: Vec<TileKey> = keys.filter(|key| !self.tiles.contains_key(key)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.edition += 1;
        let slots = store.allocate(missing.len())?;
        self.tiles.extend(
            missing
                .into_iter()
                .zip(slots)
                .map(|(key, slot)| (key, Tile { slot, activity: Activity::default(), spoiled: 0 })),
        );
        Ok(())
    }

    /// For each tile in reading order, the part of `rect` in which it may hold a live cell.
    pub fn pieces(&self, rect: Rect) -> Vec<Piece> {
        let Some(rect) = rect.intersection(self.space.universe.rect()) else {
            return Vec::new();
        };
        let under = self.space.under(rect);
        let mut keys: Vec<TileKey> = if under.count() <= self.tiles.len() as u128 {
            under.keys().collect()
        } else {
            self.tiles.keys().copied().collect()
        };
        keys.sort_unstable();
        let piece = |key| Some(self.piece(key, self.occupied_rows(key)?.intersection(rect)?));
        keys.into_iter().filter_map(piece).collect()
    }

    /// A tile, from its first occupied band to its last.
    fn occupied_rows(&self, key: TileKey) -> Option<Rect> {
        let (bands, whole) = (self.tiles.get(&key)?.activity.occupied, self.space.rect(key));
        let top_of =
            |band: u32| whole.bottom().min(whole.y + i64::from(band * self.space.shape.band));
        let rows = top_of(bands.trailing_zeros())..top_of(u32::BITS - bands.leading_zeros());
        Some(Rect::spanning(whole.columns(), rows))
    }

    fn piece(&self, key: TileKey, rect: Rect) -> Piece {
        let origin = self.space.rect(key).corner();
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
