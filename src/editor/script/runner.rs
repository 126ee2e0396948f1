//! Carries out a script's cues on the document and the camera.
//!
//! The user always wins. Once they move the camera, the waypoints leave it alone until the pattern
//! is reset, though a `TRACK` still carries it along. Their speed holds until the script next
//! changes it, and their theme or grid lines replace the script's for good.

use std::sync::Arc;
use std::time::Duration;

use super::commands::Script;
use super::parser::parse;
use super::playback::{Cue, Event, Pace, Playback, View};
use super::status::ScriptStatus;
use crate::editor::canvas::Canvas;
use crate::editor::document::Document;
use crate::error::Result;
use crate::format::viewer_script::warning_about_cells;
use crate::generation::Generation;
use crate::life::{Point, Rect};
use crate::platform::clock::Instant;
use crate::render::palette::ChosenColours;
use crate::render::{Camera, Style, Theme};
use crate::run::Speed;
use crate::simulation::InitialCells;

/// A longer gap between two cues counts as this long, so that one slow frame does not skip a pause
/// in the script.
const MAX_GAP: Duration = Duration::from_millis(250);

/// The default is that of a pattern with no script, and does nothing.
#[derive(Default)]
pub(crate) struct LifeViewerScriptRunner {
    script: Option<Arc<Script>>,
    warning: Option<String>,
    /// The parts of the script's look that the user has not replaced.
    theme: Option<Theme>,
    colours: ChosenColours,
    has_trails: bool,
    pub has_lines: Option<bool>,
    /// Whether the user asked for a speed at launch.
    pub leaves_speed_alone: bool,
    /// `Some` once the pattern has been placed in the view.
    progress: Option<Progress>,
}

struct Progress {
    playback: Playback,
    /// The pattern's rectangle when it was opened, from which the script's places are measured.
    frame: Rect,
    first_generation: Generation,
    cue: Cue,
    /// The generation of `cue`, counted from the first.
    generation: u64,
    /// The time of `cue`, if the pattern was playing then.
    played_at: Option<Instant>,
    /// The last pace that was given to the player.
    pace: Option<Pace>,
    /// The view that was last given to the camera, and its generation. `None` makes the camera jump
    /// to the next one.
    aimed: Option<(Option<View>, u64)>,
    /// The value of `Camera::moves` when the script took the camera. If that has changed, the user
    /// has moved the camera, and the script leaves it alone.
    camera_moves: u64,
}

impl LifeViewerScriptRunner {
    /// Reads the script of a document that has just been opened.
    pub fn new(document: &Document) -> Self {
        let comments = &document.player.run.simulation.start().notes.comments;
        let Some(script) = parse(comments) else { return Self::default() };
        Self {
            warning: warning_about_cells(comments),
            theme: script.theme,
            colours: script.colours,
            has_trails: script.colours.trail.is_some(),
            has_lines: script.has_lines,
            script: Some(Arc::new(script)),
            ..Self::default()
        }
    }

    /// Undoes what the script did to the player and the canvas.
    pub fn end(&mut self, document: &mut Document, canvas: &mut Canvas) {
        let Some(progress) = self.progress.take() else { return };
        (document.player.halt_at, document.player.every) = (None, 1);
        if progress.pace.is_some_and(|pace| speed_of(pace) == document.player.speed()) {
            document.player.set_speed(Speed::default());
        }
        canvas.follows &= progress.cue.view.is_some();
    }

    pub fn has_script(&self) -> bool {
        self.script.is_some()
    }

    /// The user's style, with the script's changes.
    pub fn style(&self, own: Style) -> Style {
        let (theme, has_trails) =
            (self.theme.unwrap_or(own.theme), own.has_trails || self.has_trails);
        Style { theme, has_trails, chosen: self.colours, ..own }
    }

    /// Drops the script's theme and colours, and returns the theme.
    pub fn give_up_theme(&mut self) -> Option<Theme> {
        self.colours = ChosenColours { bold_every: self.colours.bold_every, ..Default::default() };
        self.theme.take()
    }

    /// Drops the script's trails, and returns whether it had any.
    pub fn give_up_trails(&mut self) -> bool {
        std::mem::take(&mut self.has_trails)
    }

