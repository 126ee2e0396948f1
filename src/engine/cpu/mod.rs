//! The `cpu` engine's store: tiles in main memory, advanced by a bit-sliced vector kernel.

mod kernel;
mod layout;
mod logic;
mod tile;
mod vector;
mod workers;

use kernel::{Chore, Pass};
use layout::{HALO, LINE, MOST_ROWS, tile_width};
use tile::TileData;
pub(crate) use vector::InstructionSet;
use workers::{Workers, in_stretches};

use super::circuit::Circuit;
use super::tiles::{Activity, Piece, Shape, Slot, Store, Task, Tiled};
use super::{Engine, Tuning};
use crate::error::{Error, Result};
use crate::life::{BRICK, Census, Rule, Size, Soup, Tally, Universe};
use crate::numbers;

const WIDE: usize = 8;
/// Half-width tiles, so that a narrow grid does not pay for cells that it lacks.
const NARROW: usize = 4;

/// The tiles that the engine would use for a grid of this size, or for the infinite plane.
pub(super) fn shape(size: Option<Size>, tuning: &Tuning) -> Shape {
    let narrow = size.is_some_and(|size| size.width as usize <= tile_width(NARROW));
    let strands = if narrow { NARROW } else { WIDE };
    let tallest = tuning.tile_rows.unwrap_or(u32::MAX).min(MOST_ROWS as u32);
    let height = size.map_or(tallest, |size| {
        size.height.clamp(HALO as u32, tallest).next_multiple_of(LINE as u32)
    });
    let longest_pass = tuning.generations.unwrap_or(u32::MAX).min(HALO as u32);
    Shape {
        width: tile_width(strands) as u32,
        height,
        band: LINE as u32,
        longest_pass,
        round: longest_pass,
        bytes: 2 * u64::from(height) * (strands * size_of::<u64>()) as u64,
    }
}

/// The engine. `threads` is at least 1, and the tiles may take `budget` bytes.
pub(super) fn new(
    universe: Universe,
    rule: &Rule,
    tuning: &Tuning,
    threads: usize,
    budget: u64,
) -> Result<Box<dyn Engine>> {
    let shape = shape(universe.size(), tuning);
    let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
    Ok(match shape.width as usize == tile_width(NARROW) {
        true => Box::new(Tiled::new(
            CpuStore::<NARROW>::new(shape, rule, instructions, threads, budget),
            universe,
            rule,
            tuning,
        )),
        false => Box::new(Tiled::new(
            CpuStore::<WIDE>::new(shape, rule, instructions, threads, budget),
            universe,
            rule,
            tuning,
        )),
    })
}

struct CpuStore<const STRANDS: usize> {
    shape: Shape,
    circuit: Circuit,
    instructions: InstructionSet,
    workers: Workers,
    budget: u64,
    /// By slot.
    current: Vec<TileData>,
    next: Vec<TileData>,
    empty: TileData,
    free: Vec<Slot>,
}

impl<const STRANDS: usize> CpuStore<STRANDS> {
    /// Emptied tiles beyond this many go back to the allocator.
    const KEPT_FOR_REUSE: usize = 1024;

    fn new(
        shape: Shape,
        rule: &Rule,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
    ) -> Self {
        Self {
            shape,
            circuit: Circuit::new(rule.table()),
            instructions,
            workers: Workers::new(threads),
            budget,
            current: Vec::new(),
            next: Vec::new(),
            empty: TileData::zeroed(&shape),
            free: Vec::new(),
        }
    }

