//! The space that cells occupy: the infinite plane, or a grid with edges.
//!
//! A [`Universe`] is a [`FiniteGrid`], a [`Channel`] that is infinite in one direction, or the
//! plane. [`Edges`] says exactly how a finite grid's edges are joined, and [`Topology`] is the
//! public summary of that. [`Universe::resolve`] defines what a cell sees across an edge.
//!
//! A finite grid's top-left cell is (0, 0) here, whereas Golly and pattern files put (0, 0) in the
//! middle. [`Universe::golly_origin`] is the offset between the two.

mod suffix;

use std::fmt;
use std::str::FromStr;

use super::{Point, Rect, Size};
use crate::error::{Error, Result, quoted};

/// The kind of a [`Universe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Opposite edges are joined, perhaps with a shift.
    Torus,
    /// Cells beyond the edges are always dead.
    Bounded,
    /// There are no edges.
    Infinite,
    /// Opposite edges are joined, one pair with a twist.
    Klein,
    /// Opposite edges are joined, both pairs with a twist.
    CrossSurface,
    /// The top edge is joined to the left, and the right to the bottom.
    Sphere,
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Torus => "torus",
            Self::Bounded => "bounded",
            Self::Infinite => "infinite",
            Self::Klein => "klein",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
        })
    }
}

impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Torus, Self::Bounded, Self::Infinite, Self::Klein, Self::CrossSurface, Self::Sphere]
            .into_iter()
            .find(|topology| topology.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::input(format!(
                "{} is no topology: choose torus, bounded, infinite, klein, cross-surface or sphere",
                quoted(text)
            )))
    }
}

/// One pair of opposite edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EdgePair {
    TopAndBottom,
    LeftAndRight,
}

/// How a finite grid's edges are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edges {
    Dead,
    Torus,
    ShiftedTorus { pair: EdgePair, shift: i32 },
    Klein { twisted: EdgePair, shifted: bool },
    CrossSurface,
    Sphere,
}

/// A grid that is finite in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FiniteGrid {
    pub size: Size,
    pub edges: Edges,
}

impl FiniteGrid {
    /// Maps a position to the grid cell that appears there, following the joined edges. Returns
    /// `None` beyond a dead edge.
    ///
    /// On a plain torus `cell` may be anywhere. The other joins are defined only for one cell
    /// beyond the edge. `resolve` in `shaders/step/cell.wgsl` must agree with this function.
    pub fn resolve(self, cell: Point) -> Option<Point> {
        let (width, height) = (i64::from(self.size.width), i64::from(self.size.height));
        let Point { x, y } = cell;
        // Each is -1 before the grid, 0 within it and 1 after it.
        let (across, down) = (x.div_euclid(width), y.div_euclid(height));
        if across == 0 && down == 0 {
            return Some(cell);
        }
        let own_corner = Point::new(x.clamp(0, width - 1), y.clamp(0, height - 1));
        let seen = match self.edges {
            Edges::Dead => return None,
            Edges::Torus => cell,
            Edges::ShiftedTorus { pair: EdgePair::TopAndBottom, shift } => {
                Point::new(x + down * i64::from(shift), y)
            }
            Edges::ShiftedTorus { pair: EdgePair::LeftAndRight, shift } => {
                Point::new(x, y + across * i64::from(shift))
            }
            Edges::Klein { twisted: EdgePair::TopAndBottom, shifted } if down != 0 => {
                Point::new(-1 - x - i64::from(shifted), y)
            }
            Edges::Klein { twisted: EdgePair::LeftAndRight, shifted } if across != 0 => {
                Point::new(x, -1 - y - i64::from(shifted))
            }
            Edges::Klein { .. } => cell,
            Edges::CrossSurface | Edges::Sphere if across != 0 && down != 0 => own_corner,
            Edges::CrossSurface if down != 0 => Point::new(-1 - x, y),
            Edges::CrossSurface => Point::new(x, -1 - y),
            Edges::Sphere => Point::new(own_corner.y, own_corner.x),
        };
        Some(Point::new(seen.x.rem_euclid(width), seen.y.rem_euclid(height)))
    }
}

/// A grid that is infinite in one direction, such as Golly's `T0,20`. It has one pair of edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Channel {
    pub edges: EdgePair,
    /// The number of cells between the two edges.
    pub breadth: u32,
    /// Whether the edges are joined.
    pub wraps: bool,
}

impl Channel {
    /// An offset of `cells` cells, in the direction from the top or left edge to the opposite one.
    pub fn across(self, cells: i64) -> Point {
        match self.edges {
            EdgePair::TopAndBottom => Point::new(0, cells),
            EdgePair::LeftAndRight => Point::new(cells, 0),
        }
    }

    /// The cell on the top or left edge that is nearest to `cell`.
    pub fn edge_beside(self, cell: Point) -> Point {
        match self.edges {
            EdgePair::TopAndBottom => Point::new(cell.x, 0),
            EdgePair::LeftAndRight => Point::new(0, cell.y),
        }
    }

    fn rect(self) -> Rect {
        let breadth = self.breadth.into();
        match self.edges {
            EdgePair::TopAndBottom => Rect { y: 0, height: breadth, ..Rect::EVERYWHERE },
            EdgePair::LeftAndRight => Rect { x: 0, width: breadth, ..Rect::EVERYWHERE },
        }
    }
}

