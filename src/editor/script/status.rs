//! The text that a script puts on the canvas.

use std::sync::Arc;

use super::commands::Script;
use crate::life::Point;
use crate::render::palette::Rgb;
use crate::render::{Camera, Pixel};

#[derive(Clone, Default)]
pub(crate) struct ScriptStatus {
    /// Warns that the script has commands to change cells, which lifewarp ignores. A front end must
    /// show it permanently.
    pub warning: Option<String>,
    /// The text of the current waypoint.
    pub caption: Option<String>,
    pub(super) script: Option<Arc<Script>>,
    /// The pattern's top-left cell.
    pub(super) origin: Point,
    /// The generation on the screen, counted from the first.
    pub(super) generation: u64,
}

/// A label, ready to draw.
pub(crate) struct PlacedLabel<'a> {
    /// It may have several lines, which are centred.
    pub text: &'a str,
    /// The place of its middle on the canvas.
    pub middle: Pixel,
    /// The font size in points.
    pub size: f64,
    /// `None` means any colour that stands out from the background.
    pub colour: Option<Rgb>,
    /// From 0 to 1.
    pub opacity: f64,
}

impl ScriptStatus {
    /// The labels that are seen through `camera`.
    pub fn labels<'a>(&'a self, camera: &'a Camera) -> impl Iterator<Item = PlacedLabel<'a>> {
        let labels = self.script.iter().flat_map(|script| &script.labels);
        labels.filter_map(move |label| {
            let (corner, cell) = (camera.pixel_of(self.origin), label.cell_at(self.generation)?);
            let middle =
                [0, 1].map(|axis| corner[axis] + (cell[axis] + 0.5) * camera.cell_pixels());
            let zoom = camera.cell_pixels() / camera.pixels_per_point;
            let (size, opacity) = label.size_and_opacity(zoom);
            let reach = size * camera.pixels_per_point * label.text.len() as f64;
            let is_near = |axis: usize| (-reach..camera.size[axis] + reach).contains(&middle[axis]);
            let (text, colour) = (label.text.as_str(), label.look.colour);
            (opacity > 0.0 && is_near(0) && is_near(1)).then_some(PlacedLabel {
                text,
                middle,
                size,
                colour,
                opacity,
            })
        })
    }

    /// The width and the height that a viewer in a page should have, in CSS pixels.
    #[allow(dead_code, reason = "a window keeps the size that its user gave it")]
    pub fn viewer_size(&self) -> [Option<u32>; 2] {
        self.script.as_ref().map_or([None; 2], |script| script.size)
    }
}
