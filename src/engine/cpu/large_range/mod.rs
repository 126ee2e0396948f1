//! The tile store for Larger than Life rules that have no circuit: those with a long range, very
//! large sums, a triangular grid or weighted states.
//!
//! [`LargeRangeStore`] holds the tiles, and [`BoxSums`] advances one by a single generation. A tile
//! is plain rows of *bricks* (32 cells, in one word for each bit plane), which is the form in which
//! the tiled engine reads and writes them.

mod boxes;

use boxes::{BoxSums, Buffers};

use super::vector::InstructionSet;
use super::workers::Workers;
use crate::engine::Density;
use crate::engine::tiles::{
    Activity, PassOutput, Passes, Piece, Shape, Slot, Store, Task, to_cells,
};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::AlternatingRule;
use crate::life::{BRICK, Cells, Census, CensusKind, Rect, Rule, Size, Soup};
use crate::platform::memory;

/// Tiles grow with the range, because each must also sum a border of that width around it.
pub(super) fn shape(size: Option<Size>, rule: Rule) -> Shape {
    let (bit_planes, range) = (rule.bit_planes(), rule.range());
    let side = (4 * range).next_power_of_two().clamp(256, 1024);
    let [width, height] = size.map_or([side; 2], |size| {
        [size.width, size.height].map(|own| side.min(own.next_multiple_of(32)))
    });
    let bytes = u64::from(width * height) / 4 * bit_planes as u64;
    Shape {
        width,
        height,
        band: height / 32,
        bit_planes,
        range,
        longest_pass: 1,
        round: 1,
        reach: 1,
        dense_phase: 16,
        initial_rate: 1e4,
        bytes,
    }
}

pub(super) struct LargeRangeStore {
    shape: Shape,
    /// The rules for even generations and for odd ones.
    kernels: [BoxSums; 2],
    instructions: InstructionSet,
    workers: Workers,
    /// The most bytes that the tiles may take.
    budget: u64,
    /// The two buffers of each tile, by slot.
    current: Vec<Vec<u32>>,
    next: Vec<Vec<u32>>,
    free: Vec<Slot>,
}

impl LargeRangeStore {
    pub fn new(
        shape: Shape,
        rule_pair: AlternatingRule,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
    ) -> Self {
        let (kernels, workers) = (rule_pair.0.map(BoxSums::new), Workers::new(threads));
        Self {
            shape,
            kernels,
            instructions,
            workers,
            budget,
            current: Vec::new(),
            next: Vec::new(),
            free: Vec::new(),
        }
    }

    /// Advances the tasks by one generation, and returns each one's change scan.
    fn pass(&mut self, tasks: &[Task], is_odd: bool) -> Vec<Activity> {
        let mut jobs: Vec<_> = tasks
            .iter()
            .map(|task| {
                (task, std::mem::take(&mut self.next[task.slot.0 as usize]), Activity::default())
            })
            .collect();
        // A row takes about as long as 500 rows of Life.
        let work = tasks.iter().map(|task| 500 * u64::from(task.row_count())).sum();
        let kernel = &self.kernels[usize::from(is_odd)];
        self.workers.share(work, &mut jobs, |jobs| {
            let mut buffers = Buffers::default();
            for (task, next, activity) in jobs {
                self.instructions.enabled(
                    #[inline(always)]
                    || kernel.advance(&self.shape, task, &self.current, next, &mut buffers),
                );
                *activity =
                    change_scan(&self.shape, task, &self.current[task.slot.0 as usize], next);
            }
        });
        let put_back = |(task, next, activity): (&Task, _, _)| {
            self.next[task.slot.0 as usize] = next;
            activity
        };
        jobs.into_iter().map(put_back).collect()
    }

    fn rows(&self, piece: &Piece) -> &[u32] {
        let length = self.shape.row_words();
        &self.current[piece.slot.0 as usize]
            [piece.rows.start as usize * length..piece.rows.end as usize * length]
    }

    fn cells(&self, piece: &Piece) -> Cells {
        // `to_cells` needs the tile to start at a multiple of 32, which a shifted piece's may not.
        // So unpack it at the origin, and move the cells afterwards.
        let own = piece.clone().relative_to(piece.origin);
        to_cells(&self.shape, &[own], &mut self.rows(piece).to_vec()).moved(piece.origin)
    }
}

/// Finds which of the task's bands are occupied, and which differ between `before` and `after`.
fn change_scan(shape: &Shape, task: &Task, before: &[u32], after: &[u32]) -> Activity {
    let (length, mut activity) = (shape.row_words(), Activity::default());
    let west =
        shape.range.div_ceil(BRICK as u32).min(shape.bricks() as u32) as usize * shape.bit_planes;
    let east = (task.width.saturating_sub(shape.range) / BRICK as u32) as usize * shape.bit_planes;
    for y in task.rows().flatten() {
        let [old, new] = [before, after].map(|tile| &tile[y as usize * length..][..length]);
        let band = |holds: bool| u32::from(holds) << (y / task.band);
        activity.occupied |= band(new.iter().any(|&word| word != 0));
        activity.changed |= band(old != new);
        activity.changed_west |= band(old[..west] != new[..west]);
        activity.changed_east |= band(old[east..] != new[east..]);
    }
    activity
}

impl Store for LargeRangeStore {
    type Batch = Vec<Task>;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn can_count(&self) -> bool {
        false
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        let more = count.saturating_sub(self.free.len());
        if (self.current.len() + more) as u64 * self.shape.footprint() > self.budget {
            return Err(Error::over_budget(self.budget));
        }
        memory::check_address_space(more as u64 * self.shape.footprint())?;
        let (first, words) =
            (self.current.len(), self.shape.row_words() * self.shape.height as usize);
        self.free.extend((first..first + more).map(|slot| Slot(slot as u32)));
        for tiles in [&mut self.current, &mut self.next] {
            tiles.resize_with(first + more, || vec![0; words]);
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
        for _ in 1..passes.count {
            self.pass(tasks, passes.is_odd);
            self.swap();
        }
        let found = self.pass(tasks, passes.is_odd);
        let change_scan = Pending::ready(if passes.is_scanned { found } else { Vec::new() });
        Ok(PassOutput { change_scan, populations: Pending::ready(Vec::new()) })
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
            let own =
                &mut self.current[piece.slot.0 as usize][piece.rows.start as usize * length..];
            for ((word, new), mask) in own.iter_mut().zip(new).zip(masks.iter().cycle()) {
                *word = *word & !mask | new;
            }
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
        let counts = pieces.iter().map(|piece| self.cells(piece).partial_census(tally));
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        pieces.iter().for_each(|piece| density.on_host().add_cells(&self.cells(piece)));
        Ok(Pending::ready(()))
    }
}
