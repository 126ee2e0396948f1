//! One rank's rows, and how they advance in step with their neighbours'.
//!
//! In k generations only the k rows at each end of a shard depend on another rank. So the shard
//! advances by itself while its ends are in the post, and comes out wrong in just those rows.
//! A second, small engine then advances the ends with the neighbours' rows beside them:
//!
//! ```text
//!   k rows from the north | the shard's first 2k | its last 2k | k rows from the south
//! ```
//!
//! and the shard's first and last k rows are copied from there.

use std::ops::Range;
use std::time::Duration;

use super::world::World;
use crate::engine::{self, Built, Engine, Options, Workload};
use crate::error::Result;
use crate::life::{
    BRICK, Cells, Census, Edges, FiniteGrid, Point, Rect, Size, Soup, Span, Tally, Universe,
};

/// The most generations between trades, and so the most rows in one.
const DEEPEST: u32 = 64;
/// How often MPI is given a turn while the shard advances.
const POLL: Duration = Duration::from_millis(20);

/// How a grid's rows are shared out.
#[derive(Clone, Copy)]
pub(super) struct Split {
    grid: FiniteGrid,
    /// The ranks that hold rows. A grid too low for all of them leaves the last ones idle.
    pub shards: usize,
}

impl Split {
    pub fn new(grid: FiniteGrid, ranks: usize) -> Self {
        Self { grid, shards: ranks.min(grid.size.height as usize / 2).max(1) }
    }

    pub fn rect(self, rank: usize) -> Rect {
        let top = |rank: usize| i64::from(self.grid.size.height) * rank as i64 / self.shards as i64;
        Rect::spanning(self.grid.size.rect().columns(), top(rank)..top(rank + 1))
    }

    /// The generations between trades. A power of two is whole passes of every engine.
    pub fn depth(self) -> u64 {
        1 << (self.grid.size.height / self.shards as u32 / 2).clamp(1, DEEPEST).ilog2()
    }

    /// North, then south.
    fn neighbours(self, rank: usize) -> [Option<usize>; 2] {
        let wraps = self.grid.edges == Edges::Torus && self.shards > 1;
        [
            rank.checked_sub(1).or(wraps.then_some(self.shards - 1)),
            Some(rank + 1).filter(|&next| next < self.shards).or(wraps.then_some(0)),
        ]
    }
}

pub(super) struct Shard {
    pub main: Built,
    ends: Box<dyn Engine>,
    rect: Rect,
    depth: i64,
    /// Bits for each cell in a trade.
    layers: usize,
    neighbours: [Option<usize>; 2],
}

impl Shard {
    pub fn new(world: &World, split: Split, work: Workload, options: &Options) -> Result<Self> {
        let (rect, depth) = (split.rect(world.rank), split.depth());
        let of_height = |height: u64| -> Result<Workload> {
            let universe = Universe::joined(Size::new(rect.width, height)?, split.grid.edges)?;
            Ok(Workload { universe, seat: world.seat, ..work })
        };
        let main = engine::build(of_height(rect.height)?, options)?;
        let ends = engine::build(
            of_height(6 * depth)?,
            &Options { engine: main.kind, ..options.clone() },
        )?
        .engine;
        let layers = work.rule.state_bits() as usize;
        Ok(Self {
            main,
            ends,
            rect,
            layers,
            depth: depth as i64,
            neighbours: split.neighbours(world.rank),
        })
    }

    fn rows(&self, rows: Range<i64>) -> Rect {
        Rect::spanning(self.rect.columns(), rows)
    }

    /// Gives the updates made in the shard itself.
    pub fn advance(&mut self, world: &World, generations: u64) -> Result<u128> {
        let depth = self.depth as u64;
        let steps =
            std::iter::repeat_n(depth, (generations / depth) as usize).chain([generations % depth]);
        steps.filter(|&step| step > 0).map(|step| self.advance_and_trade(world, step)).sum()
    }

    fn advance_and_trade(&mut self, world: &World, generations: u64) -> Result<u128> {
        let (k, height) = (self.depth, self.rect.height as i64);
        let own = [
            self.main.engine.read(self.rows(0..2 * k))?,
            self.main.engine.read(self.rows(height - 2 * k..height))?,
        ];
        // For each side: the shard's outermost rows, where they lie in the small engine, and where
        // the neighbour's rows go.
        let outermost = [0..k, height - k..height].map(|rows| self.rows(rows));
        let down = [k, 5 * k - height].map(|rows| Point::new(0, rows));
        let beyond = [0..k, 5 * k..6 * k].map(|rows| self.rows(rows));

        let sent = [0, 1].map(|side| dense(&own[side], outermost[side], self.layers));
        let mut updates = 0;
        let received = world.trade(self.neighbours, &sent, |poll| {
            run(&mut *self.main.engine, generations, poll).map(|made| updates = made)
        })?;

        let mut ends = sparse(&received[0], beyond[0], self.layers);
        ends.append(&own[0].moved(down[0]));
        ends.append(&own[1].moved(down[1]));
        ends.append(&sparse(&received[1], beyond[1], self.layers));
        self.ends.write(self.rows(0..6 * k), &ends)?;
        run(&mut *self.ends, generations, &mut || {})?;
        // With no neighbour, that end of the shard is the grid's own edge, and already right.
        for side in (0..2).filter(|&side| self.neighbours[side].is_some()) {
            let right = self.ends.read(outermost[side].moved(down[side]))?;
            self.main.engine.write(outermost[side], &right.moved(down[side].negated()))?;
        }
        Ok(updates)
    }

    /// What turns the grid's coordinates into the shard's.
    fn up(&self) -> Point {
        self.rect.corner().negated()
    }

    // Each `rect` below is in the grid's coordinates, and lies within the shard.

    pub fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.main.engine.write(rect.moved(self.up()), &cells.moved(self.up()))
    }

    pub fn read(&mut self, rect: Rect) -> Result<Cells> {
        Ok(self.main.engine.read(rect.moved(self.up()))?.moved(self.rect.corner()))
    }

    pub fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<()> {
        self.main.engine.fill(rect.moved(self.up()), soup, self.rect.y)
    }

    pub fn census(&mut self, rect: Rect, tally: Tally) -> Result<Census> {
        self.main.engine.census(rect.moved(self.up()), tally, self.rect.y)
    }
}

fn run(engine: &mut dyn Engine, mut generations: u64, poll: &mut dyn FnMut()) -> Result<u128> {
    let mut updates = 0;
    while generations > 0 {
        poll();
        let progress = engine.advance(generations, POLL)?;
        generations -= progress.generations;
        updates += progress.updates;
    }
    Ok(updates)
}

/// Whole rows with `layers` bits a cell, whose length both ends of a trade know beforehand.
fn dense(cells: &Cells, rect: Rect, layers: usize) -> Vec<u32> {
    let bricks = rect.width.div_ceil(BRICK as u64) as usize;
    let mut words = vec![0; layers * bricks * rect.height as usize];
    for span in cells.spans(rect.rows()) {
        let row =
            &mut words[layers * ((span.y - rect.y) as usize * bricks + span.column as usize)..];
        for (brick, own) in row.chunks_mut(layers).zip(span.words.chunks(cells.depth())) {
            brick.iter_mut().zip(own).for_each(|(word, bits)| *word = *bits);
        }
    }
    words
}

fn sparse(words: &[u32], rect: Rect, layers: usize) -> Cells {
    let mut cells = Cells::default();
    for (y, words) in rect.rows().zip(words.chunks(words.len() / rect.height as usize)) {
        cells.push_span(Span { y, column: 0, words }, layers);
    }
    cells
}
