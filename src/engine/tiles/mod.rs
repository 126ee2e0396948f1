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

mod access;
mod board;
mod space;
mod store;

use std::time::{Duration, Instant};

use board::{Board, Plan};
pub(super) use store::{Activity, Piece, Shape, Slot, Store, Task};

use super::{Engine, Tuning, Work};
use crate::error::Result;
use crate::life::{Cells, Census, Point, Rect, Rule, Soup, Tally, Universe};

/// While a whole finite grid is awake, it is checked for sleep only this often.
const LONGEST_ROUND: u64 = 1024;

pub(super) struct Tiled<S: Store> {
    store: S,
    board: Board,
    /// The most generations in a pass. A halo may not wrap around a small torus more than once.
    longest_pass: u32,
    round: Option<Round<S::Batch>>,
    /// Generations in the next round, if everything is awake in it.
    dense_round: u64,
    /// Rows of tiles, times generations, per second: as last seen.
    rate: f64,
}

/// A round that has been planned, and perhaps begun.
struct Round<Batch> {
    plan: Plan,
    /// The plan's tasks, cut so that one pass over one part fits in a slice of time.
    parts: Vec<Part<Batch>>,
    length: u32,
    passes: u64,
    passes_done: u64,
    next_part: usize,
    /// What the last pass found, so far.
    survey: Vec<Activity>,
}

struct Part<Batch> {
    batch: Batch,
    rows: u64,
}

impl<S: Store> Tiled<S> {
    pub fn new(store: S, universe: Universe, rule: &Rule, tuning: &Tuning) -> Self {
        let shape = store.shape();
        let board = Board::new(
            universe,
            shape,
            rule.fills_the_void() || tuning.sleepless && universe.size().is_some(),
        );
        Self {
            longest_pass: shape.longest_pass.min(1 << board.space.shortest_loop().ilog2()),
            // Low, so that the first submissions are short on any device.
            rate: 1e7,
            dense_round: 0,
            round: None,
            board,
            store,
        }
    }

    /// The length of the next passes toward `limit`. The odd remainder goes first, in rising powers
    /// of two: each is a multiple of the one before, so sleepers are woken once at most.
    fn pass_length(&self, limit: u64) -> u32 {
        match limit % u64::from(self.longest_pass) {
            0 => self.longest_pass,
            remainder => 1 << remainder.trailing_zeros(),
        }
    }

    fn begin_round(&mut self, limit: u64, slice: Duration) -> Result<Round<S::Batch>> {
        let length = self.pass_length(limit);
        let most_passes = if length == self.longest_pass { limit / u64::from(length) } else { 1 };
        let passes_in = |generations: u64| (generations / u64::from(length)).clamp(1, most_passes);

        let mut passes = passes_in(self.board.space.shape.round.into());
        let plan = self.board.plan(&mut self.store, length, passes as u32 * length)?;
        if plan.tasks.is_empty() {
            passes = most_passes;
        } else if plan.is_everything {
            // Nothing can arrive from outside the plan, so it holds for any number of passes.
            passes = passes.max(passes_in(if self.board.never_sleeps {
                LONGEST_ROUND
            } else {
                self.dense_round
            }));
            self.dense_round = (4 * passes * u64::from(length)).min(LONGEST_ROUND);
        } else {
            self.dense_round = 0;
        }

        let rows_per_part = self.rate * slice.as_secs_f64() / f64::from(length);
        let mut parts = Vec::new();
        let (mut first, mut rows) = (0, 0);
        for (index, task) in plan.tasks.iter().enumerate() {
            rows += u64::from(task.row_count());
            if rows as f64 >= rows_per_part || index + 1 == plan.tasks.len() {
                parts.push(Part { batch: self.store.prepare(&plan.tasks[first..=index])?, rows });
                (first, rows) = (index + 1, 0);
            }
        }
        Ok(Round { plan, parts, length, passes, passes_done: 0, next_part: 0, survey: Vec::new() })
    }

