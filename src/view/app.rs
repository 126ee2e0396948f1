//! The event loop, which decides when to simulate, when to draw and when to sleep.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::frame::Frame;
use super::refresh::Refresh;
use super::remote::Call;
use crate::editor::{Command, Origin, Workspace};
use crate::engine::Adapter;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::render::live::Painter;

/// The longest time to work before checking for input.
const SLICE: Duration = Duration::from_millis(12);
/// The shortest time from one frame to the next.
const FRAME: Duration = Duration::from_millis(16);
/// How often to check for signals and show progress when nothing else happens.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct App<'a> {
    gpu: Arc<Gpu>,
    workspace: &'a mut Workspace,
    frame: Option<Frame>,
    painter: Painter,
    refresh: Refresh,
    drawn_at: Instant,
    /// When to draw next, if anything needs drawing.
    next_frame: Option<Instant>,
    is_hidden: bool,
    /// Whether the GPU is emulated on the CPU.
    is_software: bool,
    /// Whether the last turn of the loop did any work.
    has_worked: bool,
    calls: Receiver<Call>,
    /// Calls from other threads, which are answered once the next frame has been shown.
    taken_calls: Vec<Call>,
    /// The error that closed the window, if one did.
    pub failure: Option<Error>,
}

impl<'a> App<'a> {
    pub fn new(gpu: Arc<Gpu>, workspace: &'a mut Workspace, calls: Receiver<Call>) -> Self {
        Self {
            painter: Painter::new(gpu.clone()),
            is_software: Adapter::of(gpu.found).software,
            gpu,
            workspace,
            frame: None,
            refresh: Refresh::default(),
            drawn_at: Instant::now(),
            next_frame: None,
            is_hidden: false,
            has_worked: false,
            calls,
            taken_calls: Vec::new(),
            failure: None,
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
        let Some(frame) = &mut self.frame else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.drawn_at, Instant::now()).elapsed();
        self.next_frame = None;
        // If the camera was at rest, the time since the last frame does not count toward its
        // movement.
        let was_gliding = self.workspace.camera.is_gliding();
        let panels = frame.lay_out(self.workspace);
        self.workspace.camera.glide(if was_gliding { elapsed } else { FRAME }.as_secs_f64());
        self.workspace.sync_camera_to_grid();
        // Try to refresh in time for this frame, but do not delay the frame for a slow refresh.
        if frame.has_layout() && !self.refresh.is_in_progress() {
            self.refresh.work(self.workspace, &mut self.painter, SLICE / 2)?;
        }
        let shown = frame.show(panels, self.workspace, &mut self.painter, &self.refresh)?;
        if shown.closes {
            event_loop.exit();
        }
        for call in self.taken_calls.drain(..) {
            call.answer(self.refresh.generations_drawn);
        }
        let is_gliding = self.workspace.camera.is_gliding();
        self.draw_within(if is_gliding { Duration::ZERO } else { shown.next_in });
        Ok(())
    }

    /// Does one slice of the pending work, and returns how long the loop may then sleep.
    fn work(&mut self) -> Result<Duration> {
        self.workspace.update_recovery();
        // A software adapter is slow for each block, so it gets fewer while the pattern is running.
        let limits_blocks = self.is_software && self.workspace.document.player.is_playing();
        self.workspace.camera.max_blocks = if limits_blocks { 250_000 } else { u64::MAX };
        if !self.refresh.is_in_progress()
            && self.workspace.document.idle_for() == Some(Duration::ZERO)
        {
            self.advance()?;
        }
        if self.until_refresh() == Some(Duration::ZERO) {
            self.refresh()?;
        }
        if let Err(error @ Error::Device(_)) =
            self.refresh.update_activity_preview(self.workspace, &mut self.painter)
        {
            return Err(error);
        }
        let until_settled = (!self.refresh.is_settled(self.workspace)).then_some(FRAME);
        let waits = [self.until_refresh(), self.workspace.document.idle_for(), until_settled];
        Ok(waits.into_iter().flatten().fold(POLL_INTERVAL, Duration::min))
    }

