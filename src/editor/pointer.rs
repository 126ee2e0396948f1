//! Mouse events, and the state of the drag in progress.

use std::sync::Arc;

use super::held_clip::HeldClip;
use crate::life::Point;
use crate::render::Pixel;

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum MouseButton {
    Left,
    Right,
    /// The middle button, or any further one.
    Other,
}

#[derive(Clone, Copy, serde::Deserialize)]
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

#[derive(Clone)]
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
        held: Arc<HeldClip>,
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

#[derive(Clone, Default)]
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
