//! The system's window, and the work of one frame: handle input, lay out the panels, and draw.

use std::sync::Arc;
use std::time::Duration;

use egui::{FullOutput, Pos2, ViewportId};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::capture::{Capture, Screenshot};
use super::link::EditorLink;
use super::panels::{self, Panels};
use super::routing::Router;
use super::surface::{Scene, Surface, cannot_show};
use super::window_attributes;
use crate::editor::{Frame, Input, Origin, Request, WindowSize};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::Pixel;
use crate::render::live::{GridStyle, Painter};

/// How long a frame waits for the editor to answer the input that it has just been sent.
const TIME_FOR_AN_ANSWER: Duration = Duration::from_millis(6);
/// How far the camera glides in the first frame of a movement. The time since the last frame would
/// be wrong, because the camera was at rest then.
const FIRST_GLIDE: Duration = Duration::from_millis(16);

pub(super) struct MainWindow {
    surface: Surface,
    painter: Painter,
    capture: Capture,
    input: egui_winit::State,
    window: Arc<Window>,
    context: egui::Context,
    panels: Panels,
    /// The canvas in points, once it has been laid out.
    canvas: Option<egui::Rect>,
    /// Whether two layouts in a row have given the same canvas.
    is_laid_out: bool,
    /// Whether the editor has been allowed a frame that has not arrived yet.
    awaits_cells: bool,
    /// Whether the camera was moving in the last frame.
    was_gliding: bool,
    /// Whether presentation mode made the window full screen, and so must undo that when it ends.
    is_enlarged_to_present: bool,
    title: String,
    /// The number of frames for which input is held back while egui's layout catches up.
    frames_to_hold_input: u8,
    /// Input from the window system, such as a click on the close button, that waits until the
    /// events before it have been routed.
    queued: Vec<Input>,
    is_closing: bool,
}

/// What the event loop should do after a frame.
pub(super) struct FrameOutcome {
    /// The time until the next frame is needed.
    pub next_in: Duration,
    pub closes: bool,
}

impl MainWindow {
    pub fn open(event_loop: &ActiveEventLoop, gpu: Arc<Gpu>, size: WindowSize) -> Result<Self> {
        let attributes = window_attributes::attributes(event_loop, size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(cannot_show)?);
        let (context, largest) =
            (egui::Context::default(), gpu.device.limits().max_texture_dimension_2d as usize);
        context.set_fonts(panels::fonts());
        let (root, scale) = (ViewportId::ROOT, Some(window.scale_factor() as f32));
        let input =
            egui_winit::State::new(context.clone(), root, &*window, scale, None, Some(largest));
        Ok(Self {
            surface: Surface::new(gpu.clone(), window.clone())?,
            painter: Painter::new(gpu),
            capture: Capture::default(),
            input,
            window,
            context,
            panels: Panels::default(),
            canvas: None,
            is_laid_out: false,
            awaits_cells: false,
            was_gliding: false,
            is_enlarged_to_present: false,
            title: String::new(),
            frames_to_hold_input: 0,
            queued: Vec::new(),
            is_closing: false,
        })
    }

