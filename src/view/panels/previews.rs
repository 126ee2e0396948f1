//! The browser's thumbnails, which are made on another thread as their rows scroll into view.

use std::collections::HashMap;
use std::time::Duration;

use egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui};

use super::style::{WHOLE_TEXTURE, colour};
use crate::editor::{Origin, Thumbnail};
use crate::error::{Error, Result};
use crate::platform::task::BackgroundTask;
use crate::render::Theme;
use crate::render::palette::Palette;

/// The size of a thumbnail's frame, the margin within it, and the largest cell, in points.
pub(super) const SIZE: egui::Vec2 = egui::vec2(88.0, 72.0);
const MARGIN: f32 = 3.0;
const LARGEST_CELL: f32 = 9.0;
const MAX_CACHED: usize = 2000;
/// How many are made at once. With more than one, a large file does not hold up the others.
const THREADS: usize = 3;

pub(super) struct Preview {
    picture: Option<TextureHandle>,
    background: Color32,
    /// The pattern's size and rule, or else why there is no picture.
    pub caption: String,
}

/// A preview whose picture has not been given to the GPU yet.
struct Drawn {
    image: ColorImage,
    background: Color32,
    caption: String,
}

#[derive(Default)]
pub(super) struct Previews {
    made: HashMap<Origin, Preview>,
    making: Vec<(Origin, BackgroundTask<Option<Drawn>>)>,
    /// The theme and the pixels in a point that they were made for.
    made_for: (Theme, f32),
}

impl Previews {
    /// Drops the previews of files, which may have been overwritten.
    pub fn forget_files(&mut self) {
        self.made.retain(|origin, _| !matches!(origin, Origin::File(_)));
    }

    /// Takes in the previews that are ready. It is called once in each frame.
    pub fn update(&mut self, ui: &Ui, theme: Theme) {
        let made_for = (theme, ui.pixels_per_point());
        if self.made_for != made_for || self.made.len() > MAX_CACHED {
            *self = Self { made_for, ..Self::default() };
        }
        self.making.retain_mut(|(origin, task)| {
            let Some(drawn) = task.take() else { return true };
            self.made.insert(origin.clone(), Preview::new(ui, drawn, theme));
            false
        });
    }

    pub fn if_made(&self, origin: &Origin) -> Option<&Preview> {
        self.made.get(origin)
    }

    /// The preview of `origin`, or `None` while it is being made.
    pub fn of(&mut self, ui: &Ui, origin: &Origin) -> Option<&Preview> {
        if !self.made.contains_key(origin) {
            if self.making.len() < THREADS && self.making.iter().all(|(other, _)| other != origin) {
                let (own, (theme, scale)) = (origin.clone(), self.made_for);
                let task = BackgroundTask::start(move |_| draw(&own, theme, scale));
                self.making.extend(task.ok().map(|task| (origin.clone(), task)));
            }
            ui.ctx().request_repaint_after(Duration::from_millis(15));
        }
        self.made.get(origin)
    }
}

fn draw(origin: &Origin, theme: Theme, pixels_per_point: f32) -> Result<Option<Drawn>> {
    let size = [SIZE.x, SIZE.y].map(|side| ((side - 2.0 * MARGIN) * pixels_per_point) as u64);
    let Some(thumbnail) = Thumbnail::of(origin, size, Some(theme))? else { return Ok(None) };
    let (size, pixels) = thumbnail.draw(size, (LARGEST_CELL * pixels_per_point) as u32, theme)?;
    Ok(Some(Drawn {
        image: ColorImage::from_rgb(size.map(|side| side as usize), pixels.as_flattened()),
        background: colour(Palette::for_rule(theme, thumbnail.rule).dead),
        caption: thumbnail.caption,
    }))
}

impl Preview {
    fn new(ui: &Ui, drawn: Result<Option<Drawn>>, theme: Theme) -> Self {
        let caption = match drawn {
            Ok(Some(Drawn { image, background, caption })) => {
                let picture = ui.ctx().load_texture("thumbnail", image, TextureOptions::NEAREST);
                return Self { picture: Some(picture), background, caption };
            }
            Ok(None) => "It is empty, or too large for a picture".into(),
            Err(Error::Syntax { problem, .. }) => problem.to_string(),
            Err(error) => error.to_string(),
        };
        Self { picture: None, background: colour(Palette::of(theme).dead), caption }
    }

    /// Paints the picture in the middle of `frame`, with one texel for each pixel.
    pub fn paint(&self, ui: &Ui, frame: Rect) {
        ui.painter().rect_filled(frame, 4.0, self.background);
        let Some(picture) = &self.picture else {
            let (font, faint) = (egui::FontId::proportional(11.5), ui.visuals().weak_text_color());
            ui.painter().text(
                frame.center(),
                egui::Align2::CENTER_CENTER,
                "No picture",
                font,
                faint,
            );
            return;
        };
        let scale = ui.pixels_per_point();
        let size = picture.resolution_vec2() / scale;
        let corner = ((frame.center() - size / 2.0) * scale).round() / scale;
        ui.painter().image(
            picture.id(),
            Rect::from_min_size(corner, size),
            WHOLE_TEXTURE,
            Color32::WHITE,
        );
    }
}
