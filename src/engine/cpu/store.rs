//! The tiled engine's store in main memory. It does all that it is asked on the spot.

use super::counting;
use super::history::BandHistory;
use super::kernel::{Chore, Pass};
use super::layout::{HALO, SCRATCH_ROWS};
use super::recipe::Recipe;
use super::routine::Arrangement;
use super::tile::TileData;
use super::vector::InstructionSet;
use super::workers::{Workers, in_stretches};
use crate::engine::Density;
use crate::engine::tiles::{Activity, Findings, Passes, Piece, Shape, Slot, Store, Task};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::Law;
use crate::life::{BRICK, Census, DensityMap, Soup, Tally};
use crate::platform::memory;

pub(super) struct CpuStore<const STRANDS: usize> {
    shape: Shape,
    recipe: Recipe,
    /// About how many times as long as under Life a row takes.
    effort: u64,
    instructions: InstructionSet,
    workers: Workers,
    budget: u64,
    /// By slot.
    current: Vec<TileData>,
    next: Vec<TileData>,
    /// By slot. Empty unless the last pass was counted.
    histories: Vec<Option<Box<BandHistory>>>,
    empty: TileData,
    free: Vec<Slot>,
}

impl<const STRANDS: usize> CpuStore<STRANDS> {
    /// Emptied tiles beyond this many go back to the allocator.
    const KEPT_FOR_REUSE: usize = 1024;

    pub fn new(
        shape: Shape,
        law: Law,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
    ) -> Self {
        Self {
            shape,
            recipe: Recipe::new(
                law,
                Arrangement { strands: STRANDS, pitch: SCRATCH_ROWS },
                instructions,
            ),
            effort: crate::engine::circuit::effort(law),
            instructions,
            workers: Workers::new(threads),
            budget,
            current: Vec::new(),
            next: Vec::new(),
            histories: Vec::new(),
            empty: TileData::zeroed(&shape),
            free: Vec::new(),
        }
    }