    /// Queues an event for the next frame. Returns whether the event needs a frame.
    pub fn queue_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
    }

    pub fn queue_input(&mut self, input: Input) {
        self.queued.push(input);
    }

    /// Records the window's size after a resize. A maximised or full-screen window keeps its
    /// previous size.
    pub fn note_size(&self, size: &mut WindowSize) {
        let points = self.window.inner_size().to_logical::<u32>(self.window.scale_factor());
        if self.window.fullscreen().is_none() && points.width > 0 {
            size.is_maximised = self.window.is_maximized();
            size.points = if size.is_maximised { size.points } else { points.into() };
        }
    }

    pub fn has_input(&self) -> bool {
        !self.input.egui_input().events.is_empty() || !self.queued.is_empty()
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    fn update_title(&mut self, editor: &EditorLink) {
        if let Some(title) = editor.status.title.as_ref().filter(|&title| *title != self.title) {
            self.window.set_title(title);
            self.title.clone_from(title);
        }
    }

    /// The canvas's top-left corner in the window, in pixels.
    fn corner(&self) -> Pixel {
        let corner =
            self.canvas.map_or(Pos2::ZERO, |canvas| canvas.min) * self.context.pixels_per_point();
        [corner.x, corner.y].map(|at| f64::from(at.round()))
    }

    /// Acts on the input, and lays out the panels. The last frame was `elapsed` ago.
    pub fn lay_out(&mut self, editor: &mut EditorLink, elapsed: Duration) -> FullOutput {
        editor.receive();
        self.handle_requests(editor);
        let mut input = self.input.take_egui_input(&self.window);
        let router = Router {
            context: &self.context,
            canvas: self.canvas,
            corner: self.corner(),
            has_dialog: self.panels.has_dialog(),
        };
        let is_focus_moving = self.frames_to_hold_input > 0 || self.is_closing;
        let routed = router.route(std::mem::take(&mut input.events), is_focus_moving, editor);
        input.events = routed.for_egui;
        if routed.held.is_empty() {
            self.queued.drain(..).for_each(|input| editor.send(input));
        }
        self.input.egui_input_mut().events.extend(routed.held);
        self.frames_to_hold_input = self.frames_to_hold_input.saturating_sub(1);

        let is_gliding = editor.status.canvas.camera.is_gliding();
        if is_gliding {
            let time = if self.was_gliding { elapsed } else { FIRST_GLIDE };
            editor.send(Input::Glide(time.as_secs_f64()));
        }
        self.was_gliding = is_gliding;
        editor.flush();
        editor.await_answer(TIME_FOR_AN_ANSWER);

        let (mut canvas, had_dialog) = (egui::Rect::NOTHING, self.panels.has_dialog());
        let mut output = self.context.run_ui(input, |ui| canvas = self.panels.show(ui, editor));
        if had_dialog != self.panels.has_dialog() {
            self.hold_input_for_the_focus();
        }
        if self.canvas.replace(canvas) != Some(canvas) {
            // A bar that wraps gets its new height only in the next frame.
            self.context.request_repaint();
        } else {
            self.is_laid_out = true;
        }
        self.input
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        editor.flush();
        output
    }

    /// egui directs input by its previous layout, which is only right two frames after a dialog
    /// opens or closes.
    fn hold_input_for_the_focus(&mut self) {
        self.frames_to_hold_input = 2;
    }

    fn set_full_screen(&self, is_wanted: bool) {
        self.window.set_fullscreen(is_wanted.then_some(Fullscreen::Borderless(None)));
    }

    fn handle_requests(&mut self, editor: &mut EditorLink) {
        for request in std::mem::take(&mut editor.requests) {
            match request {
                Request::Close => self.is_closing = true,
                Request::FullScreen => self.set_full_screen(self.window.fullscreen().is_none()),
                Request::Present(is_on) => {
                    let was_small = is_on && self.window.fullscreen().is_none();
                    if std::mem::replace(&mut self.is_enlarged_to_present, was_small) != was_small {
                        self.set_full_screen(was_small);
                    }
                }
                Request::SetClipboard(text) => self.input.set_clipboard_text(text),
                Request::GetClipboard { opens } => editor.send(match self.input.clipboard_text() {
                    None => Input::ShowError("the clipboard holds no text".into()),
                    Some(text) if opens => Input::Open(Origin::Clipboard(text)),
                    Some(text) => Input::Place(Origin::Clipboard(text)),
                }),
                Request::ShowDialog(dialog) => {
                    self.panels.dialogs.open(dialog);
                    self.hold_input_for_the_focus();
                }
                Request::CloseDialog => {
                    self.panels.dialogs.close();
                    self.hold_input_for_the_focus();
                }
                Request::DialogProblem(problem) => {
                    self.panels.dialogs.show_problem(problem, editor);
                    self.hold_input_for_the_focus();
                }
                Request::RulePreview(preview) => self.panels.dialogs.update_rule(preview),
                Request::FocusSearch => {
                    self.panels.browser.wants_focus = true;
                    self.hold_input_for_the_focus();
                }
                Request::ShowFolder => self.panels.browser.show_folder(),
                Request::Screenshot { path, has_panels } => {
                    self.capture.screenshots.push(Screenshot { path, has_panels })
                }
                Request::StartRecording(recorder) => self.capture.recorder = Some(recorder),
                Request::StopRecording => self.capture.stop_recording(editor),
            }
        }
        editor.flush();
    }

    /// Gives the painter the editor's new frames. One whose shaders are still being compiled is left
    /// for later, and the last picture stays on the screen.
    fn take_cells(&mut self, editor: &mut EditorLink) -> Result<()> {
        while let Some(frame) = editor.frames.pop_front() {
            match frame {
                Frame::Map { ref density, params }
                    if !self.painter.prepare_to_update(density, params) =>
                {
                    editor.frames.push_front(frame);
                    break;
                }
                Frame::Map { density, params } => {
                    self.painter.update(density, params)?;
                    self.awaits_cells = false;
                }
                Frame::Activity(activity) => self.painter.set_activity(&activity),
            }
        }
        Ok(())
    }

    /// Lets the editor make another frame of cells, if it has not been allowed one already.
    fn ask_for_cells(&mut self, editor: &mut EditorLink) {
        if self.is_laid_out && !std::mem::replace(&mut self.awaits_cells, true) {
            editor.send(Input::ReadyForFrame);
        }
        editor.flush();
    }

    /// Keeps the title and the cells up to date without drawing anything.
    pub fn keep_up_while_hidden(&mut self, editor: &mut EditorLink) -> Result<()> {
        self.take_cells(editor)?;
        self.update_title(editor);
        self.ask_for_cells(editor);
        Ok(())
    }

    /// Draws the frame that [`Self::lay_out`] prepared, and takes any screenshots and recording.
    pub fn show(&mut self, output: FullOutput, editor: &mut EditorLink) -> Result<FrameOutcome> {
        self.take_cells(editor)?;
        let status = &editor.status;
        // The window is blank until it has cells to show, unless they are slow to come.
        let has_begun = status.refresh_progress.has_map || self.context.time() > 0.5;
        let shapes = if has_begun { output.shapes } else { Vec::new() };
        let panels = self.context.tessellate(shapes, output.pixels_per_point);
        let style = GridStyle {
            palette: status.style.palette(status.rule),
            is_hexagonal: status.rule.is_hexagonal(),
            has_lines: status.settings.grid_lines && !status.canvas.is_presenting,
        };
        let (camera, corner) = (&status.canvas.camera, self.corner());
        let has_shaders = self.painter.prepare_to_paint(self.surface.format(), camera, style)
            && editor.frames.is_empty();
        let mut scene =
            Scene { painter: &mut self.painter, camera, style, corner, panels: &panels };
        // A screenshot waits until the picture is final and its dialog has gone.
        let can_take_screenshots =
            status.refresh_progress.is_final && has_shaders && !self.panels.has_dialog();
        let mut until_recorded = None;
        let is_presented = self.surface.with_textures(output.textures_delta, |surface| {
            if can_take_screenshots {
                self.capture.take_screenshots(surface, &mut scene, editor);
            }
            if has_shaders {
                until_recorded = self.capture.record(surface, &mut scene, editor)?;
            }
            surface.present(&mut scene)
        })?;
        self.update_title(editor);
        self.ask_for_cells(editor);

        // Held keys need no frames of their own, because the editor's answer will bring one.
        let is_stale = !is_presented
            || !has_begun
            || !has_shaders
            || self.frames_to_hold_input > 0
            || self.has_input() && !editor.should_defer_input()
            || !editor.requests.is_empty()
            || editor.status.canvas.camera.is_gliding();
        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        let wanted = viewport.map(|viewport| viewport.repaint_delay);
        let waits = [is_stale.then_some(Duration::ZERO), wanted, until_recorded];
        Ok(FrameOutcome {
            next_in: waits.into_iter().flatten().min().unwrap_or(Duration::MAX),
            closes: self.is_closing && self.capture.screenshots.is_empty(),
        })
    }

    /// Closes the window, and hands any recording to the editor so that its file is completed.
    pub fn close(mut self, editor: &mut EditorLink) {
        self.capture.stop_recording(editor);
        editor.flush();
    }
}