    fn pass(&mut self, tasks: &[Task], length: u32, survey: bool, threaded: bool) -> Vec<Activity> {
        let mut chores: Vec<Chore<'_>> = tasks
            .iter()
            .map(|task| Chore {
                task,
                next: std::mem::take(&mut self.next[task.slot.0 as usize]),
                activity: Activity::default(),
            })
            .collect();
        let pass = Pass {
            instructions: self.instructions,
            circuit: &self.circuit,
            current: &self.current,
            empty: &self.empty,
            length: length as usize,
            survey_margin: survey.then_some(self.shape.round as usize),
        };
        match threaded {
            true => in_stretches(&mut chores, |chores| pass.run::<STRANDS>(chores)),
            false => pass.run::<STRANDS>(&mut chores),
        }
        let put_back = |chore: Chore<'_>| {
            self.next[chore.task.slot.0 as usize] = chore.next;
            chore.activity
        };
        chores.into_iter().map(put_back).collect()
    }

    /// Lets `change` rewrite the current buffer's tile for each piece. No two pieces share a tile.
    fn rewrite<T: Send>(
        &mut self,
        pieces: &[Piece],
        inputs: impl Iterator<Item = T>,
        change: impl Fn(&Piece, &T, &mut TileData) + Sync,
    ) {
        let take = |(piece, input): (&'_ Piece, T)| {
            (piece.clone(), input, std::mem::take(&mut self.current[piece.slot.0 as usize]))
        };
        let mut tiles: Vec<_> = pieces.iter().zip(inputs).map(take).collect();
        self.workers.share(row_work(pieces), &mut tiles, |tiles| {
            tiles.iter_mut().for_each(|(piece, input, tile)| change(piece, input, tile));
        });
        for (piece, _, tile) in tiles {
            self.current[piece.slot.0 as usize] = tile;
        }
    }

    #[inline(always)]
    fn count(tile: &TileData, piece: &Piece, shape: &Shape, tally: Tally) -> Census {
        let mut census = Census::default();
        if tally == Tally::Population {
            let positions = HALO + piece.columns.start as usize..HALO + piece.columns.end as usize;
            for strand in 0..STRANDS {
                let mask = layout::strand_mask::<STRANDS>(strand, positions.clone());
                for word in &tile.strand::<STRANDS>(strand)
                    [piece.rows.start as usize..piece.rows.end as usize]
                {
                    census.population += u64::from((word & mask).count_ones());
                }
            }
            return census;
        }
        let mut masks = [0; 2 * WIDE];
        masks[..shape.bricks()].copy_from_slice(&piece.masks(shape));
        for y in piece.rows.clone() {
            if tile.row::<STRANDS>(y) != [0; STRANDS] {
                let mut bricks = [0; 2 * WIDE];
                tile.read_row::<STRANDS>(y, &mut bricks[..2 * STRANDS]);
                for (brick, mask) in bricks.iter_mut().zip(masks) {
                    *brick &= mask;
                }
                census = census.plus(Census::of_row(
                    piece.origin.y + i64::from(y),
                    piece.origin.x / BRICK,
                    &bricks[..2 * STRANDS],
                    1,
                ));
            }
        }
        census
    }
}

/// Packing or hashing a row takes about as long as a whole pass over it.
fn row_work(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| (piece.rows.len() * HALO) as u64).sum()
}

