//! The dialogs, one at a time. Enter accepts and Esc cancels.

use egui::{Align, Button, Grid, Id, Key, Layout, Modal, RichText, TextEdit, Ui};

use super::file_dialog::FileDialog;
use super::forms::{FillForm, GoToForm, RuleForm};
use super::style::{accent, sentence};
use crate::error::Result;
use crate::view::command::MENUS;
use crate::view::files::{Origin, Replacement};
use crate::view::workspace::Workspace;

pub(in crate::view) enum Dialog {
    File(FileDialog),
    Rule(RuleForm),
    GoTo(GoToForm),
    Fill(FillForm),
    Unsaved(Replacement),
    /// A pattern that cannot open as it is, but could on a grid of some size.
    Offer {
        origin: Origin,
        why: String,
        size: String,
    },
    Help,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Stay,
    Close,
}

pub(super) fn show(ui: &Ui, workspace: &mut Workspace) {
    let Some(mut dialog) = workspace.dialog.take() else { return };
    let id = Id::unique(std::mem::discriminant(&dialog));
    let problem_id = id.with("problem");
    let frame = egui::Frame::popup(ui.style()).inner_margin(16);
    let shown = Modal::new(id).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(
            if matches!(dialog, Dialog::Help) { 860.0 } else { 460.0f32 }
                .min(ui.ctx().content_rect().width() - 40.0)
                .max(60.0),
        );
        let verdict = match &mut dialog {
            Dialog::File(dialog) => dialog.show(ui, workspace),
            Dialog::Rule(form) => form.show(ui, workspace),
            Dialog::GoTo(form) => form.show(ui, workspace),
            Dialog::Fill(form) => form.show(ui, workspace),
            Dialog::Unsaved(by) => unsaved(ui, workspace, by),
            Dialog::Offer { origin, why, size } => offer(ui, workspace, origin, why, size),
            Dialog::Help => Ok(help(ui)),
        };
        // What went wrong stays in the dialog, so that it can be put right there.
        let verdict = verdict.unwrap_or_else(|error| {
            ui.data_mut(|data| data.insert_temp(problem_id, sentence(&error.to_string())));
            Verdict::Stay
        });
        if let Some(problem) = ui.data(|data| data.get_temp::<String>(problem_id)) {
            ui.label(RichText::new(problem).color(ui.visuals().warn_fg_color));
        }
        verdict
    });
    if shown.inner == Verdict::Stay && !shown.should_close() {
        workspace.dialog.get_or_insert(dialog);
    } else {
        ui.data_mut(|data| data.remove::<String>(problem_id));
        ui.ctx().request_repaint();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pressed {
    Accept,
    Cancel,
    /// The third button, where there is one.
    Other,
}

pub(super) fn choices(ui: &mut Ui, accept: &str, other: Option<&str>) -> Option<Pressed> {
    // Enter is a button's own while Tab has put the focus on it.
    let mut choice = ui.input(|input| input.key_pressed(Key::Enter)).then_some(Pressed::Accept);
    ui.add_space(8.0);
    ui.allocate_ui_with_layout(
        egui::vec2(ui.available_width(), 26.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            let buttons = [(accept, Pressed::Accept), ("Cancel", Pressed::Cancel)]
                .into_iter()
                .chain(other.map(|text| (text, Pressed::Other)));
            for (text, meaning) in buttons {
                if ui
                    .add(
                        Button::new(text)
                            .selected(meaning == Pressed::Accept)
                            .min_size(egui::vec2(76.0, 26.0)),
                    )
                    .clicked()
                {
                    choice = Some(meaning);
                }
            }
        },
    );
    choice
}

/// Shows the usual two buttons, and calls `accept` if that is the choice.
pub(super) fn conclude(
    ui: &mut Ui,
    text: &str,
    accept: impl FnOnce() -> Result<()>,
) -> Result<Verdict> {
    match choices(ui, text, None) {
        None => Ok(Verdict::Stay),
        Some(Pressed::Accept) => accept().map(|()| Verdict::Close),
        Some(_) => Ok(Verdict::Close),
    }
}

/// A text field that has the keyboard whenever nothing else does. Typing replaces what it began with.
pub(super) fn main_field(ui: &mut Ui, text: &mut String, hint: &str) -> egui::Response {
    let id = ui.scope_id().with("main field");
    if ui.memory(|memory| memory.focused().is_none()) {
        let all = egui::text::CCursorRange::two(
            egui::text::CCursor::new(0),
            egui::text::CCursor::new(text.chars().count()),
        );
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    ui.add(TextEdit::singleline(text).id(id).hint_text(hint).margin(5).desired_width(f32::INFINITY))
}

fn unsaved(ui: &mut Ui, workspace: &mut Workspace, by: &Replacement) -> Result<Verdict> {
    ui.heading("Save your edits?");
    ui.label("They will be lost otherwise.");
    let discards = ui.input(|input| input.key_pressed(Key::D)).then_some(Pressed::Other);
    match choices(ui, "Save", Some("Discard  (D)")).or(discards) {
        None => return Ok(Verdict::Stay),
        Some(Pressed::Accept) => workspace.save(Some(by.clone()))?,
        Some(Pressed::Other) => workspace.replace_now(by.clone())?,
        Some(Pressed::Cancel) => {}
    }
    Ok(Verdict::Close)
}

fn offer(
    ui: &mut Ui,
    workspace: &mut Workspace,
    origin: &Origin,
    why: &str,
    size: &mut String,
) -> Result<Verdict> {
    ui.heading("This pattern needs a size");
    ui.label(format!("{}.", sentence(why)));
    ui.label("It can be opened on a torus of this size:");
    main_field(ui, size, "WxH");
    conclude(ui, "Open", || workspace.open(origin.clone(), Some(size.parse()?)))
}

fn help(ui: &mut Ui) -> Verdict {
    ui.heading("Keys and mouse");
    ui.label("A left drag draws, or erases if it starts on a live cell; with Shift it selects. A right or middle drag pans, as the arrows do, and the wheel zooms. Drop a file on the window to open it.");
    ui.spacing_mut().interact_size.y = 18.0;
    egui::ScrollArea::both().max_height(ui.ctx().content_rect().height() - 200.0).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for menu in &MENUS {
                Grid::new(menu.title).spacing([12.0, 3.0]).show(ui, |ui| {
                    ui.strong(menu.title);
                    ui.end_row();
                    for entry in menu.entries.iter().flat_map(|group| *group) {
                        ui.label(entry.label.trim_end_matches('…'));
                        ui.label(RichText::new(entry.keys()).color(accent(ui)));
                        ui.end_row();
                    }
                });
                ui.add_space(22.0);
            }
        })
    });
    let is_dismissed = ui.input(|input| {
        [Key::Enter, Key::Questionmark, Key::F1].into_iter().any(|key| input.key_pressed(key))
    });
    if ui.button("Close").clicked() || is_dismissed { Verdict::Close } else { Verdict::Stay }
}
