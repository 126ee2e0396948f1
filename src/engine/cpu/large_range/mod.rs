//! The tile store that runs Larger than Life by running sums, whose cost hardly depends on the
//! range.
//!
//! [`LargeRangeStore`] holds the tiles, and a [`Kernel`] advances one by a single generation.
//! `taps` explains the method, and `table` has its loops. A tile is plain rows of *bricks* (32
//! cells, in one word for each bit plane), which is the form in which the tiled engine reads and
//! writes them.

mod kernel;
mod surroundings;
mod table;
mod taps;
mod tile;

use std::sync::{Mutex, PoisonError};

use kernel::{Kernel, Scratch};
use taps::Method;
use tile::TileBuffer;

#[cfg(target_arch = "x86_64")]
use super::vector::Extension;
use super::vector::InstructionSet;
use super::workers::Workers;
use crate::engine::tiles::{PassOutput, Passes, Piece, Shape, Slot, Store, Task, to_cells};
use crate::engine::{Density, circuit};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::{AlternatingRule, Family};
use crate::life::{Cells, Census, CensusKind, Rect, Rule, Size, Soup};
use crate::platform::memory;

/// The work of advancing a row of Life, in the units of [`Kernel::advance`].
const WORK_OF_A_LIFE_ROW: u64 = 400;

/// Whether running sums are likely to be faster than the rule's circuit, if it has one. `size` is
/// `None` on an infinite grid.
///
/// The time of a circuit grows with the range, and depends greatly on the processor's instructions.
/// That of running sums does neither. They also skip the empty space beside a small pattern, whereas a
/// circuit always computes a tile's whole width. On a finite grid, a small pattern often grows to fill it.
pub(super) fn is_faster(
    size: Option<Size>,
    rule: Rule,
    active_cells: u64,
    instructions: InstructionSet,
) -> bool {
    const SMALL_PATTERN_CELLS: u64 = 1 << 16;
    const MIN_RANGE_FOR_A_SMALL_PATTERN: u32 = 5;
    /// Enough for a hexagon. Where there are more taps, skipping empty space does not make up for them.
    const MAX_COST_FOR_A_SMALL_PATTERN: u64 = 40;
    let Family::LargerThanLife(larger) = rule.family() else { return false };
    let cost = Method::new(&larger.neighbourhood).cost();
    if size.is_none()
        && active_cells < SMALL_PATTERN_CELLS
        && rule.range() >= MIN_RANGE_FOR_A_SMALL_PATTERN
        && cost <= MAX_COST_FOR_A_SMALL_PATTERN
    {
        return true;
    }
    // What a circuit of Life's size takes in the units of `cost`, as measured on dense soups.
    let cost_of_life = match instructions.0 {
        #[cfg(target_arch = "x86_64")]
        Extension::Avx512 => 1,
        #[cfg(target_arch = "x86_64")]
        Extension::Avx2 => 2,
        _ => 4,
    };
    cost < cost_of_life * circuit::cost_relative_to_life(rule.into())
}

/// Tiles grow with the range, because each must also sum a border of that width around it.
pub(super) fn shape(size: Option<Size>, rule: Rule) -> Shape {
    let (bit_planes, range) = (rule.bit_planes(), rule.range());
    let side = (8 * range).next_power_of_two().clamp(512, 2048);
    // Planning a round takes as long as several generations of a small pattern. Long rounds wake
    // more rows, but those cost nothing where they are empty.
    let round = (side / 4 / range).clamp(1, 32);
    let [width, height] = size.map_or([side; 2], |size| {
        [size.width, size.height].map(|own| side.min(own.next_multiple_of(32)))
    });
    let bytes = u64::from(width * height) / 4 * bit_planes as u64;
    Shape {
        width,
        height,
        band: (height / 32).max(16),
        bit_planes,
        range,
        longest_pass: 1,
        round,
        reach: round,
        dense_phase: round.max(16),
        initial_rate: 1e5,
        bytes,
    }
}