/// A topology with its size. It prints and parses as Golly's grid suffix, such as `T30+5,20`.
///
/// The default is the infinite plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Universe {
    /// At most one of `finite` and `channel` is set. The infinite plane has neither.
    pub(crate) finite: Option<FiniteGrid>,
    pub(crate) channel: Option<Channel>,
}

impl Universe {
    /// The infinite plane.
    pub const INFINITE: Self = Self { finite: None, channel: None };

    /// A universe of this kind. The infinite plane ignores `size`, a sphere must be square, and a
    /// Klein bottle has its top and bottom edges twisted.
    pub fn new(topology: Topology, size: Size) -> Result<Self> {
        let edges = match topology {
            Topology::Infinite => return Ok(Self::INFINITE),
            Topology::Torus => Edges::Torus,
            Topology::Bounded => Edges::Dead,
            Topology::Klein => Edges::Klein { twisted: EdgePair::TopAndBottom, shifted: false },
            Topology::CrossSurface => Edges::CrossSurface,
            Topology::Sphere => Edges::Sphere,
        };
        Self::joined(size, edges)
    }

    /// A finite grid with these edges. A shift is normalised as in Golly, so that equivalent grids
    /// compare equal.
    pub(crate) fn joined(size: Size, edges: Edges) -> Result<Self> {
        let length = |pair| match pair {
            EdgePair::TopAndBottom => size.width as i32,
            EdgePair::LeftAndRight => size.height as i32,
        };
        let edges = match edges {
            Edges::Sphere if size.width != size.height => {
                return Err(Error::input(format!(
                    "a sphere must be square, but its size is {size}"
                )));
            }
            Edges::ShiftedTorus { pair, shift } => match shift % length(pair) {
                0 => Edges::Torus,
                shift => Edges::ShiftedTorus { pair, shift },
            },
            // Along an edge of odd length, a shift only renumbers the cells, so it is dropped.
            Edges::Klein { twisted, shifted } => {
                Edges::Klein { twisted, shifted: shifted && length(twisted) % 2 == 0 }
            }
            other => other,
        };
        Ok(Self { finite: Some(FiniteGrid { size, edges }), channel: None })
    }

    /// The kind of universe.
    pub fn topology(self) -> Topology {
        match self.finite.map(|grid| grid.edges) {
            None => match self.channel {
                None => Topology::Infinite,
                Some(Channel { wraps: true, .. }) => Topology::Torus,
                Some(_) => Topology::Bounded,
            },
            Some(Edges::Dead) => Topology::Bounded,
            Some(Edges::Torus | Edges::ShiftedTorus { .. }) => Topology::Torus,
            Some(Edges::Klein { .. }) => Topology::Klein,
            Some(Edges::CrossSurface) => Topology::CrossSurface,
            Some(Edges::Sphere) => Topology::Sphere,
        }
    }

    /// The size, or `None` if the universe is infinite in either direction.
    pub fn size(self) -> Option<Size> {
        self.finite.map(|grid| grid.size)
    }

    /// The rectangle that covers every cell of the universe.
    pub fn rect(self) -> Rect {
        self.grid_rect().or(self.channel.map(Channel::rect)).unwrap_or(Rect::EVERYWHERE)
    }

    /// `None` for the infinite plane, which a file need not name, and otherwise this universe.
    pub(crate) fn unless_plane(self) -> Option<Self> {
        (self != Self::INFINITE).then_some(self)
    }

    /// Maps a position to the cell that appears there, following any joined edges. Returns `None`
    /// beyond a dead edge.
    pub(crate) fn resolve(self, cell: Point) -> Option<Point> {
        let Some(channel) = self.channel else {
            return self.finite.map_or(Some(cell), |grid| grid.resolve(cell));
        };
        let edge = channel.edge_beside(cell);
        let Point { x, y } = cell.minus(edge);
        let seen = edge.plus(channel.across((x + y).rem_euclid(channel.breadth.into())));
        (channel.wraps || seen == cell).then_some(seen)
    }

    /// The smallest distance between two opposite edges, or `None` on the plane.
    pub(crate) fn min_side(self) -> Option<u32> {
        match self.size() {
            Some(size) => Some(size.width.min(size.height)),
            None => self.channel.map(|channel| channel.breadth),
        }
    }

    /// The rectangle of a finite grid, or `None` if the universe is infinite in either direction.
    pub(crate) fn grid_rect(self) -> Option<Rect> {
        self.size().map(Size::rect)
    }

    /// Whether the edges are joined with a shift or a twist.
    pub(crate) fn is_twisted(self) -> bool {
        self.finite.is_some_and(|grid| !matches!(grid.edges, Edges::Dead | Edges::Torus))
    }

    /// The cell that Golly and pattern files call (0, 0).
    pub(crate) fn golly_origin(self) -> Point {
        self.rect().middle()
    }

    /// A description for messages, such as `30x20 torus`.
    pub(crate) fn describe(self) -> String {
        match (self.size(), self.topology()) {
            (None, Topology::Infinite) => "infinite plane".into(),
            (None, Topology::Torus) => format!("endless tube ({self})"),
            (None, _) => format!("endless band ({self})"),
            (Some(size), Topology::Bounded) => format!("{size} bounded grid"),
            (Some(size), Topology::Klein) => format!("{size} Klein bottle ({self})"),
            (Some(size), Topology::Torus) if self.is_twisted() => {
                format!("{size} shifted torus ({self})")
            }
            (Some(size), topology) => format!("{size} {topology}"),
        }
    }
}
