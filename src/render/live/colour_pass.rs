//! Turns each density map into a texture of colours, and keeps the blocks' history on the GPU.

use wgpu::BindingResource::TextureView;
use wgpu::BufferUsages;
use wgpu::TextureFormat::{self, R16Float, Rgba8Unorm, Rgba16Uint};

use super::passes::{
    Fragment, RenderPasses, begin_render, colour_table, target_texture, with_switches,
};
use crate::engine::{Density, DeviceColours, DeviceMap};
use crate::gpu::{Commands, Gpu, shader};
use crate::life::{Blocks, Rule};
use crate::render::mixed_colours::LEAST_SHARE;
use crate::render::palette::{Rgb, faintest};
use crate::render::{ActivityBuffer, Colouring, Style, TimeStep};

/// After a zoom by more levels than this, the blocks' history is discarded.
const MAX_LEVELS_APART: u32 = 8;

/// How a map is to be coloured.
#[derive(Clone, Copy)]
pub(crate) struct ColourParams {
    pub style: Style,
    pub rule: Rule,
    pub population: u64,
    pub time_step: TimeStep,
    /// Whether this map follows the last one in the same run, so that the history still applies.
    pub continues_run: bool,
}

/// The uniforms of `shaders/draw/traces.wgsl`, whose `Uniforms` has the same layout and explains
/// them.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ColourUniforms {
    mapping: BlockMapping,
    size: [u32; 2],
    groups_in_row: u32,
    elapsed: u32,
    ends_odd: u32,
    weight: f32,
    trail_kept: f32,
    inverse_side: f32,
    faintest: f32,
    trail_gain: f32,
    colours_start: u32,
    words_per_colour: u32,
    padding: [u32; 2],
    colours: [[u8; 4]; 256],
}

/// Maps the blocks of a new map to those of the previous one, so that their history survives a pan
/// or a zoom. The default has an empty previous map, so nothing survives.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct BlockMapping {
    offset: [i32; 2],
    old_size: [i32; 2],
    finer: u32,
    coarser: u32,
}

impl BlockMapping {
    /// `None` if the maps do not overlap, or their zooms differ too much.
    fn between(old: Blocks, new: Blocks) -> Option<Self> {
        let (finer, coarser) =
            (new.level.saturating_sub(old.level), old.level.saturating_sub(new.level));
        let is_related = finer.max(coarser) <= MAX_LEVELS_APART
            && old.cells().intersection(new.cells()).is_some();
        let offset =
            |new: i64, old: i64| ((i128::from(new) << finer) - (i128::from(old) << coarser)) as i32;
        is_related.then(|| Self {
            offset: [offset(new.rect.x, old.rect.x), offset(new.rect.y, old.rect.y)],
            old_size: [old.rect.width, old.rect.height].map(|side| side as i32),
            finer,
            coarser,
        })
    }
}

/// The history of each block of the last map.
struct HistoryTexture {
    texture: wgpu::TextureView,
    blocks: Blocks,
    /// Whether the texture holds ages rather than heats.
    holds_ages: bool,
}

/// The last complete map, in colour. Its textures may be larger than `blocks`.
pub(super) struct ColouredMap {
    pub blocks: Blocks,
    pub colours: wgpu::TextureView,
    /// The colour of each tone.
    pub table: [Rgb; 256],
    pub halo: Option<wgpu::TextureView>,
}

/// The tones for a map with colours. They are slow to choose, and the same for every such map.
#[derive(Default)]
pub(super) struct ColourTableCache {
    last: Option<((Style, Rule), [Rgb; 256])>,
}

impl ColourTableCache {
    pub fn colours(&mut self, style: Style, level: u32, rule: Rule) -> [Rgb; 256] {
        self.last.take_if(|(key, _)| *key != (style, rule));
        self.last.get_or_insert_with(|| ((style, rule), style.colours(level, rule, 0.0))).1
    }
}

/// Runs the shaders that colour a density map, and owns their textures.
#[derive(Default)]
pub(super) struct ColourPass {
    pub current: Option<ColouredMap>,
    traces: Option<HistoryTexture>,
    /// Textures to reuse, because creating one for each frame costs more than filling it.
    spares: Vec<wgpu::TextureView>,
    /// The size of the textures in blocks. It only grows.
    capacity: [u32; 2],
    mixtures: ColourTableCache,
}

