//! Which tiles exist, what is known of each, and which must be computed next.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::space::{Space, TileKey};
use super::store::{Walls, rows_of};
use super::{Activity, Piece, Shape, Slot, Store, Task};
use crate::error::{Error, Result};
use crate::life::{Rect, Universe};

/// More tiles than this fit in no machine, and listing them would take too long.
const MOST_TILES: u128 = 1 << 26;

struct Tile {
    slot: Slot,
    /// `occupied` and `changed` may say too much, and never too little.
    activity: Activity,
    /// Bands of the next buffer that an abandoned pass may have overwritten.
    spoiled: u32,
}

pub(super) struct Board {
    pub space: Space,
    tiles: FxHashMap<TileKey, Tile>,
    /// Every tile with a changed or a spoiled band. Planning never visits a sleeping tile.
    restless: Vec<TileKey>,
    lag: u32,
    /// Under a B0 rule empty space is not still, so nothing may be left out.
    pub never_sleeps: bool,
}

/// The bands to compute in one round.
pub(super) struct Plan {
    keys: Vec<TileKey>,
    pub tasks: Vec<Task>,
    pub cells: u64,
    pub is_everything: bool,
}

impl Board {
    pub fn new(universe: Universe, shape: Shape, never_sleeps: bool) -> Self {
        Self {
            space: Space::new(universe, shape),
            tiles: FxHashMap::default(),
            restless: Vec::new(),
            lag: 1,
            never_sleeps,
        }
    }

    pub fn clear(&mut self) {
        self.tiles.clear();
        self.restless.clear();
        self.lag = 1;
    }

    /// Plans a round of passes of `length`, `generations` in all. If memory runs out, nothing is lost.
    pub fn plan(&mut self, store: &mut impl Store, length: u32, generations: u32) -> Result<Plan> {
        if !length.is_multiple_of(self.lag) {
            self.wake_all();
        }
        let mut awake = self.reached(generations);
        let reached: u64 = awake.iter().map(|&(key, bands)| self.cells_in(key, bands)).sum();
        // Leaving out the last few rows would save less than short rounds cost.
        let everything = self.space.whole().filter(|whole| {
            self.never_sleeps || u128::from(reached) >= whole.area() - whole.area() / 8
        });
        if let Some(whole) = everything {
            let all_bands =
                |key: TileKey| self.space.shape.bands_of(0..self.space.rows.length(key.row));
            awake = self.space.under(whole).keys().map(|key| (key, all_bands(key))).collect();
        }

        let keys: Vec<TileKey> = awake.iter().map(|&(key, _)| key).collect();
        self.create(store, &keys)?;
        let tasks: Vec<Task> = awake.iter().map(|&(key, bands)| self.task(key, bands)).collect();
        for (key, bands) in &awake {
            self.tile(*key).activity.occupied |= bands;
        }
        let cells = everything.map_or(reached, |whole| whole.area() as u64);
        Ok(Plan { keys, tasks, cells, is_everything: everything.is_some() })
    }

    fn wake_all(&mut self) {
        self.restless = self.tiles.keys().copied().collect();
        self.tiles.values_mut().for_each(|tile| tile.disturb(tile.activity.occupied));
        // All that still sleeps is empty space, which has every period.
        self.lag = 1;
    }

    /// The bands that a change can reach within `generations`, by tile in reading order.
    fn reached(&self, generations: u32) -> Vec<(TileKey, u32)> {
        let Space { shape, columns, rows, .. } = &self.space;
        let mut awake: FxHashMap<TileKey, u32> = FxHashMap::default();
        awake.reserve(2 * self.restless.len());
        for key in &self.restless {
            let Tile { activity, spoiled, .. } = self.tiles[key];
            if spoiled != 0 {
                *awake.entry(*key).or_default() |= spoiled;
            }
            let height = rows.length(key.row);
            let changes = [activity.changed_west, activity.changed, activity.changed_east];
            for (column, changed) in columns.around(key.column).into_iter().zip(changes) {
                let Some(column) = column.filter(|_| changed != 0) else { continue };
                for (level, row) in rows.around(key.row).into_iter().enumerate() {
                    let Some(row) = row else { continue };
                    let other_height = rows.length(row);
                    // Where this tile's top lies, counted from the other tile's top.
                    let top = [i64::from(other_height), 0, -i64::from(height)][level];
                    let within = |y: i64| (top + y).clamp(0, other_height.into()) as u32;
                    let spread = |rows: Range<u32>| {
                        shape.bands_of(
                            within(i64::from(rows.start) - i64::from(generations))
                                ..within((rows.end + generations).into()),
                        )
                    };
                    let bands = rows_of(changed, shape.band, height)
                        .fold(0, |bands, rows| bands | spread(rows));
                    if bands != 0 {
                        *awake.entry(TileKey { row, column }).or_default() |= bands;
                    }
                }
            }
        }
        let mut awake: Vec<_> = awake.into_iter().collect();
        awake.sort_unstable();
        awake
    }

    fn cells_in(&self, key: TileKey, bands: u32) -> u64 {
        let rect = self.space.rect(key);
        rows_of(bands, self.space.shape.band, rect.height as u32)
            .map(|rows| rows.len() as u64 * rect.width)
            .sum()
    }

