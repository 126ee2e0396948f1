//! The `gpu-cell` engine: the textbook way to run Life on a GPU.
//!
//! Each cell is one texel. There are two textures, and each dispatch of `shaders/step/cell.wgsl`
//! reads one generation from the first and writes the next to the second, after which they swap.
//! `examples/ping_pong.rs` shows the same idea with nothing around it.
//!
//! [`CellEngine`] owns the textures and steps them. [`CellSettings`] gives the shader the rule and
//! the grid's edges, and [`Bricks`] moves cells in and out.

mod bricks;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use bricks::Bricks;
use settings::CellSettings;

use super::density::{self, Patch};
use crate::engine::queue::Queue;
use crate::engine::{Advance, Density, Engine, Region};
use crate::error::{Error, Result};
use crate::gpu::{AdapterInfo, BoundsChecks, Commands, Gpu, Pending, cell_texture, shader};
use crate::life::rule::{AlternatingRule, Family};
use crate::life::{Cells, Census, CensusKind, FiniteGrid, Point, Rect, Rule, Size, Soup, Universe};

/// Whether the shader can run this job: a finite grid, and a deterministic rule on the 3×3 block that
/// has two states or is a Generations rule.
pub(in crate::engine) fn can_run(rule: Rule, universe: Universe) -> bool {
    matches!(rule.family(), Family::TwoState(_) | Family::Generations { .. })
        && universe.size().is_some()
        && !rule.is_random()
}

/// One 32-bit texel in each of two textures. No smaller format can be written on every adapter.
const BYTES_PER_CELL: u64 = 8;
/// Must match `@workgroup_size` in the shader.
const WORKGROUP: [u32; 2] = [16, 4];
/// The most dispatches, and so generations, in one submission.
const MAX_PASSES: u64 = 1024;
/// A density map is counted in rectangles of at most this many cells a side.
const PATCH_SIDE: u64 = 4096;

/// The bytes that a grid of this size takes.
pub(in crate::engine) fn footprint(size: Size) -> u128 {
    u128::from(size.area()) * u128::from(BYTES_PER_CELL)
}

/// The largest footprint that this adapter allows: two square textures, of at most 1 GiB each.
pub(in crate::engine) fn most_bytes(found: &AdapterInfo) -> u64 {
    u64::from(found.adapter.limits().max_texture_dimension_2d.min(1 << 14)).pow(2) * BYTES_PER_CELL
}

pub(in crate::engine) struct CellEngine {
    gpu: Arc<Gpu>,
    size: Size,
    rule_pair: AlternatingRule,
    /// Whether the generation is odd, and so which of the two alternating rules is next.
    is_odd: bool,
    textures: [wgpu::TextureView; 2],
    /// Which texture holds the current generation.
    current: usize,
    pipeline: wgpu::ComputePipeline,
    /// Indexed by `is_odd` and then by `current`. Each reads that texture, and writes the other.
    bindings: [[wgpu::BindGroup; 2]; 2],
    /// The submissions in flight, and the measured speed in generations a second.
    queue: Queue<()>,
    has_run: bool,
}

