//! The state of the canvas apart from its cells: the camera, the pointer, the tool and the
//! selection.
//!
//! Nothing here reads or changes a cell, so it is always quick. A front end keeps a copy of the
//! editor's canvas, and applies its own input to that at once with [`Canvas::anticipate`]. So the
//! view pans and zooms smoothly even while the editor is busy, and the editor arrives at the same
//! view later.

use std::sync::Arc;

use super::command::{Command, Tool};
use super::held_clip::HeldClip;
use super::input::{Input, Layout};
use super::pointer::{Drag, Gesture, MouseButton, Pointer};
use crate::life::{Point, Rect};
use crate::render::{Camera, Pixel};

/// Drawing needs at least this many pixels per cell. Further out, a stroke would be millions of
/// cells long.
const MIN_CELL_PIXELS_TO_DRAW: f64 = 1.0 / 256.0;
/// How far an arrow key moves the view, in points.
const PAN_POINTS: f64 = 80.0;

#[derive(Clone)]
pub(crate) struct Canvas {
    pub camera: Camera,
    pub pointer: Pointer,
    pub tool: Tool,
    /// The state to draw.
    pub pen: u8,
    pub selection: Option<Rect>,
    /// The pattern that follows the pointer, and that the next click will paste.
    pub floating: Option<Arc<HeldClip>>,
    /// Whether the camera keeps the pattern in view.
    pub follows: bool,
    /// Whether presentation mode is on, which hides everything but the cells.
    pub is_presenting: bool,
}

/// The part of a gesture's effect that needs the cells, and is therefore left to the workspace.
pub(super) enum CellAction {
    /// Paste the floating pattern. With `keeps_floating`, it goes on floating.
    Place { cell: Point, keeps_floating: bool },
    /// Begin to drag the selection's cells.
    PickUp { selection: Rect, cell: Point },
    /// Draw the first cell of the stroke that has just begun.
    BeginStroke(Point),
    /// Make the edit that this finished drag stands for.
    Finish(Drag),
    /// Explain that nothing can be drawn from so far away.
    RefuseToDraw,
}

impl Canvas {
    pub(super) fn new(bounds: Rect) -> Self {
        Self {
            camera: Camera::new(bounds),
            pointer: Pointer::default(),
            tool: Tool::Draw,
            pen: 1,
            selection: None,
            floating: None,
            follows: false,
            is_presenting: false,
        }
    }

    /// Applies as much of `input` as needs no cells.
    pub fn anticipate(&mut self, input: &Input) {
        match *input {
            Input::Command(command) => self.perform(command),
            Input::Gesture(gesture) => drop(self.handle_gesture(gesture)),
            Input::Layout(layout) => self.lay_out(layout),
            Input::Glide(seconds) => self.camera.glide(seconds),
            _ => {}
        }
    }

    /// Carries out a command that concerns only the canvas, and ignores any other.
    pub(super) fn perform(&mut self, command: Command) {
        match command {
            Command::ZoomIn => self.zoom(2.0),
            Command::ZoomOut => self.zoom(0.5),
            Command::Pan(across, down) => {
                self.follows = false;
                let pixels = PAN_POINTS * self.camera.pixels_per_point;
                self.camera.pan([across, down].map(|way| f64::from(way) * pixels));
            }
            Command::Follow => self.follows ^= true,
            Command::Use(tool) => (self.tool, self.floating) = (tool, None),
            _ => {}
        }
    }

    pub(super) fn lay_out(&mut self, layout: Layout) {
        if layout.keeps_corner {
            self.camera.reframe(layout.size);
        } else {
            self.camera.size = layout.size;
        }
        self.camera.pixels_per_point = layout.pixels_per_point;
    }

    /// The cell under the pointer, if the pointer is over the canvas.
    pub fn hovered_cell(&self) -> Option<Point> {
        self.pointer.over_canvas.map(|pixel| self.camera.cell_at(pixel))
    }

    /// The pattern that is being placed or dragged, and the rectangle that it now covers.
    pub fn held(&self) -> Option<(&Arc<HeldClip>, Rect)> {
        if let Some(held) = &self.floating {
            let cell = self.hovered_cell().unwrap_or(self.camera.cell_at(self.camera.middle()));
            return Some((held, held.place_at(cell)));
        }
        let Some(Drag::MoveSelection { held, from, to }) = self.pointer.drag() else { return None };
        Some((held, self.selection?.moved(to.minus(*from))))
    }

