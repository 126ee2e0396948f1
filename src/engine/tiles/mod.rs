//! The tiled engine, which is behind both `cpu` and `gpu`. It keeps memory only where something
//! lives, and computes only where something changes.
//!
//! # Tiles and passes
//!
//! The universe is cut into rectangular *tiles*, some hundreds of cells a side. A tile that does
//! not exist is empty space. On a torus the tiles' neighbours wrap around, a bounded grid has walls
//! beyond its last tiles, and the infinite plane has tiles without end.
//!
//! Every tile has two buffers. A *pass* reads the current buffer, advances it by several
//! generations, and writes the other; then the two swap. Under Life a change travels at most one
//! cell a generation. So to advance a tile by 16 generations, a pass needs only the tile and a
//! border of 16 cells from its neighbours, called the *halo*. Main memory is then read and written
//! once for all 16 generations.
//!
//! # Sleep
//!
//! Most of an old pattern is still lifes and blinkers, which are the same after a pass as before
//! it. To skip them, each tile is divided into at most 32 horizontal *bands*, and the engine
//! repeats three steps:
//!
//! 1. Choose the bands that a known change could reach. These are *awake*, and the rest *sleep*.
//! 2. Run a *round*: one or more passes of equal length over the awake bands.
//! 3. Run a *change scan*: compare the two buffers, to see which bands the last pass changed.
//!
//! Why is it safe to skip a band? Suppose that the scanned pass was P generations long. A cell far
//! from every change has the same surroundings as P generations ago, so the next P generations will
//! take the same course as the last, and leave it as it is. Both buffers already hold that value,
//! so it stays right however often they swap. This covers every oscillator whose period divides P.
//! A pass whose length is not a multiple of P would find such an oscillator in the wrong phase, so
//! it first wakes every band that holds a live cell.
//!
//! None of that holds under a random rule. If it is asynchronous, only empty bands sleep. If it is
//! noisy, none do.
//!
//! # Keeping a GPU busy
//!
//! A GPU's change scan comes back late, and the GPU would stand idle if the next round waited for
//! it. So a round may be planned from an older scan, by waking all that a change could have reached
//! in the generations since. The engine blocks only when those generations would exceed
//! [`Shape::reach`].
//!
//! When nearly all of a finite grid is awake, as in a fresh soup, planning saves nothing. The grid
//! is then computed whole for many generations, with one scan at the end. This is a *dense phase*.
//!
//! # The types
//!
//! [`Tiled`] implements `Engine`, and never touches a cell itself. Its [`Store`] holds the tiles,
//! in main memory or on a GPU, and runs the passes. The [`TileMap`] knows which tiles exist and
//! what their last scan found. From that the [`Planner`] makes a [`Plan`] for each round, and a
//! [`Round`] feeds the plan to the store in submissions of a bounded duration. When every
//! generation's population is wanted, a [`PopulationCounter`] adds the sleeping bands' share to
//! what the passes count.

mod area;
mod counter;
mod planner;
mod round;
mod rows;
mod store;
mod tile_map;
mod tiling;

use std::time::Duration;

use counter::PopulationCounter;
use planner::{MaySleep, Plan, Planner};
use round::Round;
pub(super) use rows::to_cells;
pub(super) use store::{
    Activity, PassOutput, Passes, Piece, PieceCopy, Shape, Slot, Store, Task, Walls,
};
use tile_map::TileMap;

use super::queue::Queue;
use super::{Advance, Copying, Density, Engine, PackedRows, RectCopy, Region};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::AlternatingRule;
use crate::life::{Cells, Census, CensusKind, Draws, Point, Rect, RowMap, Soup, Universe};

/// A large write goes to the store in groups of about this many words, to bound the copy's size.
const GROUP_WORDS: usize = 1 << 21;

/// An engine that keeps its cells in the tiles of the store `S`.
pub(super) struct Tiled<S: Store> {
    store: S,
    map: TileMap,
    planner: Planner,
    /// The unfinished submissions. Their load is measured in tile rows times generations.
    queue: Queue<Activity>,
    /// The most generations in a pass. It is less than the store allows on a small torus, because a
    /// halo must not wrap around more than once.
    longest_pass: u32,
    /// The round being submitted, or else the last one, whose batches may be reused.
    round: Option<Round<S::Batch>>,
    /// Present while the population of every generation is wanted.
    counter: Option<PopulationCounter>,
    /// Whether the generation is odd. `None` unless even and odd generations have different rules,
    /// as when B0 is emulated.
    parity: Option<bool>,
    /// The `parity` at the start of the passes through which the sleeping bands stayed the same.
    sleepers_parity: Option<bool>,
    /// Under a random rule, the draws that advance the current generation.
    draws: Option<Draws>,
}

