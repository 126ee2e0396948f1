//! Mouse events, and the state of the drag in progress.

use super::clip::Clip;
use crate::life::Point;
use crate::render::Pixel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MouseButton {
    Left,
    Right,
    /// The middle button, or any further one.
    Other,
}

#[derive(Clone, Copy)]
pub(crate) enum Gesture {
    /// `pixel` is relative to the canvas's corner, even if a panel or a dialog is under the
    /// pointer.
    Move {
        pixel: Pixel,
        is_over_canvas: bool,
    },
    Leave,
    Press {
        button: MouseButton,
        has_shift: bool,
    },
    Release(MouseButton),
    LoseFocus,
    Zoom(f64),
}

pub(crate) enum Drag {
    /// Freehand drawing. `path` holds the last cell drawn, followed by those not yet drawn.
    Stroke {
        state: u8,
        path: Vec<Point>,
    },
    Line {
        state: u8,
        from: Point,
        to: Point,
    },
    /// Moving the selection. The grid does not change until the button is released.
    MoveSelection {
        clip: Clip,
        from: Point,
        to: Point,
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
pub(crate) struct Pointer {
    /// The pointer's position, or `None` if it is over a panel or outside the window.
    pub over_canvas: Option<Pixel>,
    pub(super) drag: Option<(MouseButton, Drag)>,
}

impl Pointer {
    pub fn drag(&self) -> Option<&Drag> {
        self.drag.as_ref().map(|(_, drag)| drag)
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn is_panning(&self) -> bool {
        matches!(self.drag, Some((_, Drag::Pan { .. })))
    }
}
