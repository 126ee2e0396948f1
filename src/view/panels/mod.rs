//! The controls around the canvas, in egui.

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
mod status;
mod style;
mod toolbar;

use egui::{CentralPanel, Panel, Ui};

use browser::Browser;
use file_dialog::FileDialog;
use overlay::Overlay;
use toolbar::Toolbar;

use crate::editor::{Headcount, Workspace};

pub(super) struct Panels {
    toolbar: Toolbar,
    browser: Browser,
    overlay: Overlay,
    files: FileDialog,
    /// What the status bar says.
    shown: Option<Headcount>,
    /// Whether the last layout had a dialog in it.
    pub has_dialog: bool,
}

impl Panels {
    pub fn new(context: &egui::Context) -> Self {
        style::install(context);
        Self {
            toolbar: Toolbar::default(),
            browser: Browser::default(),
            overlay: Overlay::default(),
            files: FileDialog::default(),
            shown: None,
            has_dialog: false,
        }
    }

    /// Whether the last layout still tells the truth.
    pub fn is_current(&self, workspace: &Workspace) -> bool {
        self.shown == Some(workspace.shown.clone()) && self.has_dialog == workspace.dialog.is_some()
    }

    /// Gives the space that is left for the cells.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> egui::Rect {
        style::choose(ui, workspace.switches.look.theme);
        let is_roomy = ui.available_height() >= 400.0;
        Panel::top("tools").frame(style::bar()).show(ui, |ui| self.toolbar.show(ui, workspace));
        Panel::bottom("status").frame(style::bar()).show(ui, |ui| status::show(ui, workspace));
        if workspace.switches.shows_patterns {
            Panel::right("patterns")
                .resizable(false)
                .exact_size(264.0)
                .show(ui, |ui| self.browser.show(ui, workspace));
        }
        let shows_graph = workspace.switches.shows_graph && is_roomy;
        workspace.document.keep_a_chronicle(shows_graph);
        if shows_graph {
            Panel::bottom("graph")
                .resizable(false)
                .exact_size(96.0)
                .frame(style::bar())
                .show(ui, |ui| graph::show(ui, workspace));
        }
        let canvas = CentralPanel::no_frame().show(ui, |ui| self.canvas(ui, workspace)).inner;
        (self.shown, self.has_dialog) = (Some(workspace.shown.clone()), workspace.dialog.is_some());
        dialogs::show(ui, workspace, &mut self.files);
        canvas
    }

    fn canvas(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> egui::Rect {
        let (canvas, scale) = (ui.max_rect(), ui.pixels_per_point());
        let camera = &mut workspace.camera;
        camera.size = [canvas.width(), canvas.height()]
            .map(|side| f64::from((side * scale).round().max(1.0)));
        camera.pixels_per_point = scale.into();
        self.overlay.show(ui, canvas, workspace);
        banners::actions(ui, canvas, workspace);
        banners::message(ui, canvas, workspace);
        canvas
    }
}
