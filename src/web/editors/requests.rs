//! What a page can send to an editor. `bindings/web/ts/board/types.ts` has the same in TypeScript.

use serde::Deserialize;

use super::painting::GpuChoice;
use super::saving::Snapshot;
use crate::editor::{Command, Gesture, Probability, WindowSettings};
use crate::error::Result;
use crate::render::{Pixel, Style};
use crate::web::start::parse_optional;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EditorOptions {
    pub gpu: Option<GpuChoice>,
    /// The display settings. The pattern's own script overrides them.
    pub look: Look,
    /// The canvas's size in its own pixels. `pixels_per_point` of those make one CSS pixel.
    pub size: Pixel,
    pub pixels_per_point: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum EditorRequest {
    /// `draws` is false while the page has yet to show the last picture.
    Turn {
        slice_ms: f64,
        draws: bool,
    },
    /// Only delivers the input, and any files.
    Nothing,
    /// A picture of the pattern that is being placed or dragged.
    HeldPicture,
    Notes,
    /// Saves the cells in the format that the file name asks for, and returns the bytes.
    Save(Snapshot, String),
    /// The bytes of a file from which the present cells can be replayed.
    SaveForLink,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum PageInput {
    Command(Command),
    Gesture(Gesture),
    Layout {
        size: Pixel,
        pixels_per_point: f64,
    },
    Pinch {
        by: Pixel,
        factor: f64,
        anchor: Pixel,
    },
    /// Jumps to a view. The coordinates are text, because a JSON number cannot hold 64 bits.
    LookAt {
        x: String,
        y: String,
        cell_pixels: f64,
    },
    Look(Look),
    Play(bool),
    Speed(String),
    SpeedNotch(usize),
    GoTo(String),
    Scrub {
        generation: String,
        begins_drag: bool,
    },
    /// The name of a pattern in the library, or the text of one.
    Place(String),
    /// Fills the selection at random, to this density.
    Fill(f64),
    SetProbability {
        which: Probability,
        value: f64,
        begins_drag: bool,
    },
    PreviewRule(RuleFields),
    SetRule(RuleFields),
    /// Asks for a notice of the cell under the pointer, for a screen reader.
    ReadCell,
}

/// Display settings. Those that are `None` are left as they are.
#[derive(Deserialize)]
pub(crate) struct Look {
    pub theme: Option<String>,
    pub colouring: Option<String>,
    pub trails: Option<bool>,
    pub glow: Option<bool>,
    pub lines: Option<bool>,
    pub graph: Option<bool>,
}

impl Look {
    pub fn style_over(&self, old: Style) -> Result<Style> {
        Ok(Style {
            theme: parse_optional(&self.theme)?.unwrap_or(old.theme),
            colouring: parse_optional(&self.colouring)?.unwrap_or(old.colouring),
            has_trails: self.trails.unwrap_or(old.has_trails),
            has_glow: self.glow.unwrap_or(old.has_glow),
            ..old
        })
    }

    pub fn over(&self, old: WindowSettings) -> Result<WindowSettings> {
        let mut settings = old.clone().with_style(self.style_over(old.style())?);
        settings.grid_lines = self.lines.unwrap_or(old.grid_lines);
        settings.graph = self.graph.unwrap_or(old.graph);
        Ok(settings)
    }
}

#[derive(Deserialize)]
pub(crate) struct RuleFields {
    pub rule: String,
    pub topology: String,
    pub size: String,
    pub crops: bool,
}
