//! What lies beyond the edges of a twisted grid: images of the grid itself, moved, mirrored or turned.

use crate::life::{Bitmap, Edges, FiniteGrid, Pair, Point, Rect};

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub rect: Rect,
    mirrors_across: bool,
    mirrors_down: bool,
    /// Before it is mirrored.
    transposes: bool,
}

impl Image {
    /// All that can touch the grid. They agree with `FiniteGrid::resolve`.
    pub fn around(grid: FiniteGrid) -> impl Iterator<Item = Self> {
        (-2..=2).flat_map(move |down| (-2..=2).map(move |across| Self::new(grid, across, down)))
    }

    fn new(grid: FiniteGrid, across: i64, down: i64) -> Self {
        let (whole, [is_odd_across, is_odd_down]) =
            (grid.size.rect(), [across % 2 != 0, down % 2 != 0]);
        let (shift, [mirrors_across, mirrors_down]) = match grid.edges {
            Edges::Dead | Edges::Torus => ([0, 0], [false; 2]),
            Edges::ShiftedTorus { pair: Pair::TopAndBottom, shift } => {
                ([down * i64::from(shift), 0], [false; 2])
            }
            Edges::ShiftedTorus { pair: Pair::LeftAndRight, shift } => {
                ([0, across * i64::from(shift)], [false; 2])
            }
            Edges::Klein { twisted: Pair::TopAndBottom, shifted } => {
                ([i64::from(shifted && is_odd_down), 0], [is_odd_down, false])
            }
            Edges::Klein { twisted: Pair::LeftAndRight, shifted } => {
                ([0, i64::from(shifted && is_odd_across)], [false, is_odd_across])
            }
            Edges::CrossSurface => ([0, 0], [is_odd_down, is_odd_across]),
            Edges::Sphere => ([0, 0], [is_odd_across, is_odd_down]),
        };
        let rect = whole
            .moved(Point::new(across * whole.right() - shift[0], down * whole.bottom() - shift[1]));
        Self {
            rect,
            mirrors_across,
            mirrors_down,
            transposes: grid.edges == Edges::Sphere && is_odd_across != is_odd_down,
        }
    }

    /// The cells of the grid that are seen in this `part` of it.
    pub fn source_of(&self, part: Rect) -> Rect {
        let x = if self.mirrors_across {
            self.rect.right() - part.right()
        } else {
            part.x - self.rect.x
        };
        let y = if self.mirrors_down {
            self.rect.bottom() - part.bottom()
        } else {
            part.y - self.rect.y
        };
        if self.transposes {
            Rect::new(y, x, part.height, part.width)
        } else {
            Rect { x, y, ..part }
        }
    }

    pub fn seen(&self, source: Bitmap) -> Bitmap {
        let turned = if self.transposes { source.transposed() } else { source };
        let mirrored = if self.mirrors_across { turned.mirrored_across() } else { turned };
        if self.mirrors_down { mirrored.mirrored_down() } else { mirrored }
    }
}