impl<S: Store> Tiled<S> {
    /// With `never_sleeps`, a finite grid is always computed whole.
    pub fn new(
        store: S,
        universe: Universe,
        rule_pair: AlternatingRule,
        never_sleeps: bool,
    ) -> Self {
        let shape = store.shape();
        let map = TileMap::new(universe, shape);
        let generations_per_lap = map.tiling.circumference() / shape.range;
        let rule = rule_pair.first();
        let may_sleep = if rule.fills_empty_space() || never_sleeps && universe.size().is_some() {
            MaySleep::Nothing
        } else if rule.is_random() {
            MaySleep::Empty
        } else {
            MaySleep::Unchanged
        };
        Self {
            longest_pass: shape.longest_pass.min(1 << generations_per_lap.ilog2()),
            planner: Planner::new(may_sleep),
            queue: Queue::new(shape.initial_rate),
            round: None,
            counter: None,
            parity: rule_pair.alternates().then_some(false),
            sleepers_parity: None,
            draws: rule.randomness().map(Draws::new),
            map,
            store,
        }
    }

    fn unfinished_round(&self) -> Option<&Round<S::Batch>> {
        self.round.as_ref().filter(|round| !round.is_over())
    }

    /// Collects the finished submissions. Their change scans are applied only between rounds.
    fn collect(&mut self) -> Result<()> {
        self.queue.collect()?;
        if self.unfinished_round().is_none() {
            self.planner.apply_scans(&mut self.map, &mut self.store, &mut self.queue.results);
        }
        Ok(())
    }

    /// Abandons the round in progress and the change scans still to come. An edit calls for this,
    /// and so does a step that is shorter than the round's passes. A dense phase that is between
    /// rounds, with no scan on its way, continues.
    fn interrupt(&mut self) -> Result<()> {
        self.collect()?;
        self.forget_sleepers();
        let unfinished = self.round.take_if(|round| !round.is_over());
        if unfinished.is_some() || self.planner.awaits_scan() {
            self.queue.discard_results();
            self.planner.discard_scans(&mut self.map);
        }
        if let Some(round) = unfinished {
            self.planner.abandon(&mut self.map, &round.plan.area, round.passes_done > 0);
        }
        Ok(())
    }

    fn forget_sleepers(&mut self) {
        if let Some(counter) = &mut self.counter {
            counter.forget_sleepers();
        }
    }

    /// Plans a round of at most `limit` generations. Returns `None` if it must wait for a change
    /// scan.
    fn plan(&mut self, limit: u64) -> Result<Option<Plan>> {
        // Counting slows a pass down, so the store must not tune itself by a counted round.
        let awake_cells = match &self.round {
            Some(round) if self.counter.is_none() => round.plan.area.cells,
            _ => 0,
        };
        let full = self.store.next_length(awake_cells).min(self.longest_pass);
        // Generations that do not fill a pass go first, in rising powers of two. Each length is
        // then a multiple of the one before, so the sleeping bands are woken at most once.
        let length = match limit % u64::from(full) {
            0 => full,
            remainder => 1 << remainder.trailing_zeros(),
        };
        // When two rules alternate, a band that survived one pass unchanged is sure to do so again
        // only from the same parity. A pass of odd length flips the parity, so it runs alone.
        let is_single = self.parity.is_some() && length % 2 == 1;
        let has_other_parity = is_single || self.sleepers_parity != self.parity;
        let needs_full_count =
            self.counter.as_ref().is_some_and(|counter| !counter.knows_sleepers(length));
        // Waking everything discards the scans in flight, and then every band that was awake counts
        // as occupied. Pass after pass, that would spread by a whole tile each time.
        if has_other_parity && self.planner.awaits_scan() {
            return Ok(None);
        }
        if has_other_parity || needs_full_count {
            self.interrupt()?;
            self.planner.wake_all(&mut self.map);
        }
        self.sleepers_parity = self.parity.filter(|_| !is_single);
        let max_passes = if length == full && !is_single { limit / u64::from(length) } else { 1 };
        let before = match &self.round {
            Some(round) if self.counter.is_some() => Some(&*round.plan.area),
            _ => None,
        };
        self.planner.plan(&mut self.map, &mut self.store, length, max_passes, before)
    }

