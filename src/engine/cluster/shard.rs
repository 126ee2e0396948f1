//! Divides a grid into *shards*, one strip of whole rows for each rank, and runs one of them.

use super::ends::{self, Ends};
use super::world::{Neighbours, World};
use crate::engine::build::{build, wrong_gpu_notice};
use crate::engine::handle::EngineHandle;
use crate::engine::step::Step;
use crate::engine::{Density, EngineKind, Options, Workload};
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::rule::AlternatingRule;
use crate::life::{
    Blocks, Cells, Census, CensusKind, DensityMap, Edges, FiniteGrid, Point, Rect, RowMap, Size,
    Soup, StateColours, Universe,
};

/// Which rows of the grid each rank holds.
#[derive(Clone, Copy)]
pub(super) struct Split {
    grid: FiniteGrid,
    /// The rule's range: how many rows a change can cross in one generation.
    range: u64,
    /// The number of ranks that hold rows. If the grid is too low for all, the last ranks are idle.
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
                false => Error::refusal(cause, Hint::GiveSize),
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

    /// The number of rows that neighbouring ranks exchange.
    fn depth(self) -> u64 {
        let shard = Size { height: self.grid.size.height / self.shards as u32, ..self.grid.size };
        ends::depth(shard).max(self.range)
    }

    /// The most generations between two exchanges.
    pub fn max_interval(self) -> u64 {
        self.depth() / self.range
    }

    /// Which rows of the grid a rank's two engines hold: the shard's own, and the one for its ends.
    fn row_maps(self, rank: usize) -> [RowMap; 2] {
        let (rect, k, height) = (self.rect(rank), self.depth() as i64, self.grid.size.height);
        let in_grid = |y: i64| y.rem_euclid(height.into()) as u32;
        let own = RowMap { offsets: [rect.y as u32; 2], split: 0, height };
        // The engine for the ends has 6k rows. Its first 3k begin k rows above the shard's top, and
        // the other 3k begin 2k rows above the shard's bottom.
        let split = 3 * k as u32;
        let offsets = [in_grid(rect.y - k), in_grid(rect.bottom() - 2 * k).wrapping_sub(split)];
        [own, RowMap { offsets, split, height }]
    }

    /// The ranks to the north and to the south. `None` is the edge of a bounded grid.
    fn neighbours(self, rank: usize) -> [Option<usize>; 2] {
        let wraps = self.grid.edges == Edges::Torus && self.shards > 1;
        [
            rank.checked_sub(1).or(wraps.then_some(self.shards - 1)),
            Some(rank + 1).filter(|&next| next < self.shards).or(wraps.then_some(0)),
        ]
    }
}

pub(super) fn on_the_cpu(options: &Options) -> Options {
    Options { engine: EngineKind::Cpu, adapter: None, ..options.clone() }
}

/// One rank's rows.
pub(super) struct Shard {
    /// The engine that holds the rows, with the first at y = 0.
    pub main: EngineHandle,
    /// Exchanges the first and last rows with the neighbours, and corrects them.
    ends: Ends,
    /// The rows, in the grid's coordinates.
    rect: Rect,
    neighbours: [Option<usize>; 2],
}

impl Shard {
    pub fn new(world: &World, work: Workload, options: &Options) -> Result<Self> {
        if options.engine == EngineKind::HashLife {
            let cause = "the hashlife engine runs in one process only";
            return Err(Error::refusal(cause, Hint::UseCpu));
        }
        let split = Split::new(&work, world.size)?;
        let (rect, depth) = (split.rect(world.rank), split.depth());
        let of_height = |height: u64, options: &Options, tuning: &str| {
            let universe = Universe::joined(Size::new(rect.width, height)?, split.grid.edges)?;
            let options =
                Options { tuning: format!("{tuning},{}", options.tuning), ..options.clone() };
            build(Workload { universe, ..work }, &options, world.local_rank)
        };
        // The two engines share a device, so neither could time itself to tune its kernel. The
        // small one gets new rows for every step, so nothing in it could sleep.
        let mut main = of_height(rect.height, options, "tune=cached")?;
        let mut small =
            of_height(6 * depth, &main.options_for_same_kind(options), "tune=never,sleepless")?;
        // A shard cannot change engines in the middle of an exchange. So make the GPU run its
        // self-test now, and use the CPU if that fails.
        if let Some(adapter) = &main.adapter
            && (small.kind != main.kind
                || !Step::is_taken(&mut *small.engine, split.max_interval())?)
        {
            let mut shard = Self::new(world, work, &on_the_cpu(options))?;
            shard.main.notice = Some(wrong_gpu_notice(&adapter.name));
            return Ok(shard);
        }
        let [whole, ends] = split.row_maps(world.rank);
        main.set_rows(whole);
        small.set_rows(ends);
        let applied = AlternatingRule::new(work.rule, work.universe).first();
        let ends = Ends::new(small.engine, Size::new(rect.width, rect.height)?, depth, applied);
        Ok(Self { main, ends, rect, neighbours: split.neighbours(world.rank) })
    }

    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices =
            [self.ends.engine.take_notices(), self.main.engine.take_notices()].concat();
        notices.dedup();
        notices
    }

    /// Exchanges rows every `interval` generations. Returns the cell updates made in the shard
    /// itself. The cells are those of generation `first`.
    pub fn advance(&mut self, mut generations: u64, interval: u64, mut first: u64) -> Result<u128> {
        let (transport, mut updates) = (Neighbours(self.neighbours), 0);
        while generations > 0 {
            let step = generations.min(interval);
            // The small engine sits out some steps, so it cannot keep count itself.
            self.ends.engine.set_generation(first);
            self.main.engine.set_generation(first);
            first = first.wrapping_add(step);
            updates += self.ends.advance(&mut *self.main.engine, step, &transport)?;
            generations -= step;
        }
        Ok(updates)
    }

    /// The offset from the grid's coordinates to the shard's.
    fn offset(&self) -> Point {
        self.rect.corner().negated()
    }

    // Each `rect` below is in the grid's coordinates, and lies within the shard.

    pub fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.main.engine.write(rect.moved(self.offset()), &cells.moved(self.offset()))?.wait()
    }

    pub fn read(&mut self, rect: Rect) -> Result<Cells> {
        Ok(self.main.engine.read(rect.moved(self.offset()))?.wait()?.moved(self.rect.corner()))
    }

    pub fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<()> {
        let soup = Soup { first_row: soup.first_row + self.rect.y, ..*soup };
        self.main.engine.fill(rect.moved(self.offset()), &soup)?.wait()
    }

    pub fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Census> {
        let offset = self.offset();
        self.main.engine.census(rect.moved(offset), tally, origin.plus(offset))?.wait()
    }

    /// Counts the cells of `rect` in square blocks with sides of 2 to the power of `level`.
    pub fn density(
        &mut self,
        rect: Rect,
        level: u32,
        origin: Point,
        colours: Option<StateColours>,
    ) -> Result<DensityMap> {
        let mut density = Density::new(Blocks::covering(rect.moved(origin.negated()), level));
        density.colours = colours;
        density.origin = origin.plus(self.offset());
        self.main.engine.density(rect.moved(self.offset()), &mut density)?;
        density.fetch()?.wait()
    }
}