impl<const STRANDS: usize> Store for CpuStore<STRANDS> {
    type Batch = Vec<Task>;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        let needed = (self.current.len() + count.saturating_sub(self.free.len())) as u64
            * self.shape.footprint();
        if needed > self.budget {
            return Err(Error::OutOfMemory(format!(
                "the pattern needs {}, more than the {} of memory that it may use",
                numbers::bytes(needed),
                numbers::bytes(self.budget)
            )));
        }
        let mut slots = Vec::with_capacity(count);
        for _ in 0..count {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.current.push(TileData::default());
                self.next.push(TileData::default());
                Slot(self.current.len() as u32 - 1)
            });
            for tile in [&mut self.current[slot.0 as usize], &mut self.next[slot.0 as usize]] {
                if tile.words().is_empty() {
                    *tile = TileData::zeroed(&self.shape);
                }
            }
            slots.push(slot);
        }
        Ok(slots)
    }

    fn release(&mut self, slot: Slot) {
        if self.free.len() >= Self::KEPT_FOR_REUSE {
            self.current[slot.0 as usize] = TileData::default();
            self.next[slot.0 as usize] = TileData::default();
        }
        self.free.push(slot);
    }

    fn clear(&mut self) {
        self.current.clear();
        self.next.clear();
        self.free.clear();
    }

    fn prepare(&mut self, tasks: &[Task]) -> Result<Vec<Task>> {
        Ok(tasks.to_vec())
    }

    fn advance(
        &mut self,
        tasks: &Vec<Task>,
        length: u32,
        passes: u32,
        survey: bool,
    ) -> Result<Vec<Activity>> {
        let work = tasks.iter().map(|task| u64::from((task.row_count() + length) * length)).sum();
        let pool = self.workers.pool_for(work).filter(|_| tasks.len() > 1);
        let mut run = || {
            for _ in 1..passes {
                self.pass(tasks, length, false, pool.is_some());
                self.swap();
            }
            self.pass(tasks, length, survey, pool.is_some())
        };
        let found = match &pool {
            Some(pool) => pool.install(run),
            None => run(),
        };
        Ok(if survey { found } else { Vec::new() })
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Vec<u32>> {
        let bricks = self.shape.bricks();
        let mut words = vec![0; pieces.iter().map(|piece| piece.rows.len() * bricks).sum()];
        let rows = pieces.iter().flat_map(|piece| piece.rows.clone().map(|y| (piece.slot, y)));
        for ((slot, y), row) in rows.zip(words.chunks_exact_mut(bricks)) {
            self.current[slot.0 as usize].read_row::<STRANDS>(y, row);
        }
        Ok(words)
    }

    fn write(&mut self, pieces: &[Piece], mut words: &[u32]) -> Result<()> {
        let bricks = self.shape.bricks();
        let parts = pieces
            .iter()
            .map(|piece| words.split_off(..piece.rows.len() * bricks).unwrap_or_default());
        self.rewrite(pieces, parts, |piece, words, tile| {
            piece
                .rows
                .clone()
                .zip(words.chunks_exact(bricks))
                .for_each(|(y, row)| tile.write_row::<STRANDS>(y, row));
        });
        Ok(())
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<()> {
        let shape = self.shape;
        self.rewrite(pieces, std::iter::repeat(()), |piece, (), tile| {
            let masks = piece.masks(&shape);
            let mut row = vec![0; shape.bricks()];
            for y in piece.rows.clone() {
                soup.fill_row(piece.origin.y + i64::from(y), piece.origin.x / BRICK, &mut row);
                row.iter_mut().zip(&masks).for_each(|(brick, mask)| *brick &= mask);
                tile.write_row::<STRANDS>(y, &row);
            }
        });
        Ok(())
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Census> {
        let mut counts: Vec<(&Piece, Census)> =
            pieces.iter().map(|piece| (piece, Census::default())).collect();
        let work = row_work(pieces) / if tally == Tally::Population { HALO as u64 } else { 1 };
        self.workers.share(work, &mut counts, |counts| {
            self.instructions.enabled(
                #[inline(always)]
                || {
                    for (piece, census) in counts {
                        *census = Self::count(
                            &self.current[piece.slot.0 as usize],
                            piece,
                            &self.shape,
                            tally,
                        );
                    }
                },
            );
        });
        Ok(counts.into_iter().fold(Census::default(), |sum, (_, census)| sum.plus(census)))
    }
}

#[cfg(test)]
mod tests {
    use crate::{EngineKind, Options, Simulation, Size, Start, Topology};

    #[test]
    fn every_instruction_set_agrees_with_the_reference() {
        for rule in
            ["B3/S23", "HighLife", "Day & Night", "Seeds", "B36/S125", "B0138/S0248", "B2-a/S12"]
        {
            for (width, height, topology) in [
                (1001, 301, Topology::Torus),
                (515, 263, Topology::Bounded),
                (37, 5, Topology::Torus),
            ] {
                let start = Start::soup(0.4, 7)
                    .size(Size::new(width, height).unwrap())
                    .topology(topology)
                    .rule(rule.parse().unwrap());
                let run = |options: Options| {
                    let mut life = Simulation::with_options(&start, &options).unwrap();
                    life.step(43).unwrap();
                    (life.cells().unwrap(), life.census().unwrap())
                };
                let expected = run(EngineKind::Reference.into());
                for set in super::InstructionSet::available() {
                    let options =
                        Options { tuning: format!("isa={}", set.name()), ..EngineKind::Cpu.into() };
                    assert!(
                        run(options) == expected,
                        "{rule} on a {width}x{height} {topology} with {}",
                        set.name()
                    );
                }
            }
        }
    }
}
