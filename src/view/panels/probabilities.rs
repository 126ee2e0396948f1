//! The bar with the sliders for synchrony and noise.

use egui::{Slider, SliderClamping, Ui};

use super::style::sentence;
use crate::editor::{Input, Probability};
use crate::view::link::EditorLink;

/// The least noise above 0 on its slider, which is logarithmic. Less can be typed.
const MIN_NOISE: f64 = 1e-6;

pub(super) fn show(ui: &mut Ui, editor: &EditorLink) {
    ui.spacing_mut().slider_width = ((ui.available_width() - 310.0) / 2.0).clamp(40.0, 260.0);
    ui.horizontal(|ui| {
        slider(ui, editor, Probability::Synchrony);
        ui.add_space(16.0);
        slider(ui, editor, Probability::Noise);
    });
}

fn slider(ui: &mut Ui, editor: &EditorLink, which: Probability) {
    let (name, meaning, status) = match which {
        Probability::Synchrony => (
            "Synchrony",
            "The chance that a cell follows the rule in a generation",
            &editor.status.synchrony,
        ),
        Probability::Noise => {
            ("Noise", "The chance that a cell flips in a generation", &editor.status.noise)
        }
    };
    let mut value = status.value;
    let slider = Slider::new(&mut value, 0.0..=1.0)
        .logarithmic(which == Probability::Noise)
        .smallest_positive(MIN_NOISE)
        .clamping(SliderClamping::Edits)
        .update_while_editing(false)
        .custom_formatter(|value, _| value.to_string());
    ui.label(name);
    let response = ui.add_enabled(status.refusal.is_none(), slider).on_hover_text(meaning);
    if let Some(refusal) = &status.refusal {
        response.on_disabled_hover_text(sentence(refusal));
    } else if response.changed() || response.drag_started() {
        let is_in_drag = response.dragged() || response.drag_stopped();
        let begins_drag = response.drag_started() || !is_in_drag;
        editor.send(Input::SetProbability { which, value, begins_drag });
    }
}