    /// One of `passes`. It gives each task's activity, and adds any populations to those so far.
    fn pass(
        &mut self,
        tasks: &[Task],
        passes: Passes,
        threaded: bool,
        populations: &mut Vec<u64>,
    ) -> Vec<Activity> {
        let Passes { length, is_surveyed, is_counted, .. } = passes;
        self.histories.resize_with(if is_counted { self.current.len() } else { 0 }, || None);
        let mut chores: Vec<Chore<'_>> = tasks
            .iter()
            .map(|task| Chore {
                task,
                next: std::mem::take(&mut self.next[task.slot.0 as usize]),
                activity: Activity::default(),
                history: self
                    .histories
                    .get_mut(task.slot.0 as usize)
                    .filter(|_| is_surveyed)
                    .map(|kept| kept.take().unwrap_or_default()),
                populations: [0; HALO],
            })
            .collect();
        let pass = Pass {
            instructions: self.instructions,
            recipe: &self.recipe,
            layers: self.shape.layers,
            range: self.shape.range as usize,
            is_odd: passes.is_odd,
            current: &self.current,
            empty: &self.empty,
            length: length as usize,
            is_counted,
            survey_margin: is_surveyed.then_some(self.shape.reach_in_cells() as usize),
        };
        match threaded {
            true => in_stretches(&mut chores, |chores| pass.run::<STRANDS>(chores)),
            false => pass.run::<STRANDS>(&mut chores),
        }
        if is_counted {
            let in_generation =
                |generation| chores.iter().map(|chore| chore.populations[generation]).sum::<u64>();
            populations.extend((0..length as usize).map(in_generation));
        }
        let put_back = |chore: Chore<'_>| {
            if chore.history.is_some() {
                self.histories[chore.task.slot.0 as usize] = chore.history;
            }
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

    /// Lets `count` fill in a result for each piece, with the processor's best instructions.
    #[inline(always)]
    fn count_each<T: Default + Send>(
        &mut self,
        pieces: &[Piece],
        work: u64,
        count: impl Fn(&TileData, &Piece) -> T + Sync,
    ) -> impl Iterator<Item = T> {
        let mut results: Vec<(&Piece, T)> =
            pieces.iter().map(|piece| (piece, T::default())).collect();
        self.workers.share(work, &mut results, |results| {
            self.instructions.enabled(
                #[inline(always)]
                || {
                    for (piece, result) in results {
                        *result = count(&self.current[piece.slot.0 as usize], piece);
                    }
                },
            );
        });
        results.into_iter().map(|(_, result)| result)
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

    fn budget(&self) -> u64 {
        self.budget
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        let needed = (self.current.len() + count.saturating_sub(self.free.len())) as u64
            * self.shape.footprint();
        if needed > self.budget {
            return Err(Error::over_budget(self.budget));
        }
        let kept = self.free.len().min(Self::KEPT_FOR_REUSE);
        memory::check_address_space(count.saturating_sub(kept) as u64 * self.shape.footprint())?;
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
        if let Some(history) = self.histories.get_mut(slot.0 as usize) {
            *history = None;
        }
        self.free.push(slot);
    }

    fn clear(&mut self) {
        self.current.clear();
        self.next.clear();
        self.histories.clear();
        self.free.clear();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        Ok(tasks)
    }

    fn submit(&mut self, tasks: &mut Vec<Task>, passes: Passes) -> Result<Findings> {
        let length = passes.length;
        let work: u64 =
            tasks.iter().map(|task| u64::from((task.row_count() + length) * length)).sum();
        let pool = self.workers.pool_for(self.effort * work).filter(|_| tasks.len() > 1);
        let mut populations = Vec::new();
        let mut run = || {
            for _ in 1..passes.count {
                self.pass(
                    tasks,
                    Passes { is_surveyed: false, ..passes },
                    pool.is_some(),
                    &mut populations,
                );
                self.swap();
            }
            self.pass(tasks, passes, pool.is_some(), &mut populations)
        };
        let found = match &pool {
            Some(pool) => pool.install(run),
            None => run(),
        };
        let survey = Pending::ready(if passes.is_surveyed { found } else { Vec::new() });
        Ok(Findings { survey, populations: Pending::ready(populations) })
    }

    /// A round here is one pass, so running the last again would double the work.
    fn recall(&mut self, tasks: &mut Vec<Task>, like: Passes) -> Result<Pending<Vec<u64>>> {
        let mut populations = vec![0; like.length as usize];
        self.instructions.enabled(
            #[inline(always)]
            || {
                for task in tasks {
                    if let Some(Some(history)) = self.histories.get(task.slot.0 as usize) {
                        history.add_to(&mut populations, task.bands);
                    }
                }
            },
        );
        Ok(Pending::ready(populations))
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        let length = self.shape.row_words();
        let mut words = vec![0; pieces.iter().map(|piece| piece.rows.len() * length).sum()];
        let rows = pieces.iter().flat_map(|piece| piece.rows.clone().map(|y| (piece.slot, y)));
        for ((slot, y), row) in rows.zip(words.chunks_exact_mut(length)) {
            self.current[slot.0 as usize].read_row::<STRANDS>(y, self.shape.layers, row);
        }
        Ok(Pending::ready(words))
    }

    fn write(&mut self, pieces: &[Piece], mut words: &[u32]) -> Result<Pending<()>> {
        let (shape, length) = (self.shape, self.shape.row_words());
        let rows_of_each = pieces
            .iter()
            .map(|piece| words.split_off(..piece.rows.len() * length).unwrap_or_default());
        self.rewrite(pieces, rows_of_each, |piece, rows, tile| {
            let (masks, mut row) = (piece.masks(&shape), vec![0; length]);
            for (y, new) in piece.rows.clone().zip(rows.chunks_exact(length)) {
                if !piece.has_whole_rows(&shape) {
                    tile.read_row::<STRANDS>(y, shape.layers, &mut row);
                }
                for ((word, new), mask) in row.iter_mut().zip(new).zip(&masks) {
                    *word = *word & !mask | new;
                }
                tile.write_row::<STRANDS>(y, shape.layers, &row);
            }
        });
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        // A soup has only the first layer.
        let shape = Shape { layers: 1, ..self.shape };
        self.rewrite(pieces, std::iter::repeat(()), |piece, (), tile| {
            let masks = piece.masks(&shape);
            let mut row = vec![0; shape.bricks()];
            for y in piece.rows.clone() {
                soup.fill_row(piece.origin.y + i64::from(y), piece.origin.x / BRICK, &mut row);
                row.iter_mut().zip(&masks).for_each(|(brick, mask)| *brick &= mask);
                tile.write_row::<STRANDS>(y, 1, &row);
            }
        });
        Ok(Pending::ready(()))
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        let work = row_work(pieces) / if tally == Tally::Population { HALO as u64 } else { 1 };
        let shape = self.shape;
        let counts = self.count_each(
            pieces,
            work,
            #[inline(always)]
            |tile, piece| counting::census::<STRANDS>(tile, piece, &shape, tally),
        );
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        /// The pieces' own maps, which are then added up, take at most about 30 MB.
        const AT_ONCE: usize = 64;
        let (shape, level) = (self.shape, density.blocks.level);
        for pieces in pieces.chunks(AT_ONCE << level.min(6)) {
            let maps = self.count_each::<Option<DensityMap>>(
                pieces,
                row_work(pieces),
                #[inline(always)]
                |tile, piece| Some(counting::density::<STRANDS>(tile, piece, &shape, level)),
            );
            maps.flatten().for_each(|map| density.on_host().add_map(&map));
        }
        Ok(Pending::ready(()))
    }
}
