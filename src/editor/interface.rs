//! [`Editor`], the one boundary between a front end and everything behind it.

use std::time::Duration;

use super::frame::{Frame, MapLimits};
use super::input::Input;
use super::pointer::Gesture;
use super::refresh::Refresh;
use super::status::Status;
use super::workspace::{Message, Request, Workspace};
use crate::error::{Error, Result};
use crate::platform::clock::Instant;
use crate::platform::os;
use crate::render::write_png;

/// How often the status is sent while nothing but the rate or the progress changes. It is also the
/// longest sleep, so that recovery files are kept up to date.
const STATUS_INTERVAL: Duration = Duration::from_millis(250);
/// How often to look whether a background task has finished.
const POLL_INTERVAL: Duration = Duration::from_millis(16);

/// All that has changed since the last update.
pub(crate) struct Update {
    pub status: Status,
    pub frames: Vec<Frame>,
    pub requests: Vec<Request>,
}

/// A front end drives the editor in a loop:
///
/// 1. It passes any input to [`Self::handle`].
/// 2. It calls [`Self::work`], which runs the pattern for a slice of time and makes frames.
/// 3. It shows what [`Self::take_update`] returns.
/// 4. It sleeps for as long as `work` allowed, or until there is more input.
pub(crate) struct Editor {
    pub workspace: Workspace,
    refresh: Refresh,
    inputs_handled: u64,
    /// Whether input has come since the last call of `work`.
    has_new_input: bool,
    /// Whether the last call of `work` only answered input, and left the pattern waiting.
    has_skipped_running: bool,
    /// Whether something has happened that the front end should see at once.
    has_news: bool,
    last_message: Option<Message>,
    updated_at: Instant,
}

impl Editor {
    pub fn new(workspace: Workspace, limits: MapLimits) -> Self {
        Self {
            workspace,
            refresh: Refresh::new(limits),
            inputs_handled: 0,
            has_new_input: false,
            has_skipped_running: false,
            has_news: true,
            last_message: None,
            updated_at: Instant::now(),
        }
    }

    /// Carries out `input`. An error becomes a message in the status, or a problem for the dialog.
    pub fn handle(&mut self, input: Input) {
        if let Input::ReadyForFrame = input {
            return self.refresh.allow_a_frame();
        }
        self.inputs_handled += 1;
        (self.has_new_input, self.has_news) = (true, true);
        let workspace = &mut self.workspace;
        if !matches!(input, Input::Gesture(_) | Input::Glide(_)) {
            workspace.attempt(Workspace::draw_stroke);
        }
        // Apply a slider's pending value before any other input, except the kinds of input that
        // arrive while the slider is being dragged.
        if !matches!(
            input,
            Input::SetProbability { .. } | Input::Gesture(Gesture::Move { .. }) | Input::Glide(_)
        ) {
            workspace.attempt(Workspace::apply_pending_probability);
        }
        let is_too_late_to_show =
            workspace.is_closing || workspace.document.player.run.canceller().is_cancelled();
        match workspace.handle(input) {
            Ok(()) => {}
            Err(error) if is_too_late_to_show => workspace.failure_on_closing = Some(error),
            Err(error) => workspace.show_error(error),
        }
        workspace.follow_up();
    }

    /// Works for about `slice`, and returns how long the caller may then sleep. An error in
    /// running the pattern becomes a message. This fails if the GPU has been lost, or if the cells
    /// cannot be read for drawing.
    pub fn work(&mut self, slice: Duration) -> Result<Duration> {
        let workspace = &mut self.workspace;
        workspace.attempt(Workspace::draw_stroke);
        if workspace.pending_probability.due_in() == Some(Duration::ZERO) {
            workspace.attempt(Workspace::apply_pending_probability);
            self.has_news = true;
        }
        workspace.update_recovery();
        // New input is answered before the pattern runs on. The two take turns, so that a stream of
        // input cannot stop the pattern.
        let skips_running = std::mem::take(&mut self.has_new_input) && !self.has_skipped_running;
        self.has_skipped_running = skips_running;
        self.cue_script();
        if !skips_running && self.until_running() == Some(Duration::ZERO) {
            self.run(slice)?;
            self.cue_script();
        }

        let Self { workspace, refresh, .. } = self;
        let is_shown = workspace.shown.generation == workspace.document.player.generation();
        if is_shown || refresh.has_work(workspace) {
            self.has_news |= workspace.script_runner.aim(&mut workspace.canvas);
        }
        self.has_news |= refresh.work(workspace, slice)?;
        let had_final_activity = refresh.has_final_activity(workspace);
        if let Err(error @ Error::Device(_)) = refresh.update_activity_preview(workspace) {
            return Err(error);
        }
        self.has_news |= !had_final_activity && refresh.has_final_activity(workspace);
        self.has_news |= os::HAS_EXTRAS && workspace.update_identification();
        // In a browser a forecast would have no thread of its own, and would hold up the pointer.
        self.has_news |= cfg!(not(target_family = "wasm"))
            && workspace.forecaster.update(
                &workspace.canvas,
                workspace.paste_mode,
                &mut workspace.document,
            );

        let awaits_a_task = !refresh.has_final_activity(workspace)
            || workspace.is_identifying()
            || workspace.forecaster.is_busy();
        let waits = [
            refresh.has_work(workspace).then_some(Duration::ZERO),
            awaits_a_task.then_some(POLL_INTERVAL),
            workspace.pending_probability.due_in(),
            self.until_running(),
        ];
        Ok(waits.into_iter().flatten().fold(STATUS_INTERVAL, Duration::min))
    }

