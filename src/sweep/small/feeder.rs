//! The thread of a sweep that feeds a GPU. It borrows a batch of small grids from the backlog, and
//! advances each until shortly before it repeats.
//!
//! When a run has repeated is defined in `src/simulation/stop`, and nothing here decides that. This
//! code compares cells only to know when to take a grid off the GPU. It must do so itself, since
//! thousands of grids share a dispatch, and none has a `Simulation` to sample. The CPU then finds
//! the exact cycle, so stopping too early or too late costs only time.
//!
//! The kernel stops a grid that a stride leaves unchanged. Between dispatches, the host also
//! compares each grid with a mark that moves up at doubling intervals, which catches longer
//! periods.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::cycle::STRIDE;
use super::gpu::{GridKernel, MAX_STRIDES};
use super::grid::{GridStepper, SmallGrid};
use super::runs::{PartialRun, SmallRuns};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::sharing::{Backlog, BatchDevice};

pub(in crate::sweep) struct GpuFeeder {
    kernel: GridKernel,
    small: SmallRuns,
    /// These threads make the grids' first cells.
    pool: rayon::ThreadPool,
    batch: Option<Batch>,
}

/// The runs that are on loan.
struct Batch {
    runs: Range<u64>,
    stepper: GridStepper,
    grids: Vec<PartialRun>,
    /// For each grid that is still on the GPU, its cells after the latest dispatch whose number was
    /// a power of two.
    marks: Vec<Option<SmallGrid>>,
    dispatches: u64,
    /// The generation of the grids that are still on the GPU.
    generation: u64,
}

impl GpuFeeder {
    pub fn new(gpu: Arc<Gpu>, small: SmallRuns, pool: rayon::ThreadPool) -> Result<Self> {
        let kernel = GridKernel::new(gpu, &small.engine.tuning)?;
        Ok(Self { kernel, small, pool, batch: None })
    }

    fn borrow(&self, backlog: &Backlog<Vec<PartialRun>>) -> Result<Option<Batch>> {
        let small = &self.small;
        let most = |first| {
            let size = small.plan.block_of(first).setup.universe.size();
            let capacity = size.map_or(1, |size| self.kernel.capacity(size));
            small.plan.batch_from(first, capacity).end - first
        };
        let Some(runs) = backlog.borrow(true, most) else { return Ok(None) };
        let stepper = small.listed_stepper(runs.start)?;
        let starts = runs.clone().into_par_iter().map(|run| small.start(&stepper, run));
        let grids: Vec<_> = self.pool.install(|| starts.collect::<Result<_>>())?;
        let marks = grids.iter().map(|grid| Some(grid.origin.clone())).collect();
        Ok(Some(Batch { runs, stepper, grids, marks, dispatches: 0, generation: 0 }))
    }
}

impl Batch {
    /// How many strides the next dispatch should make, or `None` if the rest is the CPU's.
    fn next_strides(&self, last_generation: u64) -> Option<u64> {
        let strides = MAX_STRIDES.min((last_generation - self.generation) / STRIDE);
        // The last few grids would leave the GPU mostly idle.
        let is_worthwhile = self.marks.iter().flatten().count() > self.grids.len() / 64;
        (strides >= 2 && is_worthwhile).then_some(strides)
    }

    /// Makes one dispatch, and returns the cell updates that it saved the CPU.
    fn dispatch(&mut self, kernel: &mut GridKernel, strides: u64) -> Result<u64> {
        let pairs = self.grids.iter_mut().zip(&self.marks);
        let mut active: Vec<_> =
            pairs.filter(|(_, mark)| mark.is_some()).map(|(grid, _)| &mut grid.ahead).collect();
        kernel.advance(&self.stepper, &mut active, strides)?;
        let generations: u64 = active.iter().map(|cells| cells.generation - self.generation).sum();

        self.generation += (strides - 1) * STRIDE;
        self.dispatches += 1;
        for (PartialRun { ahead, .. }, mark) in self.grids.iter().zip(&mut self.marks) {
            let Some(marked) = mark else { continue };
            if ahead.generation < self.generation || self.stepper.are_equal(&ahead.grid, marked) {
                *mark = None;
            } else if self.dispatches.is_power_of_two() {
                marked.clone_from(&ahead.grid);
            }
        }
        Ok(self.stepper.updates(generations))
    }
}

impl BatchDevice for GpuFeeder {
    type Output = Vec<PartialRun>;

    fn advance(&mut self, backlog: &Backlog<Vec<PartialRun>>) -> Result<u64> {
        let Some(mut batch) = self.batch.take() else {
            self.batch = self.borrow(backlog)?;
            return Ok(0);
        };
        let taken_back = backlog.still_on_loan(&batch.runs).start - batch.runs.start;
        batch.marks[..taken_back as usize].fill(None);
        let Some(strides) = batch.next_strides(self.small.last_generation()) else {
            backlog.hand_in(batch.runs, batch.grids);
            return Ok(0);
        };
        self.batch.insert(batch).dispatch(&mut self.kernel, strides)
    }
}
