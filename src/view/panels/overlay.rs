//! What is drawn over the cells: the grid's edge, the selection, and the pattern being placed.

use egui::{Color32, CursorIcon, Stroke, StrokeKind, TextureHandle, Ui, vec2};

use super::style::{WHOLE_TEXTURE, accent, colour, texture_of};
use crate::editor::{Clip, Drag, Tool, Workspace, line};
use crate::life::{Blocks, DensityMap, Point, Rect, Topology};
use crate::render::palette::Palette;
use crate::render::{Camera, Pixel};

#[derive(Default)]
pub(super) struct Overlay {
    preview: Option<Preview>,
}

/// A texture of the pattern being placed or dragged, with at most 1024 texels a side.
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
        let tint = |value| if value > 0 { Color32::WHITE } else { Color32::TRANSPARENT };
        Self { clip: clip.clone(), blocks: map.blocks, texture: texture_of(ui, &map, tint) }
    }

    fn show(&self, cell_painter: &CellPainter<'_>, place: Rect, ink: Color32) {
        let (extent, camera) = (self.blocks.cells(), cell_painter.camera);
        let size = vec2(extent.width as f32, extent.height as f32)
            * (camera.cell_pixels() / camera.pixels_per_point) as f32;
        let image =
            egui::Rect::from_min_size(cell_painter.place(camera.pixel_of(place.corner())), size);
        cell_painter.painter.image(
            self.texture.id(),
            image,
            WHOLE_TEXTURE,
            ink.gamma_multiply(0.85),
        );
        cell_painter.frame(place, Stroke::new(1.0, ink));
    }
}

/// Draws shapes that are given in cell coordinates.
struct CellPainter<'a> {
    painter: egui::Painter,
    camera: &'a Camera,
}

impl CellPainter<'_> {
    fn place(&self, [x, y]: Pixel) -> egui::Pos2 {
        self.painter.clip_rect().min
            + vec2(x as f32, y as f32) / self.camera.pixels_per_point as f32
    }

    fn outline(&self, cells: Rect) -> egui::Rect {
        egui::Rect::from_points(&self.camera.outline(cells).map(|pixel| self.place(pixel)))
    }

    fn frame(&self, cells: Rect, stroke: Stroke) {
        self.painter.rect_stroke(self.outline(cells), 0.0, stroke, StrokeKind::Outside);
    }

    fn fill(&self, cells: Rect, ink: Color32) {
        self.painter.rect_filled(self.outline(cells), 0.0, ink);
    }

    fn line(&self, from: Point, to: Point, ink: Color32) {
        if self.camera.cell_pixels() >= 2.0 {
            let visible = self.camera.visible();
            let cells = line(from, to).filter(|&cell| visible.contains(cell));
            return cells.for_each(|cell| self.fill(Rect::cell(cell), ink));
        }
        let ends = [from, to].map(|cell| self.place(self.camera.pixel_of(cell)));
        self.painter.line_segment(ends, Stroke::new(1.5, ink));
    }
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, canvas: egui::Rect, workspace: &mut Workspace) {
        let camera = &workspace.camera;
        let cell_painter = CellPainter { painter: ui.painter_at(canvas), camera };
        let palette = Palette::for_rule(workspace.view.style.theme, workspace.document.rule());
        let (marker, faint) = (colour(palette.dying[0]), ui.visuals().weak_text_color());
        let edge = match workspace.document.universe().topology() {
            Topology::Infinite => Stroke::NONE,
            // A dead boundary gets a heavier line than an edge that wraps.
            Topology::Bounded => Stroke::new(2.5, faint),
            _ => Stroke::new(1.0, accent(ui).gamma_multiply(0.4)),
        };
        cell_painter.frame(camera.bounds, edge);
        if let Some(selection) = workspace.selection {
            cell_painter.fill(selection, marker.gamma_multiply(0.22));
            cell_painter.frame(selection, Stroke::new(2.0, marker));
        }

        let hovered = workspace.pointer.over_canvas.map(|pixel| camera.cell_at(pixel));
        let held_clip = match (&workspace.floating, workspace.pointer.drag(), workspace.selection) {
            (Some(clip), ..) => {
                Some((clip, clip.around(hovered.unwrap_or(camera.cell_at(camera.middle())))))
            }
            (_, Some(Drag::MoveSelection { clip, from, to }), Some(selection)) => {
                Some((clip, selection.moved(to.minus(*from))))
            }
            _ => None,
        };
        self.preview.take_if(|preview| Some(&preview.clip) != held_clip.map(|(clip, _)| clip));
        if let Some((clip, cells)) = held_clip {
            let ink =
                if camera.bounds.covers(cells) { marker } else { ui.visuals().error_fg_color };
            let preview = self.preview.get_or_insert_with(|| Preview::new(ui, clip));
            preview.show(&cell_painter, cells, ink);
        } else if let Some(&Drag::Line { state, from, to }) = workspace.pointer.drag() {
            let ink = colour(palette.state(state, workspace.document.rule()));
            cell_painter.line(from, to, ink.gamma_multiply(0.7));
        } else if let Some(cell) = hovered.filter(|&cell| camera.bounds.contains(cell))
            && camera.cell_pixels() >= 6.0
            && workspace.tool != Tool::Move
        {
            cell_painter.frame(Rect::cell(cell), Stroke::new(1.0, faint));
        }
        if let Some(cell) = hovered {
            ui.ctx().set_cursor_icon(match workspace.tool {
                _ if workspace.pointer.is_panning() => CursorIcon::Grabbing,
                _ if workspace.would_move_selection(cell) => CursorIcon::Move,
                Tool::Move => CursorIcon::Grab,
                _ => CursorIcon::Crosshair,
            });
        }
    }
}
