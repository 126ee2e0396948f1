//! Advances many small grids at once on a GPU, each until shortly before it repeats.
//!
//! When a run has repeated is defined in `src/simulation/stop`, and nothing here decides that. This
//! code compares cells only to know when to take a grid off the GPU. It must do so itself, since
//! thousands of grids share a dispatch, and none has a `Simulation` to sample. The CPU then finds
//! the exact cycle, so stopping too early or too late costs only time.
//!
//! The shader stops a grid that a stride leaves unchanged. Between dispatches, the host also
//! compares each grid with a mark that moves up at doubling intervals, which catches longer
//! periods. One grid of each dispatch is checked against the CPU.

use std::sync::Arc;

use super::cycle::{STRIDE, Snapshot};
use super::grid::GridStepper;
use crate::engine::parts::{Gates, two_state_circuit};
use crate::engine::{Adapter, EngineKind, Offer, Options, offer};
use crate::error::{Error, Result};
use crate::gpu::{self, BoundsChecks, Gpu, shader};
use crate::hint::{Hint, Message};
use crate::life::{Rule, Size};
use crate::platform::cancel::Canceller;

/// The most strides in a dispatch. A grid comes back from the last but one, so it advances by a
/// power of two. Gliders on a torus often repeat after such a number of generations.
const MAX_STRIDES: u64 = 33;

/// The GPU that a sweep's small grids share.
pub(in crate::sweep) struct GpuGridBatch(Arc<Gpu>);

/// The WGSL for grids of one size and topology under one rule.
pub(crate) fn grid_batch_source(rule: Rule, gates: Gates, size: Size, wraps: bool) -> String {
    let Size { width, height } = size;
    let (row, last_column) = (width.div_ceil(32), (width - 1) % 32);
    let quarter = (row * height).div_ceil(4);
    let workgroup = quarter.next_multiple_of(8).min(256);
    let constants = format!(
        "const ROW = {row}u;\nconst HEIGHT = {height}u;\nconst LAST_COLUMN = {last_column}u;\nconst WRAPS = {wraps};\n\
         const QUARTER = {quarter}u;\nconst WORKGROUP = {workgroup}u;\nconst STRIDE = {STRIDE}u;\n"
    );
    constants
        + &two_state_circuit(rule.into(), gates)
        + shader!("step/three-cells", "step/grid-batch")
}

/// A grid that is still on the GPU.
struct ActiveGrid<'a> {
    cells: &'a mut Snapshot,
    /// The grid after the latest dispatch whose number was a power of two.
    mark: Snapshot,
}

impl GpuGridBatch {
    /// Opens a GPU for about this many cell `updates`, or returns `None` to use the CPU's `threads`.
    pub fn choose(options: &Options, threads: usize, updates: f64) -> Result<Option<Self>> {
        /// One core does about this many updates in the time that it takes to start and feed a GPU.
        const BREAK_EVEN_UPDATES_PER_CORE: f64 = 1e11;
        let open = || Gpu::open(gpu::find(options.adapter.as_deref(), 0)?).map(Self);
        let is_long = updates > BREAK_EVEN_UPDATES_PER_CORE * threads as f64;
        match (options.engine, &options.adapter) {
            (EngineKind::Gpu, _) | (EngineKind::Auto, Some(_)) => open().map(Some),
            (EngineKind::Auto, None) if is_long && matches!(offer(options), Offer::Hardware) => {
                Ok(open().ok())
            }
            _ => Ok(None),
        }
    }

    pub fn adapter(&self) -> Adapter {
        Adapter::of(self.0.found)
    }

    /// How many grids of this size a batch may have. That keeps a dispatch far below the time at
    /// which drivers reset a device.
    pub fn capacity(&self, size: Size) -> usize {
        let updates: u64 = if self.0.found.is_software() {
            1 << 29
        } else {
            self.0.found.units() as u64 * (1 << 30)
        };
        let cells = u64::from(size.width.next_multiple_of(32)) * u64::from(size.height.max(32));
        (updates / (cells * MAX_STRIDES * STRIDE)).clamp(1, 1 << 15) as usize
    }

    /// Advances grids from generation 0 toward `limit`, each until shortly before it repeats.
    pub fn run_ahead(
        &self,
        stepper: &GridStepper,
        grids: &mut [Snapshot],
        limit: u64,
        canceller: &Canceller,
    ) -> Result<()> {
        let source =
            grid_batch_source(stepper.rule, Gates::of(self.0.found), stepper.size, stepper.wraps);
        let bricks = stepper.bricks_per_row() * stepper.size.height as usize;
        // The last few grids would leave the GPU mostly idle, so they go back to the CPU.
        let few = grids.len() / 64;
        let mut active: Vec<_> =
            grids.iter_mut().map(|cells| ActiveGrid { mark: cells.clone(), cells }).collect();
        for dispatch in 1u64.. {
            let Some(sample) = active.first().map(|first| first.cells.clone()) else { break };
            let strides = MAX_STRIDES.min((limit - sample.generation) / STRIDE);
            if strides < 2 || active.len() <= few || canceller.is_cancelled() {
                break;
            }
            // Each record is a `Grid` of the shader: a count of strides, and two copies of the cells.
            let mut records = Vec::with_capacity(active.len() * (1 + 2 * bricks));
            for grid in &active {
                records.push(strides as u32);
                records.extend(stepper.bricks(&grid.cells.grid));
                records.resize(records.len() + bricks, 0);
            }
            let records = self.dispatch(&source, &records, active.len())?;
            for (grid, record) in active.iter_mut().zip(records.chunks(1 + 2 * bricks)) {
                // Take the older copy, which is usually from just before the cycle began.
                let kept = u64::from(record[0]).min(strides).saturating_sub(1);
                grid.cells.grid =
                    stepper.of_bricks(&record[1 + kept as usize % 2 * bricks..][..bricks]);
                grid.cells.generation += kept * STRIDE;
            }
            let advanced = &active[0].cells;
            let expected =
                stepper.after(&sample.grid, advanced.generation - sample.generation, canceller);
            if expected.is_some_and(|expected| !stepper.are_equal(&expected, &advanced.grid)) {
                return Err(Error::Device(Message::with_hint(
                    "its cells are not the CPU's: ",
                    Hint::UseCpu,
                )));
            }
            let full_generation = sample.generation + (strides - 1) * STRIDE;
            active.retain(|grid| {
                grid.cells.generation == full_generation
                    && !stepper.are_equal(&grid.cells.grid, &grid.mark.grid)
            });
            if dispatch.is_power_of_two() {
                active.iter_mut().for_each(|grid| grid.mark.clone_from(grid.cells));
            }
        }
        Ok(())
    }

    fn dispatch(&self, source: &str, records: &[u32], count: usize) -> Result<Vec<u32>> {
        let buffer = self.0.upload(
            "grid batch",
            records,
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        );
        let mut commands = self.0.encoder("grid batch");
        self.0.dispatch_pipeline(
            &mut commands,
            "grid batch",
            &self.0.pipeline("grid batch", source, BoundsChecks::Off),
            [buffer.as_entire_binding()],
            [count as u32, 1, 1],
        );
        self.0.submit_and_read_buffer(commands, &buffer)?.wait()
    }
}
