//! Follows a script's waypoints as its pattern plays.

use super::commands::{Script, Waypoint};

/// LifeViewer's default speed. It applies if a script has waypoints or a `STEP`, but no `GPS`.
const USUAL_STEPS_A_SECOND: f64 = 60.0;

/// Where the camera is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    /// In cells from the pattern's centre.
    pub centre: [f64; 2],
    /// The width of a cell in points.
    pub zoom: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    pub generations_a_second: u64,
    pub generations_a_step: u64,
}

/// What a script asks for at one moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cue {
    /// `None` means that the camera keeps the whole pattern in view.
    pub view: Option<View>,
    /// `None` if the script leaves the speed alone.
    pub pace: Option<Pace>,
    pub caption: Option<String>,
    /// Playing must not go past this generation until a later cue allows it.
    pub halt_at: Option<u64>,
    pub event: Option<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// Pause.
    Stop,
    /// Go back to the first generation, and play on.
    Loop,
}

/// How far a script has got.
pub(crate) struct Playback {
    /// The view in which the pattern would open without a script.
    usual: View,
    /// The index of the last waypoint that was reached.
    reached: usize,
    /// The view at that waypoint, without the offset that `TRACK` adds.
    departure: View,
    /// The seconds spent so far in the next waypoint's pause.
    paused: f64,
    /// The generation of the last cue.
    generation: u64,
}

impl Playback {
    pub fn new(script: &Script, usual: View) -> Self {
        let departure = view_at(&script.waypoints[0], usual);
        Self { usual, reached: 0, departure, paused: 0.0, generation: 0 }
    }

    pub fn opening_view(&self, script: &Script) -> View {
        view_at(&script.waypoints[0], self.usual)
    }

    /// Starts again from the opening view.
    pub fn rewind(&mut self, script: &Script) {
        *self = Self::new(script, self.usual);
    }

    /// Moves on to `generation`. `played` is the seconds since the last cue, or `None` if the
    /// pattern is paused. `camera` is where the camera is now.
    pub fn cue(
        &mut self,
        script: &Script,
        generation: u64,
        played: Option<f64>,
        camera: View,
    ) -> Cue {
        let has_advanced = generation > self.generation;
        if generation < self.generation {
            self.rewind(script);
        }
        // Only time in which the generation stood still counts toward a pause.
        let seconds = played.filter(|_| generation == self.generation).unwrap_or(0.0);
        self.generation = generation;
        let tracked = script.track.unwrap_or_default().map(|speed| speed * generation as f64);
        let untracked = [0, 1].map(|axis| camera.centre[axis] - tracked[axis]);
        let progress = self.pass_waypoints(script, seconds, View { centre: untracked, ..camera });

        let last = &script.waypoints[self.reached];
        let next = script.waypoints.get(self.reached + 1);
        let goal = next.filter(|_| progress > 0.0).unwrap_or(last);
        let eased =
            if goal.is_linear { progress } else { progress.powi(2) * (3.0 - 2.0 * progress) };
        let View { centre, zoom } = between(self.departure, view_at(goal, self.usual), eased);
        let view = View { centre: [0, 1].map(|axis| centre[axis] + tracked[axis]), zoom };

        let ahead = &script.waypoints[self.reached + 1..];
        let pause_at = ahead.iter().find(|it| it.pause > 0.0).map(|it| it.generation);
        let stop_at = script.stop_at.filter(|&stop| stop > generation);
        let is_at_end = script.loop_at.is_some_and(|end| generation >= end);
        let event = match played {
            Some(_) if has_advanced && script.stop_at == Some(generation) => Some(Event::Stop),
            Some(_) if is_at_end && pause_at != Some(generation) => Some(Event::Loop),
            _ => None,
        };
        let is_opening = self.reached == 0 && progress == 0.0;
        let captioned =
            if is_opening && last.caption.is_some() { last } else { next.unwrap_or(last) };
        Cue {
            view: (!goal.fits_all).then_some(view),
            pace: pace(script, last, goal, progress),
            caption: captioned.caption.clone().filter(|caption| !caption.is_empty()),
            halt_at: [pause_at, stop_at, script.loop_at].into_iter().flatten().min(),
            event,
        }
    }

    /// Passes the waypoints that have been reached. Returns how much of the way to the next one has
    /// been covered, from 0 to 1.
    fn pass_waypoints(&mut self, script: &Script, seconds: f64, camera: View) -> f64 {
        let mut seconds = seconds;
        while let [last, next, ..] = &script.waypoints[self.reached..] {
            if self.generation < next.generation {
                let length = next.generation - last.generation;
                return (self.generation - last.generation) as f64 / length as f64;
            }
            // A pause that was jumped over is skipped.
            if self.generation == next.generation && self.paused + seconds < next.pause {
                self.paused += seconds;
                return self.paused / next.pause;
            }
            seconds = (self.paused + seconds - next.pause).max(0.0);
            self.departure = if next.fits_all { camera } else { view_at(next, self.usual) };
            (self.reached, self.paused) = (self.reached + 1, 0.0);
        }
        0.0
    }
}

fn view_at(waypoint: &Waypoint, usual: View) -> View {
    let is_aimed = waypoint.centre.is_some() || waypoint.zoom.is_some();
    let centre = if is_aimed { waypoint.centre.unwrap_or_default() } else { usual.centre };
    View { centre, zoom: waypoint.zoom.unwrap_or(usual.zoom) }
}

/// Interpolates between two views. The zoom is interpolated geometrically, which looks like a
/// steady speed.
fn between(from: View, to: View, share: f64) -> View {
    View {
        centre: [0, 1]
            .map(|axis| from.centre[axis] + (to.centre[axis] - from.centre[axis]) * share),
        zoom: from.zoom * (to.zoom / from.zoom).powf(share),
    }
}

/// The speed at this `share` of the way from one waypoint to another.
fn pace(script: &Script, from: &Waypoint, to: &Waypoint, share: f64) -> Option<Pace> {
    let has_speed = from.steps_a_second.is_some() || from.generations_a_step.is_some();
    if !has_speed && script.waypoints.len() == 1 {
        return None;
    }
    let mixed = |of: fn(&Waypoint) -> f64| of(from) + (of(to) - of(from)) * share;
    let steps = mixed(|it| it.steps_a_second.unwrap_or(USUAL_STEPS_A_SECOND));
    let step = mixed(|it| it.generations_a_step.unwrap_or(1) as f64).round();
    Some(Pace {
        generations_a_second: (steps * step).round().clamp(1.0, 1e12) as u64,
        generations_a_step: step.min(1e12) as u64,
    })
}
