//! Rotating and reflecting cells within a rectangle, whose top-left corner stays in place.

use super::{Cells, Point, Rect};

/// A rotation by 90 degrees, or a reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Turn {
    Clockwise,
    Anticlockwise,
    LeftRight,
    TopBottom,
}

impl Turn {
    /// The rectangle that `frame` becomes.
    pub fn of_frame(self, frame: Rect) -> Rect {
        match self {
            Self::Clockwise | Self::Anticlockwise => {
                Rect { width: frame.height, height: frame.width, ..frame }
            }
            Self::LeftRight | Self::TopBottom => frame,
        }
    }

    /// Rotates or reflects `cells`, which lie within `frame`.
    pub fn of_cells(self, cells: &Cells, frame: Rect) -> Cells {
        let (last_x, last_y) = (frame.width as i64 - 1, frame.height as i64 - 1);
        let moved = |Point { x, y }| match self {
            Self::Clockwise => Point::new(last_y - y, x),
            Self::Anticlockwise => Point::new(y, last_x - x),
            Self::LeftRight => Point::new(last_x - x, y),
            Self::TopBottom => Point::new(x, last_y - y),
        };
        let turned = |(cell, state): (Point, u8)| {
            (moved(cell.minus(frame.corner())).plus(frame.corner()), state)
        };
        Cells::from_unsorted(cells.iter().map(turned).collect())
    }
}