    fn advance(&mut self) -> Result<()> {
        match self.workspace.document.work(SLICE) {
            Ok(()) => {}
            Err(error @ Error::Device(_)) => return Err(error),
            Err(error) => self.workspace.show_error(error),
        }
        if let Some(notice) = self.workspace.document.player.run.simulation.take_notices().pop() {
            self.workspace.show_error(notice);
        }
        self.workspace.sync_camera_to_grid();
        let has_come_to_rest = self.workspace.document.idle_for().is_none();
        self.draw_within(if has_come_to_rest { Duration::ZERO } else { POLL_INTERVAL });
        Ok(())
    }

    /// The time until the next slice of refreshing, or `None` if the picture is up to date. A new
    /// refresh waits until a frame is due, so that it shows the latest generation.
    fn until_refresh(&self) -> Option<Duration> {
        if self.refresh.is_in_progress() {
            return Some(Duration::ZERO);
        }
        let is_wanted = self.refresh.is_due(self.workspace)
            && self.frame.as_ref().is_some_and(Frame::has_layout);
        is_wanted.then(|| (self.drawn_at + FRAME).saturating_duration_since(Instant::now()))
    }

    fn refresh(&mut self) -> Result<()> {
        let is_complete = self.refresh.work(self.workspace, &mut self.painter, SLICE)?;
        if is_complete {
            self.draw_within(Duration::ZERO);
            if let Some(frame) = &mut self.frame {
                frame.update_title(self.workspace);
            }
            if self.is_hidden {
                self.drawn_at = Instant::now() + POLL_INTERVAL;
            }
        }
        Ok(())
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.frame.is_none() {
            let opened = Frame::open(event_loop, self.gpu.clone(), self.workspace.settings.window);
            let opened = opened.map(|frame| self.frame = Some(frame));
            self.exit_on_error(opened, event_loop);
            self.draw_within(Duration::ZERO);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(frame) = &mut self.frame else { return };
        if let WindowEvent::Resized(_) = event {
            frame.note_size(&mut self.workspace.settings.window);
        }
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = self.draw(event_loop);
                return self.exit_on_error(drawn, event_loop);
            }
            WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::CloseRequested => self.workspace.perform(Command::Quit),
            WindowEvent::DroppedFile(path) if path.is_dir() => {
                self.workspace.attempt(|workspace| workspace.browse(&path))
            }
            WindowEvent::DroppedFile(path) => {
                self.workspace.attempt(|workspace| workspace.open(Origin::File(path), None))
            }
            WindowEvent::Occluded(is_hidden) => {
                (self.is_hidden, self.drawn_at) = (is_hidden, self.drawn_at.min(Instant::now()))
            }
            event if frame.queue_event(&event) => {}
            _ => return,
        }
        self.draw_within(Duration::ZERO);
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        for call in self.calls.try_iter() {
            if let Some(command) = call.command {
                self.workspace.perform(command);
            }
            self.taken_calls.push(call);
        }
        self.draw_within(Duration::ZERO);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.workspace.document.player.run.canceller().is_cancelled() || event_loop.exiting() {
            return event_loop.exit();
        }
        let mut sleep = Duration::ZERO;
        let has_input = self.frame.as_ref().is_some_and(Frame::has_input)
            || !self.workspace.requests.is_empty();
        // Respond to input before doing more work. The two alternate, so a stream of input cannot
        // starve the simulation.
        let has_unanswered_input = (has_input || !self.taken_calls.is_empty()) && self.has_worked;
        self.has_worked = !has_unanswered_input;
        if !has_unanswered_input {
            let worked = self.work().map(|may_sleep| sleep = may_sleep);
            self.exit_on_error(worked, event_loop);
        }
        // A hidden window draws only to process input, so that it can still be closed.
        let next_frame = self.next_frame.filter(|_| !self.is_hidden || has_input);
        let now = Instant::now();
        let mut wake = now + sleep;
        match (next_frame, &self.frame) {
            (Some(time), _) if time > now => wake = wake.min(time),
            (Some(_), Some(frame)) => {
                self.next_frame = None;
                frame.request_redraw();
            }
            _ => {}
        }
        let flow = if wake > now { ControlFlow::WaitUntil(wake) } else { ControlFlow::Poll };
        event_loop.set_control_flow(flow);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped while the display is still connected.
        self.frame = None;
    }
}
