//! Draws a frame to the window or to a screenshot: first the cells, then egui's panels over them.

use std::sync::Arc;

use egui::{ClippedPrimitive, TexturesDelta};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode};
use winit::window::Window;

use crate::error::{Error, Result};
use crate::gpu::{Commands, Gpu, Pending};
use crate::hint::{Hint, Message};
use crate::render::live::{GridStyle, Painter, begin_render, target_texture};
use crate::render::palette::Rgb;
use crate::render::{Camera, Pixel};

const WITHOUT_A_WINDOW: &str = "`lifewarp run` and `lifewarp term` work without a window";

pub(super) fn cannot_show(why: impl std::fmt::Display) -> Error {
    no_window(why.to_string().into())
}

fn no_window(why: Message) -> Error {
    Error::Input(
        why.preceded_by("no window can be opened: ").followed_by(format!(". {WITHOUT_A_WINDOW}")),
    )
}

/// Everything that one frame shows.
pub(super) struct Scene<'a> {
    pub painter: &'a mut Painter,
    pub camera: &'a Camera,
    pub style: GridStyle,
    /// The canvas's top-left corner in the window.
    pub corner: Pixel,
    pub panels: &'a [ClippedPrimitive],
}

pub(super) struct Surface {
    gpu: Arc<Gpu>,
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    egui: egui_wgpu::Renderer,
    /// Completes when the GPU has drawn the previous frame.
    last_frame: Pending<()>,
}

fn create(gpu: &Gpu, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    gpu.found.instance.create_surface(window.clone()).map_err(cannot_show)
}