    /// Whether the script wants every cell in view, escaped spaceships too.
    pub fn fits_all(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.cue.view.is_none())
    }

    /// Starts the script. The camera must be where the pattern would open without one, and `bbox` is
    /// the box around its cells. Returns a message if some commands could not be read.
    pub fn begin(
        &mut self,
        document: &mut Document,
        canvas: &mut Canvas,
        bbox: Rect,
    ) -> Option<String> {
        if self.progress.is_some() {
            // The grid has changed and the cells may have moved, so the script's places are wrong.
            self.end(document, canvas);
            self.script = None;
        }
        let script = self.script.as_ref()?;
        let frame = match &document.simulation().start().cells {
            InitialCells::List { pattern, corner } if pattern.width > 0 => {
                pattern.frame().moved(*corner)
            }
            _ => bbox,
        };
        let usual = view_of(&canvas.camera, frame);
        let mut playback = Playback::new(script, usual);
        self.progress = Some(Progress {
            cue: playback.cue(script, 0, None, usual),
            playback,
            frame,
            first_generation: document.player.generation(),
            generation: 0,
            played_at: None,
            pace: None,
            aimed: None,
            camera_moves: canvas.camera.moves,
        });
        if script.starts_playing && document.idle_for().is_none() {
            document.mark();
            document.player.toggle();
        }
        let misread = script.misread.join(", ");
        self.aim(canvas);
        (!misread.is_empty())
            .then(|| format!("Skipped in the script, for bad arguments: {misread}"))
    }

    /// Brings the script up to the document's generation, and sets the speed. Call it before and
    /// after the pattern runs. Returns whether the status has changed.
    pub fn cue(&mut self, document: &mut Document, camera: &Camera) -> Result<bool> {
        let (Some(script), Some(progress)) = (&mut self.script, &mut self.progress) else {
            return Ok(false);
        };
        if document.is_seeking() {
            return Ok(false);
        }
        // Looping would go back to before what the user has drawn.
        if script.loop_at.is_some()
            && *document.last_edit().generation() > progress.first_generation
        {
            Arc::make_mut(script).loop_at = None;
        }
        let generation = document.player.generation().saturating_sub(&progress.first_generation);
        let generation = generation.saturated();
        if generation == 0 && progress.generation > 0 {
            // The user has gone back to the start, so the script controls the camera again.
            (progress.camera_moves, progress.aimed) = (camera.moves, None);
        }
        let now = document.player.plays_at_its_speed().then(Instant::now);
        let since = std::mem::replace(&mut progress.played_at, now);
        let played = now.map(|now| (now - since.unwrap_or(now)).min(MAX_GAP).as_secs_f64());
        let seen = view_of(camera, progress.frame);
        let mut cue = progress.playback.cue(script, generation, played, seen);
        let has_news = cue.event.is_some() || cue.caption != progress.cue.caption;
        progress.generation = generation;
        match cue.event {
            Some(Event::Stop) => document.player.pause(),
            Some(Event::Loop) => {
                document.play_again()?;
                progress.playback.rewind(script);
                (cue, progress.generation) = (progress.playback.cue(script, 0, None, seen), 0);
            }
            None => {}
        }

        let player = &mut document.player;
        let halt_at = cue.halt_at.map(|halt| progress.first_generation.clone() + halt);
        let before = std::mem::replace(&mut player.halt_at, halt_at);
        if let Some(pace) =
            cue.pace.filter(|_| cue.pace != progress.pace && !self.leaves_speed_alone)
        {
            player.set_speed(speed_of(pace));
            progress.pace = cue.pace;
        } else if before != player.halt_at {
            // Set the same speed again to restart the player's clock. Otherwise it would try to
            // make up for the time that it was halted.
            player.set_speed(player.speed());
        }
        let pace = progress.pace.filter(|&pace| speed_of(pace) == player.speed());
        player.every = pace.map_or(1, |pace| pace.generations_a_step);
        progress.cue = cue;
        Ok(has_news)
    }

    /// Moves the camera for the last cue. Call it only when that generation is on the screen or is
    /// about to be drawn, so that a tracked ship stands still. Returns whether the camera has changed.
    pub fn aim(&mut self, canvas: &mut Canvas) -> bool {
        let (Some(script), Some(progress)) = (&self.script, &mut self.progress) else {
            return false;
        };
        let (view, generation, camera) =
            (progress.cue.view, progress.generation, &mut canvas.camera);
        let before = progress.aimed.replace((view, generation));
        let (view_before, generation_before) = before.unwrap_or((None, generation));
        let (is_new_start, has_looped) = (before.is_none(), generation < generation_before);
        let is_users = camera.moves != progress.camera_moves;
        match view {
            Some(_) if is_users => {
                let Some(track) = script.track.filter(|_| !canvas.follows) else { return false };
                camera.shift(
                    track.map(|speed| speed * (generation as f64 - generation_before as f64)),
                );
                return generation != generation_before;
            }
            None if is_users => return false,
            None if view_before.is_some() || is_new_start || has_looped => {
                canvas.follows = true;
                // Following only zooms out, so it must start from the opening view.
                if generation == 0 {
                    look_at(camera, progress.frame, progress.playback.opening_view(script));
                    camera.arrive();
                }
            }
            None => return false,
            // The user has chosen to follow the pattern.
            Some(_) if canvas.follows && view_before.is_some() => return false,
            Some(view) if Some(view) != view_before => {
                canvas.follows &= is_new_start;
                look_at(camera, progress.frame, view);
                if is_new_start || has_looped || script.track.is_some() {
                    camera.arrive();
                }
            }
            Some(_) => return false,
        }
        true
    }

    /// `shown` is the generation on the screen.
    pub fn status(&self, shown: &Generation) -> ScriptStatus {
        let warning = self.warning.clone();
        let Some(progress) = &self.progress else {
            return ScriptStatus { warning, ..Default::default() };
        };
        ScriptStatus {
            warning,
            caption: progress.cue.caption.clone(),
            script: self.script.clone(),
            origin: progress.frame.corner(),
            generation: shown.saturating_sub(&progress.first_generation).saturated(),
        }
    }
}

fn speed_of(pace: Pace) -> Speed {
    Speed::Rate(pace.generations_a_second)
}

/// The top-left cell of `frame`, and the cells from there to its centre.
fn corner_and_centre(frame: Rect) -> (Point, [f64; 2]) {
    (frame.corner(), [frame.width, frame.height].map(|side| side as f64 / 2.0))
}

/// The view that `camera` is heading for, measured from the centre of `frame`.
fn view_of(camera: &Camera, frame: Rect) -> View {
    let (corner, half) = corner_and_centre(frame);
    let (offset, cell_pixels) = camera.goal_from(corner);
    let centre = [0, 1].map(|axis| offset[axis] - half[axis]);
    View { centre, zoom: cell_pixels / camera.pixels_per_point }
}

fn look_at(camera: &mut Camera, frame: Rect, view: View) {
    let (corner, half) = corner_and_centre(frame);
    let offset = [0, 1].map(|axis| view.centre[axis] + half[axis]);
    camera.set_goal(corner, offset, view.zoom * camera.pixels_per_point);
}
