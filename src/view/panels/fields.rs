//! The buttons and the text field that dialogs share.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Key, Layout, TextEdit, Ui};

use crate::editor::Answer;

/// What the user did to a dialog in this frame, if anything.
pub(super) enum Reaction {
    Nothing,
    Close,
    /// The editor closes the dialog once it has carried out the answer.
    Answer(Answer),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pressed {
    Accept,
    Cancel,
    /// The third button, if the dialog has one.
    Other,
    Discard,
}

/// Shows a dialog's row of buttons, and returns the one that was pressed.
pub(super) fn choices(ui: &mut Ui, accept: &str, others: &[(&str, Pressed)]) -> Option<Pressed> {
    let buttons = [&[(accept, Pressed::Accept), ("Cancel", Pressed::Cancel)], others].concat();
    // Enter accepts, unless another button has the focus: its click overrides this below.
    let mut choice = ui.input(|input| input.key_pressed(Key::Enter)).then_some(Pressed::Accept);
    ui.add_space(8.0);
    let row = egui::vec2(ui.available_width(), 26.0);
    ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
        for (text, meaning) in buttons {
            let button = Button::new(text).selected(meaning == Pressed::Accept);
            if ui.add(button.min_size(egui::vec2(76.0, 26.0))).clicked() {
                choice = Some(meaning);
            }
        }
    });
    choice
}

/// Shows an accept button and Cancel, and gives the `answer` if the first is pressed.
pub(super) fn accept_or_cancel(
    ui: &mut Ui,
    text: &str,
    answer: impl FnOnce() -> Answer,
) -> Reaction {
    match choices(ui, text, &[]) {
        None => Reaction::Nothing,
        Some(Pressed::Accept) => Reaction::Answer(answer()),
        Some(_) => Reaction::Close,
    }
}

/// A text field that takes the focus whenever nothing else has it. Its text starts out selected.
pub(super) fn main_field(ui: &mut Ui, text: &mut String, hint: &str) -> egui::Response {
    let id = ui.scope_id().with("main field");
    if ui.memory(|memory| memory.focused().is_none()) {
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    ui.add(TextEdit::singleline(text).id(id).hint_text(hint).margin(5).desired_width(f32::INFINITY))
}
