//! The controls around and over the canvas, in egui.
//!
//! [`Panels::show`] lays them all out on every frame. They read and change the [`Workspace`], and
//! keep only caches of their own.

mod banners;
mod browser;
mod dialogs;
mod fields;
mod file_dialog;
mod forms;
mod graph;
mod icons;
mod identity;
mod overlay;
mod previews;
mod status;
mod style;
mod toolbar;

use egui::{CentralPanel, CursorIcon, Panel, Ui};

use browser::Browser;
use file_dialog::FileDialog;
use overlay::Overlay;
use toolbar::Toolbar;

use crate::editor::{Stats, Workspace};
use crate::render::Theme;

#[derive(Default)]
pub(super) struct Panels {
    toolbar: Toolbar,
    browser: Browser,
    overlay: Overlay,
    files: FileDialog,
    /// The theme in which the controls are currently styled.
    theme: Option<Theme>,
    /// The rectangles of the window and the canvas in the last layout.
    places: Option<[egui::Rect; 2]>,
    /// The counts that the status bar showed in the last layout.
    shown: Option<Stats>,
    /// Whether the last layout had a dialog in it.
    pub has_dialog: bool,
}

impl Panels {
    /// Whether the last layout still matches the workspace.
    pub fn is_current(&self, workspace: &Workspace) -> bool {
        self.shown == Some(workspace.shown.clone()) && self.has_dialog == workspace.dialog.is_some()
    }

    /// Lays out all the controls, and returns the space that is left for the cells.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> egui::Rect {
        let theme = workspace.view.style.theme;
        if self.theme.replace(theme) != Some(theme) {
            style::install(ui.ctx(), theme);
            ui.ctx().request_discard("the theme changed");
        }
        if !workspace.view.is_presenting {
            self.controls(ui, workspace);
        }
        let canvas = CentralPanel::no_frame().show(ui, |ui| self.canvas(ui, workspace)).inner;
        (self.shown, self.has_dialog) = (Some(workspace.shown.clone()), workspace.dialog.is_some());
        dialogs::show(ui, workspace, &mut self.files);
        canvas
    }

    fn controls(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let whole = ui.available_size();
        Panel::top("tools").frame(style::bar()).show(ui, |ui| self.toolbar.show(ui, workspace));
        Panel::bottom("status").frame(style::bar()).show(ui, |ui| status::show(ui, workspace));
        let shows_graph = workspace.view.shows_graph && whole.y >= 400.0;
        workspace.document.set_counts_every_generation(shows_graph);
        if shows_graph {
            let panel =
                Panel::bottom("graph").resizable(false).exact_size(96.0).frame(style::bar());
            panel.show(ui, |ui| graph::show(ui, workspace));
        }
        if workspace.settings.patterns {
            let panel =
                Panel::right("patterns").resizable(false).exact_size((0.55 * whole.x).min(300.0));
            panel.show(ui, |ui| self.browser.show(ui, workspace));
        } else {
            self.browser = Browser::default();
        }
    }

    fn canvas(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> egui::Rect {
        let (window, canvas, scale) =
            (ui.ctx().content_rect(), ui.max_rect(), ui.pixels_per_point());
        let camera = &mut workspace.camera;
        let size = [canvas.width(), canvas.height()]
            .map(|side| f64::from((side * scale).round().max(1.0)));
        // Resizing the window keeps the view centred. Opening or closing a panel leaves the cells
        // in place.
        match self.places.replace([window, canvas]) {
            Some([same, before]) if same == window && before.min == canvas.min => {
                camera.reframe(size)
            }
            _ => camera.size = size,
        }
        camera.pixels_per_point = scale.into();
        if workspace.view.is_presenting {
            let is_still = ui.input(|input| input.pointer.time_since_last_movement() > 1.5);
            ui.ctx().set_cursor_icon(if is_still { CursorIcon::None } else { CursorIcon::Grab });
        } else {
            self.overlay.show(ui, canvas, workspace);
            banners::actions(ui, canvas, workspace);
        }
        banners::message(ui, canvas, workspace);
        canvas
    }
}
