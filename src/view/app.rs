//! The event loop: when to work, when to draw and when to sleep.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::command::Command;
use super::files::Origin;
use super::frame::Frame;
use super::measure::Probe;
use super::refresh::Refresh;
use super::workspace::Workspace;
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
    /// Probes that are answered once a frame has been shown.
    probes: Vec<Probe>,
    failure: Option<Error>,
}

impl<'a> App<'a> {
    pub fn new(gpu: Arc<Gpu>, workspace: &'a mut Workspace) -> Self {
        Self {
            painter: Painter::new(gpu.clone()),
            gpu,
            workspace,
            frame: None,
            refresh: Refresh::default(),
            drawn_at: Instant::now(),
            next_frame: None,
            is_hidden: false,
            probes: Vec::new(),
            failure: None,
        }
    }

    pub fn into_outcome(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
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
        self.refresh.work(self.workspace, &mut self.painter, 2 * SLICE)?;
        let shown = frame.show(panels, self.workspace, &mut self.painter)?;
        if shown.closes {
            event_loop.exit();
        }
        self.probes.drain(..).for_each(|probe| probe.answer(self.refresh.drawings));
        self.draw_within(if self.workspace.camera.is_gliding() {
            Duration::ZERO
        } else {
            shown.next_in
        });
        Ok(())
    }

    /// Does one slice of whatever is waiting, and gives how long it may then sleep.
    fn work(&mut self) -> Result<Duration> {
        if !self.refresh.is_under_way()
            && self.workspace.document.idle_for() == Some(Duration::ZERO)
        {
            match self.workspace.document.work(SLICE) {
                Err(error @ Error::Device(_)) => return Err(error),
                worked => self.workspace.attempt(|_| worked),
            }
            self.workspace.follow_the_grid();
            self.draw_within(if self.workspace.document.idle_for().is_some() {
                HEARTBEAT
            } else {
                Duration::ZERO
            });
        }
        // A refresh that nobody would see yet can wait, and show a later generation.
        let is_wanted = self.refresh.is_due(self.workspace)
            && self.frame.as_ref().is_some_and(Frame::has_layout);
        let until_frame = (self.drawn_at + FRAME).saturating_duration_since(Instant::now());
        if (self.refresh.is_under_way() || is_wanted && until_frame.is_zero())
            && self.refresh.work(self.workspace, &mut self.painter, 2 * SLICE)?
        {
            self.draw_within(Duration::ZERO);
            self.frame.iter_mut().for_each(|frame| frame.retitle(self.workspace));
            if self.is_hidden {
                self.drawn_at = Instant::now() + HEARTBEAT;
            }
        }
        let refresh = (self.refresh.is_under_way().then_some(Duration::ZERO))
            .or(is_wanted.then_some(until_frame));
        Ok(refresh
            .into_iter()
            .chain(self.workspace.document.idle_for())
            .fold(HEARTBEAT, Duration::min))
    }
}

impl ApplicationHandler<Probe> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.frame.is_none() {
            self.or_exit(event_loop, |app| {
                Frame::open(event_loop, app.gpu.clone()).map(|frame| app.frame = Some(frame))
            });
            self.draw_within(Duration::ZERO);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(frame) = &mut self.frame else { return };
        match event {
            WindowEvent::RedrawRequested => {
                return self.or_exit(event_loop, |app| app.draw(event_loop));
            }
            WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::CloseRequested => self.workspace.perform(Command::Quit),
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

    fn user_event(&mut self, _: &ActiveEventLoop, probe: Probe) {
        probe.command.into_iter().for_each(|command| self.workspace.perform(command));
        self.probes.push(probe);
        self.draw_within(Duration::ZERO);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.workspace.document.player.run.canceller().is_cancelled() || event_loop.exiting() {
            return event_loop.exit();
        }
        let mut sleep = Duration::ZERO;
        self.or_exit(event_loop, |app| app.work().map(|may| sleep = may));
        // A hidden window still takes its input, so that it can be closed.
        let has_input = self.frame.as_ref().is_some_and(Frame::has_input)
            || !self.workspace.requests.is_empty();
        let next_frame = self.next_frame.filter(|_| !self.is_hidden || has_input);
        let now = Instant::now();
        if next_frame.is_some_and(|time| time <= now) {
            self.next_frame = None;
            self.frame.iter().for_each(Frame::request);
        }
        let wake =
            next_frame.filter(|&time| time > now).into_iter().fold(now + sleep, Instant::min);
        event_loop.set_control_flow(if wake > now {
            ControlFlow::WaitUntil(wake)
        } else {
            ControlFlow::Poll
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        self.frame = None;
        self.probes.clear();
    }
}
