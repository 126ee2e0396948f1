//! A cell's coordinates. This is outside `life/` because errors, which `life/` uses, can name a
//! cell.

use std::fmt;

/// A cell's coordinates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// The limit on the magnitude of a coordinate at which a cell may be placed. It leaves room for
    /// patterns to travel, and for any two coordinates to be subtracted without overflow.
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

    /// A sort key for reading order: top to bottom, and left to right within a row.
    pub(crate) const fn reading_order(self) -> [i64; 2] {
        [self.y, self.x]
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}
