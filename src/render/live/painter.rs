//! Fills the canvas from the last complete density map.

use std::sync::Arc;

use wgpu::BindingResource::{Sampler, TextureView};

use super::colour_pass::{ColourParams, ColourPass, ColouredMap};
use super::passes::{Fragment, RenderPasses, colour_table, target_texture};
use crate::engine::Density;
use crate::error::Result;
use crate::gpu::{Gpu, shader};
use crate::life::Point;
use crate::render::palette::{BRIGHTEST, Palette, Rgb};
use crate::render::{ActivityBuffer, Camera};

/// With fewer pixels per cell than this, the cells of a hexagonal rule are drawn as squares.
const MIN_HEXAGON_PIXELS: f32 = 6.0;
/// Blocks of these widths in pixels are not blended at their edges. The mean of two random blocks
/// varies less than one block does, so the many pixels that straddle two would form a plaid in a
/// soup. Narrower blocks are blended, so that none is missed.
const UNBLENDED_PIXELS: std::ops::Range<f32> = 0.99..4.0;

/// How the grid is drawn around the cells' colours.
#[derive(Clone, Copy)]
pub(crate) struct GridStyle {
    pub palette: Palette,
    pub is_hexagonal: bool,
    pub has_lines: bool,
}

/// The uniforms of `shaders/draw/screen.wgsl`, whose `Screen` has the same layout and explains
/// them.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ScreenUniforms {
    map_origin: [f32; 2],
    lines_origin: [f32; 2],
    map_size: [f32; 2],
    texel: [f32; 2],
    block_pixels: f32,
    cell_pixels: f32,
    line_strength: f32,
    bold_every: f32,
    colours: [[f32; 4]; 3],
    ramp: [[u8; 4]; 256],
}

/// Compiles each shader when it is first needed. A caller that must not wait for that asks
/// [`Self::prepare_to_update`] and [`Self::prepare_to_paint`] first.
pub(crate) struct Painter {
    passes: RenderPasses,
    sampler: wgpu::Sampler,
    colour_pass: ColourPass,
    /// A black texture, to stand for the halo of a map that has none.
    no_halo: wgpu::TextureView,
    /// The shader that last painted the canvas.
    last_shader: Option<Fragment>,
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
            no_halo: target_texture(&gpu, "no halo", [1, 1], wgpu::TextureFormat::R16Float),
            last_shader: None,
            passes: RenderPasses::new(gpu),
            colour_pass: ColourPass::default(),
        }
    }

    /// Starts to compile the shaders that [`Self::update`] needs. Returns whether they are ready.
    pub fn prepare_to_update(&mut self, density: &Density, params: ColourParams) -> bool {
        self.colour_pass.prepare(&mut self.passes, density, params)
    }

    /// Starts to compile the shader that [`Self::paint`] needs for a target of this `format`, and
    /// returns whether it is ready. Until it is, `paint` makes do with the shader that it last used.
    pub fn prepare_to_paint(
        &mut self,
        format: wgpu::TextureFormat,
        camera: &Camera,
        style: GridStyle,
    ) -> bool {
        self.colour_pass.current.as_ref().is_none_or(|map| {
            let settings = ScreenUniforms::new(map, [0.0; 2], camera, style);
            self.passes.fragments.prepare(&settings.shader(map, style, format))
        })
    }

    /// Colours `density`, and makes it the map that [`Self::paint`] draws.
    pub fn update(&mut self, density: Density, params: ColourParams) -> Result<()> {
        let map = density.send_to(&self.passes.gpu);
        let mut encoder = self.passes.gpu.encoder("take a map");
        self.colour_pass.update(&mut self.passes, &mut encoder, &map, params);
        self.passes.gpu.submit(encoder).map(drop)
    }

    /// Replaces the blocks' history with one computed on the CPU. It shows from the next map on.
    pub fn set_activity(&mut self, activity: &ActivityBuffer) {
        self.colour_pass.set_activity(&self.passes.gpu, activity);
    }

    /// The 256 colours that make up most of the canvas, as a palette for recording a GIF.
    pub fn colours(&self, palette: &Palette) -> [Rgb; 256] {
        let mut colours =
            self.colour_pass.current.as_ref().map_or([palette.dead; 256], |map| map.table);
        let others = [palette.outside, palette.lines, palette.bold_lines()];
        colours[usize::from(BRIGHTEST) + 1..][..others.len()].copy_from_slice(&others);
        colours
    }

    /// Draws the grid on the canvas, whose top-left corner is at the pixel `corner` of `target`.
    pub fn paint(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        target: &wgpu::Texture,
        corner: [f64; 2],
        camera: &Camera,
        style: GridStyle,
    ) {
        let Some(map) = &self.colour_pass.current else { return };
        let limits = [target.width(), target.height()];
        let [start, end] = camera.outline(camera.bounds).map(|pixel| {
            [0, 1].map(|axis| {
                ((corner[axis] + pixel[axis].clamp(0.0, camera.size[axis])).round() as u32)
                    .min(limits[axis])
            })
        });
        let settings = ScreenUniforms::new(map, corner, camera, style);
        let wanted = settings.shader(map, style, target.format());
        if !self.passes.fragments.is_compiling(&wanted) {
            self.last_shader = Some(wanted);
        }
        let Some(fragment) = self.last_shader.clone() else { return };
        let settings = self.passes.gpu.upload("screen", &[settings], wgpu::BufferUsages::UNIFORM);
        let resources = [
            settings.as_entire_binding(),
            TextureView(&map.colours),
            TextureView(map.halo.as_ref().unwrap_or(&self.no_halo)),
            Sampler(&self.sampler),
        ];
        pass.set_scissor_rect(start[0], start[1], end[0] - start[0], end[1] - start[1]);
        self.passes.draw(pass, fragment, resources);
    }
}

