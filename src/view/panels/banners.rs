//! The bars that float over the canvas: actions at the top, and messages at the bottom.

use std::time::Instant;

use egui::{Align2, Area, Frame, Id, Label, Stroke, StrokeKind, TextStyle, Ui, vec2};

use super::icons::{self, Icon};
use super::style::{accent, button, sentence};
use crate::editor::{Command, Message, PasteMode};
use crate::life::Turn;
use crate::view::link::EditorLink;

/// The buttons that apply both to a selection and to a pattern being placed.
const SELECTION_BUTTONS: [(Icon, Command); 7] = [
    (icons::ANTICLOCKWISE, Command::Turn(Turn::Anticlockwise)),
    (icons::CLOCKWISE, Command::Turn(Turn::Clockwise)),
    (icons::LEFT_RIGHT, Command::Turn(Turn::LeftRight)),
    (icons::TOP_BOTTOM, Command::Turn(Turn::TopBottom)),
    (icons::STEP_BACK, Command::RewindSelection),
    (icons::STEP, Command::AdvanceSelection),
    (icons::CLOSE, Command::Cancel),
];

/// A row of controls at the top of the canvas, which wraps in a narrow window.
fn banner(
    ui: &Ui,
    canvas: egui::Rect,
    name: impl std::hash::Hash + std::fmt::Debug,
    fill: impl FnOnce(&mut Ui),
) {
    let room = canvas.width() - 24.0;
    Area::new(Id::unique((name, room as i32)))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(canvas.center_top() + vec2(0.0, 8.0))
        .default_width(room)
        .show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width((room - 14.0).max(40.0));
                ui.horizontal_wrapped(fill)
            })
        });
}

/// Shows the actions for the pattern being placed, the selection, or edits that can be recovered.
pub(super) fn actions(ui: &Ui, canvas: egui::Rect, editor: &EditorLink) {
    let selection_buttons = |ui: &mut Ui, editor: &EditorLink| {
        for (icon, command) in SELECTION_BUTTONS {
            icons::button(ui, editor, icon, command);
        }
    };
    if editor.status.canvas.floating.is_some() {
        let offered = editor.status.pasted_rule;
        banner(ui, canvas, ("placing", offered), |ui| {
            ui.add(Label::new("Click to place").extend())
                .on_hover_text("With Shift, again and again");
            for mode in PasteMode::ALL {
                button(ui, editor, format!("{mode:?}"), Command::PasteBy(mode));
            }
            if let Some(rule) = offered {
                let text = egui::RichText::new(format!("Use its rule, {:.24}", rule.to_string()));
                button(ui, editor, text.color(ui.visuals().warn_fg_color), Command::AdoptRule);
            }
            selection_buttons(ui, editor);
        });
    } else if let Some(selection) =
        editor.status.canvas.selection.filter(|_| !editor.status.canvas.pointer.is_dragging())
    {
        let size = format!("{} × {}", selection.width, selection.height);
        banner(ui, canvas, ("selection", size.len()), |ui| {
            ui.add(Label::new(size).extend());
            for (text, command) in [
                ("Cut", Command::Cut),
                ("Copy", Command::Copy),
                ("Clear", Command::Clear),
                ("Fill", Command::RandomFill),
                ("Identify", Command::Identify),
            ] {
                button(ui, editor, text, command);
            }
            selection_buttons(ui, editor);
        });
    } else if let Some(text) = &editor.status.recoverable {
        banner(ui, canvas, ("recovery", text.len()), |ui| {
            ui.label(text);
            button(ui, editor, "Recover", Command::Recover);
            button(ui, editor, "Discard", Command::DiscardRecovered);
            button(ui, editor, "Later", Command::RecoverLater);
        });
    }
}

/// Shows the editor's message, or else the forecast for the pattern being placed.
pub(super) fn message(ui: &Ui, canvas: egui::Rect, editor: &EditorLink) {
    let is_current = |message: &&Message| message.until.is_none_or(|until| until > Instant::now());
    let Some(Message { text, until }) = editor.status.message.as_ref().filter(is_current) else {
        return forecast(ui, canvas, editor);
    };
    if let Some(until) = until {
        ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()));
    }
    let edge = if until.is_some() { accent(ui) } else { ui.visuals().warn_fg_color };
    let area = Area::new(Id::unique(("message", text)))
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(canvas.center_bottom() - vec2(0.0, 12.0));
    let shown = area.default_width((canvas.width() - 24.0).min(720.0)).show(ui.ctx(), |ui| {
        let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.0, edge)).inner_margin(10);
        frame.show(ui, |ui| ui.label(sentence(text)));
    });
    if shown.response.on_hover_text("Dismiss  (Esc)").clicked() {
        editor.perform(Command::DismissMessage);
    }
}

/// Shows the forecast. It is painted directly instead of as a widget, so that a click on it still
/// reaches the canvas and places the pattern.
fn forecast(ui: &Ui, canvas: egui::Rect, editor: &EditorLink) {
    let Some(forecast) = editor.status.current_forecast() else { return };
    let (painter, visuals) = (ui.painter_at(canvas), ui.visuals());
    let (text, font) =
        (format!("Forecast:  {}", forecast.text), TextStyle::Body.resolve(ui.style()));
    let text = painter.layout(text, font, visuals.text_color(), canvas.width() - 48.0);
    let place =
        Align2::CENTER_BOTTOM.anchor_size(canvas.center_bottom() - vec2(0.0, 22.0), text.size());
    painter.rect(
        place.expand(9.0),
        6.0,
        visuals.window_fill,
        visuals.window_stroke,
        StrokeKind::Inside,
    );
    painter.galley(place.min, text, visuals.text_color());
}
