//! Decides which bands of rows each round of passes must compute, and which may sleep.
//!
//! A band sleeps if no change can reach it during the round. Changes are known from the *change
//! scan* that ends a round, which compares the tiles before and after its last pass. While nearly
//! all of a finite grid is changing, the planner runs a *dense phase* instead: the whole grid, for
//! many generations, with one scan at the end.
//!
//! The calls for each round are:
//!
//! 1. [`Planner::plan`], to choose the bands.
//! 2. [`Planner::note_submitted`] after the last pass, or [`Planner::abandon`] if it is cut short.
//! 3. [`Planner::apply_scans`] once the scan is back. Later rounds may be planned before that.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::area::{Area, TileBands, all_bands, within_reach};
use super::store::{Activity, Store};
use super::tile_map::{Tile, TileMap};
use super::tiling::TileKey;
use crate::error::Result;
use crate::life::Rect;

/// Dense phases grow to this many generations, or to four times the first one if that is more.
const MAX_DENSE_PHASE: u64 = 1024;

/// What one round computes.
#[derive(Clone)]
pub(super) struct Plan {
    pub area: Arc<Area>,
    /// The generations in each pass.
    pub length: u32,
    pub passes: u64,
    /// Whether the last pass ends with a change scan.
    pub is_scanned: bool,
    /// Whether the same live cells are known to sleep as in the round before: any band that has
    /// woken or fallen asleep is empty. Their population then need not be worked out again.
    pub keeps_sleepers: bool,
}

/// The rounds from one change scan to the next: a single round, or all those of a dense phase.
struct ScanInterval {
    /// The plan of the latest round.
    plan: Plan,
    generations: u64,
}

pub(super) struct Planner {
    /// Every tile with a changed or a stale band. Planning starts here, so sleeping tiles cost
    /// nothing.
    active: Vec<TileKey>,
    /// The sleeping bands repeat after this many generations: the length of the last scanned pass.
    period: u32,
    /// The rounds submitted since the last scan that was applied, oldest first.
    unscanned: VecDeque<ScanInterval>,
    /// Every band of a finite grid. It is cached because listing those of a huge grid is slow.
    whole_grid: Option<Arc<Area>>,
    /// The generations left in the current dense phase, or 0 outside one.
    dense_left: u64,
    /// The generations that consecutive dense phases have covered. The next is longer in
    /// proportion.
    dense_for: u64,
    may_sleep: MaySleep,
}

/// The bands that may sleep, provided that no change can reach them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MaySleep {
    /// Any that the last scanned pass left as they were.
    Unchanged,
    /// Only empty ones. Under an asynchronous rule, cells may have stayed as they were by chance.
    Empty,
    /// None, so the grid is always computed whole. Under B0 or noise, empty space does not stay empty.
    Nothing,
}

impl Planner {
    pub fn new(may_sleep: MaySleep) -> Self {
        Self {
            active: Vec::new(),
            period: 1,
            unscanned: VecDeque::new(),
            whole_grid: None,
            dense_left: 0,
            dense_for: 0,
            may_sleep,
        }
    }

    /// Forgets every tile.
    pub fn clear(&mut self) {
        *self = Self::new(self.may_sleep);
    }

    fn never_sleeps(&self) -> bool {
        self.may_sleep == MaySleep::Nothing
    }

    /// Plans up to `max_passes` passes of `length` generations, and creates the tiles that they
    /// need. Returns `None` if the plan depends on a change scan that is still to come. Running out
    /// of memory loses nothing.
    ///
    /// Pass the previous round's area as `before` to have [`Plan::keeps_sleepers`] worked out.
    pub fn plan(
        &mut self,
        map: &mut TileMap,
        store: &mut impl Store,
        length: u32,
        max_passes: u64,
        before: Option<&Area>,
    ) -> Result<Option<Plan>> {
        let passes = u64::from(map.tiling.shape.round / length).clamp(1, max_passes);
        Ok(match self.scope(map, length, passes * u64::from(length)) {
            Scope::Unknown => None,
            Scope::WholeGrid(whole) => {
                Some(self.plan_dense_phase(map, store, whole, length, max_passes)?)
            }
            Scope::Bands(tiles) => {
                let area = Arc::new(map.make_area(store, tiles, false)?);
                let reach = length * map.tiling.shape.range;
                let keeps_sleepers = self.may_sleep == MaySleep::Empty
                    || before.is_some_and(|before| {
                        area.differences(before).all(|bands| is_empty_around(map, bands, reach))
                    });
                map.assume_occupied(&area);
                // If everything sleeps, it will for ever, and the round can cover all the passes.
                let is_scanned = !area.tiles.is_empty();
                let passes = if is_scanned { passes } else { max_passes };
                Some(Plan { area, length, passes, is_scanned, keeps_sleepers })
            }
        })
    }