    /// Runs one part of one pass, or as many whole passes as fit in `slice`.
    fn work(&mut self, round: &mut Round<S::Batch>, limit: u64, slice: Duration) -> Result<Work> {
        let length = u64::from(round.length);
        let mut passes = (round.passes - round.passes_done).min(limit / length);
        let mut progress = Work::default();
        if let Some(part) = round.parts.get(round.next_part) {
            let work = (part.rows * length) as f64;
            let fitting =
                if round.parts.len() == 1 { self.rate * slice.as_secs_f64() / work } else { 1.0 };
            passes = passes.min((fitting as u64).max(1));
            let is_surveyed =
                round.passes_done + passes == round.passes && !self.board.never_sleeps;

            self.store.compile(&part.batch, round.length)?;
            let started = Instant::now();
            round.survey.extend(self.store.advance(
                &part.batch,
                round.length,
                passes as u32,
                is_surveyed,
            )?);
            progress.busy = started.elapsed();
            self.rate = work * passes as f64 / progress.busy.as_secs_f64().max(1e-7);

            round.next_part = (round.next_part + 1) % round.parts.len();
            if round.next_part != 0 {
                return Ok(progress);
            }
            self.store.swap();
        }
        round.passes_done += passes;
        progress.generations = passes * length;
        progress.updates = u128::from(round.plan.cells) * u128::from(progress.generations);
        Ok(progress)
    }

    /// Drops the round in progress, before an edit or a step too short for its passes.
    fn abandon_round(&mut self) {
        if let Some(round) = self.round.take() {
            self.board.abandon(&round.plan, round.passes_done > 0);
        }
    }

    fn advance_once(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        if self.round.as_ref().is_some_and(|round| u64::from(round.length) > limit) {
            self.abandon_round();
        }
        let started = Instant::now();
        let mut round = match self.round.take() {
            Some(round) => round,
            None => self.begin_round(limit, slice)?,
        };
        let planning = started.elapsed();
        let outcome = self.work(&mut round, limit, slice);
        let started = Instant::now();
        if round.passes_done == round.passes {
            self.board.settle(&mut self.store, &round.plan, &round.survey, round.length);
        } else {
            self.round = Some(round);
        }
        outcome
            .map(|progress| Work { busy: progress.busy + planning + started.elapsed(), ..progress })
    }
}

impl<S: Store> Engine for Tiled<S> {
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        let mut progress = self.advance_once(limit, slice)?;
        while progress.generations < limit && progress.busy < slice / 2 {
            match self.advance_once(limit - progress.generations, slice) {
                Ok(more) => progress += more,
                // The generations that were finished must be counted. The next call meets the error.
                Err(_) => break,
            }
        }
        Ok(progress)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.abandon_round();
        access::write(&mut self.board, &mut self.store, rect, cells)
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        access::read(&self.board, &mut self.store, rect)
    }

    fn occupied(&self) -> Vec<Rect> {
        self.board.pieces(Rect::EVERYWHERE).iter().map(Piece::rect).collect()
    }

    fn clear(&mut self) -> Result<()> {
        (self.round, self.dense_round) = (None, 0);
        self.board.clear();
        self.store.clear();
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: &Soup, top: i64) -> Result<()> {
        self.abandon_round();
        let pieces = self.board.claim(&mut self.store, [rect])?;
        pieces.iter().for_each(|piece| self.board.touch(piece.rect()));
        self.store.fill(&lowered(pieces, top), soup)
    }

    fn census(&mut self, rect: Rect, tally: Tally, top: i64) -> Result<Census> {
        self.store.census(&lowered(self.board.pieces(rect), top), tally)
    }

    #[cfg(feature = "window")]
    fn textures(&self, rect: Rect) -> Option<super::gpu::Textures> {
        self.store.textures(&self.board.pieces(rect))
    }

    fn seams(&self) -> Vec<Point> {
        let mut pieces = self.board.pieces(Rect::EVERYWHERE);
        pieces.sort_by_key(|piece| piece.slot);
        let across_pages = pieces
            .windows(2)
            .filter(|pair| self.store.page(pair[0].slot) != self.store.page(pair[1].slot));
        let samples = [pieces.get(pieces.len() / 2), pieces.last()].into_iter().flatten();
        samples.chain(across_pages.map(|pair| &pair[1])).map(|piece| piece.origin).collect()
    }
}

fn lowered(mut pieces: Vec<Piece>, rows: i64) -> Vec<Piece> {
    pieces.iter_mut().for_each(|piece| piece.origin.y += rows);
    pieces
}
