//! A cell's place. It lies below `life/` because an error can name a cell.

use std::fmt;

/// A cell's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// Cells may be placed less than this far from the origin. It leaves room to travel, and to
    /// subtract any two coordinates, without overflow.
    pub const LIMIT: i64 = 1 << 60;

    /// The cell in column `x` and row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub(crate) const fn plus(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }

    pub(crate) const fn minus(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }

    pub(crate) const fn negated(self) -> Self {
        Self::new(-self.x, -self.y)
    }

    /// Sorts points into reading order.
    pub(crate) const fn reading_order(self) -> [i64; 2] {
        [self.y, self.x]
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}
