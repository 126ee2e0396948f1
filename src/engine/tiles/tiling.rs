//! The geometry of the tiles: where each lies, how large it is, and which are its neighbours.
//!
//! Tiles all have the same size, except that the last one or two along each axis of a finite grid
//! may be smaller.

use std::ops::RangeInclusive;

use super::store::Shape;
use crate::life::{BRICK, Point, Rect, Topology, Universe};

/// A tile's column and row. Sorting puts tiles in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TileKey {
    pub row: i64,
    pub column: i64,
}

/// How one axis is divided into tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// The length of a full tile.
    tile: i64,
    /// How far before coordinate 0 the tile with index 0 starts. It is 0 on a finite axis.
    overhang: i64,
    /// `None` if the axis is infinite.
    ends: Option<Ends>,
}

/// The extent of a finite axis, which starts at 0.
#[derive(Clone, Copy, Debug)]
struct Ends {
    length: i64,
    /// The index of the last tile.
    last_tile: i64,
    /// The coordinate at which the last tile starts.
    last_start: i64,
    wraps: bool,
}

impl Axis {
    /// If the last tile would be shorter than `min_tile`, it takes that many cells from the one
    /// before. Otherwise a change could cross the whole tile between two change scans.
    fn finite(length: u32, tile: u32, min_tile: u32, wraps: bool) -> Self {
        let [length, tile, min_tile] = [length, tile, min_tile].map(i64::from);
        let last_tile = (length - 1) / tile;
        let borrowed =
            if last_tile > 0 && length - last_tile * tile < min_tile { min_tile } else { 0 };
        let last_start = last_tile * tile - borrowed;
        Self { tile, overhang: 0, ends: Some(Ends { length, last_tile, last_start, wraps }) }
    }

    fn start(&self, index: i64) -> i64 {
        match self.ends {
            Some(ends) if index == ends.last_tile => ends.last_start,
            Some(ends) if index > ends.last_tile => ends.length,
            _ => index * self.tile - self.overhang,
        }
    }

    pub fn length(&self, index: i64) -> u32 {
        (self.start(index + 1) - self.start(index)) as u32
    }

    pub fn index_of(&self, coordinate: i64) -> i64 {
        match self.ends {
            Some(ends) if coordinate >= ends.last_start => ends.last_tile,
            _ => (coordinate + self.overhang).div_euclid(self.tile),
        }
    }

    /// The indices of the previous tile, this one and the next. `None` is beyond a bounded grid's
    /// edge.
    pub fn around(&self, index: i64) -> [Option<i64>; 3] {
        let Some(Ends { last_tile, wraps, .. }) = self.ends else {
            return [Some(index - 1), Some(index), Some(index + 1)];
        };
        let before = if index > 0 { Some(index - 1) } else { wraps.then_some(last_tile) };
        let after = if index < last_tile { Some(index + 1) } else { wraps.then_some(0) };
        [before, Some(index), after]
    }
}

/// A universe, divided into tiles of one [`Shape`].
pub(super) struct Tiling {
    pub shape: Shape,
    pub columns: Axis,
    pub rows: Axis,
    pub universe: Universe,
}

/// A rectangular block of tiles.
pub(super) struct TileRange {
    rows: RangeInclusive<i64>,
    columns: RangeInclusive<i64>,
}

impl TileRange {
    pub fn count(&self) -> u128 {
        let length =
            |range: &RangeInclusive<i64>| u128::from(range.end().abs_diff(*range.start())) + 1;
        length(&self.rows) * length(&self.columns)
    }

    pub fn keys(self) -> impl Iterator<Item = TileKey> {
        self.rows
            .flat_map(move |row| self.columns.clone().map(move |column| TileKey { row, column }))
    }
}

impl Tiling {
    pub fn new(universe: Universe, shape: Shape) -> Self {
        let (whole, wraps) = (universe.rect(), universe.topology() == Topology::Torus);
        // An infinite axis is one whose length does not fit in a `u32`.
        let axis = |length: u64, tile: u32, min_tile: u32| match length.try_into() {
            Ok(length) => Axis::finite(length, tile, min_tile, wraps),
            Err(_) => {
                // Most patterns start at the origin. Under a long range they would have their
                // halo computed four times if four tiles met there, so it lies in mid-tile.
                let overhang =
                    if shape.range > 1 { i64::from(tile) / 2 / BRICK * BRICK } else { 0 };
                Axis { tile: tile.into(), overhang, ends: None }
            }
        };
        // On a triangular grid, x + y decides which way a cell points. Tiles start at even
        // coordinates so that this is the same in every tile's own coordinates.
        let (columns, rows) = (
            axis(whole.width, shape.width, shape.margin()),
            axis(whole.height, shape.height, shape.reach_in_cells().next_multiple_of(2)),
        );
        Self { shape, columns, rows, universe }
    }

    /// The shortest way around a universe that wraps, in cells, or else `u32::MAX`.
    pub fn circumference(&self) -> u32 {
        match self.universe.min_side() {
            Some(breadth) if self.universe.topology() == Topology::Torus => breadth,
            _ => u32::MAX,
        }
    }

    /// The whole grid, or `None` if the universe is infinite.
    pub fn whole(&self) -> Option<Rect> {
        self.universe.grid_rect()
    }

    pub fn rect(&self, key: TileKey) -> Rect {
        let (width, height) = (self.columns.length(key.column), self.rows.length(key.row));
        let (x, y) = (self.columns.start(key.column), self.rows.start(key.row));
        Rect::new(x, y, width.into(), height.into())
    }

    pub fn key_of(&self, cell: Point) -> TileKey {
        TileKey { row: self.rows.index_of(cell.y), column: self.columns.index_of(cell.x) }
    }

    /// The tiles that `rect` overlaps, whether they exist or not.
    pub fn under(&self, rect: Rect) -> TileRange {
        let first = self.key_of(rect.corner());
        let last = self.key_of(Point::new(rect.right() - 1, rect.bottom() - 1));
        TileRange { rows: first.row..=last.row, columns: first.column..=last.column }
    }
}