    /// Allocates the tiles under `cells` moved by `offset`. Returns the box around the cells in
    /// each.
    fn claim(&mut self, cells: &Cells, offset: Point) -> Result<Vec<Piece>> {
        self.interrupt()?;
        self.map.claim(&mut self.store, cells.extents(offset))
    }

    fn mark_edited(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            self.planner.mark_edited(&mut self.map, piece.rect());
        }
    }

    /// The parts of `copy` that may bring live cells, each with the piece that it comes from.
    fn occupied_parts(&self, copy: RectCopy) -> Vec<(Piece, RectCopy)> {
        let with_part = |piece: Piece| copy.coming_from(piece.rect()).map(|part| (piece, part));
        self.map.pieces(copy.source).into_iter().filter_map(with_part).collect()
    }

    /// The number of tiles whose rows may go to the store together.
    fn tiles_in_group(&self) -> usize {
        let shape = self.store.shape();
        (GROUP_WORDS / (shape.row_words() * shape.height as usize)).max(1)
    }

    /// The parts of `rect` that may hold live cells, with coordinates relative to `origin`.
    fn pieces(&mut self, rect: Rect, origin: Point) -> Result<Vec<Piece>> {
        self.collect()?;
        Ok(self.map.pieces(rect).into_iter().map(|piece| piece.relative_to(origin)).collect())
    }
}

