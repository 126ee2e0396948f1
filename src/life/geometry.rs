//! [`Size`] and [`Rect`], and the parsing and checking of a [`Point`]. x runs right and y runs
//! down.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::BRICK;
use crate::error::{Error, Result, quoted};
use crate::numbers::parse_count;
use crate::point::Point;

impl Point {
    /// Returns the point, or an error if a coordinate reaches [`Point::LIMIT`].
    pub(crate) fn checked(self) -> Result<Self> {
        if self.x.unsigned_abs().max(self.y.unsigned_abs()) >= Self::LIMIT as u64 {
            return Err(Error::input(format!(
                "{self} is too far out: a coordinate must lie within ±2^60"
            )));
        }
        Ok(self)
    }
}

impl FromStr for Point {
    type Err = Error;

    /// Reads `X,Y`.
    fn from_str(text: &str) -> Result<Self> {
        let parse =
            |(x, y): (&str, &str)| Some(Self::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
        let refusal = || format!("{} is no position: write X,Y, as in 10,-20", quoted(text));
        text.split_once(',').and_then(parse).ok_or_else(|| Error::input(refusal()))?.checked()
    }
}

/// The size of a finite grid or a soup: at least 1×1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// The maximum width or height. Golly has the same limit, so it can open any grid saved here.
    pub const LONGEST_SIDE: u32 = 2_000_000_000;

    /// `width` columns by `height` rows. A side of zero or above [`Self::LONGEST_SIDE`] is an error.
    pub fn new(width: u64, height: u64) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::input(format!(
                "a size of {width}x{height} has no cells: the smallest is 1x1"
            )));
        }
        if width.max(height) > u64::from(Self::LONGEST_SIDE) {
            return Err(Error::input(format!(
                "a size of {width}x{height} is too large: a side is at most {}; the infinite plane has no such limit",
                Self::LONGEST_SIDE
            )));
        }
        Ok(Self { width: width as u32, height: height as u32 })
    }

    /// The side of the largest square for which `fits` is true, found by binary search. If a square
    /// fits, every smaller one must fit too.
    pub(crate) fn largest_side(fits: impl Fn(Self) -> bool) -> u32 {
        let mut side = 0;
        for bit in (0..31).rev() {
            let longer = side | 1 << bit;
            if longer <= Self::LONGEST_SIDE && fits(Self { width: longer, height: longer }) {
                side = longer;
            }
        }
        side
    }

    /// The number of columns.
    pub const fn width(self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub const fn height(self) -> u32 {
        self.height
    }

    /// The number of cells.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The rectangle of this size whose top-left cell is (0, 0).
    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width as u64, self.height as u64)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    /// Reads `WxH`, or `N` for a square.
    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Self::new(width, height),
            _ => Err(Error::input(format!(
                "{} is no size: write WxH or N, as in 640x480 or 1024",
                quoted(text)
            ))),
        }
    }
}

