//! What lies beyond the edges of a twisted grid: images of the grid itself, which are shifted,
//! mirrored or transposed according to how its edges are joined.

use crate::engine::RectCopy;
use crate::life::{EdgePair, Edges, FiniteGrid, Point};

/// Every image that can touch the grid, and the grid itself, in a tiling of the plane by copies of
/// it. A shift can bring one from two places away. They must agree with `FiniteGrid::resolve`, which
/// does the same for single cells.
pub(super) fn around(grid: FiniteGrid) -> impl Iterator<Item = RectCopy> {
    (-2..=2).flat_map(move |down| (-2..=2).map(move |across| image(grid, across, down)))
}

/// The image that is `across` grids to the right and `down` grids below.
fn image(grid: FiniteGrid, across: i64, down: i64) -> RectCopy {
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
    let corner = Point::new(across * whole.right() - shift[0], down * whole.bottom() - shift[1]);
    let transposes = grid.edges == Edges::Sphere && is_odd_across != is_odd_down;
    RectCopy { source: whole, place: whole.moved(corner), transposes, mirrors_x, mirrors_y }
}