impl ColourPass {
    /// A spare texture of this format, or a new one. `R16Float` is for the glow, which has half the
    /// resolution.
    fn texture(&mut self, gpu: &Gpu, label: &str, format: TextureFormat) -> wgpu::TextureView {
        let size = self.capacity.map(|side| if format == R16Float { side / 2 } else { side });
        let of_format = |view: &wgpu::TextureView| view.texture().format() == format;
        self.spares.retain(|view| {
            !of_format(view) || [view.texture().width(), view.texture().height()] == size
        });
        match self.spares.iter().position(of_format) {
            Some(index) => self.spares.swap_remove(index),
            None => target_texture(gpu, label, size, format),
        }
    }

    /// Grows the capacity to hold `blocks`, and returns their width and height.
    fn reserve(&mut self, blocks: Blocks) -> [u32; 2] {
        let size = [blocks.rect.width, blocks.rect.height].map(|side| side as u32);
        self.capacity =
            [0, 1].map(|axis| self.capacity[axis].max(size[axis].next_multiple_of(128)));
        size
    }

    /// Replaces the history with heats that were computed on the CPU.
    pub fn set_activity(&mut self, gpu: &Gpu, activity: &ActivityBuffer) {
        let [width, height] = self.reserve(activity.blocks);
        let texture = self.texture(gpu, "traces", Rgba16Uint);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * width), ..Default::default() };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let bytes = bytemuck::cast_slice(&activity.traces);
        gpu.queue.write_texture(texture.texture().as_image_copy(), bytes, layout, size);
        self.traces = Some(HistoryTexture { texture, blocks: activity.blocks, holds_ages: false });
    }

    /// Where each of `blocks` finds its history in the last map.
    fn mapping(&self, blocks: Blocks, params: ColourParams) -> BlockMapping {
        let holds_ages = params.style.at(blocks.level, params.rule).colouring == Colouring::Age;
        match &self.traces {
            Some(old) if params.continues_run && old.holds_ages == holds_ages => {
                BlockMapping::between(old.blocks, blocks).unwrap_or_default()
            }
            _ => BlockMapping::default(),
        }
    }

    /// The shader that colours a map of `blocks`. If the style is graded, this also gives the source
    /// of the shader that first measures the contrast. `is_mixed` says that the map has colours.
    fn shaders(
        &self,
        blocks: Blocks,
        is_mixed: bool,
        params: ColourParams,
    ) -> (Fragment, Option<String>) {
        let (style, mapping) =
            (params.style.at(blocks.level, params.rule), self.mapping(blocks, params));
        let switches = vec![
            ("IS_IN_BYTES", DeviceMap::is_in_bytes(blocks)),
            ("HAS_ZOOMED", style.is_graded() && mapping.finer != mapping.coarser),
            ("IS_BY_ACTIVITY", style.colouring == Colouring::Activity),
            ("IS_BY_AGE", style.colouring == Colouring::Age),
        ];
        let contrast = style
            .is_graded()
            .then(|| with_switches(shader!("draw/traces", "draw/contrast"), &switches));
        let (entry, formats) = match (style.is_graded(), is_mixed) {
            (true, _) => ("graded", vec![Rgba8Unorm, Rgba16Uint]),
            (false, true) => ("mixed", vec![Rgba8Unorm]),
            (false, false) => ("plain", vec![Rgba8Unorm]),
        };
        let source = shader!("draw/cover", "draw/traces", "draw/tones");
        (Fragment { source, entry, switches, formats }, contrast)
    }

    /// Starts to compile the shaders that [`Self::update`] needs for `density`. Returns whether all
    /// of them are ready.
    pub fn prepare(
        &self,
        passes: &mut RenderPasses,
        density: &Density,
        params: ColourParams,
    ) -> bool {
        let (fragment, contrast) = self.shaders(density.blocks, density.colours.is_some(), params);
        let mut is_ready = passes.fragments.prepare(&fragment);
        is_ready &= contrast.is_none_or(|source| passes.contrasts.prepare(&source));
        if params.style.has_glow {
            for fragment in glow_shaders() {
                is_ready &= passes.fragments.prepare(&fragment);
            }
        }
        is_ready
    }

    /// Records the passes that colour `map`, and makes the result the current map.
    pub fn update(
        &mut self,
        passes: &mut RenderPasses,
        encoder: &mut Commands,
        map: &DeviceMap,
        params: ColourParams,
    ) {
        let (gpu, blocks) = (passes.gpu.clone(), map.blocks);
        let ColourParams { style, rule, population, time_step, .. } = params;
        let (style, size) = (style.at(blocks.level, rule), self.reserve(blocks));
        let holds_ages = style.colouring == Colouring::Age;
        if let Some(ColouredMap { colours, halo, .. }) = self.current.take() {
            self.spares.extend(halo.into_iter().chain([colours]));
        }
        let (mapping, is_mixed) =
            (self.mapping(blocks, params), map.colours != DeviceColours::None);
        let (fragment, contrast) = self.shaders(blocks, is_mixed, params);
        let old = self.traces.take();

        let faintest = faintest(population, blocks).max(if is_mixed { LEAST_SHARE } else { 0.0 });
        let table = if is_mixed {
            self.mixtures.colours(style, blocks.level, rule)
        } else {
            style.colours(blocks.level, rule, faintest)
        };
        let uniforms = ColourUniforms {
            mapping,
            size,
            groups_in_row: DeviceMap::groups_in_row(blocks) as u32,
            elapsed: time_step.generations.min(u16::MAX.into()) as u32,
            ends_odd: time_step.ends_odd.into(),
            weight: time_step.weight,
            trail_kept: if style.has_trails { time_step.trail_kept() } else { 0.0 },
            inverse_side: 0.5f32.powi(blocks.level as i32),
            faintest,
            trail_gain: u8::from(style.has_trails).into(),
            colours_start: DeviceMap::words(blocks) as u32,
            words_per_colour: map.colours.words() as u32,
            padding: [0; 2],
            colours: colour_table(table),
        };
        let uniforms = gpu.upload("toning", &[uniforms], BufferUsages::UNIFORM);
        let mut resources = vec![uniforms.as_entire_binding(), map.buffer.as_entire_binding()];
        let colours = self.texture(&gpu, "colours", Rgba8Unorm);
        if let Some(contrast) = contrast {
            let old =
                old.map_or_else(|| self.texture(&gpu, "traces", Rgba16Uint), |old| old.texture);
            let new = self.texture(&gpu, "traces", Rgba16Uint);
            let ranges = gpu.buffer("stretches", 16, BufferUsages::STORAGE | BufferUsages::UNIFORM);
            resources.extend([TextureView(&old), ranges.as_entire_binding()]);
            let contrast = passes.contrasts.get(contrast);
            gpu.dispatch_pipeline(encoder, "contrast", contrast, resources.clone(), [1; 3]);
            passes.draw(&mut begin_corner(encoder, &[&colours, &new], size), fragment, resources);
            self.spares.push(old);
            self.traces = Some(HistoryTexture { texture: new, blocks, holds_ages });
        } else {
            passes.draw(&mut begin_corner(encoder, &[&colours], size), fragment, resources);
        }
        let halo = style.has_glow.then(|| self.halo(passes, encoder, &colours, size));
        self.current = Some(ColouredMap { blocks, colours, table, halo });
    }

    /// Records the three passes of the glow: extract the bright blocks, and blur them along each
    /// axis.
    fn halo(
        &mut self,
        passes: &mut RenderPasses,
        encoder: &mut Commands,
        colours: &wgpu::TextureView,
        size: [u32; 2],
    ) -> wgpu::TextureView {
        let blocks = passes.gpu.upload("glow", &[size, size], BufferUsages::UNIFORM);
        let [halo, spare] =
            ["halo A", "halo B"].map(|label| self.texture(&passes.gpu, label, R16Float));
        let textures = [(colours, &halo), (&halo, &spare), (&spare, &halo)];
        for (fragment, (from, to)) in glow_shaders().into_iter().zip(textures) {
            passes.draw(
                &mut begin_corner(encoder, &[to], size.map(|side| side.div_ceil(2))),
                fragment,
                [blocks.as_entire_binding(), TextureView(from)],
            );
        }
        self.spares.push(spare);
        halo
    }
}

fn glow_shaders() -> [Fragment; 3] {
    let source = shader!("draw/cover", "draw/glow");
    ["light", "across", "down"].map(|entry| Fragment {
        source,
        entry,
        switches: Vec::new(),
        formats: vec![R16Float],
    })
}

/// Begins a pass over the top-left `width` by `height` texels of `targets`.
fn begin_corner<'a>(
    encoder: &'a mut Commands,
    targets: &[&wgpu::TextureView],
    [width, height]: [u32; 2],
) -> wgpu::RenderPass<'a> {
    let mut pass = begin_render(encoder, "blocks", targets, None);
    pass.set_scissor_rect(0, 0, width, height);
    pass
}
