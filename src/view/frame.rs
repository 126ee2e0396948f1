//! The system's window, and the work of one frame: handle input, lay out the panels, and draw.

use std::sync::Arc;
use std::time::Duration;

use egui::{Event, FullOutput, Key, Order, Pos2, ViewportId};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::panels::Panels;
use super::refresh::Refresh;
use super::surface::{Scene, Surface, cannot_show};
use super::{keys, mouse, window_attributes};
use crate::editor::{BboxAction, Command, Gesture, Origin, Request, WindowSize, Workspace};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::render::Pixel;
use crate::render::live::{GridStyle, Painter};
use crate::render::palette::Palette;

pub(super) struct Frame {
    surface: Surface,
    input: egui_winit::State,
    window: Arc<Window>,
    context: egui::Context,
    panels: Panels,
    /// The canvas in points, once it has been laid out.
    canvas: Option<egui::Rect>,
    /// Whether two layouts in a row have given the same canvas.
    is_laid_out: bool,
    /// Whether there has been a density map to show. Until then the window is blank.
    has_begun: bool,
    /// Whether presentation mode made the window full screen, and so must undo that when it ends.
    is_enlarged_to_present: bool,
    title: String,
    /// The number of frames for which input is held back while egui's layout catches up.
    frames_to_settle: u8,
    /// Requests that need a drawn frame first: screenshots and closing.
    waiting: Vec<Request>,
}

/// What the event loop should do after a frame.
pub(super) struct FrameOutcome {
    /// The time until the next frame is needed.
    pub next_in: Duration,
    pub closes: bool,
}

impl Frame {
    pub fn open(event_loop: &ActiveEventLoop, gpu: Arc<Gpu>, size: WindowSize) -> Result<Self> {
        let attributes = window_attributes::attributes(event_loop, size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(cannot_show)?);
        let (context, largest) =
            (egui::Context::default(), gpu.device.limits().max_texture_dimension_2d as usize);
        let (root, scale) = (ViewportId::ROOT, Some(window.scale_factor() as f32));
        let input =
            egui_winit::State::new(context.clone(), root, &*window, scale, None, Some(largest));
        Ok(Self {
            surface: Surface::new(gpu, window.clone())?,
            input,
            window,
            context,
            panels: Panels::default(),
            canvas: None,
            is_laid_out: false,
            has_begun: false,
            is_enlarged_to_present: false,
            title: String::new(),
            frames_to_settle: 0,
            waiting: Vec::new(),
        })
    }

