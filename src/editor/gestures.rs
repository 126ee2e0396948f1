//! Handles the mouse on the canvas. Every event is processed in order, so a fast drag leaves no
//! gaps.

use super::command::Tool;
use super::pointer::{Drag, Gesture, MouseButton};
use super::workspace::Workspace;
use crate::error::Result;
use crate::life::{Point, Rect};
use crate::render::Pixel;

/// Drawing needs at least this many pixels per cell. Further out, a stroke would be millions of
/// cells long.
const MIN_CELL_PIXELS_TO_DRAW: f64 = 1.0 / 256.0;

impl Workspace {
    pub fn handle_gesture(&mut self, gesture: Gesture) -> Result<()> {
        let held = self.pointer.drag.as_ref().map(|&(button, _)| button);
        match (gesture, self.pointer.over_canvas) {
            (Gesture::Move { pixel, is_over_canvas }, _) => self.move_to(pixel, is_over_canvas),
            (Gesture::Leave, _) => self.pointer.over_canvas = None,
            (Gesture::Press { button, has_shift }, Some(pixel)) if held.is_none() => {
                self.pointer.drag =
                    self.press(pixel, button, has_shift)?.map(|drag| (button, drag));
            }
            (Gesture::Release(button), _) if held == Some(button) => self.release()?,
            (Gesture::LoseFocus, _) => self.release()?,
            (Gesture::Zoom(factor), Some(_)) => self.zoom(factor),
            _ => {}
        }
        Ok(())
    }

    /// Handles a button press, and returns the drag that it starts, if any.
    fn press(
        &mut self,
        pixel: Pixel,
        button: MouseButton,
        has_shift: bool,
    ) -> Result<Option<Drag>> {
        let cell = self.camera.cell_at(pixel);
        self.message = None;
        if button != MouseButton::Left || self.view.is_presenting {
            return Ok(Some(Drag::Pan { last: pixel }));
        }
        if self.floating.is_some() {
            return self.place(cell, has_shift).map(|()| None);
        }
        if let Some(selection) =
            self.selection.filter(|_| !has_shift && self.would_move_selection(cell))
        {
            let (clip, _) = self.document.pick_up(selection, self.shifted.as_ref())?;
            return Ok(Some(Drag::MoveSelection { clip, from: cell, to: cell }));
        }
        Ok(Some(match if has_shift { Tool::Select } else { self.tool } {
            Tool::Move => Drag::Pan { last: pixel },
            Tool::Select => {
                self.selection = None;
                Drag::Selection { from: cell, has_moved: false }
            }
            _ if self.camera.cell_pixels() < MIN_CELL_PIXELS_TO_DRAW => {
                self.show_message("Zoom in to draw");
                return Ok(None);
            }
            Tool::Line => Drag::Line { state: self.pen(), from: cell, to: cell },
            tool => {
                let is_drawn =
                    self.document.simulation().cells_in(Rect::cell(cell))?.get(cell) == self.pen();
                let state = if tool == Tool::Erase || is_drawn { 0 } else { self.pen() };
                self.document.mark();
                self.document.stroke(&[cell], state)?;
                Drag::Stroke { state, path: vec![cell] }
            }
        }))
    }

    /// Whether a drag from `cell` would move the selection.
    pub fn would_move_selection(&self, cell: Point) -> bool {
        matches!(self.tool, Tool::Select | Tool::Move)
            && self.selection.is_some_and(|selection| selection.contains(cell))
    }

    fn move_to(&mut self, pixel: Pixel, is_over_canvas: bool) {
        self.pointer.over_canvas = is_over_canvas.then_some(pixel);
        let cell = self.camera.cell_at(pixel);
        let can_draw = self.camera.cell_pixels() >= MIN_CELL_PIXELS_TO_DRAW;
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
                (*last, self.view.follows) = (pixel, false);
            }
            _ => {}
        }
    }

    /// Draws the part of the stroke that has arrived so far. Batching many events into one edit
    /// keeps a GPU engine fast.
    pub fn draw_stroke(&mut self) -> Result<()> {
        let Some((_, Drag::Stroke { state, path })) = &mut self.pointer.drag else {
            return Ok(());
        };
        let drawn = if path.len() > 1 { self.document.stroke(path, *state) } else { Ok(()) };
        path.drain(..path.len() - 1);
        drawn
    }

    /// Ends any drag.
    pub fn release(&mut self) -> Result<()> {
        let drawn = self.draw_stroke();
        match self.pointer.drag.take().map(|(_, drag)| drag) {
            Some(Drag::Line { state, from, to }) => {
                self.document.mark();
                self.document.stroke(&[from, to], state)
            }
            Some(Drag::MoveSelection { from, to, .. }) if from != to => {
                self.shift_selection(to.minus(from))
            }
            _ => drawn,
        }
    }
}