    /// Whether a drag from `cell` would move the selection.
    pub fn would_move_selection(&self, cell: Point) -> bool {
        matches!(self.tool, Tool::Select | Tool::Move)
            && self.selection.is_some_and(|selection| selection.contains(cell))
    }

    /// Zooms about the pointer if it is over the cells, and otherwise about the middle.
    fn zoom(&mut self, factor: f64) {
        self.camera.zoom(factor, self.pointer.over_canvas.unwrap_or(self.camera.middle()));
    }

    pub(super) fn handle_gesture(&mut self, gesture: Gesture) -> Option<CellAction> {
        let held_button = self.pointer.drag.as_ref().map(|&(button, _)| button);
        match (gesture, self.pointer.over_canvas) {
            (Gesture::Move { pixel, is_over_canvas }, _) => self.move_to(pixel, is_over_canvas),
            (Gesture::Leave, _) => self.pointer.over_canvas = None,
            (Gesture::Press { button, has_shift }, Some(pixel)) if held_button.is_none() => {
                return self.press(pixel, button, has_shift);
            }
            (Gesture::Release(button), _) if held_button == Some(button) => return self.release(),
            (Gesture::LoseFocus, _) => return self.release(),
            (Gesture::Zoom(factor), Some(_)) => self.zoom(factor),
            _ => {}
        }
        None
    }

    fn press(&mut self, pixel: Pixel, button: MouseButton, has_shift: bool) -> Option<CellAction> {
        let cell = self.camera.cell_at(pixel);
        if button != MouseButton::Left || self.is_presenting {
            self.pointer.drag = Some((button, Drag::Pan { last: pixel }));
            return None;
        }
        if self.floating.is_some() {
            return Some(CellAction::Place { cell, keeps_floating: has_shift });
        }
        if !has_shift && self.would_move_selection(cell) {
            return self.selection.map(|selection| CellAction::PickUp { selection, cell });
        }
        let drag = match if has_shift { Tool::Select } else { self.tool } {
            Tool::Move => Drag::Pan { last: pixel },
            Tool::Select => {
                self.selection = None;
                Drag::Selection { from: cell, has_moved: false }
            }
            _ if !self.can_draw() => return Some(CellAction::RefuseToDraw),
            Tool::Line => Drag::Line { state: self.pen, from: cell, to: cell },
            Tool::Draw => Drag::Stroke { state: self.pen, path: vec![cell] },
            Tool::Erase => Drag::Stroke { state: 0, path: vec![cell] },
        };
        let action = matches!(drag, Drag::Stroke { .. }).then_some(CellAction::BeginStroke(cell));
        self.pointer.drag = Some((button, drag));
        action
    }

    fn release(&mut self) -> Option<CellAction> {
        self.pointer.drag.take().map(|(_, drag)| CellAction::Finish(drag))
    }

    fn can_draw(&self) -> bool {
        self.camera.cell_pixels() >= MIN_CELL_PIXELS_TO_DRAW
    }

    fn move_to(&mut self, pixel: Pixel, is_over_canvas: bool) {
        self.pointer.over_canvas = is_over_canvas.then_some(pixel);
        let (cell, can_draw) = (self.camera.cell_at(pixel), self.can_draw());
        let Some((_, drag)) = &mut self.pointer.drag else { return };
        match drag {
            Drag::Stroke { path, .. } if can_draw && path.last() != Some(&cell) => path.push(cell),
            Drag::Line { to, .. } if can_draw => *to = cell,
            Drag::MoveSelection { to, .. } => *to = cell,
            Drag::Selection { from, has_moved } if *has_moved || cell != *from => {
                *has_moved = true;
                self.selection =
                    Rect::cell(*from).union(Rect::cell(cell)).intersection(self.camera.bounds);
            }
            Drag::Pan { last } => {
                self.camera.drag([pixel[0] - last[0], pixel[1] - last[1]]);
                (*last, self.follows) = (pixel, false);
            }
            _ => {}
        }
    }
}
