//! What must be computed in each round, and what may sleep. The folder's header has the argument.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::area::{Area, Awake, all_bands, within_reach};
use super::board::{Board, Tile};
use super::space::TileKey;
use super::store::{Activity, Store};
use crate::error::Result;
use crate::life::Rect;

/// Spells grow to this many generations, or to four times the first if that is more.
const LONGEST_SPELL: u64 = 1024;

/// One round: which bands it computes, and in how many passes.
#[derive(Clone)]
pub(super) struct Plan {
    pub area: Arc<Area>,
    pub length: u32,
    pub passes: u64,
    pub is_surveyed: bool,
    /// Whether it is known to differ from the plan before only in bands where nothing lives.
    pub has_the_same_sleepers: bool,
}

/// One round, or the rounds of one spell: all that lies between two surveys.
struct Stint {
    /// The last of them.
    plan: Plan,
    generations: u64,
}

pub(super) struct Planner {
    /// Every tile with a changed or a spoiled band. Planning never visits a sleeping tile.
    restless: Vec<TileKey>,
    lag: u32,
    /// What has been submitted since the last survey, oldest first.
    unsurveyed: VecDeque<Stint>,
    /// All of a finite grid, kept because listing a huge one takes long.
    everything: Option<Arc<Area>>,
    /// The generations until the spell in progress ends.
    spell_left: u64,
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
            everything: None,
            spell_left: 0,
            awake_for: 0,
            never_sleeps,
        }
    }

    /// Forgets every tile.
    pub fn clear(&mut self) {
        *self = Self::new(self.never_sleeps);
    }

    /// Plans up to `most_passes` passes of `length`, or gives `None` if that needs a survey that
    /// is still to come. If memory runs out, nothing is lost. `before` is the last round's area, if
    /// [`Plan::has_the_same_sleepers`] is wanted.
    pub fn plan(
        &mut self,
        board: &mut Board,
        store: &mut impl Store,
        length: u32,
        most_passes: u64,
        before: Option<&Area>,
    ) -> Result<Option<Plan>> {
        let passes = u64::from(board.space.shape.round / length).clamp(1, most_passes);
        Ok(match self.scope(board, length, passes * u64::from(length)) {
            Scope::Unknown => None,
            Scope::Everything(whole) => {
                Some(self.plan_everything(board, store, whole, length, most_passes)?)
            }
            Scope::Bands(tiles) => {
                let area = Arc::new(board.make_area(store, tiles, false)?);
                let has_the_same_sleepers = before.is_some_and(|before| {
                    area.differences(before)
                        .all(|awake| is_deserted(board, awake, length * board.space.shape.range))
                });
                board.assume_occupied(&area);
                let is_surveyed = !area.tiles.is_empty();
                let passes = if is_surveyed { passes } else { most_passes };
                Some(Plan { area, length, passes, is_surveyed, has_the_same_sleepers })
            }
        })
    }

    /// Begins a spell, or goes on with one.
    fn plan_everything(
        &mut self,
        board: &mut Board,
        store: &mut impl Store,
        whole: Rect,
        length: u32,
        most_passes: u64,
    ) -> Result<Plan> {
        let area = match self.everything.take().filter(|area| area.edition == board.edition) {
            Some(area) => area,
            None => Arc::new(board.make_area(store, all_bands(&board.space, whole), true)?),
        };
        self.everything = Some(area.clone());
        if self.spell_left == 0 {
            board.assume_occupied(&area);
            let shortest = u64::from(board.space.shape.spell);
            let wanted = if self.never_sleeps { u64::MAX } else { 4 * self.awake_for };
            self.spell_left = wanted.clamp(shortest, LONGEST_SPELL.max(4 * shortest));
        }
        let passes = self.spell_left.div_ceil(length.into()).min(most_passes);
        self.spell_left = self.spell_left.saturating_sub(passes * u64::from(length));
        Ok(Plan {
            area,
            length,
            passes,
            is_surveyed: self.spell_left == 0 && !self.never_sleeps,
            has_the_same_sleepers: false,
        })
    }

    /// What a round of this many `generations`, in passes of `length`, has to compute.
    fn scope(&mut self, board: &mut Board, length: u32, generations: u64) -> Scope {
        let whole = board.space.whole();
        if let Some(whole) = whole.filter(|_| self.never_sleeps || self.spell_left > 0) {
            return Scope::Everything(whole);
        }
        // The newest survey has to vouch for the rounds still in flight, and for this one.
        let in_flight: u64 = self.unsurveyed.iter().map(|stint| stint.generations).sum();
        let (reach, most) = (in_flight + generations, u64::from(board.space.shape.reach));
        let last = self.unsurveyed.back().map(|stint| &stint.plan);
        // After a spell only another is safe, but that is so however old the survey.
        let follows_spell = last.is_some_and(|last| last.area.is_everything);
        if let Some(last) = last {
            if !follows_spell && (reach > most || !length.is_multiple_of(last.length)) {
                return Scope::Unknown;
            }
        } else if !length.is_multiple_of(self.lag) {
            self.wake_all(board);
        }

        // Leaving out the last few rows would save less than short rounds cost.
        let nearly_all =
            |cells: u64| whole.filter(|whole| 8 * u128::from(cells) >= 7 * whole.area());
        if let Some(whole) = whole.and_then(|_| nearly_all(self.changed_cells(board))) {
            return Scope::Everything(whole);
        }
        let awake = self.reached(board, reach.min(most) as u32 * board.space.shape.range);
        if let Some(whole) = nearly_all(awake.iter().map(|tile| tile.cells(&board.space)).sum()) {
            return Scope::Everything(whole);
        }
        // A round of nothing skips any number of generations, which no late survey could follow.
        let would_skip_ahead = awake.is_empty() && !self.unsurveyed.is_empty();
        if follows_spell || would_skip_ahead { Scope::Unknown } else { Scope::Bands(awake) }
    }

    fn changed_cells(&self, board: &Board) -> u64 {
        let changed = |&key: &TileKey| Awake { key, bands: board.tiles[&key].activity.changed };
        self.restless.iter().map(|key| changed(key).cells(&board.space)).sum()
    }

    /// No survey may be awaited.
    pub fn wake_all(&mut self, board: &mut Board) {
        for (&key, tile) in &mut board.tiles {
            self.disturb(key, tile, tile.activity.occupied);
        }
        // All that still sleeps is empty space, which has every period.
        self.lag = 1;
    }

    /// The bands that a change can get to within `reach` cells, by tile in reading order.
    fn reached(&self, board: &Board, reach: u32) -> Vec<Awake> {
        let mut awake: FxHashMap<TileKey, u32> = FxHashMap::default();
        awake.reserve(2 * self.restless.len());
        for key in &self.restless {
            let Tile { activity, spoiled, .. } = board.tiles[key];
            if spoiled != 0 {
                *awake.entry(*key).or_default() |= spoiled;
            }
            let changes = [activity.changed_west, activity.changed, activity.changed_east];
            for (column, changed) in board.space.columns.around(key.column).into_iter().zip(changes)
            {
                let Some(column) = column.filter(|_| changed != 0) else { continue };
                for near in within_reach(
                    &board.space,
                    Awake { key: TileKey { column, ..*key }, bands: changed },
                    reach,
                ) {
                    *awake.entry(near.key).or_default() |= near.bands;
                }
            }
        }
        let mut awake: Vec<_> =
            awake.into_iter().map(|(key, bands)| Awake { key, bands }).collect();
        awake.sort_unstable();
        awake
    }

    /// Notes a round whose last pass has been submitted.
    pub fn note_submitted(&mut self, plan: Plan) {
        if self.never_sleeps || plan.area.tiles.is_empty() {
            return;
        }
        let earlier = self.unsurveyed.pop_back_if(|stint| !stint.plan.is_surveyed);
        let generations =
            earlier.map_or(0, |stint| stint.generations) + plan.passes * u64::from(plan.length);
        self.unsurveyed.push_back(Stint { plan, generations });
    }

    /// Whether a survey has been submitted, and not yet taken.
    pub fn awaits_survey(&self) -> bool {
        self.unsurveyed.front().is_some_and(|stint| stint.plan.is_surveyed)
    }

    /// Takes each whole survey from the front of `found`. No round may be half submitted.
    pub fn take_surveys(
        &mut self,
        board: &mut Board,
        store: &mut impl Store,
        found: &mut Vec<Activity>,
    ) {
        while let Some(stint) =
            self.unsurveyed.pop_front_if(|stint| stint.plan.area.tiles.len() <= found.len())
        {
            let tiles = &stint.plan.area.tiles;
            self.settle(board, &stint, found.drain(..tiles.len()));
            for tile in tiles {
                board.release_if_empty(store, tile.key);
            }
        }
    }

    /// Puts what a stint's last pass found in place of all that was known before.
    fn settle(&mut self, board: &mut Board, stint: &Stint, survey: impl Iterator<Item = Activity>) {
        let area = &stint.plan.area;
        self.lag = stint.plan.length;
        self.awake_for = if area.is_everything { self.awake_for + stint.generations } else { 0 };
        // A tile that was restless is in the plan, and so is surveyed afresh.
        self.restless.clear();
        for (&Awake { key, bands }, found) in area.tiles.iter().zip(survey) {
            let tile = board.tile(key);
            let occupied = tile.activity.occupied & !bands | found.occupied;
            (tile.activity, tile.spoiled) = (Activity { occupied, ..found }, 0);
            if found.changed != 0 {
                self.restless.push(key);
            }
        }
        for later in &self.unsurveyed {
            board.assume_occupied(&later.plan.area);
        }
    }

    /// Does without the surveys that are still to come, by assuming the worst of their rounds.
    pub fn forgo_surveys(&mut self, board: &mut Board) {
        self.spell_left = 0;
        for stint in std::mem::take(&mut self.unsurveyed) {
            self.abandon(board, &stint.plan.area, true);
        }
    }

    /// Assumes the worst of a round that will have no survey. `advanced` says if a pass was finished.
    pub fn abandon(&mut self, board: &mut Board, area: &Area, advanced: bool) {
        for &Awake { key, bands } in &area.tiles {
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
    Bands(Vec<Awake>),
    Everything(Rect),
}

/// Whether nothing has lived within `reach` of these bands, at the start or the end of the last pass.
fn is_deserted(board: &Board, Awake { key, bands }: Awake, reach: u32) -> bool {
    let columns = board.space.columns.around(key.column).into_iter().flatten();
    let mut near = columns.flat_map(|column| {
        within_reach(&board.space, Awake { key: TileKey { column, ..key }, bands }, reach)
    });
    near.all(|Awake { key, bands }| {
        board
            .tiles
            .get(&key)
            .is_none_or(|tile| (tile.activity.occupied | tile.activity.changed) & bands == 0)
    })
}
