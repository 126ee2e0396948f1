//! The controls around and over the canvas, in egui.
//!
//! [`Panels::show`] lays them all out on every frame. They show the editor's status, and send it
//! input. Apart from caches, all that they keep for themselves is what is being typed.

mod banners;
mod browser;
mod browser_row;
mod dialogs;
mod fields;
mod file_dialog;
mod forms;
mod graph;
mod icons;
mod identity;
mod overlay;
mod previews;
mod probabilities;
mod rule_dialog;
mod script_text;
mod status;
mod style;
mod toolbar;

use egui::{CentralPanel, CursorIcon, Panel, Ui};

use browser::BrowserPanel;
use dialogs::Dialogs;
use identity::IdentifyPanel;
use overlay::Overlay;
pub(super) use style::fonts;
use toolbar::Toolbar;

use super::link::EditorLink;
use crate::editor::{Input, Layout};
use crate::render::Theme;

#[derive(Default)]
pub(super) struct Panels {
    toolbar: Toolbar,
    pub browser: BrowserPanel,
    identify: IdentifyPanel,
    overlay: Overlay,
    pub dialogs: Dialogs,
    /// The theme in which the controls are currently styled.
    theme: Option<Theme>,
    /// The rectangles of the window and the canvas in the last layout.
    places: Option<[egui::Rect; 2]>,
    /// The layout that the editor was last sent.
    layout: Option<Layout>,
}

impl Panels {
    pub fn has_dialog(&self) -> bool {
        self.dialogs.is_open()
    }

    /// Lays out all the controls, and returns the space that is left for the cells.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorLink) -> egui::Rect {
        let theme = editor.status.style.theme;
        if self.theme.replace(theme) != Some(theme) {
            style::install(ui.ctx(), theme);
            ui.ctx().request_discard("the theme changed");
        }
        let has_graph = editor.status.shows_graph && ui.available_height() >= 400.0;
        if !editor.status.canvas.is_presenting {
            self.controls(ui, editor, has_graph);
        }
        let canvas = CentralPanel::no_frame().show(ui, |ui| {
            self.send_layout(ui, editor, has_graph);
            self.canvas(ui, editor)
        });
        self.dialogs.show(ui, editor);
        canvas.inner
    }

    fn controls(&mut self, ui: &mut Ui, editor: &EditorLink, has_graph: bool) {
        let width = ui.available_width();
        Panel::top("tools").frame(style::bar()).show(ui, |ui| self.toolbar.show(ui, editor));
        if editor.status.shows_probabilities {
            let panel = Panel::top("probabilities").frame(style::bar());
            panel.show(ui, |ui| probabilities::show(ui, editor));
        }
        Panel::bottom("status").frame(style::bar()).show(ui, |ui| status::show(ui, editor));
        if has_graph {
            let panel =
                Panel::bottom("graph").resizable(false).exact_size(96.0).frame(style::bar());
            panel.show(ui, |ui| graph::show(ui, editor));
        }
        if editor.status.settings.patterns {
            let panel =
                Panel::right("patterns").resizable(false).exact_size((0.55 * width).min(360.0));
            panel.show(ui, |ui| self.browser.show(ui, editor));
        } else {
            self.browser.forget();
        }
        if let Some(identification) = &editor.status.identification {
            let width = (0.5 * ui.available_width()).min(280.0);
            let panel = Panel::right("identify").resizable(false).exact_size(width);
            panel.show(ui, |ui| self.identify.show(ui, editor, identification));
        }
    }

    /// Tells the editor the size of the canvas, if that has changed.
    fn send_layout(&mut self, ui: &Ui, editor: &mut EditorLink, has_graph: bool) {
        let (window, canvas, scale) =
            (ui.ctx().content_rect(), ui.max_rect(), ui.pixels_per_point());
        let size = [canvas.width(), canvas.height()]
            .map(|side| f64::from((side * scale).round().max(1.0)));
        // Resizing the window keeps the view centred. Opening or closing a panel leaves the cells
        // in place.
        let before = self.places.replace([window, canvas]);
        let keeps_corner =
            before.is_some_and(|[same, old]| same == window && old.min == canvas.min);
        let layout = Layout { size, pixels_per_point: scale.into(), keeps_corner, has_graph };
        if self.layout.replace(layout).map(|old| Layout { keeps_corner, ..old }) != Some(layout) {
            editor.send(Input::Layout(layout));
            editor.flush();
        }
    }

    fn canvas(&mut self, ui: &mut Ui, editor: &EditorLink) -> egui::Rect {
        let canvas = ui.max_rect();
        if editor.status.canvas.is_presenting {
            let is_still = ui.input(|input| input.pointer.time_since_last_movement() > 1.5);
            ui.ctx().set_cursor_icon(if is_still { CursorIcon::None } else { CursorIcon::Grab });
        } else {
            self.overlay.show(ui, canvas, &editor.status);
            banners::actions(ui, canvas, editor);
        }
        script_text::show(ui, canvas, &editor.status);
        banners::message(ui, canvas, editor);
        canvas
    }
}