pub(super) struct LargeRangeStore {
    shape: Shape,
    /// The rule, or if two alternate, the one for even generations and the one for odd.
    kernels: Vec<Box<dyn Kernel>>,
    instructions: InstructionSet,
    workers: Workers,
    /// The working memory that no thread is using.
    spare_scratch: Mutex<Vec<Scratch>>,
    /// The work that the last pass took, which tells whether the next is worth sharing.
    last_work: u64,
    /// The most bytes that the tiles may take.
    budget: u64,
    /// The two buffers of each tile, by slot.
    current: Vec<TileBuffer>,
    next: Vec<TileBuffer>,
    free: Vec<Slot>,
}

/// The work on one tile in one pass. It owns the tile's next buffer, so that threads can share jobs.
struct Job<'a> {
    task: &'a Task,
    next: TileBuffer,
    work: u64,
}

impl LargeRangeStore {
    pub fn new(
        shape: Shape,
        rule_pair: AlternatingRule,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
    ) -> Self {
        let kernel = |rule: &Rule| match rule.family() {
            Family::LargerThanLife(rule) => kernel::new(rule, shape, instructions),
            _ => unreachable!("every other family has a circuit, or no store"),
        };
        let distinct = &rule_pair.0[..1 + usize::from(rule_pair.alternates())];
        Self {
            shape,
            kernels: distinct.iter().map(kernel).collect(),
            instructions,
            workers: Workers::new(threads),
            spare_scratch: Mutex::default(),
            last_work: 0,
            budget,
            current: Vec::new(),
            next: Vec::new(),
            free: Vec::new(),
        }
    }

    /// Advances the tasks by one generation.
    fn pass(&mut self, tasks: &[Task], is_odd: bool) {
        let kernel = &self.kernels[usize::from(is_odd) % self.kernels.len()];
        let job = |task| Job { task, next: Default::default(), work: 0 };
        let mut jobs: Vec<Job<'_>> = tasks.iter().map(job).collect();
        for job in &mut jobs {
            std::mem::swap(&mut job.next, &mut self.next[job.task.slot.0 as usize]);
        }
        let spare = || self.spare_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let work = if jobs.len() > 1 { self.last_work / WORK_OF_A_LIFE_ROW } else { 0 };
        self.workers.share(work, &mut jobs, |jobs| {
            let mut scratch = spare().pop().unwrap_or_default();
            for Job { task, next, work } in jobs {
                *work = kernel.advance(task, &self.current, next, &mut scratch);
            }
            spare().push(scratch);
        });
        self.last_work = jobs.iter().map(|job| job.work).sum();
        for job in jobs {
            self.next[job.task.slot.0 as usize] = job.next;
        }
    }

    /// The number of cells that are not dead, in these rectangles of these buffers.
    fn population<'a>(&self, parts: impl Iterator<Item = (&'a TileBuffer, Rect)>) -> u64 {
        let mut count = 0;
        self.instructions.enabled(
            #[inline(always)]
            || {
                for (tile, rect) in parts {
                    count += tile.population(&self.shape, rect);
                }
            },
        );
        count
    }

    /// The current buffer of the piece's tile, and the piece in that tile's own coordinates.
    fn locate(&self, piece: &Piece) -> (&TileBuffer, Rect) {
        (&self.current[piece.slot.0 as usize], piece.rect().moved(piece.origin.negated()))
    }

    fn rows(&self, piece: &Piece) -> &[u32] {
        let length = self.shape.row_words();
        &self.current[piece.slot.0 as usize].words
            [piece.rows.start as usize * length..piece.rows.end as usize * length]
    }

    fn cells(&self, piece: &Piece) -> Cells {
        let (tile, rect) = self.locate(piece);
        let Some(bounds) = tile.bounds(&self.shape, rect) else { return Cells::default() };
        // `to_cells` needs the tile to start at a multiple of 32, which a shifted piece's may not.
        // So unpack it at the origin, and move the cells afterwards.
        let rows = bounds.y as u32..bounds.bottom() as u32;
        let own = Piece { rows, ..piece.clone() }.relative_to(piece.origin);
        let mut words = self.rows(&own).to_vec();
        to_cells(&self.shape, &[own], &mut words).moved(piece.origin)
    }
}

