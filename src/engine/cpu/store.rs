//! Keeps the tiled engine's tiles in main memory, for every rule that has a circuit.
//!
//! Each call does its work before it returns, on several threads if there is enough of it. So every
//! `Pending` result is ready at once.

use super::band_counts::BandCounts;
use super::census;
use super::jit::CellLayout;
use super::kernel::{Pass, TileJob};
use super::layout::{HALO, SCRATCH_ROWS};
use super::random::PassDraws;
use super::rule_kernel::RuleKernel;
use super::tile::TileData;
use super::vector::InstructionSet;
use super::workers::{Workers, in_chunks};
use crate::engine::Density;
use crate::engine::tiles::{Activity, PassOutput, Passes, Piece, Shape, Slot, Store, Task};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::AlternatingRule;
use crate::life::{BRICK, Census, CensusKind, DensityMap, Soup};
use crate::platform::memory;

/// A store whose tiles have `STRANDS` words of 64 bits in a row.
pub(super) struct CpuStore<const STRANDS: usize> {
    shape: Shape,
    rule_kernel: RuleKernel,
    /// Roughly how many times as long as under Life it takes to advance a row.
    effort: u64,
    instructions: InstructionSet,
    workers: Workers,
    /// The most bytes that the tiles may take.
    budget: u64,
    /// The two buffers of each tile, by slot.
    current: Vec<TileData>,
    next: Vec<TileData>,
    /// Each tile's populations in its last pass, by slot. Empty unless the last pass was counted.
    band_counts: Vec<Option<Box<BandCounts>>>,
    /// Stands in for a neighbour that does not exist.
    empty: TileData,
    free: Vec<Slot>,
}

impl<const STRANDS: usize> CpuStore<STRANDS> {
    /// This many freed tiles keep their memory. The rest return it to the allocator.
    const KEPT_FOR_REUSE: usize = 1024;

    pub fn new(
        shape: Shape,
        rule_pair: AlternatingRule,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
    ) -> Self {
        let arrangement = CellLayout { strands: STRANDS, pitch: SCRATCH_ROWS, row_stride: 1 };
        Self {
            shape,
            rule_kernel: RuleKernel::new(rule_pair, arrangement, instructions),
            effort: crate::engine::circuit::cost_relative_to_life(rule_pair),
            instructions,
            workers: Workers::new(threads),
            budget,
            current: Vec::new(),
            next: Vec::new(),
            band_counts: Vec::new(),
            empty: TileData::zeroed(&shape),
            free: Vec::new(),
        }
    }

    /// Runs one pass, whatever `passes.count` says. Returns each task's change scan, and appends to
    /// `populations` if the pass is counted.
    fn pass(
        &mut self,
        tasks: &[Task],
        passes: Passes,
        threaded: bool,
        populations: &mut Vec<u64>,
    ) -> Vec<Activity> {
        let Passes { length, is_scanned, is_counted, .. } = passes;
        self.band_counts.resize_with(if is_counted { self.current.len() } else { 0 }, || None);
        let mut jobs = Vec::with_capacity(tasks.len());
        for task in tasks {
            let slot = task.slot.0 as usize;
            let band_counts = (is_counted && is_scanned)
                .then(|| self.band_counts[slot].take().unwrap_or_default());
            jobs.push(TileJob {
                task,
                next: std::mem::take(&mut self.next[slot]),
                activity: Activity::default(),
                band_counts,
                populations: [0; HALO],
            });
        }
        let draws = passes.draws.map(PassDraws::new);
        let pass = Pass {
            draws: draws.as_ref(),
            instructions: self.instructions,
            rule_kernel: &self.rule_kernel,
            planes: self.shape.bit_planes,
            range: self.shape.range as usize,
            is_odd: passes.is_odd,
            current: &self.current,
            empty: &self.empty,
            length: length as usize,
            is_counted,
            scan_margin: is_scanned.then_some(self.shape.reach_in_cells() as usize),
        };
        match threaded {
            true => in_chunks(&mut jobs, |jobs| pass.run::<STRANDS>(jobs)),
            false => pass.run::<STRANDS>(&mut jobs),
        }
        if is_counted {
            let in_generation =
                |generation| jobs.iter().map(|job| job.populations[generation]).sum::<u64>();
            populations.extend((0..length as usize).map(in_generation));
        }
        let put_back = |job: TileJob<'_>| {
            if job.band_counts.is_some() {
                self.band_counts[job.task.slot.0 as usize] = job.band_counts;
            }
            self.next[job.task.slot.0 as usize] = job.next;
            job.activity
        };
        jobs.into_iter().map(put_back).collect()
    }

    /// Calls `change` with each piece, its input and its tile's current buffer, perhaps in
    /// parallel. No two pieces may lie in the same tile.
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

    /// Calls `count` for each piece, perhaps in parallel, and with the vector instructions enabled.
    /// `count` must be marked `#[inline(always)]`. `work` is in rows times generations.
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