impl Surface {
    pub fn new(gpu: Arc<Gpu>, window: Arc<Window>) -> Result<Self> {
        let surface = create(&gpu, &window)?;
        let offered = surface.get_capabilities(&gpu.found.adapter);
        // The shaders output sRGB values as they are, so the format must not convert them.
        let formats = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = formats.into_iter().find(|format| offered.formats.contains(format));
        let config = surface.get_default_config(&gpu.found.adapter, 1, 1);
        let (Some(format), Some(mut config)) = (format, config) else {
            let cause = format!("{} cannot draw on this display; ", gpu.found.info.name);
            return Err(no_window(Message::with_hint(cause, Hint::NameAnotherAdapter)));
        };
        config.format = format;
        // Prefer not to wait for the display, which would take time from the simulation.
        let has_mailbox = offered.present_modes.contains(&PresentMode::Mailbox);
        config.present_mode = if has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo };
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = egui_wgpu::Renderer::new(&gpu.device, format, options);
        let last_frame = Pending::ready(());
        Ok(Self { gpu, window, surface, config, is_configured: false, egui, last_frame })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    fn size(&self) -> [u32; 2] {
        let size: [u32; 2] = self.window.inner_size().into();
        size.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d))
    }

    /// Uploads egui's new textures, calls `draw`, and frees the textures that egui has dropped.
    pub fn with_textures<T>(
        &mut self,
        mut delta: TexturesDelta,
        draw: impl FnOnce(&mut Self) -> T,
    ) -> T {
        for (id, images) in std::mem::take(&mut delta.set) {
            images.iter().for_each(|image| {
                self.egui.update_texture(&self.gpu.device, &self.gpu.queue, id, image)
            });
        }
        let drawn = draw(self);
        std::mem::take(&mut delta.free).iter().for_each(|id| self.egui.free_texture(id));
        drawn
    }

    /// Draws and presents a frame. Returns `false` if the frame should be tried again.
    pub fn present(&mut self, scene: &mut Scene<'_>) -> Result<bool> {
        let size = self.size();
        if size.contains(&0) {
            return Ok(true);
        }
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            // During a resize the window's size may have changed again, so an error here is
            // expected.
            let refusal = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            // Configuring fails if the editor's thread submits work meanwhile.
            self.gpu.without_submissions(|| self.surface.configure(&self.gpu.device, &self.config));
            self.is_configured = pollster::block_on(refusal.pop()).is_none();
        }
        let frame = match self.is_configured.then(|| self.surface.get_current_texture()) {
            Some(Acquired::Success(frame)) => frame,
            Some(Acquired::Suboptimal(frame)) => {
                self.is_configured = false;
                frame
            }
            Some(Acquired::Occluded) => return Ok(true),
            Some(Acquired::Timeout) => return Ok(false),
            Some(Acquired::Outdated | Acquired::Validation) => {
                self.is_configured = false;
                return self.gpu.check().map(|()| false);
            }
            Some(Acquired::Lost) | None => {
                (self.surface, self.is_configured) = (create(&self.gpu, &self.window)?, false);
                return self.gpu.check().map(|()| false);
            }
        };
        let encoder = self.draw(&frame.texture.create_view(&Default::default()), scene);
        let drawn = self.gpu.submit(encoder)?;
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        // Keep at most one frame in flight, because a queue of them would delay the response to
        // input.
        std::mem::replace(&mut self.last_frame, drawn).wait().map(|()| true)
    }

    fn draw(&mut self, view: &wgpu::TextureView, scene: &mut Scene<'_>) -> Commands {
        let target = view.texture();
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: scene.camera.pixels_per_point as f32,
        };
        let mut encoder = self.gpu.encoder("frame");
        let Gpu { device, queue, .. } = &*self.gpu;
        self.egui.update_buffers(device, queue, &mut encoder, scene.panels, &screen);
        let [r, g, b] = scene.style.palette.outside.map(|channel| f64::from(channel) / 255.0);
        let mut pass =
            begin_render(&mut encoder, "frame", &[view], Some(wgpu::Color { r, g, b, a: 1.0 }))
                .forget_lifetime();
        scene.painter.paint(&mut pass, target, scene.corner, scene.camera, scene.style);
        self.egui.render(&mut pass, scene.panels, &screen);
        drop(pass);
        encoder
    }

    /// The size and the pixels of the whole window, or without `has_panels` of just the canvas.
    pub fn screenshot(
        &mut self,
        scene: &mut Scene<'_>,
        has_panels: bool,
    ) -> Result<([u32; 2], Vec<Rgb>)> {
        let size = if has_panels { self.size() } else { scene.camera.size.map(|side| side as u32) };
        let pixels =
            if has_panels { self.capture(scene, size) } else { self.capture_cells(scene, size) };
        Ok((size, pixels?))
    }

    /// Renders the cells without panels, at this size, centred on the canvas's middle.
    pub fn capture_cells(&mut self, scene: &mut Scene<'_>, size: [u32; 2]) -> Result<Vec<Rgb>> {
        let corner =
            [0, 1].map(|axis| ((f64::from(size[axis]) - scene.camera.size[axis]) / 2.0).round());
        let mut bare = Scene { painter: &mut *scene.painter, corner, panels: &[], ..*scene };
        self.capture(&mut bare, size)
    }

    fn capture(&mut self, scene: &mut Scene<'_>, size: [u32; 2]) -> Result<Vec<Rgb>> {
        if size.contains(&0) {
            return Err(Error::input("the window is too small for a screenshot"));
        }
        let view = target_texture(&self.gpu, "screenshot", size, self.config.format);
        // wgpu copies rows in multiples of 256 bytes, which is 64 pixels.
        let (encoder, stride) = (self.draw(&view, scene), size[0].next_multiple_of(64));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * stride), ..Default::default() };
        let (texture, count) = (view.texture(), stride as usize * size[1] as usize);
        let pixels = self.gpu.submit_and_read(encoder, count, |encoder, buffer| {
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        });
        let pixels = pixels?.wait()?;
        let is_bgra = self.config.format == wgpu::TextureFormat::Bgra8Unorm;
        let order = if is_bgra { [2, 1, 0] } else { [0, 1, 2] };
        let rows = pixels.chunks(stride as usize).flat_map(|row| &row[..size[0] as usize]);
        Ok(rows.map(|pixel| order.map(|channel| pixel.to_ne_bytes()[channel])).collect())
    }
}