    /// Queues an event for the next frame. Returns whether the event needs a frame.
    pub fn queue_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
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
        !self.input.egui_input().events.is_empty()
    }

    pub fn has_layout(&self) -> bool {
        self.is_laid_out
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn update_title(&mut self, workspace: &Workspace) {
        let title = workspace.title();
        if title != self.title && workspace.has_been_counted && self.has_begun {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    /// The canvas's top-left corner in the window, in pixels.
    fn corner(&self) -> Pixel {
        let corner =
            self.canvas.map_or(Pos2::ZERO, |canvas| canvas.min) * self.context.pixels_per_point();
        [corner.x, corner.y].map(|at| f64::from(at.round()))
    }

    /// Acts on the input, and lays out the panels.
    pub fn lay_out(&mut self, workspace: &mut Workspace) -> FullOutput {
        let mut input = self.input.take_egui_input(&self.window);
        let mut events = std::mem::take(&mut input.events).into_iter();
        // egui directs input by its previous layout, which is only right two frames after a dialog
        // opens or closes.
        if self.panels.has_dialog != workspace.dialog.is_some() {
            self.frames_to_settle = 2;
        }
        let most = if self.frames_to_settle > 0 { 0 } else { usize::MAX };
        self.frames_to_settle = self.frames_to_settle.saturating_sub(1);
        for event in events.by_ref().take(most) {
            let had_dialog = workspace.dialog.is_some();
            let is_enter_or_escape =
                matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. });
            let ends_dialog = is_enter_or_escape
                && (had_dialog
                    || self.context.text_edit_focused()
                    || self.context.any_popup_open());
            if !self.route(&event, workspace) {
                input.events.push(event);
            }
            // The focus is about to move. Keep the remaining events for a later frame, so that
            // typing ahead reaches the new focus.
            if had_dialog != workspace.dialog.is_some() || workspace.wants_to_search {
                self.frames_to_settle = 1;
                break;
            }
            if ends_dialog || workspace.bbox_action == Some(BboxAction::Select) {
                break;
            }
        }
        self.input.egui_input_mut().events.extend(events);
        workspace.attempt(Workspace::draw_stroke);

        let mut canvas = egui::Rect::NOTHING;
        let mut output = self.context.run_ui(input, |ui| canvas = self.panels.show(ui, workspace));
        if self.canvas.replace(canvas) != Some(canvas) {
            // A bar that wraps gets its new height only in the next frame.
            self.context.request_repaint();
        } else {
            self.is_laid_out = true;
        }
        self.input
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        self.handle_requests(workspace);
        output
    }

    /// Passes an event to the canvas, or runs its command. Returns `true` if egui should not see
    /// it.
    fn route(&mut self, event: &Event, workspace: &mut Workspace) -> bool {
        let is_free = workspace.dialog.is_none() && !self.context.any_popup_open();
        let (corner, scale) = (self.corner(), f64::from(self.context.pixels_per_point()));
        let move_to = |position: Pos2| {
            let order = self.context.layer_id_at(position).map(|layer| layer.order);
            let is_bare = matches!(order, None | Some(Order::Background | Order::Tooltip));
            let is_within = self.canvas.is_some_and(|canvas| canvas.contains(position));
            // Use the middle of the pixel, so that rounding cannot move it into the next cell.
            let pixel = [(0, position.x), (1, position.y)]
                .map(|(axis, at)| (f64::from(at) * scale + 0.01).floor() + 0.5 - corner[axis]);
            Gesture::Move { pixel, is_over_canvas: is_free && is_bare && is_within }
        };
        for gesture in mouse::gestures_of(event, move_to) {
            workspace.attempt(|workspace| workspace.handle_gesture(gesture));
        }

        // The pattern browser's search box is the only text field outside a dialog.
        let is_free = is_free && !self.context.text_edit_focused();
        let command = match event {
            Event::Cut => Some(Command::Cut),
            Event::Copy => Some(Command::Copy),
            Event::Paste(_) => Some(Command::Paste),
            event => keys::command_of(event),
        };
        let Some(command) = command.filter(|&command| is_free || command == Command::Quit) else {
            // Hide plain keys from egui, which would move its focus on Tab and the arrows, and then
            // treat Space as a click.
            return is_free && matches!(event, Event::Key { modifiers, .. } if !modifiers.command);
        };
        workspace.attempt(Workspace::draw_stroke);
        workspace.perform(command);
        self.handle_requests(workspace);
        true
    }

    fn set_full_screen(&self, is_wanted: bool) {
        self.window.set_fullscreen(is_wanted.then_some(Fullscreen::Borderless(None)));
    }

    /// Carries out the workspace's requests, or queues those that need a drawn frame.
    fn handle_requests(&mut self, workspace: &mut Workspace) {
        for request in std::mem::take(&mut workspace.requests) {
            match request {
                Request::FullScreen => self.set_full_screen(self.window.fullscreen().is_none()),
                Request::Present(is_on) => {
                    let was_small = is_on && self.window.fullscreen().is_none();
                    if std::mem::replace(&mut self.is_enlarged_to_present, was_small) != was_small {
                        self.set_full_screen(was_small);
                    }
                }
                Request::SetClipboard(text) => self.input.set_clipboard_text(text),
                Request::GetClipboard { opens } => {
                    workspace.attempt(|workspace| match self.input.clipboard_text() {
                        None => Err(Error::input("the clipboard holds no text")),
                        Some(text) if opens => workspace.open(Origin::Clipboard(text), None),
                        Some(text) => workspace.paste(&text),
                    })
                }
                Request::Close | Request::Screenshot { .. } => self.waiting.push(request),
            }
        }
    }

    /// Draws the frame that [`Self::lay_out`] prepared, and takes any screenshots and recording.
    pub fn show(
        &mut self,
        output: FullOutput,
        workspace: &mut Workspace,
        painter: &mut Painter,
        refresh: &Refresh,
    ) -> Result<FrameOutcome> {
        self.has_begun |= refresh.has_map();
        let shapes = if self.has_begun { output.shapes } else { Vec::new() };
        let panels = self.context.tessellate(shapes, output.pixels_per_point);
        let rule = workspace.document.rule();
        let style = GridStyle {
            palette: Palette::for_rule(workspace.view.style.theme, rule),
            is_hexagonal: rule.is_hexagonal(),
            has_lines: workspace.settings.grid_lines && !workspace.view.is_presenting,
        };
        let camera = workspace.camera.clone();
        let mut scene =
            Scene { painter, camera: &camera, style, corner: self.corner(), panels: &panels };
        // A screenshot waits until the picture is final and its dialog has gone.
        let can_take_screenshot = !self.panels.has_dialog && refresh.is_settled(workspace);
        let screenshots = self.waiting.extract_if(.., |request| {
            matches!(request, Request::Screenshot { .. }) && can_take_screenshot
        });
        let mut until_recorded = Duration::MAX;
        let is_done = self.surface.with_textures(output.textures_delta, |surface| {
            for request in screenshots {
                let Request::Screenshot { path, has_panels } = request else { continue };
                match surface.screenshot(&mut scene, &path, has_panels) {
                    Ok(()) => workspace.show_message(format!("Saved {}", path.display())),
                    Err(error) => workspace.show_error(error),
                }
                self.context.request_repaint();
            }
            // If the recorder is not ready for a frame, draw again when it is.
            if let Some(recorder) = &mut workspace.recorder {
                match recorder.due_in() {
                    Duration::ZERO => {
                        let pixels = surface.capture_cells(&mut scene, recorder.size)?;
                        if !recorder.add(pixels, scene.painter.colours(&style.palette)) {
                            workspace.attempt(Workspace::stop_recording);
                        }
                    }
                    wait => until_recorded = wait,
                }
            }
            surface.present(&mut scene)
        })?;
        self.update_title(workspace);

        let is_stale = !is_done
            || self.frames_to_settle > 0
            || self.has_input()
            || !self.waiting.is_empty()
            || !self.panels.is_current(workspace);
        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        let wanted = viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        Ok(FrameOutcome {
            next_in: if is_stale { Duration::ZERO } else { wanted.min(until_recorded) },
            closes: matches!(self.waiting[..], [Request::Close, ..]),
        })
    }
}
