//! The eight ways to rotate and reflect a pattern.

use crate::life::Point;
use crate::life::rule::{Block, BlockTable};

#[derive(Clone, Copy)]
pub(crate) struct Orientation {
    swaps_axes: bool,
    x_sign: i64,
    y_sign: i64,
}

impl Orientation {
    /// The first is the identity.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(|bits| Self {
            swaps_axes: bits & 4 != 0,
            x_sign: 1 - (bits & 2),
            y_sign: 1 - 2 * (bits & 1),
        })
    }

    /// The orientations that are symmetries of the rule. An isotropic rule has all eight.
    pub fn symmetries_of(table: &BlockTable) -> Vec<Self> {
        let is_kept = |orientation: &Self| {
            (0..512).all(|block| table.lives(orientation.of_block(block)) == table.lives(block))
        };
        Self::all().filter(is_kept).collect()
    }

    /// Rotates or reflects a point about the origin.
    pub fn of(self, Point { x, y }: Point) -> Point {
        let (x, y) = if self.swaps_axes { (y, x) } else { (x, y) };
        Point::new(x * self.x_sign, y * self.y_sign)
    }

    /// Rotates or reflects a 3×3 block about its middle.
    pub fn of_block(self, block: Block) -> Block {
        let moved = |bit: i64| {
            let Point { x, y } = self.of(Point::new(bit % 3 - 1, bit / 3 - 1));
            (block >> bit & 1) << (3 * y + x + 4)
        };
        (0..9).map(moved).sum()
    }
}
