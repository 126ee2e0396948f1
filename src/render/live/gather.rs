//! Counts cells into a density map of one byte a block, a slab of rows at a time.

use super::passes::{Pipelines, Recipe, begin_render, target_texture};
use crate::engine::gpu::{Patch, Textures};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::life::{Blocks, DensityMap, Point, Rect};
use crate::simulation::Simulation;

/// Blocks in one texel of the target. Its bytes are then those of a map four times as wide.
pub(super) const CHANNELS: u32 = 4;

/// Twin of `Piece` in `shaders/count/density.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Instance {
    corners: [f32; 4],
    cells: [i32; 4],
    first: [i32; 4],
    side_and_place: [u32; 2],
    weight: f32,
}

/// What one cell adds to a block's byte: half the cells alive is the brightest.
fn weight(level: u32) -> f32 {
    510.0 * 0.25f32.powi(level as i32)
}

/// Twin of the constant in `shaders/count/density.wgsl`.
const LEAST_SHADE: f32 = 6.0;

/// A block's byte. Single cells count down from 255, so that blending live and dead gives cover.
fn shade(value: u32, level: u32) -> u8 {
    match (value, level) {
        (0, _) => 0,
        (state, 0) => (256 - state) as u8,
        (count, _) => (count as f32 * weight(level)).round().max(LEAST_SHADE) as u8,
    }
}

pub(super) struct Gatherer {
    target: wgpu::TextureView,
    transfer: wgpu::Buffer,
    pub blocks: Blocks,
    /// The counts so far, where the cells are not on the GPU.
    counted: Option<DensityMap>,
    is_blank: bool,
}

impl Gatherer {
    /// For maps of up to `size` blocks, whose width is a multiple of 256.
    pub fn new(gpu: &Gpu, size: [u32; 2], blocks: Blocks) -> Self {
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        Self {
            target: target_texture(
                gpu,
                "density",
                [size[0] / CHANNELS, size[1]],
                wgpu::TextureFormat::Rgba8Unorm,
            ),
            transfer: gpu.buffer("density", size[0] as usize * size[1] as usize, usage),
            blocks,
            counted: None,
            is_blank: true,
        }
    }

    pub fn begin(&mut self, blocks: Blocks) {
        (self.blocks, self.counted, self.is_blank) = (blocks, None, true);
    }

    pub fn add(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        simulation: &mut Simulation,
        slab: Rect,
    ) -> Result<()> {
        match simulation.textures(slab) {
            Some(textures) => self.draw(gpu, pipelines, &textures),
            None => simulation.cells_in(slab).map(|cells| {
                self.counted.get_or_insert_with(|| DensityMap::new(self.blocks)).add_cells(&cells)
            }),
        }
    }

    fn draw(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, textures: &Textures) -> Result<()> {
        let add = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Add,
        };
        let recipe = Recipe {
            label: "density",
            target: wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState { color: add, alpha: add }),
                ..self.target.texture().format().into()
            },
            instances: Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Sint32x4, 2 => Sint32x4, 3 => Uint32x2, 4 => Float32],
            }),
        };
        let pipeline = pipelines.get(
            gpu,
            textures.source.clone() + include_str!("../../../shaders/count/density.wgsl"),
            recipe,
        );
        let mut encoder = gpu.encoder("density");
        let clear = std::mem::take(&mut self.is_blank).then_some(wgpu::Color::TRANSPARENT);
        let mut pass = begin_render(&mut encoder, "density", &self.target, clear);
        pass.set_pipeline(&pipeline);
        for page in &textures.pages {
            let instances: Vec<Instance> =
                page.patches.iter().map(|patch| self.instance(patch)).collect();
            let texture = wgpu::BindingResource::TextureView(&page.texture);
            pass.set_bind_group(
                0,
                &gpu.bind("density", &pipeline.get_bind_group_layout(0), [texture]),
                &[],
            );
            pass.set_vertex_buffer(
                0,
                gpu.upload("patches", &instances, wgpu::BufferUsages::VERTEX).slice(..),
            );
            pass.draw(0..4, 0..instances.len() as u32);
        }
        drop(pass);
        gpu.submit(encoder)?;
        gpu.wait()
    }

    fn instance(&self, &Patch { cells, anchor, place }: &Patch) -> Instance {
        /// No patch is this large, so larger blocks may be taken as this size and still fit 32 bits.
        const LARGEST_SIDE: i64 = 1 << 20;
        let level = self.blocks.level;
        let touched = Blocks::covering(cells, level).rect;
        let in_map = touched.moved(self.blocks.rect.corner().negated());
        let side = LARGEST_SIDE.min(1 << level);
        let first_end = |block: i64, start: i64| ((block + 1) << level).min(start + side);
        let end =
            Point::new(first_end(touched.x, cells.x), first_end(touched.y, cells.y)).minus(anchor);
        let local = cells.moved(anchor.negated());

        let (size, channels) = (self.target.texture().size(), i64::from(CHANNELS));
        let across = |texel: i64| 2.0 * texel as f32 / size.width as f32 - 1.0;
        let down = |texel: i64| 1.0 - 2.0 * texel as f32 / size.height as f32;
        Instance {
            corners: [
                across(in_map.x / channels),
                down(in_map.y),
                across((in_map.right() + channels - 1) / channels),
                down(in_map.bottom()),
            ],
            cells: [local.x, local.y, local.right(), local.bottom()].map(|at| at as i32),
            first: [in_map.x, in_map.y, end.x, end.y].map(|at| at as i32),
            side_and_place: [side as u32, place],
            weight: weight(level),
        }
    }

    /// Copies the finished map into `map`, which has one byte a block.
    pub fn finish(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, map: &wgpu::Texture) {
        let rows = self.blocks.rect.height as u32;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(map.width()),
            rows_per_image: None,
        };
        let extent = wgpu::Extent3d { height: rows, ..map.size() };
        if self.is_blank {
            let mut bytes = vec![0; map.width() as usize * rows as usize];
            let counts = self
                .counted
                .iter()
                .flat_map(|counted| counted.values.chunks(self.blocks.rect.width as usize));
            for (row, values) in bytes.chunks_mut(map.width() as usize).zip(counts) {
                row.iter_mut()
                    .zip(values)
                    .for_each(|(byte, &value)| *byte = shade(value, self.blocks.level));
            }
            return gpu.queue.write_texture(map.as_image_copy(), &bytes, layout, extent);
        }
        let (target, transfer) =
            (self.target.texture(), wgpu::TexelCopyBufferInfo { buffer: &self.transfer, layout });
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            transfer,
            wgpu::Extent3d { height: rows, ..target.size() },
        );
        encoder.copy_buffer_to_texture(transfer, map.as_image_copy(), extent);
    }
}
