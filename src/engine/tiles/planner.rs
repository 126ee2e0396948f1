//! What must be computed in each round, and what may sleep. The folder's header has the argument.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::board::{Board, Tile};
use super::space::{Space, TileKey};
use super::store::{Activity, Shape, Store, Task, rows_of};
use crate::error::Result;
use crate::life::Rect;

/// While a whole finite grid is awake, it is checked for sleep only this often.
const LONGEST_ROUND: u64 = 1024;

/// One round: which bands it computes, and in how many passes.
pub(super) struct Plan {
    keys: Vec<TileKey>,
    pub tasks: Vec<Task>,
    /// The cells in those tasks.
    pub cells: u64,
    pub length: u32,
    pub passes: u64,
    pub is_surveyed: bool,
    is_everything: bool,
}

impl Plan {
    fn generations(&self) -> u64 {
        self.passes * u64::from(self.length)
    }

    fn bands(&self) -> impl Iterator<Item = (TileKey, u32)> {
        self.keys.iter().zip(&self.tasks).map(|(&key, task)| (key, task.bands))
    }
}

pub(super) struct Planner {
    /// Every tile with a changed or a spoiled band. Planning never visits a sleeping tile.
    restless: Vec<TileKey>,
    lag: u32,
    /// The rounds since the last survey, oldest first. They are submitted, and their surveys are to come.
    unsurveyed: VecDeque<Arc<Plan>>,
    /// For how many generations on end the surveyed rounds were of the whole grid.
    awake_for: u64,
    /// Under a B0 rule empty space is not still, so nothing may be left out.
    never_sleeps: bool,
}

impl Planner {
    pub fn new(never_sleeps: bool) -> Self {
        Self {
            restless: Vec::new(),
            lag: 1,
            unsurveyed: VecDeque::new(),
            awake_for: 0,
            never_sleeps,
        }
    }

    /// Forgets every tile.
    pub fn clear(&mut self) {
        *self = Self::new(self.never_sleeps);
    }

    /// Plans up to `most_passes` passes of `length`, or gives `None` if that needs a survey that
    /// is still to come. If memory runs out, nothing is lost.
    pub fn plan(
        &mut self,
        board: &mut Board,
        store: &mut impl Store,
        length: u32,
        most_passes: u64,
    ) -> Result<Option<Plan>> {
        let passes_in = |generations: u64| (generations / u64::from(length)).clamp(1, most_passes);
        let mut passes = passes_in(board.space.shape.round.into());
        let (awake, is_everything) = match self.scope(board, length, passes * u64::from(length)) {
            Scope::Unknown => return Ok(None),
            Scope::Bands(awake) => (awake, false),
            Scope::Everything(whole) => (all_bands(&board.space, whole), true),
        };
        if awake.is_empty() {
            passes = most_passes;
        } else if is_everything {
            // Nothing can arrive from outside the plan, so it holds for any number of passes.
            let unchecked = if self.never_sleeps { u64::MAX } else { 4 * self.awake_for };
            passes = passes.max(passes_in(unchecked.min(LONGEST_ROUND)));
        }

        let keys: Vec<TileKey> = awake.iter().map(|&(key, _)| key).collect();
        board.create(store, &keys)?;
        for &(key, bands) in &awake {
            board.tile(key).activity.occupied |= bands;
        }
        Ok(Some(Plan {
            tasks: awake.iter().map(|&(key, bands)| board.task(key, bands)).collect(),
            cells: cells_in(&board.space, &awake),
            is_surveyed: !self.never_sleeps && !keys.is_empty(),
            keys,
            length,
            passes,
            is_everything,
        }))
    }

    /// What a round of this many `generations`, in passes of `length`, has to compute.
    fn scope(&mut self, board: &mut Board, length: u32, generations: u64) -> Scope {
        let whole = board.space.whole();
        if let Some(whole) = whole.filter(|_| self.never_sleeps) {
            return Scope::Everything(whole);
        }
        // The newest survey has to vouch for the rounds still in flight, and for this one.
        let in_flight: u64 = self.unsurveyed.iter().map(|plan| plan.generations()).sum();
        let (reach, most) = (in_flight + generations, u64::from(board.space.shape.reach));
        let is_too_old = reach > most;
        if let Some(last) = self.unsurveyed.back() {
            let changes_phase = !length.is_multiple_of(last.length);
            // After a round of everything, another is safe however old the survey.
            if changes_phase || (is_too_old && !last.is_everything) {
                return Scope::Unknown;
            }
        } else if !length.is_multiple_of(self.lag) {
            self.wake_all(board);
        }

        let awake = self.reached(board, reach.min(most) as u32);
        let cells = u128::from(cells_in(&board.space, &awake));
        // Leaving out the last few rows would save less than short rounds cost.
        if let Some(whole) = whole.filter(|whole| cells >= whole.area() - whole.area() / 8) {
            return Scope::Everything(whole);
        }
        // A round of nothing skips any number of generations, which no late survey could follow.
        let would_skip_ahead = awake.is_empty() && !self.unsurveyed.is_empty();
        if is_too_old || would_skip_ahead { Scope::Unknown } else { Scope::Bands(awake) }
    }

    fn wake_all(&mut self, board: &mut Board) {
        for (&key, tile) in &mut board.tiles {
            self.disturb(key, tile, tile.activity.occupied);
        }
        // All that still sleeps is empty space, which has every period.
        self.lag = 1;
    }

