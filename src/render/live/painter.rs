//! Keeps the last whole density map and its trails, and colours the canvas from them.

use std::sync::Arc;

use super::passes::{Pipelines, begin_render, target_texture};
use super::shades::{ROW_MULTIPLE, shade};
use crate::engine::{Density, DeviceMap};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, shader};
use crate::life::{Blocks, Rect, Rule};
use crate::render::Camera;
use crate::render::palette::{FULL_LINES_FROM, Palette, Rgb, faintest};

const MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
const FEWEST_HEXAGON_PIXELS: f32 = 6.0;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub palette: Palette,
    pub rule: Rule,
    pub has_lines: bool,
    pub population: u64,
}

/// Twin of `ScreenSettings` in `shaders/draw/screen.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ScreenSettings {
    map_origin: [f32; 2],
    cell_origin: [f32; 2],
    map_size: [f32; 2],
    texel: [f32; 2],
    block_pixels: f32,
    cell_pixels: f32,
    line_strength: f32,
    padding: f32,
    faintest: [f32; 4],
    colours: [[f32; 4]; 4],
    states: [[u8; 4]; 256],
}

/// Twin of `Settings` in `shaders/draw/trails.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TrailSettings {
    offset: [i32; 2],
    size: [i32; 2],
    /// A factor, and what is then taken off so that a trail does reach zero.
    kept: [f32; 4],
}

struct Map {
    /// The shade of each block. It may have room for more.
    texture: wgpu::TextureView,
    transfer: wgpu::Buffer,
    blocks: Blocks,
    /// The current trails, then a spare.
    trails: Option<[wgpu::TextureView; 2]>,
}

pub(crate) struct Painter {
    gpu: Arc<Gpu>,
    pipelines: Pipelines,
    sampler: wgpu::Sampler,
    map: Option<Map>,
}

