//! The packed engine: space as tiles that exist only where something lives, and that are
//! computed only where something changes. One mechanism serves finite grids and the infinite
//! plane, on the CPU and on the GPU; a [`Store`] holds the tiles and runs the kernel.
//!
//! A *pass* advances several generations, from one of a store's two buffers into the other. A
//! *round* is some passes of one length over one set of rows. After its last pass the two buffers
//! are compared, which tells, for each *band* of rows, whether it changed across that pass.
//!
//! Call the length of that pass the *lag*. Outside the changed bands, each cell equals itself one
//! lag ago, and both buffers hold it. A cell out of reach of any changed band has the same
//! surroundings as one lag ago, so it will again be the same after any whole number of lags: it
//! can be left alone, and it stays right in both buffers as they swap. That is sleep. It covers
//! every period that divides the lag. A pass of any other length would read the wrong phase, so
//! it first wakes every band that holds a live cell.
//!
//! That comparison is a *survey*, and a GPU's comes back late. A round need not wait for it: an
//! older survey will do, with the changes' reach taken over all the generations since. Planning
//! stops only when that would pass [`Shape::reach`], and then the engine says what to wait for.
//!
//! While nearly all of a finite grid is awake, nothing is left out and nothing can go out of date.
//! So it is computed whole for a *spell* of many rounds, of which only the last is surveyed.

mod area;
mod board;
mod counter;
mod planner;
mod round;
mod rows;
mod space;
mod store;

use std::time::Duration;

use board::Board;
use counter::Counter;
use planner::{Plan, Planner};
use round::Round;
pub(super) use rows::to_cells;
pub(super) use store::{Activity, Findings, Passes, Piece, Shape, Slot, Store, Task, Walls};

use super::queue::Queue;
use super::{Advance, Density, Engine, PackedRows, Region};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::Law;
use crate::life::{Cells, Census, Point, Rect, Soup, Tally, Universe};

/// Pieces pass to a store in groups of at most about this many words.
const GROUP_WORDS: usize = 1 << 21;

pub(super) struct Tiled<S: Store> {
    store: S,
    board: Board,
    planner: Planner,
    /// Its load is rows of tiles, times generations.
    queue: Queue<Activity>,
    /// The most generations in a pass. A halo may not wrap around a small torus more than once.
    longest_pass: u32,
    /// The round that is being submitted, or else the last one, whose batches may serve again.
    round: Option<Round<S::Batch>>,
    /// While populations are wanted.
    counter: Option<Counter>,
    /// Whether the generation is odd, if the law alternates.
    parity: Option<bool>,
    /// The parity in which the sleepers were last computed.
    sleepers_parity: Option<bool>,
}

impl<S: Store> Tiled<S> {
    /// With `is_sleepless`, all of a finite grid is always computed.
    pub fn new(store: S, universe: Universe, law: Law, is_sleepless: bool) -> Self {
        let board = Board::new(universe, store.shape());
        Self {
            longest_pass: store
                .shape()
                .longest_pass
                .min(1 << (board.space.shortest_loop() / store.shape().range).ilog2()),
            planner: Planner::new(
                law.first().fills_the_void() || is_sleepless && universe.size().is_some(),
            ),
            queue: Queue::new(store.shape().first_rate),
            round: None,
            counter: None,
            parity: law.alternates().then_some(false),
            sleepers_parity: None,
            board,
            store,
        }
    }

    fn unfinished_round(&self) -> Option<&Round<S::Batch>> {
        self.round.as_ref().filter(|round| !round.is_over())
    }

    /// Takes in whatever the store has finished.
    fn collect(&mut self) -> Result<()> {
        self.queue.collect()?;
        if self.unfinished_round().is_none() {
            self.planner.take_surveys(&mut self.board, &mut self.store, &mut self.queue.found);
        }
        Ok(())
    }

    /// Gives up the round in progress and the surveys to come, which would be out of date after
    /// an edit or a step too short for its passes. A spell that has neither goes on.
    fn break_off(&mut self) -> Result<()> {
        self.collect()?;
        self.forget_the_sleepers();
        let unfinished = self.round.take_if(|round| !round.is_over());
        if unfinished.is_some() || self.planner.awaits_survey() {
            self.queue.forgo_findings();
            self.planner.forgo_surveys(&mut self.board);
        }
        if let Some(round) = unfinished {
            self.planner.abandon(&mut self.board, &round.plan.area, round.passes_done > 0);
        }
        Ok(())
    }

    fn forget_the_sleepers(&mut self) {
        if let Some(counter) = &mut self.counter {
            counter.forget_the_sleepers();
        }
    }

    /// Plans the next round toward `limit`, unless that needs a survey that is still to come.
    fn plan(&mut self, limit: u64) -> Result<Option<Plan>> {
        // A counted pass is no guide to how fast a store can be.
        let awake_cells = self
            .round
            .as_ref()
            .filter(|_| self.counter.is_none())
            .map_or(0, |round| round.plan.area.cells);
        let full = self.store.next_length(awake_cells).min(self.longest_pass);
        // The odd remainder goes first, in rising powers of two: each is a multiple of the one
        // before, so sleepers are woken once at most.
        let length = match limit % u64::from(full) {
            0 => full,
            remainder => 1 << remainder.trailing_zeros(),
        };
        // Under a law that alternates, what was still through one pass is so only through passes
        // from the same parity, and an odd pass says nothing of the next.
        let is_single = self.parity.is_some() && length % 2 == 1;
        let has_other_parity = is_single || self.sleepers_parity != self.parity;
        if has_other_parity
            || self.counter.as_ref().is_some_and(|counter| !counter.knows_the_sleepers(length))
        {
            self.break_off()?;
            self.planner.wake_all(&mut self.board);
        }
        self.sleepers_parity = self.parity.filter(|_| !is_single);
        let most_passes = if length == full && !is_single { limit / u64::from(length) } else { 1 };
        let before =
            self.round.as_ref().filter(|_| self.counter.is_some()).map(|round| &*round.plan.area);
        self.planner.plan(&mut self.board, &mut self.store, length, most_passes, before)
    }

