//! The status bar. A narrow window leaves out the least important fields.

use egui::{Align, Label, Layout, RichText, TextStyle, Ui};
use num_bigint::BigUint;

use super::style::{accent, sentence};
use crate::editor::{RunStatus, Status};
use crate::numbers::{brief, in_groups, metric};
use crate::view::link::EditorLink;

/// The width reserved for the run's state grows in steps of this size.
const STATE_WIDTH_STEP: f32 = 110.0;

struct StatusField {
    name: &'static str,
    value: String,
    /// The unabbreviated value, for the tooltip.
    in_full: String,
    /// The width reserved for a value that changes, so that the fields after it stay in place.
    min_width: f32,
}

impl StatusField {
    fn new(name: &'static str, value: String, min_width: f32) -> Self {
        Self { name, in_full: value.clone(), value: format!("{value:.40}"), min_width }
    }
}

fn width_of(ui: &Ui, text: String) -> f32 {
    ui.painter().layout_no_wrap(text, TextStyle::Body.resolve(ui.style()), accent(ui)).size().x
}

/// The fields, most important first.
fn fields(editor: &EditorLink, is_narrow: bool) -> Vec<StatusField> {
    let Status { canvas, shown, rule, universe, .. } = &editor.status;
    let count = |name: &'static str, count: &BigUint| StatusField {
        in_full: in_groups(count),
        ..match is_narrow {
            true => StatusField::new(&name[..3], brief(count), 96.0),
            false => StatusField::new(name, brief(count), 146.0),
        }
    };
    let mut population = count("Population", &shown.population);
    if !editor.status.has_been_counted {
        population.value = "…".into();
    }
    let cell = canvas.hovered_cell().filter(|&cell| canvas.camera.bounds.contains(cell));
    let cell = cell.map_or("–".into(), |cell| format!("{}, {}", cell.x, cell.y));
    let rule = match rule.randomness() {
        Some(randomness) => format!("{rule}, {}", randomness.describe()),
        None => rule.to_string(),
    };
    vec![
        count("Generation", &shown.generation.exact()),
        population,
        StatusField::new("Rule", rule, 0.0),
        StatusField::new("Grid", universe.describe(), 0.0),
        StatusField::new("Cell", cell, 120.0),
    ]
}

pub(super) fn show(ui: &mut Ui, editor: &EditorLink) {
    ui.spacing_mut().interact_size.y = 18.0;
    ui.horizontal(|ui| {
        let is_narrow = ui.available_width() < 720.0;
        let state = sentence(editor.slow_work(ui.ctx()).unwrap_or(&editor.status.run.text));
        // Round up, so that fields do not appear and disappear as the rate changes.
        let for_state = (width_of(ui, state.clone()) / STATE_WIDTH_STEP).ceil() * STATE_WIDTH_STEP;
        for (place, field) in fields(editor, is_narrow).into_iter().enumerate() {
            let width = (width_of(ui, format!("{} {}", field.name, field.value)) + 18.0)
                .max(field.min_width);
            if place >= 2 && ui.available_width() < width + for_state {
                break;
            }
            let end = ui.cursor().left() + width;
            ui.weak(field.name);
            ui.label(field.value).on_hover_text(field.in_full);
            ui.add_space(end - ui.cursor().left());
        }
        ui.add(Label::new(RichText::new(state).color(accent(ui))).truncate());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| details(ui, editor));
    });
}

/// Shows the engine and the zoom at the right end, if there is room.
fn details(ui: &mut Ui, editor: &EditorLink) {
    let RunStatus { engine, adapter, .. } = &editor.status.run;
    let pixels = editor.status.canvas.camera.cell_pixels();
    let engine = match adapter {
        Some(adapter) if adapter.software => format!("{engine} (software)"),
        _ => engine.to_string(),
    };
    let scale = if pixels >= 1.0 {
        format!("{} px a cell", (pixels * 10.0).round() / 10.0)
    } else {
        format!("{} cells a px", metric(pixels.recip()))
    };
    for (text, tooltip) in [(engine, adapter.as_ref().map(ToString::to_string)), (scale, None)] {
        if ui.available_width() > width_of(ui, text.clone()) + 16.0 {
            let label = ui.weak(text);
            if let Some(tooltip) = tooltip {
                label.on_hover_text(tooltip);
            }
            ui.add_space(8.0);
        }
    }
}
