//! The GPU kernel that advances many small grids at once.
//!
//! It is compiled for each rule and size, and must then pass a known-answer test. After that, one
//! grid of each dispatch is still checked against the CPU.

use std::sync::Arc;

use super::cycle::{STRIDE, Snapshot};
use super::grid::GridStepper;
use crate::engine::parts::{Gates, Tuning, two_state_circuit};
use crate::error::{Error, Result};
use crate::gpu::{BoundsChecks, Gpu, shader};
use crate::life::{Rule, Size, Soup};

/// The most strides in a dispatch. A grid comes back from the last but one, so it advances by a
/// power of two. Gliders on a torus often repeat after such a number of generations.
pub(super) const MAX_STRIDES: u64 = 33;

pub(super) struct GridKernel {
    gpu: Arc<Gpu>,
    gates: Gates,
    #[cfg(feature = "faults")]
    faults: crate::sharing::faults::BatchFaults,
}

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

impl GridKernel {
    pub fn new(gpu: Arc<Gpu>, tuning: &str) -> Result<Self> {
        Ok(Self {
            gates: tuning.parse::<Tuning>()?.gates.unwrap_or(Gates::of(gpu.found)),
            gpu,
            #[cfg(feature = "faults")]
            faults: crate::sharing::faults::BatchFaults::new(tuning),
        })
    }

    /// How many grids of this size a dispatch may have. That keeps it far below the time at which
    /// drivers reset a device.
    pub fn capacity(&self, size: Size) -> u64 {
        let found = self.gpu.found;
        let updates = if found.is_software() { 1 << 28 } else { u64::from(found.units()) << 30 };
        let cells = u64::from(size.width.next_multiple_of(32)) * u64::from(size.height.max(32));
        (updates / (cells * MAX_STRIDES * STRIDE)).clamp(1, 1 << 15)
    }

    /// Advances each grid by one less than this many `strides`, or until shortly before a stride
    /// leaves it unchanged. There must be at least one grid.
    pub fn advance(
        &mut self,
        stepper: &GridStepper,
        grids: &mut [&mut Snapshot],
        strides: u64,
    ) -> Result<()> {
        let source = grid_batch_source(stepper.rule, self.gates, stepper.size, stepper.wraps);
        if !self.gpu.has_passed_self_test(&source) {
            if !self.passes_known_answer_test(stepper, &source)? {
                return Err(Error::device("its kernel for small grids failed a known-answer test"));
            }
            self.gpu.mark_self_test_passed(source.clone());
        }
        let advanced = self.dispatch(stepper, &source, grids.iter().map(|it| &**it), strides)?;
        // The grid that went furthest has had the most chances to go wrong.
        let furthest = grids.iter().zip(&advanced).max_by_key(|(_, after)| after.generation);
        if furthest.is_some_and(|(before, after)| !is_right(stepper, before, after)) {
            return Err(Error::device(
                "its cells are not the CPU's (any that it gave before were checked only by sample)",
            ));
        }
        for (grid, after) in grids.iter_mut().zip(advanced) {
            **grid = after;
        }
        Ok(())
    }

    /// Whether the kernel advances a few soups as the CPU does. Their densities differ, so that some
    /// live on under most rules. The kernel keeps odd and even strides apart, and both are tried.
    fn passes_known_answer_test(&mut self, stepper: &GridStepper, source: &str) -> Result<bool> {
        let mut soups = Vec::new();
        for density in [0.1, 0.3, 0.5, 0.8] {
            let cells = Soup::new(density, 1)?.cells(stepper.size.rect());
            soups.push(Snapshot { grid: stepper.grid_of(&cells), generation: 0 });
        }
        for strides in [2, 3] {
            let advanced = self.dispatch(stepper, source, soups.iter(), strides)?;
            if !soups.iter().zip(&advanced).all(|(before, after)| is_right(stepper, before, after))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn dispatch<'a>(
        &mut self,
        stepper: &GridStepper,
        source: &str,
        grids: impl ExactSizeIterator<Item = &'a Snapshot> + Clone,
        strides: u64,
    ) -> Result<Vec<Snapshot>> {
        // Each record is a `Grid` of the shader: a count of strides, and two copies of the cells.
        let bricks = stepper.bricks_per_row() * stepper.size.height as usize;
        let mut records = Vec::with_capacity(grids.len() * (1 + 2 * bricks));
        for cells in grids.clone() {
            records.push(strides as u32);
            records.extend(stepper.bricks(&cells.grid));
            records.resize(records.len() + bricks, 0);
        }
        #[cfg(feature = "faults")]
        self.faults.count_submission(&self.gpu);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffer = self.gpu.upload("grid batch", &records, usage);
        let mut commands = self.gpu.encoder("grid batch");
        self.gpu.dispatch_pipeline(
            &mut commands,
            "grid batch",
            &self.gpu.pipeline("grid batch", source, BoundsChecks::Off),
            [buffer.as_entire_binding()],
            [grids.len() as u32, 1, 1],
        );
        let records = self.gpu.submit_and_read_buffer(commands, &buffer)?.wait()?;
        #[cfg(feature = "faults")]
        let records: Vec<u32> = match self.faults.spoils(self.faults.submissions - 1) {
            true => records.iter().map(|word| word ^ 4).collect(),
            false => records,
        };

        // Take the older copy, which is usually from just before the cycle began.
        let older_copy = |(before, record): (&Snapshot, &[u32])| {
            let kept = u64::from(record[0]).min(strides).saturating_sub(1);
            let grid = stepper.of_bricks(&record[1 + kept as usize % 2 * bricks..][..bricks]);
            Snapshot { grid, generation: before.generation + kept * STRIDE }
        };
        Ok(grids.zip(records.chunks(1 + 2 * bricks)).map(older_copy).collect())
    }
}

/// Whether the CPU also gets from `before` to `after`.
fn is_right(stepper: &GridStepper, before: &Snapshot, after: &Snapshot) -> bool {
    let generations = after.generation - before.generation;
    let expected = stepper.after(&before.grid, generations, &Default::default());
    expected.is_some_and(|expected| stepper.are_equal(&expected, &after.grid))
}
