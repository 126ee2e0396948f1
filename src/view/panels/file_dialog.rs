//! A file dialog inside the window, so that it works with no desktop portal.

use std::path::{Path, PathBuf};

use egui::{Button, Frame, ScrollArea, Ui};

use super::dialogs::{Pressed, Verdict, choices, main_field};
use crate::error::{Error, Result, printable};
use crate::format::Format;
use crate::platform::files::check_writable;
use crate::view::files::{Origin, Replacement};
use crate::view::workspace::{Request, Workspace};

pub(in crate::view) enum Purpose {
    Open,
    Save { then: Option<Replacement> },
    Screenshot { has_panels: bool },
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Listed {
    is_file: bool,
    /// In lower case, to sort by.
    key: String,
    path: PathBuf,
}

pub(in crate::view) struct FileDialog {
    purpose: Purpose,
    folder: PathBuf,
    listing: Vec<Listed>,
    name: String,
    /// A file that exists, and that the user has been asked about replacing.
    doomed: Option<PathBuf>,
}

fn name_of(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl FileDialog {
    /// It starts beside the `current` file, if there is one.
    pub fn new(purpose: Purpose, current: Option<&Path>) -> Self {
        let current = current.and_then(|path| std::path::absolute(path).ok());
        let name = match (&purpose, &current) {
            (Purpose::Open, _) => String::new(),
            (Purpose::Save { .. }, Some(path)) if Format::of_path(path).is_some() => name_of(path),
            (Purpose::Save { .. }, _) => "pattern.rle".into(),
            (Purpose::Screenshot { .. }, _) => "screenshot.png".into(),
        };
        let folder = current
            .and_then(|path| path.parent().map(Path::to_owned))
            .or(std::env::current_dir().ok());
        let mut dialog =
            Self { purpose, folder: PathBuf::new(), listing: Vec::new(), name, doomed: None };
        // A folder that cannot be listed shows as empty, and a path can still be typed.
        let _ = dialog.enter(&folder.unwrap_or_default());
        dialog
    }

    fn enter(&mut self, folder: &Path) -> Result<()> {
        let entries = std::fs::read_dir(folder)
            .map_err(Error::reading(folder))?
            .flatten()
            .map(|entry| entry.path());
        let listed = entries.map(|path| Listed {
            is_file: !path.is_dir(),
            key: name_of(&path).to_lowercase(),
            path,
        });
        self.listing = listed.filter(|listed| !listed.key.starts_with('.')).collect();
        self.listing.sort();
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Ok(())
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<Verdict> {
        let (title, verb) = match self.purpose {
            Purpose::Open => ("Open a pattern", "Open"),
            Purpose::Save { .. } => ("Save the pattern", "Save"),
            Purpose::Screenshot { .. } => ("Save a screenshot", "Save"),
        };
        ui.heading(title);
        let picked = self.browse(ui);
        if main_field(ui, &mut self.name, "A name, or a whole path").changed() {
            self.doomed = None;
        }
        match &mut self.purpose {
            Purpose::Open => {}
            Purpose::Save { .. } => {
                drop(ui.weak(".rle, .mc, .cells or .lif, each also with .gz; .png; .lwc"))
            }
            Purpose::Screenshot { has_panels } => drop(ui.checkbox(has_panels, "With the panels")),
        }
        if let Some(path) = &self.doomed {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("{} exists. Replace it?", name_of(path)),
            );
        }
        match (choices(ui, if self.doomed.is_some() { "Replace" } else { verb }, None), picked) {
            (_, Some(folder)) if folder.is_dir() => self.enter(&folder).map(|()| Verdict::Stay),
            (_, Some(file)) => self.accept(file, workspace),
            (Some(Pressed::Accept), _) => self.accept(self.typed(), workspace),
            (Some(_), _) => Ok(Verdict::Close),
            (None, None) => Ok(Verdict::Stay),
        }
    }

    /// Gives a folder that was clicked, or a file that was clicked twice.
    fn browse(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let mut picked = None;
        ui.horizontal(|ui| {
            let places = [
                ("⬆ Up", self.folder.parent().map(Path::to_owned)),
                ("Home", std::env::home_dir()),
            ];
            for (text, place) in places {
                if ui.add_enabled(place.is_some(), Button::new(text)).clicked() {
                    picked = place;
                }
            }
            ui.add(egui::Label::new(printable(&self.folder.to_string_lossy())).truncate());
        });
        Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(5).inner_margin(4).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let height = (ui.ctx().content_rect().height() - 280.0).clamp(48.0, 264.0);
                let area = ScrollArea::vertical()
                    .id_salt(&self.folder)
                    .min_scrolled_height(height)
                    .max_height(height)
                    .auto_shrink(false);
                area.show_rows(ui, 24.0, self.listing.len(), |ui, rows| {
                    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                        for Listed { is_file, path, .. } in &self.listing[rows] {
                            let (name, icon) = (name_of(path), if *is_file { "🗋" } else { "🗀" });
                            let row = ui.add(
                                Button::selectable(name == self.name, format!("{icon}  {name}"))
                                    .truncate(),
                            );
                            if row.double_clicked() || row.clicked() && !is_file {
                                picked = Some(path.clone());
                            } else if row.clicked() {
                                (self.name, self.doomed) = (name, None);
                            }
                        }
                    })
                });
            },
        );
        picked
    }

    fn typed(&self) -> PathBuf {
        let name = self.name.trim();
        let listed = self
            .listing
            .iter()
            .map(|listed| &listed.path)
            .find(|path| name_of(path) == name)
            .cloned();
        let in_home = || Some(std::env::home_dir()?.join(name.strip_prefix("~/")?));
        listed.or_else(in_home).unwrap_or_else(|| self.folder.join(name))
    }

    fn accept(&mut self, mut path: PathBuf, workspace: &mut Workspace) -> Result<Verdict> {
        if path.is_dir() {
            self.name.clear();
            return self.enter(&path).map(|()| Verdict::Stay);
        }
        match self.purpose {
            Purpose::Open => {
                return workspace.open(Origin::File(path), None).map(|()| Verdict::Close);
            }
            Purpose::Save { .. } if path.extension().is_none() => {
                path.set_extension("rle");
            }
            Purpose::Screenshot { .. }
                if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) =>
            {
                path.add_extension("png");
            }
            _ => {}
        }
        check_writable(&path)?;
        if path.exists() && self.doomed.replace(path.clone()).as_ref() != Some(&path) {
            self.name = if path.parent() == Some(&self.folder) {
                name_of(&path)
            } else {
                std::mem::take(&mut self.name)
            };
            return Ok(Verdict::Stay);
        }
        match &self.purpose {
            &Purpose::Screenshot { has_panels } => {
                workspace.requests.push(Request::Screenshot { path, has_panels })
            }
            Purpose::Save { then } => workspace.save_as(&path, then.clone())?,
            Purpose::Open => {}
        }
        Ok(Verdict::Close)
    }
}
