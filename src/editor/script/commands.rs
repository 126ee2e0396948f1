//! What a script asks for, once it has been read.

use crate::render::Theme;
use crate::render::palette::{ChosenColours, Rgb};

/// The commands of a pattern's script. Generations count from the one at which the pattern opens.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Script {
    /// The first waypoint is the opening view, and each later one follows a `T` or a `PAUSE`.
    pub waypoints: Vec<Waypoint>,
    /// Whether it plays as soon as it is opened.
    pub starts_playing: bool,
    pub stop_at: Option<u64>,
    pub loop_at: Option<u64>,
    /// The cells that the camera moves right and down in each generation.
    pub track: Option<[f64; 2]>,
    pub theme: Option<Theme>,
    pub colours: ChosenColours,
    pub has_lines: Option<bool>,
    /// The width and the height that a viewer in a page should have, in pixels.
    pub size: [Option<u32>; 2],
    pub labels: Vec<Label>,
    /// The commands whose arguments made no sense, and which were skipped.
    pub misread: Vec<String>,
}

/// A view and a speed, and when they are reached. What a script leaves unsaid is the same as at the
/// waypoint before.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Waypoint {
    pub generation: u64,
    /// If this is not 0, the pattern is paused for this many seconds while the camera moves here.
    pub pause: f64,
    /// The camera's centre, in cells from the pattern's centre. `None` is the usual view.
    pub centre: Option<[f64; 2]>,
    /// The width of a cell in points. `None` is the zoom at which the pattern would usually open.
    pub zoom: Option<f64>,
    /// Whether the camera keeps the whole pattern in view instead.
    pub fits_all: bool,
    /// Whether the camera comes here at a steady speed, and does not ease in and out.
    pub is_linear: bool,
    pub steps_a_second: Option<f64>,
    pub generations_a_step: Option<u64>,
    /// Text that is shown on the way here.
    pub caption: Option<String>,
}

/// Text that stands at a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Label {
    pub text: String,
    /// The cell at its middle, counted from the top-left cell of the pattern.
    pub cell: [f64; 2],
    /// The zoom, in points per cell, at which the text has the font size in `look`.
    pub zoom: f64,
    pub look: LabelLook,
}

/// The settings that apply to all the labels after them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LabelLook {
    /// The font size in points.
    pub size: f64,
    pub colour: Option<Rgb>,
    pub opacity: f64,
    /// The first and the last generation in which it is shown.
    pub generations: [u64; 2],
    /// The cells that it moves right and down in each of those generations.
    pub track: [f64; 2],
}

impl Default for LabelLook {
    fn default() -> Self {
        Self { size: 18.0, colour: None, opacity: 1.0, generations: [0, u64::MAX], track: [0.0; 2] }
    }
}

impl Label {
    /// The font size and the opacity at `zoom` points per cell. A label grows with the cells, and
    /// fades out between a quarter and a sixth of its own zoom, or between four and six times it.
    pub fn size_and_opacity(&self, zoom: f64) -> (f64, f64) {
        let scale = zoom / self.zoom;
        let fading = ((6.0 - scale.max(scale.recip())) / 2.0).clamp(0.0, 1.0);
        (self.look.size * scale, self.look.opacity * fading)
    }

    /// Where it stands at `generation`, if it is shown then.
    pub fn cell_at(&self, generation: u64) -> Option<[f64; 2]> {
        let LabelLook { generations: [first, last], track, .. } = self.look;
        let age = generation.checked_sub(first).filter(|_| generation <= last)? as f64;
        Some([0, 1].map(|axis| self.cell[axis] + track[axis] * age))
    }
}
