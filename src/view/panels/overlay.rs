//! What is drawn over the cells: the grid's edge, the selection, and the pattern being placed with
//! its lanes and its forecast.

use std::sync::Arc;

use egui::{Color32, CursorIcon, Shape, Stroke, StrokeKind, TextureHandle, Ui, Vec2, vec2};

use super::style::{WHOLE_TEXTURE, accent, colour, texture_of};
use crate::editor::{Drag, HeldClip, Status, Tool, line};
use crate::life::{Cells, Point, Rect, Topology};
use crate::render::palette::Palette;
use crate::render::{Camera, Pixel, Theme};
use crate::settling::Lane;

#[derive(Default)]
pub(super) struct Overlay {
    preview: Option<Preview>,
}

/// A texture of the pattern being placed or dragged.
struct Preview {
    held: Arc<HeldClip>,
    theme: Theme,
    /// Whether each state has its own colour. Otherwise the cells are white, to be tinted.
    shows_states: bool,
    texture: TextureHandle,
}

impl Preview {
    fn new(ui: &Ui, held: &Arc<HeldClip>, theme: Theme) -> Self {
        let shows_states = held.picture.blocks.level == 0 && held.rule.states() > 2;
        let palette = Palette::for_rule(theme, held.rule);
        let tint = |value| match value {
            0 => Color32::TRANSPARENT,
            state if shows_states => colour(palette.state(state as u8, held.rule)),
            _ => Color32::WHITE,
        };
        Self {
            held: held.clone(),
            theme,
            shows_states,
            texture: texture_of(ui, &held.picture, tint),
        }
    }

    fn show(&self, cell_painter: &CellPainter<'_>, place: Rect, ink: Color32) {
        for lane in &self.held.lanes {
            cell_painter.lane(lane, place.corner(), ink);
        }
        let extent = self.held.picture.blocks.cells();
        let size = vec2(extent.width as f32, extent.height as f32) * cell_painter.cell_points();
        let image = egui::Rect::from_min_size(cell_painter.corner_of(place.corner()), size);
        let tint = if self.shows_states { Color32::WHITE } else { ink }.gamma_multiply(0.85);
        cell_painter.painter.image(self.texture.id(), image, WHOLE_TEXTURE, tint);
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

    fn corner_of(&self, cell: Point) -> egui::Pos2 {
        self.place(self.camera.pixel_of(cell))
    }

    fn cell_points(&self) -> f32 {
        (self.camera.cell_pixels() / self.camera.pixels_per_point) as f32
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
            let cells = line(from, to, self.camera.visible());
            return cells.for_each(|cell| self.fill(Rect::cell(cell), ink));
        }
        let ends = [from, to].map(|cell| self.corner_of(cell));
        self.painter.line_segment(ends, Stroke::new(1.5, ink));
    }

    /// Draws a lane as far as the edge of the canvas. Its places are relative to the cell `origin`.
    fn lane(&self, lane: &Lane, origin: Point, ink: Color32) {
        let vector = |pair: [f64; 2]| Vec2::from(pair.map(|part| part as f32));
        let starts =
            lane.edges.map(|edge| self.corner_of(origin) + vector(edge) * self.cell_points());
        let canvas = self.painter.clip_rect();
        let length = starts[0].distance(canvas.center()) + canvas.size().length();
        let ends = starts.map(|start| start + vector(lane.direction) * length);
        let corners = vec![starts[0], ends[0], ends[1], starts[1]];
        self.painter.add(Shape::convex_polygon(corners, ink.gamma_multiply(0.09), Stroke::NONE));
        for side in [0, 1] {
            let stroke = Stroke::new(1.0, ink.gamma_multiply(0.45));
            self.painter.line_segment([starts[side], ends[side]], stroke);
        }
    }

    /// Draws cells that are not there yet, as outlines if there is room for those.
    fn forecast_cells(&self, cells: &Cells, ink: Color32) {
        /// Drawing more would slow the window down, and they would be too small to tell apart.
        const MAX_CELLS: usize = 3000;
        let visible = cells.cropped(self.camera.visible());
        for (cell, _) in visible.iter().take(MAX_CELLS) {
            let square = self.outline(Rect::cell(cell));
            if self.cell_points() >= 6.0 {
                let stroke = Stroke::new(1.5, ink);
                self.painter.rect_stroke(square.shrink(1.0), 1.0, stroke, StrokeKind::Inside);
            } else {
                let size = square.size().max(Vec2::splat(1.5));
                self.painter.rect_filled(egui::Rect::from_min_size(square.min, size), 0.0, ink);
            }
        }
    }
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, area: egui::Rect, status: &Status) {
        let (canvas, camera, theme) = (&status.canvas, &status.canvas.camera, status.style.theme);
        let cell_painter = CellPainter { painter: ui.painter_at(area), camera };
        let palette = status.style.palette(status.rule);
        let (marker, faint) = (colour(Palette::of(theme).dying[0]), ui.visuals().weak_text_color());
        let edge = match status.universe.topology() {
            Topology::Infinite => Stroke::NONE,
            // A dead boundary gets a heavier line than an edge that wraps.
            Topology::Bounded => Stroke::new(2.5, faint),
            _ => Stroke::new(1.0, accent(ui).gamma_multiply(0.4)),
        };
        cell_painter.frame(camera.bounds, edge);
        if let Some(selection) = canvas.selection {
            cell_painter.fill(selection, marker.gamma_multiply(0.22));
            cell_painter.frame(selection, Stroke::new(2.0, marker));
        }
        if let Some(forecast) = status.current_forecast() {
            cell_painter.forecast_cells(
                &forecast.result,
                ui.visuals().strong_text_color().gamma_multiply(0.8),
            );
        }

        let (hovered, held) = (canvas.hovered_cell(), canvas.held());
        self.preview.take_if(|preview| {
            preview.theme != theme || held.is_none_or(|(held, _)| !Arc::ptr_eq(held, &preview.held))
        });
        let pen_colour = |state| colour(palette.state(state, status.rule));
        match (held, canvas.pointer.drag()) {
            (Some((held, cells)), _) => {
                let ink =
                    if camera.bounds.covers(cells) { marker } else { ui.visuals().error_fg_color };
                let preview = self.preview.get_or_insert_with(|| Preview::new(ui, held, theme));
                preview.show(&cell_painter, cells, ink);
            }
            (_, Some(&Drag::Line { state, from, to })) => {
                cell_painter.line(from, to, pen_colour(state).gamma_multiply(0.7));
            }
            // This is the part of a stroke that the editor has not drawn yet.
            (_, Some(Drag::Stroke { state, path })) => {
                for pair in path.windows(2) {
                    cell_painter.line(pair[0], pair[1], pen_colour(*state));
                }
            }
            _ => {
                if let Some(cell) = hovered.filter(|&cell| camera.bounds.contains(cell))
                    && camera.cell_pixels() >= 6.0
                    && canvas.tool != Tool::Move
                {
                    cell_painter.frame(Rect::cell(cell), Stroke::new(1.0, faint));
                }
            }
        }
        if let Some(cell) = hovered {
            ui.ctx().set_cursor_icon(match canvas.tool {
                _ if canvas.pointer.is_panning() => CursorIcon::Grabbing,
                _ if canvas.would_move_selection(cell) => CursorIcon::Move,
                Tool::Move => CursorIcon::Grab,
                _ => CursorIcon::Crosshair,
            });
        }
    }
}