    /// Makes sure of the tiles that `cells` lie in, and gives the part of each that spans them.
    fn claim(&mut self, cells: &Cells, offset: Point) -> Result<Vec<Piece>> {
        self.break_off()?;
        self.board.claim(&mut self.store, cells.extents(offset))
    }

    fn touch(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            self.planner.touch(&mut self.board, piece.rect());
        }
    }

    /// The parts of `rect` in which cells may live, by all that is known so far.
    fn pieces(&mut self, rect: Rect, origin: Point) -> Result<Vec<Piece>> {
        self.collect()?;
        Ok(self.board.pieces(rect).into_iter().map(|piece| piece.seen_from(origin)).collect())
    }
}

impl<S: Store + 'static> Engine for Tiled<S> {
    fn stride(&self) -> u64 {
        self.longest_pass.into()
    }

    fn bytes(&self) -> u64 {
        self.board.tiles.len() as u64 * self.store.shape().footprint()
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        if self.unfinished_round().is_some_and(|round| u64::from(round.plan.length) > limit) {
            self.break_off()?;
        }
        self.collect()?;
        if self.queue.is_full() || self.store.is_timing_itself() && !self.queue.is_empty() {
            return Ok(Advance::Blocked(self.queue.oldest()));
        }
        let round = match &mut self.round {
            Some(round) if !round.is_over() => round,
            _ => match self.plan(limit) {
                Ok(Some(plan)) => {
                    let round = Round::new(
                        plan,
                        self.parity == Some(true),
                        self.round.take(),
                        self.counter.as_mut(),
                    );
                    self.round.insert(round)
                }
                Ok(None) => return Ok(Advance::Blocked(self.queue.oldest())),
                // A survey may yet give back tiles that have emptied.
                Err(Error::OutOfMemory(_)) if !self.queue.is_empty() => {
                    return Ok(Advance::Blocked(self.queue.newest()));
                }
                Err(error) => return Err(error),
            },
        };
        let counter = self.counter.as_mut();
        let advance =
            round.submit(&self.board, &mut self.store, &mut self.queue, counter, limit, effort)?;
        if round.is_over() {
            self.planner.note_submitted(round.plan.clone());
        }
        if let Advance::By { generations, .. } = advance {
            self.parity = self.parity.map(|is_odd| is_odd != (generations % 2 == 1));
        }
        Ok(advance)
    }

    fn set_parity(&mut self, is_odd: bool) {
        self.parity = self.parity.map(|_| is_odd);
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.collect()?;
        Ok(self.queue.newest())
    }

    fn count_populations(&mut self, is_wanted: bool) -> Result<bool> {
        self.break_off()?;
        self.counter = (is_wanted && self.store.counts()).then(Counter::default);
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
        // Memory is claimed first, so that running out of it changes nothing.
        let claimed = self.claim(cells, Point::default())?;
        let were_rows_empty = self.board.pieces(rect).is_empty();
        self.touch(&claimed);
        let mut pieces = self.board.pieces(rect);
        self.touch(&pieces);

        let shape = self.store.shape();
        if were_rows_empty {
            // There is nothing beside the pieces for the store to keep.
            pieces.iter_mut().for_each(|piece| piece.columns = 0..shape.width);
        }
        let mut written = Pending::ready(());
        for group in
            pieces.chunks((GROUP_WORDS / (shape.row_words() * shape.height as usize)).max(1))
        {
            written = self.store.write(group, &rows::from_cells(&shape, group, cells))?;
        }
        Ok(written)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.break_off()?;
        let pieces = self.board.claim(&mut self.store, [rect])?;
        self.touch(&pieces);
        self.store.fill(&pieces, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.round = None;
        self.forget_the_sleepers();
        self.queue.forgo_findings();
        self.planner.clear();
        self.board.clear();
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
        // Rows come after every step, so if each cost the survey in flight, nothing would ever sleep.
        if self.planner.awaits_survey() {
            self.queue.newest().wait()?;
        }
        self.break_off()?;
        let pieces = self.board.claim(&mut self.store, [rect])?;
        self.touch(&pieces);
        let origin = Point::new(0, rect.y - top as i64);
        let pieces: Vec<Piece> = pieces.into_iter().map(|piece| piece.seen_from(origin)).collect();
        self.store.unpack(&pieces, rows, top..top + rect.height as usize)
    }

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        let pieces = self.pieces(rect, origin)?;
        self.store.census(&pieces, tally)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let pieces = self.pieces(rect, density.origin)?;
        self.store.density(&pieces, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        let region = |piece: Piece| {
            let tile = self.board.space.rect(self.board.space.key_of(piece.origin));
            let rect = Rect::spanning(tile.columns(), piece.rect().rows());
            Region { rect, bank: self.store.bank(piece.slot) }
        };
        self.board.pieces(rect).into_iter().map(region).collect()
    }
}
