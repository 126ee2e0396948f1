//! What the mouse does on the canvas. Every event is taken in order, so a fast drag has no gaps.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use super::command::Tool;
use super::workspace::Workspace;
use crate::error::Result;
use crate::life::{Point, Rect};
use crate::render::Pixel;

/// Farther out than this, one stroke would be millions of cells long.
const SMALLEST_DRAWN: f64 = 1.0 / 256.0;

enum Drag {
    /// `path` starts at the last cell that was drawn, and goes on with those not yet drawn.
    Stroke {
        is_live: bool,
        path: Vec<Point>,
    },
    Selection {
        from: Point,
        has_moved: bool,
    },
    Pan {
        last: Pixel,
    },
}

#[derive(Default)]
pub(super) struct Pointer {
    /// Where it is, unless that is over a panel or outside the window.
    pub over_canvas: Option<Pixel>,
    drag: Option<(PointerButton, Drag)>,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_panning(&self) -> bool {
        matches!(self.drag, Some((_, Drag::Pan { .. })))
    }
}

impl Workspace {
    /// `locate` gives a position's pixel on the canvas, and whether the canvas is what lies there.
    pub fn point(&mut self, event: &Event, locate: impl Fn(Pos2) -> (Pixel, bool)) -> Result<()> {
        match *event {
            Event::PointerMoved(position) => self.move_to(locate(position)),
            Event::PointerGone => self.pointer.over_canvas = None,
            Event::PointerButton { pos, button, pressed, modifiers } => {
                self.move_to(locate(pos));
                match (pressed, self.pointer.over_canvas, &self.pointer.drag) {
                    (true, Some(pixel), None) => {
                        self.pointer.drag =
                            self.press(pixel, button, modifiers.shift)?.map(|drag| (button, drag))
                    }
                    (false, _, Some((held, _))) if *held == button => self.release()?,
                    _ => {}
                }
            }
            Event::WindowFocused(false) => self.release()?,
            Event::MouseWheel { unit, delta, .. } if self.pointer.over_canvas.is_some() => {
                let notches =
                    f64::from(delta.y) / if unit == MouseWheelUnit::Point { 50.0 } else { 1.0 };
                self.zoom((notches / 2.0).exp2());
            }
            Event::Zoom(factor) if self.pointer.over_canvas.is_some() => self.zoom(factor.into()),
            _ => {}
        }
        Ok(())
    }

    fn press(
        &mut self,
        pixel: Pixel,
        button: PointerButton,
        has_shift: bool,
    ) -> Result<Option<Drag>> {
        let cell = self.camera.cell_at(pixel);
        self.message = None;
        if button != PointerButton::Primary {
            return Ok(Some(Drag::Pan { last: pixel }));
        }
        if let Some(clip) = &self.floating {
            self.document.stamp_clip(clip, cell)?;
            self.floating.take_if(|_| !has_shift);
            return Ok(None);
        }
        Ok(Some(match if has_shift { Tool::Select } else { self.tool } {
            Tool::Move => Drag::Pan { last: pixel },
            Tool::Select => {
                self.selection = None;
                Drag::Selection { from: cell, has_moved: false }
            }
            _ if self.camera.cell_pixels() < SMALLEST_DRAWN => {
                self.say("Zoom in to draw");
                return Ok(None);
            }
            tool => {
                let is_live = tool == Tool::Draw
                    && self.document.simulation().cells_in(Rect::cell(cell))?.get(cell) != 1;
                self.document.mark();
                self.document.stroke(&[cell], is_live)?;
                Drag::Stroke { is_live, path: vec![cell] }
            }
        }))
    }

    fn move_to(&mut self, (pixel, is_over_canvas): (Pixel, bool)) {
        self.pointer.over_canvas = is_over_canvas.then_some(pixel);
        let cell = self.camera.cell_at(pixel);
        match self.pointer.drag.as_mut().map(|(_, drag)| drag) {
            Some(Drag::Stroke { path, .. })
                if path.last() != Some(&cell) && self.camera.cell_pixels() >= SMALLEST_DRAWN =>
            {
                path.push(cell)
            }
            Some(Drag::Selection { from, has_moved }) if *has_moved || cell != *from => {
                *has_moved = true;
                self.selection =
                    Rect::cell(*from).union(Rect::cell(cell)).intersection(self.camera.bounds);
            }
            Some(Drag::Pan { last }) => {
                self.camera.drag([pixel[0] - last[0], pixel[1] - last[1]]);
                (*last, self.switches.follows) = (pixel, false);
            }
            _ => {}
        }
    }

    /// Draws as much of a stroke as has come in. One edit for many events keeps a GPU engine quick.
    pub fn draw_stroke(&mut self) -> Result<()> {
        let Some((_, Drag::Stroke { is_live, path })) = &mut self.pointer.drag else {
            return Ok(());
        };
        let drawn = if path.len() > 1 { self.document.stroke(path, *is_live) } else { Ok(()) };
        path.drain(..path.len() - 1);
        drawn
    }

    /// Ends any drag.
    pub fn release(&mut self) -> Result<()> {
        let drawn = self.draw_stroke();
        self.pointer.drag = None;
        drawn
    }
}
