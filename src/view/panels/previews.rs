//! The browser's small pictures, which are made on another thread as their rows come into view.

use std::collections::HashMap;
use std::time::Duration;

use egui::{ColorImage, TextureHandle, TextureOptions, Ui};

use super::style::colour;
use crate::editor::{Origin, Thumbnail};
use crate::platform::task::BackgroundTask;
use crate::render::Theme;
use crate::render::palette::Palette;

/// In points.
pub(super) const SIZE: egui::Vec2 = egui::vec2(84.0, 56.0);
const MOST_KEPT: usize = 2000;

pub(super) struct Plate {
    pub picture: Option<TextureHandle>,
    pub ground: egui::Color32,
    pub caption: String,
}

#[derive(Default)]
pub(super) struct Previews {
    made: HashMap<Origin, Plate>,
    making: Option<(Origin, BackgroundTask<Option<Thumbnail>>)>,
    theme: Theme,
}

impl Previews {
    pub fn forget(&mut self) {
        self.made.clear();
    }

    /// `None` until it is made.
    pub fn of(&mut self, ui: &Ui, origin: &Origin, theme: Theme) -> Option<&Plate> {
        if std::mem::replace(&mut self.theme, theme) != theme || self.made.len() > MOST_KEPT {
            self.forget();
        }
        if let Some((made, thumbnail)) =
            self.making.as_mut().and_then(|(origin, task)| Some((origin.clone(), task.take()?)))
        {
            self.made.insert(made, plate(ui, thumbnail, theme));
            self.making = None;
        }
        if !self.made.contains_key(origin) {
            let blocks = [SIZE.x, SIZE.y].map(|side| ((side - 6.0) * ui.pixels_per_point()) as u64);
            if let Origin::BuiltIn(_) = origin {
                self.made.insert(origin.clone(), plate(ui, Thumbnail::of(origin, blocks), theme));
            } else if self.making.is_none() {
                let own = origin.clone();
                self.making = BackgroundTask::start(move |_| Thumbnail::of(&own, blocks))
                    .ok()
                    .map(|task| (origin.clone(), task));
            }
            ui.ctx().request_repaint_after(Duration::from_millis(20));
        }
        self.made.get(origin)
    }
}

fn plate(ui: &Ui, thumbnail: crate::Result<Option<Thumbnail>>, theme: Theme) -> Plate {
    let bare =
        |caption: String| Plate { picture: None, ground: colour(Palette::of(theme).dead), caption };
    let Thumbnail { map, rule, caption } = match thumbnail {
        Ok(Some(thumbnail)) => thumbnail,
        Ok(None) => return bare("No preview".into()),
        Err(crate::Error::Syntax { problem, .. }) => return bare(problem),
        Err(error) => return bare(error.to_string()),
    };
    let (palette, rect) = (Palette::for_rule(theme, rule), map.blocks.rect);
    let (ramp, fullest) =
        (palette.ramp(), map.values.iter().fold(1, |most, &value| value.max(most)));
    let tint = |&value: &u32| {
        colour(match map.blocks.level {
            _ if value == 0 => palette.dead,
            0 => palette.state(value as u8, rule),
            _ => ramp[100 + (130.0 * (value as f32 / fullest as f32).sqrt()) as usize],
        })
    };
    let image = ColorImage::new(
        [rect.width as usize, rect.height as usize],
        map.values.iter().map(tint).collect(),
    );
    let options =
        TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
    Plate {
        picture: Some(ui.ctx().load_texture("preview", image, options)),
        ground: colour(palette.dead),
        caption,
    }
}