impl<S: Store + 'static> Engine for Tiled<S> {
    fn stride(&self) -> u64 {
        self.longest_pass.into()
    }

    fn bytes(&self) -> u64 {
        self.map.tiles.len() as u64 * self.store.shape().footprint()
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        if self.unfinished_round().is_some_and(|round| u64::from(round.plan.length) > limit) {
            self.interrupt()?;
        }
        self.collect()?;
        if self.queue.is_full() || self.store.is_timing_itself() && !self.queue.is_empty() {
            return Ok(Advance::Blocked(self.queue.oldest()));
        }
        let round = match &mut self.round {
            Some(round) if !round.is_over() => round,
            _ => match self.plan(limit) {
                Ok(Some(plan)) => {
                    let (is_odd, before) = (self.parity == Some(true), self.round.take());
                    let counter = self.counter.as_mut();
                    self.round.insert(Round::new(plan, is_odd, self.draws, before, counter))
                }
                Ok(None) => return Ok(Advance::Blocked(self.queue.oldest())),
                // A change scan that is still to come may free tiles that have emptied.
                Err(Error::OutOfMemory(_)) if !self.queue.is_empty() => {
                    return Ok(Advance::Blocked(self.queue.newest()));
                }
                Err(error) => return Err(error),
            },
        };
        let counter = self.counter.as_mut();
        let advance =
            round.submit(&self.map, &mut self.store, &mut self.queue, counter, limit, effort)?;
        if round.is_over() {
            self.planner.note_submitted(round.plan.clone());
        }
        if let Advance::By { generations, .. } = advance {
            self.parity = self.parity.map(|is_odd| is_odd != (generations % 2 == 1));
            self.draws = self.draws.map(|draws| draws.after(generations));
        }
        Ok(advance)
    }

    fn set_generation(&mut self, generation: u64) {
        self.parity = self.parity.map(|_| generation % 2 == 1);
        self.draws = self.draws.map(|draws| Draws { generation, ..draws });
    }

    fn set_rows(&mut self, rows: RowMap) {
        self.draws = self.draws.map(|draws| Draws { rows, ..draws });
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.collect()?;
        Ok(self.queue.newest())
    }

    fn count_populations(&mut self, is_wanted: bool) -> Result<bool> {
        self.interrupt()?;
        self.counter = is_wanted.then(PopulationCounter::default);
        Ok(self.counter.is_some())
    }

    fn populations(&mut self) -> Result<Vec<u64>> {
        let is_all_done = self.queue.is_empty();
        self.counter.as_mut().map_or(Ok(Vec::new()), |counter| counter.take(is_all_done))
    }

    fn counts_survivors(&self) -> bool {
        true
    }

    fn survivors(&mut self, rect: Rect) -> Result<Pending<u64>> {
        let pieces = self.pieces(rect, Point::default())?;
        self.store.survivors(&pieces)
    }

    fn take_notices(&mut self) -> Vec<String> {
        self.store.take_notices()
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.claim(cells, offset).map(drop)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        // Allocate first, so that running out of memory leaves the cells unchanged.
        let claimed = self.claim(cells, Point::default())?;
        let was_empty = self.map.pieces(rect).is_empty();
        self.mark_edited(&claimed);
        let mut pieces = self.map.pieces(rect);
        self.mark_edited(&pieces);

        let shape = self.store.shape();
        // Occupancy is known by band, so these rows were empty across the full width of their
        // tiles. Writing them whole spares the store from reading and merging them.
        if was_empty {
            pieces.iter_mut().for_each(|piece| piece.columns = 0..shape.width);
        }
        let mut written = Pending::ready(());
        for group in pieces.chunks(self.tiles_in_group()) {
            written = self.store.write(group, &rows::from_cells(&shape, group, cells))?;
        }
        Ok(written)
    }

    fn copy_on_device(&mut self, targets: &[Rect], copies: &[RectCopy]) -> Result<Copying> {
        if !self.store.can_copy()? {
            return Ok(Copying::LeftToCaller);
        }
        // If each copy discarded the change scan in flight, nothing would ever fall asleep.
        self.collect()?;
        if self.planner.awaits_scan() && !self.queue.is_empty() {
            return Ok(Copying::Blocked(self.queue.newest()));
        }
        self.interrupt()?;
        // The pieces to replace are those that hold cells now, and those where cells may arrive.
        let mut pieces = Vec::new();
        for &target in targets {
            let arriving = copies.iter().filter_map(|copy| copy.landing_in(target));
            let parts = arriving.flat_map(|copy| self.occupied_parts(copy));
            let places: Vec<Rect> = parts.map(|(_, part)| part.place).collect();
            let claimed = self.map.claim(&mut self.store, places)?;
            self.mark_edited(&claimed);
            pieces.extend(self.map.pieces(target));
        }
        self.mark_edited(&pieces);

        for group in pieces.chunks(self.tiles_in_group()) {
            let mut between_tiles = Vec::new();
            for (target, piece) in group.iter().enumerate() {
                for copy in copies.iter().filter_map(|copy| copy.landing_in(piece.rect())) {
                    for (source, cells) in self.occupied_parts(copy) {
                        between_tiles.push(PieceCopy { source, target, cells });
                    }
                }
            }
            self.store.copy(group, &between_tiles)?;
        }
        Ok(Copying::Submitted)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.interrupt()?;
        let pieces = self.map.claim(&mut self.store, [rect])?;
        self.mark_edited(&pieces);
        self.store.fill(&pieces, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.round = None;
        self.forget_sleepers();
        self.queue.discard_results();
        self.planner.clear();
        self.map.clear();
        self.store.clear();
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        let (shape, pieces) = (self.store.shape(), self.pieces(rect, Point::default())?);
        let words = self.store.read(&pieces)?;
        Ok(words.map(move |mut words| rows::to_cells(&shape, &pieces, &mut words)))
    }

    fn pack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        let pieces = self.pieces(rect, Point::new(0, rect.y - top as i64))?;
        self.store.pack(&pieces, rows, top..top + rect.height as usize)
    }

    fn unpack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        // Rows arrive after every step. If each arrival discarded the change scan in flight,
        // nothing would ever fall asleep, so wait for the scan.
        if self.planner.awaits_scan() {
            self.queue.newest().wait()?;
        }
        self.interrupt()?;
        let pieces = self.map.claim(&mut self.store, [rect])?;
        self.mark_edited(&pieces);
        let origin = Point::new(0, rect.y - top as i64);
        let pieces: Vec<Piece> =
            pieces.into_iter().map(|piece| piece.relative_to(origin)).collect();
        self.store.unpack(&pieces, rows, top..top + rect.height as usize)
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        let pieces = self.pieces(rect, origin)?;
        self.store.census(&pieces, tally)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let pieces = self.pieces(rect, density.origin)?;
        self.store.density(&pieces, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        let region = |piece: Piece| {
            let tile = self.map.tiling.rect(self.map.tiling.key_of(piece.origin));
            let rect = Rect::spanning(tile.columns(), piece.rect().rows());
            Region { rect, bank: self.store.bank(piece.slot) }
        };
        self.map.pieces(rect).into_iter().map(region).collect()
    }
}