    fn task(&self, key: TileKey, bands: u32) -> Task {
        let Space { shape, columns, rows, .. } = &self.space;
        let (across, down) = (columns.around(key.column), rows.around(key.row));
        let slot_at = |row: Option<i64>, column: Option<i64>| {
            Some(self.tiles.get(&TileKey { row: row?, column: column? })?.slot)
        };
        Task {
            slot: self.tiles[&key].slot,
            around: down.map(|row| across.map(|column| slot_at(row, column))),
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

    /// Records what a round's last pass found, and gives back the tiles that have emptied.
    pub fn settle(
        &mut self,
        store: &mut impl Store,
        plan: &Plan,
        survey: &[Activity],
        length: u32,
    ) {
        if !plan.tasks.is_empty() {
            self.lag = length;
        }
        self.restless.clear();
        for ((&key, task), found) in plan.keys.iter().zip(&plan.tasks).zip(survey) {
            let tile = self.tile(key);
            tile.activity = Activity {
                occupied: tile.activity.occupied & !task.bands | found.occupied,
                ..*found
            };
            tile.spoiled = 0;
            if found.changed != 0 {
                self.restless.push(key);
            } else if tile.activity.occupied == 0 {
                self.tiles.remove(&key);
                store.release(task.slot);
            }
        }
    }

    /// Assumes the worst of a round that ended with no survey. `advanced` says if a pass was finished.
    pub fn abandon(&mut self, plan: &Plan, advanced: bool) {
        for (&key, task) in plan.keys.iter().zip(&plan.tasks) {
            let tile = self.tile(key);
            tile.spoiled |= task.bands;
            if advanced {
                tile.disturb(task.bands);
            }
        }
        self.restless.clone_from(&plan.keys);
    }

    /// Notes an edit of `rect`, which lies in one tile that exists.
    pub fn touch(&mut self, rect: Rect) {
        let key = self.space.key_of(rect.corner());
        let top = (rect.y - self.space.rect(key).y) as u32;
        let bands = self.space.shape.bands_of(top..top + rect.height as u32);
        let tile = self.tile(key);
        let was_asleep = tile.activity.changed == 0;
        tile.activity.occupied |= bands;
        tile.disturb(bands);
        if was_asleep {
            self.restless.push(key);
        }
    }

    /// Makes sure of the tiles under `rects`, and gives for each the part that spans them.
    pub fn claim(
        &mut self,
        store: &mut impl Store,
        rects: impl IntoIterator<Item = Rect>,
    ) -> Result<Vec<Piece>> {
        let mut parts: FxHashMap<TileKey, Rect> = FxHashMap::default();
        for rect in rects {
            let under = self.space.under(rect);
            if under.count() + parts.len() as u128 > MOST_TILES {
                return Err(Error::OutOfMemory(format!(
                    "the cells are spread over more than {MOST_TILES} tiles, which no memory holds"
                )));
            }
            for key in under.keys() {
                if let Some(part) = self.space.rect(key).intersection(rect) {
                    parts.entry(key).and_modify(|all| *all = all.union(part)).or_insert(part);
                }
            }
        }
        let mut keys: Vec<TileKey> = parts.keys().copied().collect();
        keys.sort_unstable();
        self.create(store, &keys)?;
        Ok(keys.into_iter().map(|key| self.piece(key, parts[&key])).collect())
    }

    fn create(&mut self, store: &mut impl Store, keys: &[TileKey]) -> Result<()> {
        let missing: Vec<TileKey> =
            keys.iter().copied().filter(|key| !self.tiles.contains_key(key)).collect();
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
        let Some(rect) = rect.intersection(self.space.whole().unwrap_or(Rect::EVERYWHERE)) else {
            return Vec::new();
        };
        let under = self.space.under(rect);
        let mut keys: Vec<TileKey> = match under.count() <= self.tiles.len() as u128 {
            true => under.keys().collect(),
            false => self.tiles.keys().copied().collect(),
        };
        keys.sort_unstable();
        let band = self.space.shape.band;
        let part = |key: TileKey| {
            let occupied = self.tiles.get(&key)?.activity.occupied;
            let tile = self.space.rect(key);
            let top = tile.y + i64::from(occupied.trailing_zeros() * band);
            let bottom = tile
                .bottom()
                .min(tile.y + i64::from((u32::BITS - occupied.leading_zeros()) * band));
            Some(self.piece(key, Rect::spanning(tile.columns(), top..bottom).intersection(rect)?))
        };
        keys.into_iter().filter_map(part).collect()
    }

    /// Whether a piece's rows may hold live cells in the rest of its tile.
    pub fn may_have_cells_beside(&self, piece: &Piece) -> bool {
        let key = self.space.key_of(piece.origin);
        let bands = self.space.shape.bands_of(piece.rows.clone());
        piece.columns.len() < self.space.columns.length(key.column) as usize
            && self.tiles[&key].activity.occupied & bands != 0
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

    fn tile(&mut self, key: TileKey) -> &mut Tile {
        self.tiles.get_mut(&key).expect("a tile lasts from its planning to its survey")
    }
}

impl Tile {
    fn disturb(&mut self, bands: u32) {
        self.activity.changed |= bands;
        self.activity.changed_west |= bands;
        self.activity.changed_east |= bands;
    }
}
