//! The event loop, which decides when to draw and when to sleep.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::link::EditorLink;
use super::main_window::MainWindow;
use super::remote::Call;
use crate::editor::{Command, Input, Origin, WindowSize};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::platform::cancel::Canceller;

/// The shortest time from one frame to the next.
const FRAME: Duration = Duration::from_millis(16);
/// How often to check for signals, and to bring a hidden window's title up to date.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct App {
    gpu: Arc<Gpu>,
    editor: EditorLink,
    window: Option<MainWindow>,
    drawn_at: Instant,
    /// When to draw next, if anything needs drawing.
    next_frame: Option<Instant>,
    is_hidden: bool,
    /// Closes the window when a signal cancels it.
    canceller: Canceller,
    calls: Receiver<Call>,
    /// Calls from other threads that wait for a frame, each with the number of inputs that the
    /// editor must have handled by then.
    taken_calls: Vec<(Call, u64)>,
    /// The window's size, to be remembered for the next launch.
    pub size: WindowSize,
    /// The error that closed the window, if one did.
    pub failure: Option<Error>,
}

impl App {
    pub fn new(
        gpu: Arc<Gpu>,
        editor: EditorLink,
        canceller: Canceller,
        calls: Receiver<Call>,
    ) -> Self {
        Self {
            gpu,
            size: editor.status.settings.window,
            editor,
            window: None,
            drawn_at: Instant::now(),
            next_frame: None,
            is_hidden: false,
            canceller,
            calls,
            taken_calls: Vec::new(),
            failure: None,
        }
    }

    pub fn close(&mut self) {
        if let Some(window) = self.window.take() {
            window.close(&mut self.editor);
        }
    }

    /// If `outcome` is an error, records it and closes the window.
    fn exit_on_error(&mut self, outcome: Result<()>, event_loop: &ActiveEventLoop) {
        if let Err(error) = outcome {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }

    /// Schedules a frame after `delay` at the latest, subject to the frame rate limit.
    fn draw_within(&mut self, delay: Duration) {
        let wanted = Instant::now().checked_add(delay).map(|time| time.max(self.drawn_at + FRAME));
        self.next_frame = self.next_frame.into_iter().chain(wanted).min();
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(window) = &mut self.window else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.drawn_at, Instant::now()).elapsed();
        self.next_frame = None;
        let panels = window.lay_out(&mut self.editor, elapsed);
        let shown = window.show(panels, &mut self.editor)?;
        if shown.closes {
            event_loop.exit();
        }
        let status = &self.editor.status;
        let is_shown = |(_, needed): &mut (Call, u64)| *needed <= status.inputs_handled;
        for (call, _) in self.taken_calls.extract_if(.., is_shown) {
            call.answer(status.refresh_progress.generations_drawn);
        }
        self.draw_within(shown.next_in);
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = MainWindow::open(event_loop, self.gpu.clone(), self.size);
            let opened = opened.map(|window| self.window = Some(window));
            self.exit_on_error(opened, event_loop);
            self.draw_within(Duration::ZERO);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &mut self.window else { return };
        if let WindowEvent::Resized(_) = event {
            window.note_size(&mut self.size);
        }
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = self.draw(event_loop);
                return self.exit_on_error(drawn, event_loop);
            }
            WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::CloseRequested => window.queue_input(Input::Command(Command::Quit)),
            WindowEvent::DroppedFile(path) if path.is_dir() => {
                window.queue_input(Input::Browse(path))
            }
            WindowEvent::DroppedFile(path) => window.queue_input(Input::Open(Origin::File(path))),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            event if window.queue_event(&event) => {}
            _ => return,
        }
        self.draw_within(Duration::ZERO);
    }

    /// The editor has sent an update, or another thread has made a call.
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        let mut has_news = self.editor.receive();
        for mut call in self.calls.try_iter() {
            if let Some(input) = call.input.take() {
                self.editor.send(input);
                self.editor.flush();
            }
            let needed = if call.waits_for_the_editor { self.editor.inputs_sent() } else { 0 };
            self.taken_calls.push((call, needed));
            has_news = true;
        }
        if has_news {
            self.draw_within(Duration::ZERO);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.canceller.is_cancelled() || self.editor.has_stopped || event_loop.exiting() {
            return event_loop.exit();
        }
        let now = Instant::now();
        let mut wake = now + POLL_INTERVAL;
        if let Some(window) = &mut self.window {
            // A hidden window draws only to process input, so that it can still be closed.
            let is_wanted =
                !self.is_hidden || window.has_input() || !self.editor.requests.is_empty();
            match self.next_frame {
                Some(time) if is_wanted && time > now => wake = wake.min(time),
                Some(_) if is_wanted => {
                    self.next_frame = None;
                    window.request_redraw();
                }
                Some(_) if now >= self.drawn_at + POLL_INTERVAL => {
                    self.drawn_at = now;
                    let taken = window.keep_up_while_hidden(&mut self.editor);
                    self.exit_on_error(taken, event_loop);
                }
                _ => {}
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped while the display is still connected.
        self.close();
    }
}
