//! The built-in patterns, each with a preview.

use egui::{Align2, CornerRadius, Rect, ScrollArea, Sense, TextStyle, Ui, vec2};

use super::style::colour;
use crate::editor::Workspace;
use crate::format::builtin::{CLASSICS, Classic};
use crate::life::{Cells, Pattern};
use crate::render::palette::Palette;

const ROW_HEIGHT: f32 = 56.0;

#[derive(Default)]
pub(super) struct Browser {
    patterns: Vec<Pattern>,
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if self.patterns.is_empty() {
            self.patterns =
                CLASSICS.iter().map(|classic| classic.pattern().unwrap_or_default()).collect();
        }
        ui.add_space(6.0);
        ui.heading("Patterns");
        ui.weak("Click one, then click the grid.");
        ui.spacing_mut().item_spacing.y = 2.0;
        ScrollArea::vertical().show_rows(ui, ROW_HEIGHT, CLASSICS.len(), |ui, rows| {
            for (classic, pattern) in CLASSICS[rows.clone()].iter().zip(&self.patterns[rows]) {
                if row(ui, classic, &pattern.cells, Palette::of(workspace.switches.look.theme)) {
                    workspace.attempt(|workspace| {
                        workspace
                            .float(Pattern { rule: Some(Default::default()), ..pattern.clone() })
                    });
                }
            }
        });
    }
}

/// Gives whether it was clicked.
fn row(ui: &mut Ui, classic: &Classic, cells: &Cells, palette: Palette) -> bool {
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let (painter, visuals) = (ui.painter(), ui.visuals());
    if response.hovered() {
        painter.rect_filled(area, CornerRadius::same(5), visuals.widgets.inactive.bg_fill);
    }
    let preview = Rect::from_min_size(area.min + vec2(3.0, 3.0), vec2(80.0, ROW_HEIGHT - 6.0));
    painter.rect_filled(preview, CornerRadius::same(4), colour(palette.dead));
    if let Some(bbox) = cells.bbox() {
        let extent = vec2(bbox.width as f32, bbox.height as f32);
        let side = ((preview.size() - vec2(6.0, 6.0)) / extent).min_elem().floor().clamp(1.0, 8.0);
        let corner = (preview.center() - extent * side / 2.0).round();
        for (cell, _) in cells.iter() {
            let square = Rect::from_min_size(
                corner + vec2(cell.x as f32, cell.y as f32) * side,
                egui::Vec2::splat(side - f32::from(side > 3.0)),
            );
            painter.rect_filled(square, CornerRadius::ZERO, colour(palette.live));
        }
    }
    let text = preview.right_center() + vec2(9.0, 0.0);
    painter.text(
        text,
        Align2::LEFT_BOTTOM,
        classic.title,
        egui::FontId::proportional(13.0),
        visuals.text_color(),
    );
    painter.text(
        text + vec2(0.0, 2.0),
        Align2::LEFT_TOP,
        classic.behaviour,
        TextStyle::Small.resolve(ui.style()),
        visuals.weak_text_color(),
    );
    response.clicked()
}