/// The work of packing or hashing the pieces, in rows times generations. A row takes about as long
/// as in a full pass.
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
        if let Some(band_counts) = self.band_counts.get_mut(slot.0 as usize) {
            *band_counts = None;
        }
        self.free.push(slot);
    }

    fn clear(&mut self) {
        self.current.clear();
        self.next.clear();
        self.band_counts.clear();
        self.free.clear();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        Ok(tasks)
    }

    fn submit(&mut self, tasks: &mut Vec<Task>, passes: Passes) -> Result<PassOutput> {
        let length = passes.length;
        let work: u64 =
            tasks.iter().map(|task| u64::from((task.row_count() + length) * length)).sum();
        let pool = self.workers.pool_for(self.effort * work).filter(|_| tasks.len() > 1);
        let mut populations = Vec::new();
        let mut run = || {
            let mut passes = passes;
            for _ in 1..passes.count {
                let unscanned = Passes { is_scanned: false, ..passes };
                self.pass(tasks, unscanned, pool.is_some(), &mut populations);
                passes.draws = passes.draws.map(|draws| draws.after(1));
                self.swap();
            }
            self.pass(tasks, passes, pool.is_some(), &mut populations)
        };
        let found = match &pool {
            Some(pool) => pool.install(run),
            None => run(),
        };
        let change_scan = Pending::ready(if passes.is_scanned { found } else { Vec::new() });
        Ok(PassOutput { change_scan, populations: Pending::ready(populations) })
    }

    /// Answers from the saved counts. A round on the CPU is a single pass, so running the last pass
    /// again would double the work.
    fn recount(&mut self, tasks: &mut Vec<Task>, like: Passes) -> Result<Pending<Vec<u64>>> {
        let mut populations = vec![0; like.length as usize];
        self.instructions.enabled(
            #[inline(always)]
            || {
                for task in tasks {
                    if let Some(Some(band_counts)) = self.band_counts.get(task.slot.0 as usize) {
                        band_counts.add_to(&mut populations, task.bands);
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
            self.current[slot.0 as usize].read_row::<STRANDS>(y, self.shape.bit_planes, row);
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
                    tile.read_row::<STRANDS>(y, shape.bit_planes, &mut row);
                }
                for ((word, new), mask) in row.iter_mut().zip(new).zip(&masks) {
                    *word = *word & !mask | new;
                }
                tile.write_row::<STRANDS>(y, shape.bit_planes, &row);
            }
        });
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        // A soup has only states 0 and 1, so only the first bit plane is written.
        let shape = Shape { bit_planes: 1, ..self.shape };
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

    fn census(&mut self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        let work = row_work(pieces) / if tally == CensusKind::Population { HALO as u64 } else { 1 };
        let shape = self.shape;
        let counts = self.count_each(
            pieces,
            work,
            #[inline(always)]
            |tile, piece| census::census::<STRANDS>(tile, piece, &shape, tally),
        );
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        /// Each piece is counted into a map of its own. Taking this many at a time, or more when
        /// the blocks are larger, keeps those maps to about 30 MB.
        const AT_ONCE: usize = 64;
        let (shape, level) = (self.shape, density.blocks.level);
        let colours = density.colours.clone();
        for pieces in pieces.chunks(AT_ONCE << level.min(6)) {
            let maps = self.count_each::<Option<DensityMap>>(
                pieces,
                row_work(pieces),
                #[inline(always)]
                |tile, piece| {
                    Some(census::density::<STRANDS>(tile, piece, &shape, level, colours.as_ref()))
                },
            );
            maps.flatten().for_each(|map| density.on_host().add_map(&map));
        }
        Ok(Pending::ready(()))
    }
}