    /// Plans a round of the current dense phase, or begins a new phase.
    fn plan_dense_phase(
        &mut self,
        map: &mut TileMap,
        store: &mut impl Store,
        whole: Rect,
        length: u32,
        max_passes: u64,
    ) -> Result<Plan> {
        let area = match self.whole_grid.take().filter(|area| area.version == map.version) {
            Some(area) => area,
            None => Arc::new(map.make_area(store, all_bands(&map.tiling, whole), true)?),
        };
        self.whole_grid = Some(area.clone());
        if self.dense_left == 0 {
            map.assume_occupied(&area);
            let shortest = u64::from(map.tiling.shape.dense_phase);
            let wanted = if self.never_sleeps() { u64::MAX } else { 4 * self.dense_for };
            self.dense_left = wanted.clamp(shortest, MAX_DENSE_PHASE.max(4 * shortest));
        }
        let passes = self.dense_left.div_ceil(length.into()).min(max_passes);
        self.dense_left = self.dense_left.saturating_sub(passes * u64::from(length));
        Ok(Plan {
            area,
            length,
            passes,
            is_scanned: self.dense_left == 0 && !self.never_sleeps(),
            keeps_sleepers: false,
        })
    }

    /// Works out what must be awake for the next `generations`, in passes of `length`.
    fn scope(&mut self, map: &mut TileMap, length: u32, generations: u64) -> Scope {
        let whole = map.tiling.whole();
        if let Some(whole) = whole.filter(|_| self.never_sleeps() || self.dense_left > 0) {
            return Scope::WholeGrid(whole);
        }
        // Changes have been spreading since the last applied scan, through every round in flight.
        let in_flight: u64 = self.unscanned.iter().map(|interval| interval.generations).sum();
        let (reach, max_reach) = (in_flight + generations, u64::from(map.tiling.shape.reach));
        let last = self.unscanned.back().map(|interval| &interval.plan);
        // While a dense phase's scan is awaited, only another dense phase can be planned. That
        // leaves nothing out, so it is safe however old the last scan is.
        let follows_dense = last.is_some_and(|last| last.area.is_whole_grid);
        if let Some(last) = last {
            if !follows_dense && (reach > max_reach || !length.is_multiple_of(last.length)) {
                return Scope::Unknown;
            }
        } else if !length.is_multiple_of(self.period) {
            self.wake_all(map);
        }

        // Skipping an eighth of the grid or less would not pay for the planning and the scans.
        let nearly_all =
            |cells: u64| whole.filter(|whole| 8 * u128::from(cells) >= 7 * whole.area());
        if let Some(whole) = whole.and_then(|_| nearly_all(self.changed_cells(map))) {
            return Scope::WholeGrid(whole);
        }
        let awake = self.reached(map, reach.min(max_reach) as u32 * map.tiling.shape.range);
        if let Some(whole) = nearly_all(awake.iter().map(|tile| tile.cells(&map.tiling)).sum()) {
            return Scope::WholeGrid(whole);
        }
        // An empty round jumps any number of generations ahead. A scan that came back after it
        // would be far too old to plan from, so wait for the scans first.
        let would_skip_ahead = awake.is_empty() && !self.unscanned.is_empty();
        if follows_dense || would_skip_ahead { Scope::Unknown } else { Scope::Bands(awake) }
    }

    /// The number of cells in the bands that are marked as changed.
    fn changed_cells(&self, map: &TileMap) -> u64 {
        let changed = |&key: &TileKey| TileBands { key, bands: map.tiles[&key].activity.changed };
        self.active.iter().map(|key| changed(key).cells(&map.tiling)).sum()
    }

    /// Marks every occupied band as changed. No change scan may be outstanding.
    pub fn wake_all(&mut self, map: &mut TileMap) {
        for (&key, tile) in &mut map.tiles {
            self.mark_changed(key, tile, tile.activity.occupied);
        }
        // Only empty space still sleeps, and its period is 1.
        self.period = 1;
    }

    /// The bands within `reach` cells of a change, and the stale ones, by tile in reading order.
    fn reached(&self, map: &TileMap, reach: u32) -> Vec<TileBands> {
        let mut awake: FxHashMap<TileKey, u32> = FxHashMap::default();
        awake.reserve(2 * self.active.len());
        for key in &self.active {
            let Tile { activity, stale, .. } = map.tiles[key];
            if stale != 0 {
                *awake.entry(*key).or_default() |= stale;
            }
            // A change near the west or east side also wakes bands in the tiles on that side.
            let changes = [activity.changed_west, activity.changed, activity.changed_east];
            for (column, changed) in map.tiling.columns.around(key.column).into_iter().zip(changes)
            {
                let Some(column) = column.filter(|_| changed != 0) else { continue };
                let changed = TileBands { key: TileKey { column, ..*key }, bands: changed };
                for near in within_reach(&map.tiling, changed, reach) {
                    *awake.entry(near.key).or_default() |= near.bands;
                }
            }
        }
        let mut awake: Vec<_> =
            awake.into_iter().map(|(key, bands)| TileBands { key, bands }).collect();
        awake.sort_unstable();
        awake
    }