impl Store for LargeRangeStore {
    type Batch = Vec<Task>;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        let more = count.saturating_sub(self.free.len());
        if (self.current.len() + more) as u64 * self.shape.footprint() > self.budget {
            return Err(Error::over_budget(self.budget));
        }
        memory::check_address_space(more as u64 * self.shape.footprint())?;
        let first = self.current.len();
        self.free.extend((first..first + more).map(|slot| Slot(slot as u32)));
        for tiles in [&mut self.current, &mut self.next] {
            tiles.resize_with(first + more, || TileBuffer::empty(&self.shape));
        }
        Ok(self.free.split_off(self.free.len() - count))
    }

    fn release(&mut self, slot: Slot) {
        self.free.push(slot);
    }

    fn clear(&mut self) {
        (self.current, self.next, self.free) = Default::default();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        Ok(tasks)
    }

    fn submit(&mut self, tasks: &mut Vec<Task>, passes: Passes) -> Result<PassOutput> {
        let (mut populations, mut found) = (Vec::new(), Vec::new());
        for pass in 0..passes.count {
            if pass > 0 {
                self.swap();
            }
            self.pass(tasks, passes.is_odd);
            if passes.is_counted {
                let awake = tasks.iter().flat_map(|task| {
                    let next = &self.next[task.slot.0 as usize];
                    kernel::awake_rects(task).map(move |rect| (next, rect))
                });
                populations.push(self.population(awake));
            }
        }
        if passes.is_scanned {
            for task in tasks {
                let slot = task.slot.0 as usize;
                found.push(self.next[slot].change_scan(&self.shape, task, &self.current[slot]));
            }
        }
        let (change_scan, populations) = (Pending::ready(found), Pending::ready(populations));
        Ok(PassOutput { change_scan, populations })
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        Ok(Pending::ready(pieces.iter().map(|piece| self.rows(piece)).collect::<Vec<_>>().concat()))
    }

    fn write(&mut self, pieces: &[Piece], mut words: &[u32]) -> Result<Pending<()>> {
        let length = self.shape.row_words();
        for piece in pieces {
            let (masks, new) = (
                piece.masks(&self.shape),
                words.split_off(..piece.rows.len() * length).unwrap_or_default(),
            );
            let tile = &mut self.current[piece.slot.0 as usize];
            let own = &mut tile.words[piece.rows.start as usize * length..];
            for ((word, new), mask) in own.iter_mut().zip(new).zip(masks.iter().cycle()) {
                *word = *word & !mask | new;
            }
            let Shape { width, band, .. } = self.shape;
            let (top, end) =
                (piece.rows.start / band * band, piece.rows.end.next_multiple_of(band));
            tile.measure(&self.shape, Rect::spanning(0..width.into(), top.into()..end.into()));
        }
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        for piece in pieces {
            let rect = piece.rect();
            let whole_rows = Rect { x: piece.origin.x, width: self.shape.width.into(), ..rect };
            let words = soup.cells(rect).to_rows(whole_rows, self.shape.bit_planes);
            self.write(std::slice::from_ref(piece), &words)?;
        }
        Ok(Pending::ready(()))
    }

    fn census(&mut self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        if tally == CensusKind::Population {
            let population = self.population(pieces.iter().map(|piece| self.locate(piece)));
            return Ok(Pending::ready(Census { population, ..Census::default() }));
        }
        let counts = pieces.iter().map(|piece| self.cells(piece).partial_census(tally));
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        pieces.iter().for_each(|piece| density.on_host().add_cells(&self.cells(piece)));
        Ok(Pending::ready(()))
    }
}

#[test]
fn the_choice_of_running_sums_follows_the_instructions_and_the_pattern() {
    for instructions in InstructionSet::available() {
        let uses_sums = |range: u32, size, active_cells| {
            let rule = format!("R{range},C0,S34-58,B34-45,NM").parse().unwrap();
            is_faster(size, rule, active_cells, instructions)
        };
        let is_interpreted = !instructions.name().starts_with("avx");
        let square = |side| Size::new(side, side).ok();
        for (size, cells) in [(square(200), 100), (square(4096), 1 << 24), (None, 1 << 24)] {
            assert_eq!(uses_sums(5, size, cells), is_interpreted, "{size:?}");
            assert!(uses_sums(17, size, cells), "{size:?}");
        }
        assert!(uses_sums(5, None, 100));
    }
}
