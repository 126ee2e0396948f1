//! What lies beyond the edges of a twisted grid: images of the grid itself, which are shifted,
//! mirrored or transposed according to how its edges are joined.

use crate::life::{Bitmap, EdgePair, Edges, FiniteGrid, Point, Rect};

/// One copy of the grid, in a tiling of the plane by such copies.
#[derive(Clone, Copy)]
pub(super) struct Image {
    /// Where the copy lies, in the grid's coordinates.
    pub rect: Rect,
    /// Whether left and right are swapped.
    mirrors_x: bool,
    /// Whether top and bottom are swapped.
    mirrors_y: bool,
    /// Whether x and y are swapped, before any mirroring.
    transposes: bool,
}

impl Image {
    /// Every image that can touch the grid, and the grid itself. A shift can bring one from two
    /// places away. They must agree with `FiniteGrid::resolve`, which does the same for single
    /// cells.
    pub fn around(grid: FiniteGrid) -> impl Iterator<Item = Self> {
        (-2..=2).flat_map(move |down| (-2..=2).map(move |across| Self::new(grid, across, down)))
    }

    /// The image that is `across` grids to the right and `down` grids below.
    fn new(grid: FiniteGrid, across: i64, down: i64) -> Self {
        let (whole, [is_odd_across, is_odd_down]) =
            (grid.size.rect(), [across % 2 != 0, down % 2 != 0]);
        let (shift, [mirrors_x, mirrors_y]) = match grid.edges {
            Edges::Dead | Edges::Torus => ([0, 0], [false; 2]),
            Edges::ShiftedTorus { pair: EdgePair::TopAndBottom, shift } => {
                ([down * i64::from(shift), 0], [false; 2])
            }
            Edges::ShiftedTorus { pair: EdgePair::LeftAndRight, shift } => {
                ([0, across * i64::from(shift)], [false; 2])
            }
            Edges::Klein { twisted: EdgePair::TopAndBottom, shifted } => {
                ([i64::from(shifted && is_odd_down), 0], [is_odd_down, false])
            }
            Edges::Klein { twisted: EdgePair::LeftAndRight, shifted } => {
                ([0, i64::from(shifted && is_odd_across)], [false, is_odd_across])
            }
            Edges::CrossSurface => ([0, 0], [is_odd_down, is_odd_across]),
            Edges::Sphere => ([0, 0], [is_odd_across, is_odd_down]),
        };
        let rect = whole
            .moved(Point::new(across * whole.right() - shift[0], down * whole.bottom() - shift[1]));
        Self {
            rect,
            mirrors_x,
            mirrors_y,
            transposes: grid.edges == Edges::Sphere && is_odd_across != is_odd_down,
        }
    }

    /// The rectangle of the grid that appears in `part` of this image.
    pub fn source_of(&self, part: Rect) -> Rect {
        let x =
            if self.mirrors_x { self.rect.right() - part.right() } else { part.x - self.rect.x };
        let y =
            if self.mirrors_y { self.rect.bottom() - part.bottom() } else { part.y - self.rect.y };
        if self.transposes {
            Rect::new(y, x, part.height, part.width)
        } else {
            Rect { x, y, ..part }
        }
    }

    /// Turns cells of the grid the way that they appear in this image.
    pub fn transform(&self, source: Bitmap) -> Bitmap {
        let turned = if self.transposes { source.transposed() } else { source };
        let mirrored = if self.mirrors_x { turned.flipped_left_right() } else { turned };
        if self.mirrors_y { mirrored.flipped_top_bottom() } else { mirrored }
    }
}
