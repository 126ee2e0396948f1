//! Giving many small grids a head start on a GPU, in shared dispatches. Each stops by itself near its end.

use std::sync::Arc;

use super::source::circuit_for_trios;
use super::{Adapter, Gates};
use crate::engine::small::{HeadStart, STRIDE, SmallWorld};
use crate::error::{Error, Result};
use crate::gpu::{BoundsChecks, Found, Gpu, shader};
use crate::life::{Rule, Size};
use crate::platform::cancel::Canceller;
use crate::remedy::Remedy;

/// In a dispatch. A grid comes back from the last but one, a power of two on, where gliders on a torus may repeat.
const STRIDES: u64 = 33;

pub(crate) struct Herd(Arc<Gpu>);

pub(super) fn source(rule: Rule, gates: Gates, size: Size, wraps: bool) -> String {
    let Size { width, height } = size;
    let (row, last_column) = (width.div_ceil(32), (width - 1) % 32);
    let quarter = (row * height).div_ceil(4);
    let workgroup = quarter.next_multiple_of(8).min(256);
    let constants = format!(
        "const ROW = {row}u;\nconst HEIGHT = {height}u;\nconst LAST_COLUMN = {last_column}u;\nconst WRAPS = {wraps};\n\
         const QUARTER = {quarter}u;\nconst WORKGROUP = {workgroup}u;\nconst STRIDE = {STRIDE}u;\n"
    );
    constants + &circuit_for_trios(rule.into(), gates) + shader!("step/trio", "step/herd")
}

/// A grid that is still on the GPU.
struct Straggler<'a> {
    cells: &'a mut HeadStart,
    /// As it was after the last power of two of dispatches.
    mark: HeadStart,
}

impl Herd {
    pub(in crate::engine) fn new(found: &'static Found) -> Result<Self> {
        Gpu::open(found).map(Self)
    }

    pub fn adapter(&self) -> Adapter {
        Adapter::of(self.0.found)
    }

    /// The grids of this size that keep a dispatch far below the time at which drivers reset a device.
    pub fn capacity(&self, size: Size) -> usize {
        let updates: u64 = if self.0.found.is_software() {
            1 << 29
        } else {
            self.0.found.units() as u64 * (1 << 30)
        };
        let cells = u64::from(size.width.next_multiple_of(32)) * u64::from(size.height.max(32));
        (updates / (cells * STRIDES * STRIDE)).clamp(1, 1 << 15) as usize
    }

    /// Takes grids of generation 0 toward the `limit`, each until shortly before it repeats.
    pub fn run_ahead(
        &self,
        world: &SmallWorld,
        grids: &mut [HeadStart],
        limit: u64,
        canceller: &Canceller,
    ) -> Result<()> {
        let source = source(world.rule, Gates::of(self.0.found), world.size, world.wraps);
        let bricks = world.bricks_in_a_row() * world.size.height as usize;
        let few = grids.len() / 64;
        let mut going: Vec<_> =
            grids.iter_mut().map(|cells| Straggler { mark: cells.clone(), cells }).collect();
        for dispatch in 1u64.. {
            let Some(sample) = going.first().map(|first| first.cells.clone()) else { break };
            let strides = STRIDES.min((limit - sample.generation) / STRIDE);
            if strides < 2 || going.len() <= few || canceller.is_cancelled() {
                break;
            }
            let member = |grid: &Straggler<'_>| {
                let cells: Vec<u32> = world.bricks(&grid.cells.grid).collect();
                [strides as u32].into_iter().chain(cells).chain(std::iter::repeat_n(0, bricks))
            };
            let members = self.dispatch(
                &source,
                &going.iter().flat_map(member).collect::<Vec<_>>(),
                going.len(),
            )?;
            for (grid, member) in going.iter_mut().zip(members.chunks(1 + 2 * bricks)) {
                let kept = u64::from(member[0]).min(strides).saturating_sub(1);
                grid.cells.grid =
                    world.of_bricks(&member[1 + kept as usize % 2 * bricks..][..bricks]);
                grid.cells.generation += kept * STRIDE;
            }
            let made = &going[0].cells;
            let expected =
                world.after(&sample.grid, made.generation - sample.generation, canceller);
            if expected.is_some_and(|expected| !world.are_equal(&expected, &made.grid)) {
                return Err(Error::Device(format!(
                    "its cells are not the CPU's: {}",
                    Remedy::UseCpu
                )));
            }
            let all_the_way = sample.generation + (strides - 1) * STRIDE;
            going.retain(|grid| {
                grid.cells.generation == all_the_way
                    && !world.are_equal(&grid.cells.grid, &grid.mark.grid)
            });
            if dispatch.is_power_of_two() {
                going.iter_mut().for_each(|grid| grid.mark.clone_from(grid.cells));
            }
        }
        Ok(())
    }

    fn dispatch(&self, source: &str, members: &[u32], count: usize) -> Result<Vec<u32>> {
        let buffer = self.0.upload(
            "herd",
            members,
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        );
        let mut commands = self.0.encoder("herd");
        self.0.dispatch_pipeline(
            &mut commands,
            "herd",
            &self.0.pipeline("herd", source, BoundsChecks::Off),
            [buffer.as_entire_binding()],
            [count as u32, 1, 1],
        );
        self.0.submit_and_fetch(commands, &buffer)?.wait()
    }
}