impl Painter {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("map"),
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        Self {
            sampler: gpu.device.create_sampler(&descriptor),
            gpu,
            pipelines: Pipelines::default(),
            map: None,
        }
    }

    /// An empty density map of these blocks, or of as many as the GPU can draw.
    pub fn blank_density(&self, Blocks { level, rect }: Blocks) -> Density {
        let limits = self.gpu.device.limits();
        // A group of blocks then lies in one texel of a tile more often.
        let spare = rect.x.rem_euclid(DeviceMap::GROUP as i64);
        let longest = u64::from(limits.max_texture_dimension_2d);
        let width = (rect.width + spare as u64).min(longest);
        let most_rows =
            limits.max_storage_buffer_binding_size / (4 * width.next_multiple_of(DeviceMap::GROUP));
        let height = rect.height.min(longest).min(most_rows);
        Density::new(Blocks { level, rect: Rect::new(rect.x - spare, rect.y, width, height) })
    }

    /// Makes `density` the map that is drawn. `fading` is the steps by which trails fade, if there
    /// are to be trails.
    pub fn take(&mut self, density: Density, fading: Option<u64>) -> Result<()> {
        let counted = density.send_to(&self.gpu);
        let mut map = match self.map.take() {
            Some(map) if map.has_room_for(counted.blocks) => map,
            smaller => Map::new(&self.gpu, counted.blocks, smaller),
        };
        let mut encoder = self.gpu.encoder("take a map");
        shade(&self.gpu, &mut encoder, &counted, &map.transfer, map.texture.texture());
        let before = std::mem::replace(&mut map.blocks, counted.blocks);
        map.trails = fading.map(|steps| self.fade_trails(&mut encoder, &map, before, steps));
        self.map = Some(map);
        self.gpu.submit(encoder).map(drop)
    }

    /// The trails of `map`, from those that it had when it held the blocks `before`.
    fn fade_trails(
        &mut self,
        encoder: &mut Commands,
        map: &Map,
        before: Blocks,
        steps: u64,
    ) -> [wgpu::TextureView; 2] {
        let (gpu, blocks) = (&*self.gpu, map.blocks);
        let blank = |label| target_texture(gpu, label, map.room(), MAP_FORMAT);
        let [old, new] = map.trails.clone().unwrap_or_else(|| ["trails A", "trails B"].map(blank));
        let overlaps =
            before.level == blocks.level && before.rect.intersection(blocks.rect).is_some();
        let known = if overlaps { before.rect } else { Rect { width: 0, ..blocks.rect } };
        let settings = TrailSettings {
            offset: [blocks.rect.x - known.x, blocks.rect.y - known.y].map(|by| by as i32),
            size: [known.width, known.height].map(|side| side as i32),
            kept: [
                0.94f32.powi(steps.min(200) as i32),
                steps.min(1) as f32 * 0.6 / 255.0,
                0.0,
                0.0,
            ],
        };
        let settings = gpu.upload("trails", &[settings], wgpu::BufferUsages::UNIFORM);
        let resources = [
            settings.as_entire_binding(),
            wgpu::BindingResource::TextureView(&map.texture),
            wgpu::BindingResource::TextureView(&old),
        ];
        let pipeline = self.pipelines.get(
            gpu,
            "trails",
            shader!("draw/cover", "draw/trails").into(),
            MAP_FORMAT,
        );
        let mut pass = begin_render(encoder, "trails", &new, None);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind("trails", &pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        pass.set_scissor_rect(0, 0, blocks.rect.width as u32, blocks.rect.height as u32);
        pass.draw(0..3, 0..1);
        [new, old]
    }

    /// Draws the grid on a canvas whose corner is at the pixel `corner` of `target`.
    pub fn paint(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        target: &wgpu::Texture,
        corner: [f64; 2],
        camera: &Camera,
        style: Style,
    ) {
        let Some(map) = &self.map else { return };
        let limits = [target.width(), target.height()];
        let [start, end] = camera.outline(camera.bounds).map(|pixel| {
            [0, 1].map(|axis| {
                ((corner[axis] + pixel[axis].clamp(0.0, camera.size[axis])).round() as u32)
                    .min(limits[axis])
            })
        });
        let look = map.look(corner, camera, style);
        let has_states = style.rule.states() > 2 && map.blocks.level == 0;
        let is_hexagonal = style.rule.is_hexagonal() && look.cell_pixels >= FEWEST_HEXAGON_PIXELS;
        let constants = format!(
            "const IS_DENSITY = {};\nconst HAS_STATES = {has_states};\nconst HAS_TRAILS = {};\nconst HAS_LINES = {};\nconst IS_BLENDED = {};\nconst IS_HEXAGONAL = {is_hexagonal};\n",
            map.blocks.level > 0,
            map.trails.is_some() && !has_states,
            look.line_strength > 0.0,
            !has_states && !is_hexagonal && look.block_pixels.fract() != 0.0,
        );
        let source = constants + shader!("draw/cover", "draw/screen");
        let pipeline = self.pipelines.get(&self.gpu, "screen", source, target.format());
        let look = self.gpu.upload("look", &[look], wgpu::BufferUsages::UNIFORM);
        let resources = [
            look.as_entire_binding(),
            wgpu::BindingResource::TextureView(&map.texture),
            wgpu::BindingResource::TextureView(
                map.trails.as_ref().map_or(&map.texture, |trails| &trails[0]),
            ),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &self.gpu.bind("screen", &pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        pass.set_scissor_rect(start[0], start[1], end[0] - start[0], end[1] - start[1]);
        pass.draw(0..3, 0..1);
    }
}

impl Map {
    /// It has room for `blocks`, and for all that the map `before` had room for.
    fn new(gpu: &Gpu, blocks: Blocks, before: Option<Self>) -> Self {
        let [across, down] = before.map_or([0; 2], |map| map.room());
        let [width, height] = [blocks.rect.width, blocks.rect.height]
            .map(|side| (side as u32).next_multiple_of(ROW_MULTIPLE));
        let room = [width.max(across), height.max(down)];
        Self {
            texture: target_texture(gpu, "map", room, MAP_FORMAT),
            transfer: gpu.results("shades", room[0] as usize * room[1] as usize / 4),
            blocks,
            trails: None,
        }
    }

    fn room(&self) -> [u32; 2] {
        [self.texture.texture().width(), self.texture.texture().height()]
    }

    fn has_room_for(&self, blocks: Blocks) -> bool {
        let [across, down] = self.room();
        blocks.rect.width <= across.into() && blocks.rect.height <= down.into()
    }

    fn look(
        &self,
        corner: [f64; 2],
        camera: &Camera,
        Style { palette, rule, has_lines, population }: Style,
    ) -> ScreenSettings {
        let cell_pixels = camera.cell_pixels();
        let block_pixels = cell_pixels * 2f64.powi(self.blocks.level as i32);
        let from = |pixel: [f64; 2], unit: f64| {
            [0, 1].map(|axis| (-(corner[axis] + pixel[axis]) / unit) as f32)
        };
        let (size, full) = (self.texture.texture().size(), f64::from(FULL_LINES_FROM));
        let strength = (2.0 * cell_pixels / camera.pixels_per_point / full - 1.0).clamp(0.0, 1.0);
        let colour = |[red, green, blue]: Rgb| {
            [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0)
        };
        ScreenSettings {
            map_origin: from(camera.pixel_of(self.blocks.cells().corner()), block_pixels),
            cell_origin: from(camera.pixel_of(camera.cell_at([0.0; 2])), 1.0),
            map_size: [self.blocks.rect.width, self.blocks.rect.height]
                .map(|side| side as f32 - 0.5),
            texel: [size.width, size.height].map(|side| 1.0 / side as f32),
            block_pixels: block_pixels as f32,
            cell_pixels: cell_pixels as f32,
            line_strength: if has_lines { strength as f32 } else { 0.0 },
            padding: 0.0,
            states: std::array::from_fn(|state| {
                let [red, green, blue] = palette.state(state as u8, rule);
                [red, green, blue, 255]
            }),
            faintest: [faintest(population as f64 / self.blocks.cells().area() as f64); 4],
            colours: [
                palette.dead,
                if self.blocks.level == 0 { palette.state(1, rule) } else { palette.live },
                palette.lines,
                palette.trail,
            ]
            .map(colour),
        }
    }
}
