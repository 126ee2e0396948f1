//! Draws the labels, the caption and the warning of a pattern's script over the cells.

use egui::text::LayoutJob;
use egui::{Align, Align2, Color32, FontId, Painter, Stroke, StrokeKind, Ui, vec2};

use super::style::{colour, sentence};
use crate::editor::Status;
use crate::render::palette::is_light;

/// Each font size takes room in egui's font texture. So a label's size is rounded, to this many
/// steps for each doubling.
const SIZES_IN_OCTAVE: f64 = 12.0;
const MAX_LABEL_POINTS: f64 = 160.0;
const CAPTION_POINTS: f32 = 20.0;

pub(super) fn show(ui: &Ui, canvas: egui::Rect, status: &Status) {
    let (painter, camera) = (ui.painter_at(canvas), &status.canvas.camera);
    let background = status.style.palette(status.rule).dead;
    let usual_ink = if is_light(background) { Color32::BLACK } else { Color32::WHITE };
    for label in status.script.labels(camera) {
        let size = ((label.size.log2() * SIZES_IN_OCTAVE).round() / SIZES_IN_OCTAVE).exp2();
        let font = FontId::proportional(size.clamp(1.0, MAX_LABEL_POINTS) as f32);
        let mut job =
            LayoutJob::simple(label.text.into(), font, Color32::PLACEHOLDER, f32::INFINITY);
        job.halign = Align::Center;
        let text = painter.layout_job(job);
        let [x, y] = label.middle.map(|pixels| (pixels / camera.pixels_per_point) as f32);
        let top = canvas.min + vec2(x, y - text.size().y / 2.0);
        // An outline in the background's colour keeps the text legible over cells.
        let outline = colour(background).gamma_multiply(label.opacity as f32);
        for eighth in 0..8u8 {
            let offset = egui::Vec2::angled(f32::from(eighth) * std::f32::consts::FRAC_PI_4);
            painter.galley(
                top + offset * (size as f32 / 12.0).clamp(1.0, 3.0),
                text.clone(),
                outline,
            );
        }
        let ink = label.colour.map_or(usual_ink, colour);
        painter.galley(top, text, ink.gamma_multiply(label.opacity as f32));
    }

    let mut top = canvas.top() + 20.0;
    if let Some(warning) = &status.script.warning {
        let font = egui::TextStyle::Body.resolve(ui.style());
        top = note(ui, &painter, top, sentence(warning), font, ui.visuals().warn_fg_color);
    }
    if let Some(caption) = &status.script.caption {
        let font = FontId::proportional(CAPTION_POINTS);
        note(ui, &painter, top, caption.clone(), font, ui.visuals().window_stroke.color);
    }
}

/// Paints `text` in a box with an `edge`, in the middle of the canvas's width. Returns the top of
/// any text below it. It is not a widget, so the cells under it can still be edited.
fn note(ui: &Ui, painter: &Painter, top: f32, text: String, font: FontId, edge: Color32) -> f32 {
    let (canvas, ink) = (painter.clip_rect(), ui.visuals().strong_text_color());
    let text = painter.layout(text, font, ink, canvas.width() - 48.0);
    let place = Align2::CENTER_TOP.anchor_size(egui::pos2(canvas.center().x, top), text.size());
    let (fill, stroke) = (ui.visuals().window_fill, Stroke::new(1.0, edge));
    painter.rect(place.expand(9.0), 6.0, fill, stroke, StrokeKind::Inside);
    painter.galley(place.min, text, ink);
    place.bottom() + 26.0
}
