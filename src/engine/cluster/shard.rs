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
use crate::engine::build::{Built, build};
use crate::engine::{Advance, Density, Engine, Options, Workload};
use crate::error::{Error, Result};
use crate::life::{
    Blocks, Cells, Census, DensityMap, Edges, FiniteGrid, Point, Rect, Size, Soup, Tally, Universe,
};
use crate::remedy::Remedy;

/// The most rows in a trade.
const DEEPEST: u32 = 64;
/// How often MPI is given a turn while the shard advances.
const POLL: Duration = Duration::from_millis(20);

/// How a grid's rows are shared out.
#[derive(Clone, Copy)]
pub(super) struct Split {
    grid: FiniteGrid,
    /// How many rows a change crosses in a generation.
    range: u64,
    /// The ranks that hold rows. A grid too low for all of them leaves the last ones idle.
    pub shards: usize,
}

impl Split {
    pub fn new(work: &Workload, ranks: usize) -> Result<Self> {
        let Some(grid) = work.universe.finite.filter(|_| !work.universe.is_twisted()) else {
            let cause = format!(
                "a cluster splits a plain torus or a bounded grid, and only one process can run the {}",
                work.universe.describe()
            );
            return Err(Error::refusal(cause, Remedy::GiveSize));
        };
        let shards = ranks.min(grid.size.height as usize / 2).max(1);
        Ok(Self { grid, range: work.rule.range(), shards })
    }

    pub fn rect(self, rank: usize) -> Rect {
        let top = |rank: usize| i64::from(self.grid.size.height) * rank as i64 / self.shards as i64;
        Rect::spanning(self.grid.size.rect().columns(), top(rank)..top(rank + 1))
    }

    /// The rows in a trade.
    fn depth(self) -> u64 {
        1 << (self.grid.size.height / self.shards as u32 / 2).clamp(1, DEEPEST).ilog2()
    }

    pub fn most_between_trades(self) -> u64 {
        self.depth() / self.range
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
    pub fn new(world: &World, work: Workload, options: &Options) -> Result<Self> {
        let split = Split::new(&work, world.size)?;
        let (rect, depth) = (split.rect(world.rank), split.depth());
        let of_height = |height: u64, options: &Options| {
            let universe = Universe::joined(Size::new(rect.width, height)?, split.grid.edges)?;
            build(Workload { universe, ..work }, options, world.seat)
        };
        let main = of_height(rect.height, options)?;
        let ends = of_height(6 * depth, &Options { engine: main.kind, ..options.clone() })?.engine;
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
    pub fn advance(
        &mut self,
        world: &World,
        mut generations: u64,
        between_trades: u64,
    ) -> Result<u128> {
        let mut updates = 0;
        while generations > 0 {
            let step = generations.min(between_trades);
            updates += self.advance_and_trade(world, step)?;
            generations -= step;
        }
        Ok(updates)
    }

    fn advance_and_trade(&mut self, world: &World, generations: u64) -> Result<u128> {
        let (k, height) = (self.depth, self.rect.height as i64);
        let first = self.main.engine.read(self.rows(0..2 * k))?;
        let last = self.main.engine.read(self.rows(height - 2 * k..height))?;
        let own = [first.wait()?, last.wait()?];
        // For each side: the shard's outermost rows, where they lie in the small engine, and where
        // the neighbour's rows go.
        let outermost = [0..k, height - k..height].map(|rows| self.rows(rows));
        let down = [k, 5 * k - height].map(|rows| Point::new(0, rows));
        let beyond = [0..k, 5 * k..6 * k].map(|rows| self.rows(rows));

        let sent = [0, 1].map(|side| own[side].to_rows(outermost[side], self.layers));
        let mut updates = 0;
        let received = world.trade(self.neighbours, &sent, |poll| {
            step(&mut *self.main.engine, generations, poll).map(|made| updates = made)
        })?;

        let mut ends = Cells::default();
        ends.push_rows(beyond[0], &received[0], self.layers);
        ends.append(&own[0].moved(down[0]));
        ends.append(&own[1].moved(down[1]));
        ends.push_rows(beyond[1], &received[1], self.layers);
        self.ends.write(self.rows(0..6 * k), &ends)?;
        step(&mut *self.ends, generations, &mut || {})?;
        // With no neighbour, that end of the shard is the grid's own edge, and already right.
        for side in (0..2).filter(|&side| self.neighbours[side].is_some()) {
            let right = self.ends.read(outermost[side].moved(down[side]))?.wait()?;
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
        self.main.engine.write(rect.moved(self.up()), &cells.moved(self.up()))?.wait()
    }

    pub fn read(&mut self, rect: Rect) -> Result<Cells> {
        Ok(self.main.engine.read(rect.moved(self.up()))?.wait()?.moved(self.rect.corner()))
    }

    pub fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<()> {
        let soup = Soup { first_row: soup.first_row + self.rect.y, ..*soup };
        self.main.engine.fill(rect.moved(self.up()), &soup)?.wait()
    }

    pub fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Census> {
        self.main.engine.census(rect.moved(self.up()), tally, origin.plus(self.up()))?.wait()
    }

    /// A map of the blocks of this level that `rect` touches.
    pub fn density(&mut self, rect: Rect, level: u32, origin: Point) -> Result<DensityMap> {
        let mut density = Density::new(Blocks::covering(rect.moved(origin.negated()), level));
        density.origin = origin.plus(self.up());
        self.main.engine.density(rect.moved(self.up()), &mut density)?;
        density.fetch()?.wait()
    }
}

/// Advances until the device has finished, and gives the updates made.
fn step(engine: &mut dyn Engine, mut left: u64, poll: &mut dyn FnMut()) -> Result<u128> {
    let mut made = 0;
    while left > 0 {
        poll();
        match engine.advance(left, POLL)? {
            Advance::By { generations, updates } => {
                (left, made) = (left - generations, made + updates)
            }
            Advance::Blocked(pending) | Advance::Compiling(pending) => pending.wait()?,
            Advance::Distrusted(why) => return Err(Error::Device(why)),
        }
    }
    engine.steps_done()?.wait()?;
    // The engine times its work by when it learns of the end.
    engine.steps_done()?;
    Ok(made)
}