    /// The bands that a change can get to within `reach` generations, by tile in reading order.
    fn reached(&self, board: &Board, reach: u32) -> Vec<(TileKey, u32)> {
        let Space { shape, columns, rows, .. } = &board.space;
        let mut awake: FxHashMap<TileKey, u32> = FxHashMap::default();
        awake.reserve(2 * self.restless.len());
        for key in &self.restless {
            let Tile { activity, spoiled, .. } = board.tiles[key];
            if spoiled != 0 {
                *awake.entry(*key).or_default() |= spoiled;
            }
            let height = rows.length(key.row);
            let changes = [activity.changed_west, activity.changed, activity.changed_east];
            for (column, changed) in columns.around(key.column).into_iter().zip(changes) {
                let Some(column) = column.filter(|_| changed != 0) else { continue };
                let [north, level, south] = rows.around(key.row);
                // Each neighbour, with where this tile's top lies when counted from its own.
                let north = north.map(|row| (row, i64::from(rows.length(row))));
                let others =
                    [north, level.map(|row| (row, 0)), south.map(|row| (row, -i64::from(height)))];
                for (row, top) in others.into_iter().flatten() {
                    let stretches = rows_of(changed, shape.band, height);
                    let bands = bands_near(shape, stretches, top, reach, rows.length(row));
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

    /// Notes a round whose last pass has been submitted.
    pub fn await_survey(&mut self, plan: Arc<Plan>) {
        if plan.is_surveyed {
            self.unsurveyed.push_back(plan);
        }
    }

    /// Takes each whole survey from the front of `found`. No round may be half submitted.
    pub fn take_surveys(
        &mut self,
        board: &mut Board,
        store: &mut impl Store,
        found: &mut Vec<Activity>,
    ) {
        while let Some(plan) = self.unsurveyed.pop_front_if(|plan| plan.tasks.len() <= found.len())
        {
            self.settle(board, &plan, found.drain(..plan.tasks.len()));
            for &key in &plan.keys {
                let Tile { slot, activity, .. } = *board.tile(key);
                if activity == Activity::default() {
                    board.tiles.remove(&key);
                    store.release(slot);
                }
            }
        }
    }

    /// Puts what a round's last pass found in place of all that was known before.
    fn settle(&mut self, board: &mut Board, plan: &Plan, survey: impl Iterator<Item = Activity>) {
        self.lag = plan.length;
        self.awake_for = if plan.is_everything { self.awake_for + plan.generations() } else { 0 };
        // A tile that was restless is in the plan, and so is surveyed afresh.
        self.restless.clear();
        for ((key, bands), found) in plan.bands().zip(survey) {
            let tile = board.tile(key);
            let occupied = tile.activity.occupied & !bands | found.occupied;
            (tile.activity, tile.spoiled) = (Activity { occupied, ..found }, 0);
            if found.changed != 0 {
                self.restless.push(key);
            }
        }
        for (key, bands) in self.unsurveyed.iter().flat_map(|later| later.bands()) {
            board.tile(key).activity.occupied |= bands;
        }
    }

    /// Does without the surveys that are still to come, by assuming the worst of their rounds.
    pub fn forgo_surveys(&mut self, board: &mut Board) {
        for plan in std::mem::take(&mut self.unsurveyed) {
            self.abandon(board, &plan, true);
        }
    }

    /// Assumes the worst of a round that will have no survey. `advanced` says if a pass was finished.
    pub fn abandon(&mut self, board: &mut Board, plan: &Plan, advanced: bool) {
        for (key, bands) in plan.bands() {
            let tile = board.tile(key);
            self.list(key, tile);
            tile.spoiled |= bands;
            if advanced {
                self.disturb(key, tile, bands);
            }
        }
    }

    /// Notes an edit of `rect`, which lies in one tile that exists. No survey may be awaited.
    pub fn touch(&mut self, board: &mut Board, rect: Rect) {
        let key = board.space.key_of(rect.corner());
        let top = (rect.y - board.space.rect(key).y) as u32;
        let bands = board.space.shape.bands_of(top..top + rect.height as u32);
        let tile = board.tile(key);
        tile.activity.occupied |= bands;
        self.disturb(key, tile, bands);
    }

    fn disturb(&mut self, key: TileKey, tile: &mut Tile, bands: u32) {
        if bands != 0 {
            self.list(key, tile);
        }
        tile.activity.changed |= bands;
        tile.activity.changed_west |= bands;
        tile.activity.changed_east |= bands;
    }

    /// Lists a tile that is about to become restless, unless it already is.
    fn list(&mut self, key: TileKey, tile: &Tile) {
        if tile.activity.changed == 0 && tile.spoiled == 0 {
            self.restless.push(key);
        }
    }
}

enum Scope {
    /// It depends on a survey that is still to come.
    Unknown,
    Bands(Vec<(TileKey, u32)>),
    Everything(Rect),
}

fn all_bands(space: &Space, whole: Rect) -> Vec<(TileKey, u32)> {
    let bands = |key: TileKey| space.shape.bands_of(0..space.rows.length(key.row));
    space.under(whole).keys().map(|key| (key, bands(key))).collect()
}

fn cells_in(space: &Space, awake: &[(TileKey, u32)]) -> u64 {
    let cells = |&(key, bands): &(TileKey, u32)| {
        let rect = space.rect(key);
        let rows: usize =
            rows_of(bands, space.shape.band, rect.height as u32).map(|rows| rows.len()).sum();
        rows as u64 * rect.width
    };
    awake.iter().map(cells).sum()
}

/// The bands of a tile of this `height` within `reach` of some rows, which count from its row `top`.
fn bands_near(
    shape: &Shape,
    stretches: impl Iterator<Item = Range<u32>>,
    top: i64,
    reach: u32,
    height: u32,
) -> u32 {
    let within = |y: i64| (top + y).clamp(0, height.into()) as u32;
    let mut bands = 0;
    for stretch in stretches {
        let first = within(i64::from(stretch.start) - i64::from(reach));
        bands |= shape.bands_of(first..within((stretch.end + reach).into()));
    }
    bands
}