/// A rectangle of cells.
// Checkpoints store one, so the fields must keep their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// A rectangle that covers every cell that a pattern can reach.
    pub const EVERYWHERE: Self = Self::new(-(1 << 61), -(1 << 61), 1 << 62, 1 << 62);

    /// The rectangle whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self { x, y, width, height }
    }

    /// The rectangle with these columns and rows. A reversed range counts as empty.
    pub(crate) fn spanning(columns: Range<i64>, rows: Range<i64>) -> Self {
        let length = |range: &Range<i64>| range.end.max(range.start).abs_diff(range.start);
        Self::new(columns.start, rows.start, length(&columns), length(&rows))
    }

    pub(crate) const fn cell(at: Point) -> Self {
        Self::new(at.x, at.y, 1, 1)
    }

    /// Returns the rectangle, or an error if a corner reaches [`Point::LIMIT`]. It must not be
    /// empty.
    pub(crate) fn checked(self) -> Result<Self> {
        self.corner().checked()?;
        Point::new(self.right() - 1, self.bottom() - 1).checked().map(|_| self)
    }

    /// The top-left cell.
    pub(crate) const fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The middle cell. Along an even side it is the later of the two middle ones, as in Golly.
    pub(crate) const fn middle(self) -> Point {
        Point::new(self.x + (self.width / 2) as i64, self.y + (self.height / 2) as i64)
    }

    /// The first column to the right of the rectangle.
    pub(crate) const fn right(self) -> i64 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row below the rectangle.
    pub(crate) const fn bottom(self) -> i64 {
        self.y.saturating_add_unsigned(self.height)
    }

    pub(crate) const fn columns(self) -> Range<i64> {
        self.x..self.right()
    }

    /// The brick columns that the rectangle overlaps.
    pub(crate) fn bricks(self) -> Range<i64> {
        self.x.div_euclid(BRICK)..self.right().saturating_add(BRICK - 1).div_euclid(BRICK)
    }

    pub(crate) const fn rows(self) -> Range<i64> {
        self.y..self.bottom()
    }

    /// The position of every cell, in reading order.
    pub(crate) fn points(self) -> impl Iterator<Item = Point> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Point::new(x, y)))
    }

    pub(crate) const fn area(self) -> u128 {
        self.width as u128 * self.height as u128
    }

    /// Whether `cell` lies inside.
    pub fn contains(self, cell: Point) -> bool {
        self.columns().contains(&cell.x) && self.rows().contains(&cell.y)
    }

    /// Whether `other` lies wholly inside this rectangle, and is not empty.
    pub(crate) fn covers(self, other: Self) -> bool {
        self.intersection(other) == Some(other)
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let columns = self.x.max(other.x)..self.right().min(other.right());
        let rows = self.y.max(other.y)..self.bottom().min(other.bottom());
        (!columns.is_empty() && !rows.is_empty()).then(|| Self::spanning(columns, rows))
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self::spanning(
            self.x.min(other.x)..self.right().max(other.right()),
            self.y.min(other.y)..self.bottom().max(other.bottom()),
        )
    }

    pub(crate) const fn moved(self, by: Point) -> Self {
        Self::new(self.x + by.x, self.y + by.y, self.width, self.height)
    }

    /// This rectangle with `margin` more cells on each of its four sides.
    pub(crate) const fn grown(self, margin: u64) -> Self {
        let by = margin as i64;
        Self::new(self.x - by, self.y - by, self.width + 2 * margin, self.height + 2 * margin)
    }

    /// Splits the rectangle wherever x is a multiple of `width` or y is a multiple of `height`. The
    /// pieces come in reading order.
    pub(crate) fn cut(self, width: u64, height: u64) -> impl Iterator<Item = Self> {
        let starts = |range: Range<i64>, step: u64| {
            every_nth(range.start - range.start.rem_euclid(step as i64)..range.end, step)
        };
        starts(self.rows(), height)
            .flat_map(move |y| {
                starts(self.columns(), width).map(move |x| Self::new(x, y, width, height))
            })
            .filter_map(move |part| part.intersection(self))
    }

    /// Splits the rectangle into horizontal bands of about `cells` cells each, from the top down.
    pub(crate) fn slabs(self, cells: u64) -> impl Iterator<Item = Self> {
        let step = (cells / self.width.max(BRICK as u64)).max(1);
        every_nth(self.rows(), step)
            .map(move |y| Self::new(self.x, y, self.width, step.min(self.bottom().abs_diff(y))))
    }
}

/// Like `range.step_by(step)`, but the step need not fit a `usize`, which may have only 32 bits.
fn every_nth(range: Range<i64>, step: u64) -> impl Iterator<Item = i64> {
    assert!(step > 0);
    std::iter::successors(Some(range.start), move |at| at.checked_add_unsigned(step))
        .take_while(move |&at| at < range.end)
}

impl FromStr for Rect {
    type Err = Error;

    /// Reads `X,Y,WIDTH,HEIGHT`.
    fn from_str(text: &str) -> Result<Self> {
        let number = |part: &str| {
            let (sign, digits) = part.strip_prefix('-').map_or((1, part), |digits| (-1, digits));
            Some(sign * i64::try_from(parse_count(digits).ok()?).ok()?)
        };
        let numbers: Option<Vec<i64>> =
            text.split([',', 'x']).map(|part| number(part.trim())).collect();
        match numbers.as_deref() {
            Some(&[x, y, width @ 1..=Point::LIMIT, height @ 1..=Point::LIMIT]) => {
                Point::new(x, y).checked()?;
                Ok(Self::new(x, y, width as u64, height as u64))
            }
            _ => Err(Error::input(format!(
                "{} is no region: write X,Y,WIDTH,HEIGHT, as in -20,0,64,48",
                quoted(text)
            ))),
        }
    }
}

#[test]
fn parts_may_be_larger_than_32_bits_can_count() {
    const SIDE: u64 = 1 << 32;
    let parts: Vec<Rect> = Rect::new(-3, 0, SIDE + 5, 1).cut(SIDE, SIDE).collect();
    let last = Rect::new(SIDE as i64, 0, 2, 1);
    assert_eq!(parts, [Rect::new(-3, 0, 3, 1), Rect::new(0, 0, SIDE, 1), last]);

    let slabs: Vec<Rect> = Rect::new(0, 0, 32, SIDE + 1).slabs(32 * SIDE).collect();
    assert_eq!(slabs, [Rect::new(0, 0, 32, SIDE), Rect::new(0, SIDE as i64, 32, 1)]);
}
