//! The event loop: when to work, when to draw and when to sleep.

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

/// The longest that work goes on without a look at the input.
const SLICE: Duration = Duration::from_millis(12);
/// The least time from one frame to the next.
const FRAME: Duration = Duration::from_millis(16);
/// How often a signal is looked for, and progress is shown, while nothing else happens.
const HEARTBEAT: Duration = Duration::from_millis(250);

pub(super) struct App<'a> {
    gpu: Arc<Gpu>,
    workspace: &'a mut Workspace,
    frame: Option<Frame>,
    painter: Painter,
    refresh: Refresh,
    drawn_at: Instant,
    next_frame: Option<Instant>,
    is_hidden: bool,
    is_software: bool,
    /// In the last turn of the loop.
    has_worked: bool,
    calls: Receiver<Call>,
    /// These are answered once a frame has been shown.
    taken_calls: Vec<Call>,
    failure: Option<Error>,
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

    pub fn take_outcome(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn or_exit(
        &mut self,
        event_loop: &ActiveEventLoop,
        action: impl FnOnce(&mut Self) -> Result<()>,
    ) {
        if let Err(error) = action(self) {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }

    fn draw_within(&mut self, delay: Duration) {
        let wanted = Instant::now().checked_add(delay).map(|time| time.max(self.drawn_at + FRAME));
        self.next_frame = self.next_frame.into_iter().chain(wanted).min();
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(frame) = &mut self.frame else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.drawn_at, Instant::now()).elapsed();
        self.next_frame = None;
        // After a rest, a glide starts from its beginning.
        let was_gliding = self.workspace.camera.is_gliding();
        let panels = frame.lay_out(self.workspace);
        self.workspace.camera.glide(if was_gliding { elapsed } else { FRAME }.as_secs_f64());
        self.workspace.follow_the_grid();
        // A short refresh makes this very frame right, and a long one must not hold it up.
        if frame.has_layout() && !self.refresh.is_under_way() {
            self.refresh.work(self.workspace, &mut self.painter, SLICE / 2)?;
        }
        let shown = frame.show(panels, self.workspace, &mut self.painter, &self.refresh)?;
        if shown.closes {
            event_loop.exit();
        }
        for call in self.taken_calls.drain(..) {
            call.answer(self.refresh.drawings);
        }
        self.draw_within(if self.workspace.camera.is_gliding() {
            Duration::ZERO
        } else {
            shown.next_in
        });
        Ok(())
    }

    /// Does one slice of whatever is waiting, and gives how long it may then sleep.
    fn work(&mut self) -> Result<Duration> {
        self.workspace.tend_recovery();
        // Software takes long over each block, so it has fewer while the cells move.
        let is_hard_pressed = self.is_software && self.workspace.document.player.is_playing();
        self.workspace.camera.max_blocks = if is_hard_pressed { 250_000 } else { u64::MAX };
        if !self.refresh.is_under_way()
            && self.workspace.document.idle_for() == Some(Duration::ZERO)
        {
            self.advance()?;
        }
        if self.until_refresh() == Some(Duration::ZERO) {
            self.refresh()?;
        }
        if let Err(error @ Error::Device(_)) =
            self.refresh.foresee(self.workspace, &mut self.painter)
        {
            return Err(error);
        }
        let until_settled = (!self.refresh.is_settled(self.workspace)).then_some(FRAME);
        let waits = [self.until_refresh(), self.workspace.document.idle_for(), until_settled];
        Ok(waits.into_iter().flatten().fold(HEARTBEAT, Duration::min))
    }

    fn advance(&mut self) -> Result<()> {
        match self.workspace.document.work(SLICE) {
            Ok(()) => {}
            Err(error @ Error::Device(_)) => return Err(error),
            Err(error) => self.workspace.complain(error),
        }
        if let Some(notice) = self.workspace.document.player.run.simulation.take_notices().pop() {
            self.workspace.complain(notice);
        }
        self.workspace.follow_the_grid();
        let has_come_to_rest = self.workspace.document.idle_for().is_none();
        self.draw_within(if has_come_to_rest { Duration::ZERO } else { HEARTBEAT });
        Ok(())
    }

    /// A refresh that nobody would see yet waits for the next frame, and shows a later generation.
    fn until_refresh(&self) -> Option<Duration> {
        if self.refresh.is_under_way() {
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
                frame.retitle(self.workspace);
            }
            if self.is_hidden {
                self.drawn_at = Instant::now() + HEARTBEAT;
            }
        }
        Ok(())
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.frame.is_none() {
            self.or_exit(event_loop, |app| {
                Frame::open(event_loop, app.gpu.clone(), app.workspace.settings.window)
                    .map(|frame| app.frame = Some(frame))
            });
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
                return self.or_exit(event_loop, |app| app.draw(event_loop));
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
            event if frame.take(&event) => {}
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
        // Input is answered before more work, but a stream of it does not starve the work.
        let owes_an_answer = (has_input || !self.taken_calls.is_empty()) && self.has_worked;
        self.has_worked = !owes_an_answer;
        if !owes_an_answer {
            self.or_exit(event_loop, |app| app.work().map(|may| sleep = may));
        }
        // A hidden window still takes its input, so that it can be closed.
        let next_frame = self.next_frame.filter(|_| !self.is_hidden || has_input);
        let now = Instant::now();
        let mut wake = now + sleep;
        match (next_frame, &self.frame) {
            (Some(time), _) if time > now => wake = wake.min(time),
            (Some(_), Some(frame)) => {
                self.next_frame = None;
                frame.request();
            }
            _ => {}
        }
        event_loop.set_control_flow(if wake > now {
            ControlFlow::WaitUntil(wake)
        } else {
            ControlFlow::Poll
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        self.frame = None;
    }
}
