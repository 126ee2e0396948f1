//! Helpers for render passes that run one fragment shader over a whole target.

use std::sync::Arc;

use super::pipeline_cache::PipelineCache;
use crate::gpu::{BoundsChecks, Gpu};
use crate::render::palette::Rgb;

/// A fragment shader and its settings. This is the key under which its pipeline is cached.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Fragment {
    pub source: &'static str,
    pub entry: &'static str,
    /// The names and values of the boolean constants that the source expects.
    pub switches: Vec<(&'static str, bool)>,
    /// The format of each colour target.
    pub formats: Vec<wgpu::TextureFormat>,
}

/// Puts a `const` declaration for each switch in front of `source`.
pub(super) fn with_switches(source: &str, switches: &[(&str, bool)]) -> String {
    let constants = switches.iter().map(|(name, is_on)| format!("const {name} = {is_on};\n"));
    constants.collect::<String>() + source
}

/// Runs fragment shaders, and holds the pipelines of all the shaders that draw the cells.
pub(super) struct RenderPasses {
    pub gpu: Arc<Gpu>,
    pub fragments: PipelineCache<Fragment, wgpu::RenderPipeline>,
    /// The forms of `contrast.wgsl`, by their source.
    pub contrasts: PipelineCache<String, wgpu::ComputePipeline>,
}

impl RenderPasses {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            fragments: PipelineCache::new(gpu.clone(), compile),
            contrasts: PipelineCache::new(gpu.clone(), |gpu, source| {
                gpu.pipeline("contrast", source, BoundsChecks::On)
            }),
            gpu,
        }
    }

    /// Runs `fragment` over the scissor rectangle of `pass`. `resources` are bound in order, from
    /// 0.
    pub fn draw<'a>(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        fragment: Fragment,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) {
        let (gpu, label) = (&self.gpu, fragment.entry);
        let pipeline = self.fragments.get(fragment);
        pass.set_pipeline(pipeline);
        let bindings = gpu.bind(label, &pipeline.get_bind_group_layout(0), resources);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn compile(gpu: &Gpu, fragment: &Fragment) -> wgpu::RenderPipeline {
    let Fragment { source, entry, switches, formats } = fragment;
    let module = gpu.module(entry, &with_switches(source, switches));
    let targets: Vec<_> = formats.iter().map(|&format| Some(format.into())).collect();
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("corner"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Pads each colour to four bytes, for the shaders' `unpack4x8unorm`.
pub(super) fn colour_table(colours: [Rgb; 256]) -> [[u8; 4]; 256] {
    colours.map(|[red, green, blue]| [red, green, blue, 255])
}

/// A texture that can be drawn on, sampled and copied.
pub(crate) fn target_texture(
    gpu: &Gpu,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let copying = Usage::COPY_SRC | Usage::COPY_DST;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | copying,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

/// Begins a render pass on `views`. Without a `clear` colour, they keep their contents.
pub(crate) fn begin_render<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    views: &[&wgpu::TextureView],
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    };
    let attachment = |&view| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &views.iter().map(attachment).collect::<Vec<_>>(),
        ..Default::default()
    })
}