impl ScreenUniforms {
    /// The form of `screen.wgsl` that has just the features which these settings use.
    fn shader(&self, map: &ColouredMap, style: GridStyle, format: wgpu::TextureFormat) -> Fragment {
        let is_hexagonal = style.is_hexagonal && self.cell_pixels >= MIN_HEXAGON_PIXELS;
        let is_blended = !is_hexagonal
            && self.block_pixels.fract() != 0.0
            && !UNBLENDED_PIXELS.contains(&self.block_pixels);
        Fragment {
            source: shader!("draw/cover", "draw/screen"),
            entry: "paint",
            switches: vec![
                ("HAS_GLOW", map.halo.is_some()),
                ("HAS_LINES", self.line_strength > 0.0),
                ("IS_BLENDED", is_blended),
                ("IS_HEXAGONAL", is_hexagonal),
            ],
            formats: vec![format],
        }
    }

    fn new(map: &ColouredMap, corner: [f64; 2], camera: &Camera, style: GridStyle) -> Self {
        let GridStyle { palette, has_lines, .. } = style;
        let cell_pixels = camera.cell_pixels();
        let block_pixels = cell_pixels * 2f64.powi(map.blocks.level as i32);
        // The offset from `cell` to the target's pixel (0, 0), in units of `unit` pixels.
        let from = |cell: Point, unit: f64| {
            [0, 1].map(|axis| (-(corner[axis] + camera.pixel_of(cell)[axis]) / unit) as f32)
        };
        let size = map.colours.texture().size();
        let colour = |[red, green, blue]: Rgb| {
            [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0)
        };
        let bold_every = palette.bold_every();
        Self {
            map_origin: from(map.blocks.cells().corner(), block_pixels),
            lines_origin: from(camera.lines_origin(bold_every), 1.0),
            map_size: [map.blocks.rect.width, map.blocks.rect.height].map(|side| side as f32 - 0.5),
            texel: [size.width, size.height].map(|side| 1.0 / side as f32),
            block_pixels: block_pixels as f32,
            cell_pixels: cell_pixels as f32,
            line_strength: if has_lines { camera.line_strength() as f32 } else { 0.0 },
            bold_every: bold_every as f32,
            colours: [palette.dead, palette.lines, palette.bold_lines()].map(colour),
            ramp: colour_table(map.table),
        }
    }
}