    fn cue_script(&mut self) {
        let Workspace { script_runner, document, canvas, .. } = &mut self.workspace;
        match script_runner.cue(document, &canvas.camera) {
            Ok(has_news) => self.has_news |= has_news,
            Err(error) => self.workspace.show_error(error),
        }
    }

    /// The time until the document should be advanced, or `None` if that must wait for something
    /// else. A pattern does not start to play until its first generation has been drawn.
    fn until_running(&self) -> Option<Duration> {
        let document = &self.workspace.document;
        let has_been_seen = self.refresh.has_map() || document.goal().is_some();
        document.idle_for().filter(|_| has_been_seen && !self.refresh.is_in_progress())
    }

    fn run(&mut self, slice: Duration) -> Result<()> {
        let workspace = &mut self.workspace;
        match workspace.document.work(slice) {
            Ok(()) => {}
            Err(error @ Error::Device(_)) => return Err(error),
            Err(error) => workspace.show_error(error),
        }
        if let Some(notice) = workspace.document.simulation().take_notices().pop() {
            workspace.show_error(notice);
        }
        workspace.follow_up();
        let has_stopped = workspace.document.idle_for().is_none();
        self.has_news |= has_stopped || self.updated_at.elapsed() >= STATUS_INTERVAL;
        Ok(())
    }

    pub fn status(&self) -> Status {
        let progress = self.refresh.progress(&self.workspace);
        Status::of(&self.workspace, self.inputs_handled, progress)
    }

    /// What has changed, or `None` if the front end has nothing new to show.
    pub fn take_update(&mut self) -> Option<Update> {
        let frames = self.refresh.take_frames();
        let requests = std::mem::take(&mut self.workspace.requests);
        let is_unchanged = !std::mem::take(&mut self.has_news)
            && frames.is_empty()
            && requests.is_empty()
            && self.last_message == self.workspace.message;
        if is_unchanged {
            return None;
        }
        (self.last_message, self.updated_at) = (self.workspace.message.clone(), Instant::now());
        Some(Update { status: self.status(), frames, requests })
    }
}

impl Workspace {
    /// Runs after each input and each slice of running. It updates the canvas, carries out
    /// postponed commands, and asks the front end to show any new dialog.
    fn follow_up(&mut self) {
        self.sync_canvas();
        self.perform_postponed();
        self.requests.extend(self.dialog.take().map(Request::ShowDialog));
    }

    fn handle(&mut self, input: Input) -> Result<()> {
        match input {
            // What is saved on closing must be what the user was asked about.
            Input::Command(_)
            | Input::Gesture(_)
            | Input::Answer(_)
            | Input::Open(_)
            | Input::Scrub { .. }
            | Input::SetProbability { .. }
            | Input::Find(_)
                if self.is_closing => {}
            Input::Command(command) => self.perform(command),
            Input::Gesture(gesture) => self.handle_gesture(gesture)?,
            Input::Layout(layout) => {
                self.canvas.lay_out(layout);
                self.document.set_counts_every_generation(layout.has_graph);
            }
            Input::Glide(seconds) => self.canvas.camera.glide(seconds),
            Input::ReadyForFrame => {}
            Input::SetSpeed(speed) => self.document.player.set_speed(speed),
            Input::Answer(answer) => self.answer(answer),
            Input::ShowError(text) => self.show_error(text),
            // A viewer in a web page has no use for the rest, and so need not download it.
            _ if !os::HAS_EXTRAS => {}
            Input::Open(origin) => self.open(origin, None)?,
            Input::Place(origin) => self.load_floating(&origin)?,
            Input::Browse(folder) => self.browse(&folder)?,
            Input::Scrub { generation, begins_drag } => {
                if begins_drag {
                    self.document.mark();
                }
                self.document.scrub_to(generation.into())?;
            }
            Input::SetProbability { which, value, begins_drag } => {
                self.set_probability(which, value, begins_drag)?
            }
            Input::Find(object) => self.find(object)?,
            Input::PreviewRule(form) => {
                self.requests.push(Request::RulePreview(form.preview(&self.document)))
            }
            Input::SaveScreenshot { path, size, pixels } => {
                write_png(&path, size, &pixels)?;
                self.show_message(format!("Saved {}", path.display()));
            }
            Input::FinishRecording(recorder) => self.finish_recording(*recorder)?,
        }
        Ok(())
    }
}
