//! The `gpu-cell` engine: `shaders/step/cell.wgsl` on two textures that swap.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::engine::{Engine, SLAB_CELLS, Work};
use crate::error::{Error, Result};
use crate::gpu::shader;
use crate::gpu::{Found, Gpu};
use crate::gpu::{begin_compute, cell_texture};
use crate::life::{Cells, Edges, FiniteGrid, Pair, Rect, Rule, Size};

/// Two buffers of one 32-bit texel. No smaller format is storage on every adapter.
pub(crate) const BYTES_PER_CELL: u64 = 8;

const WORKGROUP: [u32; 2] = [16, 4];
/// The most dispatches in one submission.
const MOST_PASSES: u64 = 1024;

/// Twin of `CellSettings` in `shaders/step/cell.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct CellSettings {
    rule: [u32; 16],
    size: [u32; 2],
    states: u32,
    edges: u32,
    shift: [i32; 2],
    mirror: [u32; 2],
}

impl CellSettings {
    fn new(grid: FiniteGrid, rule: &Rule) -> Self {
        let along =
            |pair, value: i32| if pair == Pair::TopAndBottom { [value, 0] } else { [0, value] };
        let (edges, shift, mirror) = match grid.edges {
            Edges::Dead => (0, [0; 2], [0; 2]),
            Edges::Torus => (1, [0; 2], [0; 2]),
            Edges::ShiftedTorus { pair, shift } => (1, along(pair, shift), [0; 2]),
            Edges::Klein { twisted, shifted } => {
                (1, along(twisted, shifted.into()), along(twisted, 1))
            }
            Edges::CrossSurface => (1, [0; 2], [1; 2]),
            Edges::Sphere => (2, [0; 2], [0; 2]),
        };
        let size = [grid.size.width, grid.size.height];
        Self {
            rule: rule.table().bits(),
            size,
            states: rule.states().into(),
            edges,
            shift,
            mirror: mirror.map(i32::cast_unsigned),
        }
    }
}

/// The most cells that the engine takes on this adapter: one texture, of at most 1 GiB.
pub(crate) fn most_cells(found: &Found) -> u64 {
    u64::from(found.adapter.limits().max_texture_dimension_2d.min(1 << 14)).pow(2)
}

pub(crate) struct CellEngine {
    gpu: Arc<Gpu>,
    size: Size,
    textures: [wgpu::TextureView; 2],
    current: usize,
    pipeline: wgpu::ComputePipeline,
    /// By which texture is current.
    bindings: [wgpu::BindGroup; 2],
    seconds_per_pass: f64,
}

impl CellEngine {
    /// The grid has at most [`most_cells`].
    pub fn new(gpu: Arc<Gpu>, grid: FiniteGrid, rule: &Rule) -> Result<Self> {
        // A row of 64 texels or more is a whole number of the 256 bytes that copies need.
        let width = (grid.size.area().isqrt() as u32).next_power_of_two().max(64);
        let extent = wgpu::Extent3d {
            width,
            height: grid.size.area().div_ceil(width.into()) as u32,
            depth_or_array_layers: 1,
        };
        let textures = gpu
            .try_allocate(|device| {
                ["cells A", "cells B"]
                    .map(|label| cell_texture(device, label, extent, wgpu::TextureFormat::R32Uint))
            })?
            .ok_or_else(|| {
                Error::OutOfMemory(format!(
                    "{} has no room for a {} grid of one texel a cell",
                    gpu.found.info.name, grid.size
                ))
            })?;

        let settings = gpu.upload(
            "cell settings",
            &[CellSettings::new(grid, rule)],
            wgpu::BufferUsages::UNIFORM,
        );
        let (pipeline, is_new) = gpu.pipeline("cell", shader!("step/cell").into(), None);
        let bindings = [0, 1].map(|current| {
            let [from, to] = [current, current ^ 1]
                .map(|which| wgpu::BindingResource::TextureView(&textures[which]));
            gpu.bind(
                "cell",
                &pipeline.get_bind_group_layout(0),
                [from, to, settings.as_entire_binding()],
            )
        });
        let engine = Self {
            gpu,
            size: grid.size,
            textures,
            current: 0,
            pipeline,
            bindings,
            seconds_per_pass: f64::INFINITY,
        };
        if is_new {
            // Some drivers compile only at the first dispatch, which should not count as stepping.
            engine.run(1, [1, 1])?;
        }
        Ok(engine)
    }

