//! Draws an editor's frames: with the window's own render passes where there is WebGPU, and otherwise
//! as an image of the blocks, which the page enlarges.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
#[cfg(feature = "web-extras")]
pub use wgpu::web_sys::OffscreenCanvas;

use crate::editor::{Command, Frame, MapLimits, Status};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};
use crate::life::Blocks;
use crate::render::live::{CpuPainter, GridStyle, Image, Painter, begin_render};

/// The CPU colours about this many blocks in the time of one frame.
const MAX_CPU_BLOCKS: u64 = 600_000;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum GpuChoice {
    Hardware,
    /// Even a software adapter, which is far slower than the CPU's painter. It is for tests.
    Any,
}

/// The one canvas that every editor draws on with WebGPU. JavaScript takes each finished picture
/// from it as a bitmap.
#[derive(Default)]
pub(crate) struct GpuCanvas {
    #[cfg(feature = "web-extras")]
    from_host: Option<fn() -> OffscreenCanvas>,
    surface: Option<(wgpu::Surface<'static>, wgpu::SurfaceConfiguration)>,
}

impl GpuCanvas {
    #[cfg(feature = "web-extras")]
    pub fn of_host(from_host: fn() -> OffscreenCanvas) -> Self {
        Self { from_host: Some(from_host), surface: None }
    }

    /// Opens the device, and a surface on the canvas. `None` if the browser refuses either.
    #[cfg(feature = "web-extras")]
    fn open(&mut self, choice: GpuChoice) -> Option<Arc<Gpu>> {
        let found =
            gpu::all().first().filter(|found| choice == GpuChoice::Any || !found.is_software())?;
        let gpu = Gpu::open(found).ok()?;
        if self.surface.is_none() {
            let target = wgpu::SurfaceTarget::OffscreenCanvas(self.from_host?());
            let surface = found.instance.create_surface(target).ok()?;
            // No canvas has this size, so the first picture configures the surface.
            let configuration = surface.get_default_config(&found.adapter, 0, 0)?;
            self.surface = Some((surface, configuration));
        }
        Some(gpu)
    }

    #[cfg(not(feature = "web-extras"))]
    fn open(&mut self, _: GpuChoice) -> Option<Arc<Gpu>> {
        None
    }

    fn texture(&mut self, gpu: &Gpu, [width, height]: [u32; 2]) -> Result<wgpu::SurfaceTexture> {
        let no_canvas = || Error::device("the browser gave it no canvas to draw on");
        let (surface, configuration) = self.surface.as_mut().ok_or_else(no_canvas)?;
        if (configuration.width, configuration.height) != (width, height) {
            (configuration.width, configuration.height) = (width, height);
            surface.configure(&gpu.device, configuration);
        }
        match surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(texture) => Ok(texture),
            _ => Err(no_canvas()),
        }
    }
}

/// Puts the pixels in `out`, and returns the description from which the host makes a bitmap of them.
pub(crate) fn with_image(
    Image { size: [width, height], pixels }: Image,
    out: &mut Vec<u8>,
) -> Value {
    *out = pixels.into_flattened();
    json!({ "width": width, "height": height, "isOnGpu": false })
}

pub(super) enum Painting {
    OnGpu {
        gpu: Arc<Gpu>,
        painter: Box<Painter>,
        last_picture: crate::gpu::Pending<()>,
    },
    /// `blocks` says which cells the last image covers, and at what scale.
    OnCpu {
        painter: CpuPainter,
        blocks: Option<Blocks>,
    },
}

impl Painting {
    pub fn new(choice: Option<GpuChoice>, canvas: &mut GpuCanvas) -> Self {
        match choice.and_then(|choice| canvas.open(choice)) {
            Some(gpu) => Self::OnGpu {
                painter: Box::new(Painter::new(gpu.clone())),
                last_picture: gpu::Pending::ready(()),
                gpu,
            },
            None => Self::OnCpu { painter: CpuPainter::default(), blocks: None },
        }
    }

    pub fn limits(&self) -> MapLimits {
        match self {
            Self::OnGpu { gpu, .. } => MapLimits {
                longest_side: gpu.device.limits().max_texture_dimension_2d.into(),
                max_bytes: gpu.device.limits().max_storage_buffer_binding_size,
                max_blocks_while_running: if gpu.found.is_software() {
                    MAX_CPU_BLOCKS
                } else {
                    u64::MAX
                },
            },
            Self::OnCpu { .. } => MapLimits {
                longest_side: 8192,
                max_bytes: 1 << 28,
                max_blocks_while_running: MAX_CPU_BLOCKS,
            },
        }
    }

    /// Returns the description of the new picture, or `null` if the page's last one will do.
    pub fn draw(
        &mut self,
        frames: Vec<Frame>,
        status: &Status,
        canvas: &mut GpuCanvas,
        out: &mut Vec<u8>,
    ) -> Result<Value> {
        let camera = &status.canvas.camera;
        match self {
            Self::OnCpu { painter, blocks } => {
                let mut picture = Value::Null;
                for frame in frames {
                    match frame {
                        Frame::Activity(activity) => painter.set_activity(activity),
                        Frame::Map { density, params } => {
                            let map = density.fetch()?.wait()?;
                            let block_pixels =
                                camera.cell_pixels() * 2f64.powi(map.blocks.level as i32);
                            picture = with_image(painter.colour(&map, params, block_pixels), out);
                            *blocks = Some(map.blocks);
                        }
                    }
                }
                Ok(picture)
            }
            Self::OnGpu { gpu, painter, last_picture } => {
                // With more than one picture in flight, the response to input would lag.
                last_picture.completion().wait()?;
                for frame in frames {
                    match frame {
                        Frame::Activity(activity) => painter.set_activity(&activity),
                        Frame::Map { density, params } => painter.update(density, params)?,
                    }
                }
                let size = camera.size.map(|side| side as u32);
                let target = canvas.texture(gpu, size)?;
                *last_picture = paint(gpu, painter, &target.texture, status)?;
                Ok(json!({ "width": size[0], "height": size[1], "isOnGpu": true }))
            }
        }
    }
}

fn paint(
    gpu: &Gpu,
    painter: &mut Painter,
    target: &wgpu::Texture,
    status: &Status,
) -> Result<gpu::Pending<()>> {
    let style = GridStyle {
        palette: status.style.palette(status.rule),
        is_hexagonal: status.rule.is_hexagonal(),
        has_lines: status.is_on(Command::Lines),
    };
    let [r, g, b] = style.palette.outside.map(|channel| f64::from(channel) / 255.0);
    let (mut commands, view) = (gpu.encoder("canvas"), target.create_view(&Default::default()));
    let mut pass =
        begin_render(&mut commands, "canvas", &[&view], Some(wgpu::Color { r, g, b, a: 1.0 }));
    painter.paint(&mut pass, target, [0.0; 2], &status.canvas.camera, style);
    drop(pass);
    gpu.submit(commands)
}