    /// Records that a round's last pass has been submitted.
    pub fn note_submitted(&mut self, plan: Plan) {
        if self.never_sleeps() || plan.area.tiles.is_empty() {
            return;
        }
        // The rounds of one dense phase merge into one interval.
        let earlier = self.unscanned.pop_back_if(|interval| !interval.plan.is_scanned);
        let generations = earlier.map_or(0, |interval| interval.generations)
            + plan.passes * u64::from(plan.length);
        self.unscanned.push_back(ScanInterval { plan, generations });
    }

    /// Whether a change scan has been submitted and not yet applied.
    pub fn awaits_scan(&self) -> bool {
        self.unscanned.front().is_some_and(|interval| interval.plan.is_scanned)
    }

    /// Applies and removes each complete change scan at the front of `found`, which has an entry
    /// for each scanned tile. Frees the tiles that have emptied. Call it only between rounds.
    pub fn apply_scans(
        &mut self,
        map: &mut TileMap,
        store: &mut impl Store,
        found: &mut Vec<Activity>,
    ) {
        while let Some(interval) =
            self.unscanned.pop_front_if(|interval| interval.plan.area.tiles.len() <= found.len())
        {
            let tiles = &interval.plan.area.tiles;
            self.apply_scan(map, &interval, found.drain(..tiles.len()));
            for tile in tiles {
                map.release_if_empty(store, tile.key);
            }
        }
    }

    /// Replaces what is known of the interval's bands by what its scan found.
    fn apply_scan(
        &mut self,
        map: &mut TileMap,
        interval: &ScanInterval,
        scan: impl Iterator<Item = Activity>,
    ) {
        let area = &interval.plan.area;
        self.period = interval.plan.length;
        self.dense_for = if area.is_whole_grid { self.dense_for + interval.generations } else { 0 };
        // Every active tile was in the plan, so the scan lists all that are still active.
        self.active.clear();
        for (&TileBands { key, bands }, mut found) in area.tiles.iter().zip(scan) {
            if self.may_sleep == MaySleep::Empty {
                found.changed |= found.occupied;
                found.changed_west |= found.occupied;
                found.changed_east |= found.occupied;
            }
            let tile = map.tile(key);
            let occupied = tile.activity.occupied & !bands | found.occupied;
            (tile.activity, tile.stale) = (Activity { occupied, ..found }, 0);
            if found.changed != 0 {
                self.active.push(key);
            }
        }
        for later in &self.unscanned {
            map.assume_occupied(&later.plan.area);
        }
    }

    /// Stops waiting for outstanding change scans, and assumes that their rounds changed every
    /// band.
    pub fn discard_scans(&mut self, map: &mut TileMap) {
        self.dense_left = 0;
        for interval in std::mem::take(&mut self.unscanned) {
            self.abandon(map, &interval.plan.area, true);
        }
    }

    /// Makes sure that the bands of a round that will never be scanned are computed again.
    /// `advanced` says whether any pass finished, and so may have changed the current buffer too.
    pub fn abandon(&mut self, map: &mut TileMap, area: &Area, advanced: bool) {
        for &TileBands { key, bands } in &area.tiles {
            let tile = map.tile(key);
            self.mark_active(key, tile);
            tile.stale |= bands;
            if advanced {
                self.mark_changed(key, tile, bands);
            }
        }
    }

    /// Records an edit of `rect`, which lies within one existing tile. No change scan may be
    /// outstanding.
    pub fn mark_edited(&mut self, map: &mut TileMap, rect: Rect) {
        let key = map.tiling.key_of(rect.corner());
        let top = (rect.y - map.tiling.rect(key).y) as u32;
        let bands = map.tiling.shape.bands_of(top..top + rect.height as u32);
        let tile = map.tile(key);
        tile.activity.occupied |= bands;
        self.mark_changed(key, tile, bands);
    }

    /// Marks `bands` as changed across the tile's whole width.
    fn mark_changed(&mut self, key: TileKey, tile: &mut Tile, bands: u32) {
        if bands != 0 {
            self.mark_active(key, tile);
        }
        tile.activity.changed |= bands;
        tile.activity.changed_west |= bands;
        tile.activity.changed_east |= bands;
    }

    /// Adds the tile to `active` unless it is there. Call this before marking any band changed or
    /// stale.
    fn mark_active(&mut self, key: TileKey, tile: &Tile) {
        if tile.activity.changed == 0 && tile.stale == 0 {
            self.active.push(key);
        }
    }
}

/// What the next round must compute.
enum Scope {
    /// That depends on a change scan that is still to come.
    Unknown,
    Bands(Vec<TileBands>),
    WholeGrid(Rect),
}

/// Whether all within `reach` cells of these bands was empty both before and after the last pass.
fn is_empty_around(map: &TileMap, TileBands { key, bands }: TileBands, reach: u32) -> bool {
    let columns = map.tiling.columns.around(key.column).into_iter().flatten();
    let mut near = columns.flat_map(|column| {
        within_reach(&map.tiling, TileBands { key: TileKey { column, ..key }, bands }, reach)
    });
    near.all(|TileBands { key, bands }| match map.tiles.get(&key) {
        Some(tile) => (tile.activity.occupied | tile.activity.changed) & bands == 0,
        None => true,
    })
}
