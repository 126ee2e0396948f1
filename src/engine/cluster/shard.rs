//! One rank's rows.

use super::ends::{self, Ends};
use super::world::{Mailbox, World};
use crate::engine::build::{Built, build, wrong_gpu_notice};
use crate::engine::step::Step;
use crate::engine::{Density, EngineKind, Options, Workload};
use crate::error::{Error, Result};
use crate::life::{
    Blocks, Cells, Census, DensityMap, Edges, FiniteGrid, Point, Rect, Size, Soup, Tally, Universe,
};
use crate::remedy::Remedy;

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
            return Err(match work.universe.is_twisted() {
                true => Error::input(cause),
                false => Error::refusal(cause, Remedy::GiveSize),
            });
        };
        let range = work.rule.range();
        if work.rule.is_triangular() {
            return Err(Error::input(
                "a cluster does not split a grid of triangles: run it in one process",
            ));
        }
        let shards = ranks.min((grid.size.height / (2 * range)) as usize).max(1);
        Ok(Self { grid, range: range.into(), shards })
    }

    pub fn rect(self, rank: usize) -> Rect {
        let top = |rank: usize| i64::from(self.grid.size.height) * rank as i64 / self.shards as i64;
        Rect::spanning(self.grid.size.rect().columns(), top(rank)..top(rank + 1))
    }

    /// The rows in a trade.
    fn depth(self) -> u64 {
        let shard = Size { height: self.grid.size.height / self.shards as u32, ..self.grid.size };
        ends::depth(shard).max(self.range)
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
    ends: Ends,
    rect: Rect,
    neighbours: [Option<usize>; 2],
}

impl Shard {
    pub fn new(world: &World, work: Workload, options: &Options) -> Result<Self> {
        if options.engine == EngineKind::HashLife {
            return Err(Error::refusal(
                "the hashlife engine runs in one process only",
                Remedy::UseCpu,
            ));
        }
        let split = Split::new(&work, world.size)?;
        let (rect, depth) = (split.rect(world.rank), split.depth());
        let of_height = |height: u64, options: &Options, tuning: &str| {
            let universe = Universe::joined(Size::new(rect.width, height)?, split.grid.edges)?;
            let options =
                Options { tuning: format!("{tuning},{}", options.tuning), ..options.clone() };
            build(Workload { universe, ..work }, &options, world.seat)
        };
        // The two share a device, so neither could time itself. The small one's rows are all new
        // at every step.
        let main = of_height(rect.height, options, "tune=cached")?;
        let mut small =
            of_height(6 * depth, &main.options_for_a_fellow(options), "tune=never,sleepless")?;
        // A shard cannot change its engine in the middle of a trade, so a GPU shows now that it is right.
        if let Some(adapter) = &main.adapter
            && (small.kind != main.kind
                || !Step::is_taken(&mut *small.engine, split.most_between_trades())?)
        {
            let mut shard = Self::new(
                world,
                work,
                &Options { engine: EngineKind::Cpu, adapter: None, ..options.clone() },
            )?;
            shard.main.notice = Some(wrong_gpu_notice(&adapter.name));
            return Ok(shard);
        }
        let ends = Ends::new(small.engine, Size::new(rect.width, rect.height)?, depth, work.rule);
        Ok(Self { main, ends, rect, neighbours: split.neighbours(world.rank) })
    }

    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices =
            [self.ends.engine.take_notices(), self.main.engine.take_notices()].concat();
        notices.dedup();
        notices
    }

    /// Gives the updates made in the shard itself.
    pub fn advance(&mut self, mut generations: u64, between_trades: u64) -> Result<u128> {
        let (post, mut updates) = (Mailbox(self.neighbours), 0);
        while generations > 0 {
            let step = generations.min(between_trades);
            updates += self.ends.advance(&mut *self.main.engine, step, &post)?;
            generations -= step;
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
