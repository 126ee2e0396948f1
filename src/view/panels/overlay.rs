//! What lies over the cells: the grid's edge, the selection, a floating clip, and messages.

use std::time::Instant;

use egui::{
    Align2, Area, Color32, ColorImage, CornerRadius, CursorIcon, Frame, Id, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, pos2, vec2,
};

use super::style::{accent, button, colour, sentence};
use crate::editor::Clip;
use crate::editor::{Command, Tool};
use crate::editor::{Message, Workspace};
use crate::life::{Blocks, DensityMap, Rect, Topology, Turn};
use crate::render::Pixel;
use crate::render::palette::Palette;

#[derive(Default)]
pub(super) struct Overlay {
    preview: Option<Preview>,
}

struct Preview {
    clip: Clip,
    blocks: Blocks,
    texture: TextureHandle,
}

impl Preview {
    fn new(ui: &Ui, clip: &Clip) -> Self {
        let level =
            clip.frame.width.max(clip.frame.height).div_ceil(1024).next_power_of_two().ilog2();
        let mut map = DensityMap::new(Blocks::covering(clip.frame, level));
        map.add_cells(&clip.cells);
        let pixels = map
            .values
            .iter()
            .map(|&value| if value > 0 { Color32::WHITE } else { Color32::TRANSPARENT })
            .collect();
        let image = ColorImage::new(
            [map.blocks.rect.width as usize, map.blocks.rect.height as usize],
            pixels,
        );
        let options =
            TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
        Self {
            clip: clip.clone(),
            blocks: map.blocks,
            texture: ui.ctx().load_texture("clip", image, options),
        }
    }
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, canvas: egui::Rect, workspace: &mut Workspace) {
        let (camera, painter, highlight) = (&workspace.camera, ui.painter_at(canvas), accent(ui));
        let place = |[x, y]: Pixel| canvas.min + vec2(x as f32, y as f32) / ui.pixels_per_point();
        let outline = |cells: Rect| egui::Rect::from_points(&camera.outline(cells).map(place));
        let frame = |cells: Rect, stroke: Stroke| {
            painter.rect_stroke(outline(cells), CornerRadius::ZERO, stroke, StrokeKind::Outside)
        };

        let marker = colour(Palette::of(workspace.switches.look.theme).dying[0]);
        let edge = match workspace.document.universe().topology() {
            Topology::Infinite => Stroke::NONE,
            // A wall is drawn heavier than an edge that cells pass through.
            Topology::Bounded => Stroke::new(2.5, ui.visuals().weak_text_color()),
            _ => Stroke::new(1.0, highlight.gamma_multiply(0.4)),
        };
        frame(camera.bounds, edge);
        if let Some(selection) = workspace.selection {
            painter.rect_filled(
                outline(selection),
                CornerRadius::ZERO,
                marker.gamma_multiply(0.22),
            );
            frame(selection, Stroke::new(2.0, marker));
        }

        let hovered = workspace.pointer.over_canvas.map(|pixel| camera.cell_at(pixel));
        self.preview.take_if(|preview| Some(&preview.clip) != workspace.floating.as_ref());
        if let Some(clip) = &workspace.floating {
            let preview = self.preview.get_or_insert_with(|| Preview::new(ui, clip));
            let cells = clip.around(hovered.unwrap_or(camera.cell_at(camera.middle())));
            let ink =
                if camera.bounds.covers(cells) { marker } else { ui.visuals().error_fg_color };
            let extent = preview.blocks.cells();
            let size = vec2(extent.width as f32, extent.height as f32)
                * (camera.cell_pixels() / camera.pixels_per_point) as f32;
            let image = egui::Rect::from_min_size(place(camera.pixel_of(cells.corner())), size);
            painter.image(
                preview.texture.id(),
                image,
                egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                ink.gamma_multiply(0.85),
            );
            frame(cells, Stroke::new(1.0, ink));
        } else if let Some(cell) = hovered.filter(|&cell| {
            camera.bounds.contains(cell)
                && camera.cell_pixels() >= 6.0
                && workspace.tool != Tool::Move
        }) {
            frame(Rect::cell(cell), Stroke::new(1.0, ui.visuals().weak_text_color()));
        }
        if hovered.is_some() {
            ui.ctx().set_cursor_icon(match workspace.tool {
                _ if workspace.pointer.is_panning() => CursorIcon::Grabbing,
                Tool::Move => CursorIcon::Grab,
                _ => CursorIcon::Crosshair,
            });
        }
        actions(ui, canvas, workspace);
        message(ui, canvas, workspace);
    }
}

/// The buttons for a selection or a floating clip.
fn actions(ui: &Ui, canvas: egui::Rect, workspace: &mut Workspace) {
    let (caption, edits): (_, &[_]) = match (&workspace.floating, workspace.selection) {
        (Some(_), _) => ("Click to place; with Shift, again and again".into(), &[]),
        (_, Some(Rect { width, height, .. })) if !workspace.pointer.is_dragging() => (
            format!("{width} × {height}"),
            &[
                ("Cut", Command::Cut),
                ("Copy", Command::Copy),
                ("Clear", Command::Clear),
                ("Fill", Command::RandomFill),
            ],
        ),
        _ => return,
    };
    let turns = [
        ("⟲", Turn::Anticlockwise),
        ("⟳", Turn::Clockwise),
        ("⬌", Turn::LeftRight),
        ("⬍", Turn::TopBottom),
    ];
    let buttons = edits
        .iter()
        .copied()
        .chain(turns.map(|(text, turn)| (text, Command::Turn(turn))))
        .chain([("×", Command::Cancel)]);
    Area::new(Id::unique("actions"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(canvas.center_top() + vec2(0.0, 8.0))
        .show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.add(egui::Label::new(caption).extend());
                    buttons.for_each(|(text, command)| button(ui, workspace, text, command));
                })
            })
        });
}

fn message(ui: &Ui, canvas: egui::Rect, workspace: &mut Workspace) {
    workspace.message.take_if(|message| message.until.is_some_and(|until| until <= Instant::now()));
    let Some(Message { text, until }) = &workspace.message else { return };
    if let Some(until) = until {
        ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()));
    }
    let edge = if until.is_some() { accent(ui) } else { ui.visuals().warn_fg_color };
    let area = Area::new(Id::unique(("message", text)))
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(canvas.center_bottom() - vec2(0.0, 12.0));
    let shown = area.default_width(canvas.width().min(640.0)).show(ui.ctx(), |ui| {
        Frame::popup(ui.style())
            .stroke(Stroke::new(1.0, edge))
            .inner_margin(10)
            .show(ui, |ui| ui.label(sentence(text)));
    });
    if shown.response.on_hover_text("Dismiss  (Esc)").clicked() {
        workspace.message = None;
    }
}
