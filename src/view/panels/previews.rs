//! The browser's thumbnails. Those of files are made on another thread as their rows scroll into
//! view.

use std::collections::HashMap;
use std::time::Duration;

use egui::{TextureHandle, Ui};

use super::style::{colour, texture_of};
use crate::editor::{Origin, Thumbnail};
use crate::platform::task::BackgroundTask;
use crate::render::Theme;
use crate::render::palette::Palette;

/// The size of a thumbnail, in points.
pub(super) const SIZE: egui::Vec2 = egui::vec2(84.0, 56.0);
const MAX_CACHED: usize = 2000;

pub(super) struct Preview {
    pub picture: Option<TextureHandle>,
    pub background: egui::Color32,
    pub caption: String,
}

#[derive(Default)]
pub(super) struct Previews {
    made: HashMap<Origin, Preview>,
    making: Option<(Origin, BackgroundTask<Option<Thumbnail>>)>,
    theme: Theme,
}

impl Previews {
    pub fn forget(&mut self) {
        self.made.clear();
    }

    /// The preview of `origin`, or `None` while it is being made.
    pub fn of(&mut self, ui: &Ui, origin: &Origin, theme: Theme) -> Option<&Preview> {
        if std::mem::replace(&mut self.theme, theme) != theme || self.made.len() > MAX_CACHED {
            self.forget();
        }
        if let Some((made, task)) = &mut self.making
            && let Some(thumbnail) = task.take()
        {
            self.made.insert(made.clone(), preview(ui, thumbnail, theme));
            self.making = None;
        }
        if !self.made.contains_key(origin) {
            let blocks = [SIZE.x, SIZE.y].map(|side| ((side - 6.0) * ui.pixels_per_point()) as u64);
            if let Origin::BuiltIn(_) = origin {
                self.made.insert(origin.clone(), preview(ui, Thumbnail::of(origin, blocks), theme));
            } else if self.making.is_none() {
                let own = origin.clone();
                let task = BackgroundTask::start(move |_| Thumbnail::of(&own, blocks));
                self.making = task.ok().map(|task| (origin.clone(), task));
            }
            ui.ctx().request_repaint_after(Duration::from_millis(20));
        }
        self.made.get(origin)
    }
}

fn preview(ui: &Ui, thumbnail: crate::Result<Option<Thumbnail>>, theme: Theme) -> Preview {
    let background = colour(Palette::of(theme).dead);
    let bare = |caption: String| Preview { picture: None, background, caption };
    let Thumbnail { map, rule, caption } = match thumbnail {
        Ok(Some(thumbnail)) => thumbnail,
        Ok(None) => return bare("No preview".into()),
        Err(crate::Error::Syntax { problem, .. }) => return bare(problem.to_string()),
        Err(error) => return bare(error.to_string()),
    };
    let palette = Palette::for_rule(theme, rule);
    let (ramp, fullest) =
        (palette.ramp(), map.values.iter().fold(1, |most, &value| value.max(most)));
    let tint = |value: u32| {
        colour(match map.blocks.level {
            _ if value == 0 => palette.dead,
            0 => palette.state(value as u8, rule),
            _ => ramp[100 + (130.0 * (value as f32 / fullest as f32).sqrt()) as usize],
        })
    };
    Preview { picture: Some(texture_of(ui, &map, tint)), background: colour(palette.dead), caption }
}