impl CellEngine {
    /// The grid's footprint must be within [`most_bytes`].
    pub fn new(gpu: Arc<Gpu>, grid: FiniteGrid, rule: Rule) -> Result<Self> {
        // Cells fill the texture in reading order, so it can be nearly square whatever the grid is.
        let width = (grid.size.area().isqrt() as u32).next_power_of_two().max(64);
        let height = grid.size.area().div_ceil(width.into()) as u32;
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let create = |device: &wgpu::Device| {
            ["cells A", "cells B"]
                .map(|label| cell_texture(device, label, extent, wgpu::TextureFormat::R32Uint))
        };
        let Some(textures) = gpu.try_allocate(create)? else {
            return Err(Error::out_of_memory(format!(
                "{} has no room for a {} grid of one texel a cell",
                gpu.found.info.name, grid.size
            )));
        };

        let rule_pair = AlternatingRule::new(rule, Universe::joined(grid.size, grid.edges)?);
        let pipeline = gpu.pipeline("cell", shader!("step/cell"), BoundsChecks::Off);
        let layout = pipeline.get_bind_group_layout(0);
        let bindings = rule_pair.0.map(|rule| {
            let settings = CellSettings::new(grid, rule);
            let settings = gpu.upload("cell settings", &[settings], wgpu::BufferUsages::UNIFORM);
            [0, 1].map(|current| {
                let [from, to] = [current, current ^ 1]
                    .map(|which| wgpu::BindingResource::TextureView(&textures[which]));
                gpu.bind("cell", &layout, [from, to, settings.as_entire_binding()])
            })
        });
        // A speed of zero makes each submission one generation, until the real speed is measured.
        let queue = Queue::new(0.0);
        Ok(Self {
            gpu,
            size: grid.size,
            rule_pair,
            is_odd: false,
            textures,
            current: 0,
            pipeline,
            bindings,
            queue,
            has_run: false,
        })
    }

    /// Records `passes` generations, each a dispatch of this many workgroups.
    fn encode(&self, passes: u64, [across, down]: [u32; 2]) -> Commands {
        let mut encoder = self.gpu.encoder("cell");
        self.gpu.compute(&mut encoder, "cell", |compute| {
            compute.set_pipeline(&self.pipeline);
            for pass in 0..passes as usize {
                let parity = (usize::from(self.is_odd) + pass) % 2;
                compute.set_bind_group(0, &self.bindings[parity][(self.current + pass) % 2], &[]);
                compute.dispatch_workgroups(across, down, 1);
            }
        });
        encoder
    }

    fn bricks(&self) -> Bricks<'_> {
        let (texture, planes) =
            (&self.textures[self.current], self.rule_pair.first().bit_planes() as u32);
        Bricks { gpu: &self.gpu, texture, grid_width: self.size.width, planes }
    }
}

impl Engine for CellEngine {
    fn bytes(&self) -> u64 {
        footprint(self.size) as u64
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        if !std::mem::replace(&mut self.has_run, true) {
            // Some drivers compile a shader only at its first dispatch, so run one workgroup before
            // anything is timed. The first real generation overwrites its output.
            return self.gpu.submit(self.encode(1, [1, 1])).map(Advance::Compiling);
        }
        self.queue.collect()?;
        if self.queue.is_full() {
            return Ok(Advance::Blocked(self.queue.oldest()));
        }
        let passes = (self.queue.load_in(effort) as u64).clamp(1, limit.min(MAX_PASSES));
        let extent = self.textures[0].texture().size();
        let encoder = self
            .encode(passes, [extent.width / WORKGROUP[0], extent.height.div_ceil(WORKGROUP[1])]);
        self.queue.submit(passes, || Ok(self.gpu.submit(encoder)?.map(|()| Vec::new())))?;
        self.current ^= passes as usize % 2;
        self.is_odd ^= passes % 2 == 1;
        Ok(Advance::By {
            generations: passes,
            updates: u128::from(self.size.area()) * u128::from(passes),
        })
    }

    fn set_generation(&mut self, generation: u64) {
        self.is_odd = generation % 2 == 1;
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.queue.collect()?;
        Ok(self.queue.newest())
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.bricks().write(rect, cells)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.bricks().fill(rect, soup)
    }

    fn clear(&mut self) -> Result<()> {
        let nothing = Soup { threshold: 0, seed: 0, first_row: 0 };
        self.bricks().fill(self.size.rect(), &nothing).map(drop)
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        self.bricks().read(rect)
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        self.bricks().census(rect, tally, origin)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let anchor = density.origin.negated();
        let patch =
            |part: Rect| Patch { cells: part.moved(anchor), anchor, address: self.size.width };
        let patches: Vec<Patch> = rect.cut(PATCH_SIDE, PATCH_SIDE).map(patch).collect();
        let texture = &self.textures[self.current];
        density::add(&self.gpu, shader!("cells/count"), texture, &patches, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        vec![Region { rect, bank: 0 }]
    }
}
