//! Makes the edits that the mouse asks for. Every event is processed in order, so a fast drag
//! leaves no gaps.

use super::canvas::CellAction;
use super::held_clip::HeldClip;
use super::pointer::{Drag, Gesture, MouseButton};
use super::workspace::Workspace;
use crate::error::Result;
use crate::life::{Point, Rect};
use crate::platform::os;

impl Workspace {
    pub(super) fn handle_gesture(&mut self, gesture: Gesture) -> Result<()> {
        if matches!(gesture, Gesture::Press { .. }) && self.canvas.pointer.over_canvas.is_some() {
            self.message = None;
        }
        match self.canvas.handle_gesture(gesture) {
            None => {}
            // A viewer in a web page cannot edit, and so need not download the code for that.
            Some(_) if !os::HAS_EXTRAS => {}
            Some(CellAction::Place { cell, keeps_floating }) => self.place(cell, keeps_floating)?,
            Some(CellAction::PickUp { selection, cell }) => {
                let (clip, _) = self.document.pick_up(selection, self.shifted.as_ref())?;
                let held = HeldClip::new(clip, self.document.rule()).into();
                let drag = Drag::MoveSelection { held, from: cell, to: cell };
                self.canvas.pointer.drag = Some((MouseButton::Left, drag));
            }
            Some(CellAction::BeginStroke(cell)) => {
                self.begin_stroke(cell).inspect_err(|_| self.canvas.pointer.drag = None)?
            }
            Some(CellAction::Finish(drag)) => self.finish_drag(drag)?,
            Some(CellAction::RefuseToDraw) => self.show_message("Zoom in to draw"),
        }
        Ok(())
    }

    /// Draws a stroke's first cell. If that is in the pen's state already, the stroke erases.
    fn begin_stroke(&mut self, cell: Point) -> Result<()> {
        let Some((_, Drag::Stroke { state, .. })) = &mut self.canvas.pointer.drag else {
            return Ok(());
        };
        if self.document.simulation().cells_in(Rect::cell(cell))?.get(cell) == *state {
            *state = 0;
        }
        self.document.mark();
        self.document.stroke(&[cell], *state)
    }

    /// Draws the part of the stroke that has arrived so far. Batching many events into one edit
    /// keeps a GPU engine fast.
    pub(super) fn draw_stroke(&mut self) -> Result<()> {
        let Some((_, Drag::Stroke { state, path })) = &mut self.canvas.pointer.drag else {
            return Ok(());
        };
        let drawn = if path.len() > 1 { self.document.stroke(path, *state) } else { Ok(()) };
        path.drain(..path.len() - 1);
        drawn
    }

    fn finish_drag(&mut self, drag: Drag) -> Result<()> {
        match drag {
            Drag::Stroke { state, path } if path.len() > 1 => self.document.stroke(&path, state),
            Drag::Line { state, from, to } => {
                self.document.mark();
                self.document.stroke(&[from, to], state)
            }
            Drag::MoveSelection { from, to, .. } if from != to => {
                self.shift_selection(to.minus(from))
            }
            _ => Ok(()),
        }
    }
}