    fn run(&self, passes: u64, [across, down]: [u32; 2]) -> Result<()> {
        let mut encoder = self.gpu.encoder("cell");
        let mut compute = begin_compute(&mut encoder, "cell");
        compute.set_pipeline(&self.pipeline);
        for pass in 0..passes as usize {
            compute.set_bind_group(0, &self.bindings[(self.current + pass) % 2], &[]);
            compute.dispatch_workgroups(across, down, 1);
        }
        drop(compute);
        self.gpu.submit(encoder)?;
        self.gpu.wait()
    }

    fn texture(&self) -> &wgpu::Texture {
        self.textures[self.current].texture()
    }

    /// The lines of the texture that hold the cells of `rect`.
    fn lines(&self, rect: Rect) -> Lines<'_> {
        let (texture, grid_width) = (self.texture(), i64::from(self.size.width));
        let width = i64::from(texture.width());
        let first = (rect.y * grid_width + rect.x) / width;
        let last = ((rect.bottom() - 1) * grid_width + rect.right() - 1) / width;
        Lines {
            place: wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: first as u32, z: 0 },
                ..texture.as_image_copy()
            },
            layout: wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(4 * texture.width()),
                rows_per_image: None,
            },
            extent: wgpu::Extent3d { height: (last + 1 - first) as u32, ..texture.size() },
            rows: rect
                .rows()
                .map(|y| (y * grid_width + rect.x - first * width) as usize)
                .map(|start| start..start + rect.width as usize)
                .collect(),
        }
    }

    fn download(&self, lines: &Lines<'_>) -> Result<Vec<u32>> {
        let words = (lines.extent.width * lines.extent.height) as usize;
        self.gpu.download(self.gpu.encoder("read cells"), words, |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                lines.place,
                wgpu::TexelCopyBufferInfo { buffer, layout: lines.layout },
                lines.extent,
            );
        })
    }

    /// Cuts `rect` so that each part's lines are small enough to copy at once.
    fn parts(&self, rect: Rect) -> impl Iterator<Item = Rect> + use<> {
        let whole_rows = Rect::spanning(self.size.rect().columns(), rect.rows());
        whole_rows.slabs(SLAB_CELLS / 4).filter_map(move |slab| slab.intersection(rect))
    }
}

struct Lines<'a> {
    place: wgpu::TexelCopyTextureInfo<'a>,
    layout: wgpu::TexelCopyBufferLayout,
    extent: wgpu::Extent3d,
    /// Where each row of the rectangle lies among the lines' texels.
    rows: Vec<Range<usize>>,
}

impl Engine for CellEngine {
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        let passes =
            ((slice.as_secs_f64() / self.seconds_per_pass) as u64).clamp(1, limit.min(MOST_PASSES));
        let started = Instant::now();
        self.run(
            passes,
            [self.texture().width() / WORKGROUP[0], self.texture().height().div_ceil(WORKGROUP[1])],
        )?;
        let busy = started.elapsed();
        self.seconds_per_pass = busy.as_secs_f64() / passes as f64;
        self.current ^= passes as usize % 2;
        Ok(Work {
            generations: passes,
            updates: u128::from(self.size.area()) * u128::from(passes),
            busy,
        })
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        for part in self.parts(rect) {
            let lines = self.lines(part);
            let mut texels = self.download(&lines)?;
            for (row, states) in
                lines.rows.iter().zip(cells.states(part).chunks(part.width as usize))
            {
                texels[row.clone()]
                    .iter_mut()
                    .zip(states)
                    .for_each(|(texel, &state)| *texel = state.into());
            }
            self.gpu.queue.write_texture(
                lines.place,
                bytemuck::cast_slice(&texels),
                lines.layout,
                lines.extent,
            );
        }
        self.gpu.submit(self.gpu.encoder("write cells"))?;
        self.gpu.wait()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::default();
        for part in self.parts(rect) {
            let lines = self.lines(part);
            let states: Vec<u8> =
                self.download(&lines)?.into_iter().map(|texel| texel as u8).collect();
            for (y, row) in part.rows().zip(lines.rows) {
                cells.push_states(crate::life::Point::new(part.x, y), &states[row]);
            }
        }
        Ok(cells)
    }

    #[cfg(feature = "window")]
    fn textures(&self, rect: Rect) -> Option<super::Textures> {
        Some(super::Textures::of_cells(&self.textures[self.current], self.size, rect))
    }

    fn occupied(&self) -> Vec<Rect> {
        vec![self.size.rect()]
    }
}
