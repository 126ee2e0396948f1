//! The mouse: what it can do, and what it is doing.

use super::clip::Clip;
use crate::life::Point;
use crate::render::Pixel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MouseButton {
    Left,
    Right,
    /// The middle one, or any further one.
    Other,
}

#[derive(Clone, Copy)]
pub(crate) enum Gesture {
    /// `pixel` counts from the canvas's corner, even where a panel or a dialog lies over it.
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
    /// `path` starts at the last cell that was drawn, and goes on with those not yet drawn.
    Stroke {
        state: u8,
        path: Vec<Point>,
    },
    Line {
        state: u8,
        from: Point,
        to: Point,
    },
    /// The selection's cells, which stay where they are until they are let go.
    Carry {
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
    /// Where it is, unless that is over a panel or outside the window.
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
