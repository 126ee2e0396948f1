//! How a universe is cut into tiles.

use std::ops::RangeInclusive;

use super::store::Shape;
use crate::life::{Point, Rect, Topology, Universe};

/// A tile's column and row. Sorting puts tiles in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TileKey {
    pub row: i64,
    pub column: i64,
}

/// The cuts along one direction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    tile: i64,
    ends: Option<Extremes>,
}

#[derive(Clone, Copy, Debug)]
struct Extremes {
    length: i64,
    last_tile: i64,
    last_start: i64,
    wraps: bool,
}

impl Axis {
    /// The last tile takes `least` cells from the one before if it would be shorter than that, so
    /// that nothing can cross a whole tile unseen by a survey.
    fn finite(length: u32, tile: u32, least: u32, wraps: bool) -> Self {
        let [length, tile, least] = [length, tile, least].map(i64::from);
        let last_tile = (length - 1) / tile;
        let borrowed = if last_tile > 0 && length - last_tile * tile < least { least } else { 0 };
        Self {
            tile,
            ends: Some(Extremes {
                length,
                last_tile,
                last_start: last_tile * tile - borrowed,
                wraps,
            }),
        }
    }

    fn start(&self, index: i64) -> i64 {
        match self.ends {
            Some(ends) if index == ends.last_tile => ends.last_start,
            Some(ends) if index > ends.last_tile => ends.length,
            _ => index * self.tile,
        }
    }

    pub fn length(&self, index: i64) -> u32 {
        (self.start(index + 1) - self.start(index)) as u32
    }

    pub fn index_of(&self, coordinate: i64) -> i64 {
        match self.ends {
            Some(ends) if coordinate >= ends.last_start => ends.last_tile,
            _ => coordinate.div_euclid(self.tile),
        }
    }

    /// The tile before, this one and the tile after. `None` lies beyond a dead edge.
    pub fn around(&self, index: i64) -> [Option<i64>; 3] {
        let Some(Extremes { last_tile, wraps, .. }) = self.ends else {
            return [Some(index - 1), Some(index), Some(index + 1)];
        };
        let before = if index > 0 { Some(index - 1) } else { wraps.then_some(last_tile) };
        let after = if index < last_tile { Some(index + 1) } else { wraps.then_some(0) };
        [before, Some(index), after]
    }
}

pub(super) struct Space {
    pub shape: Shape,
    pub columns: Axis,
    pub rows: Axis,
    pub universe: Universe,
}

/// The tiles under a rectangle.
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

impl Space {
    pub fn new(universe: Universe, shape: Shape) -> Self {
        let (whole, wraps) = (universe.rect(), universe.topology() == Topology::Torus);
        let axis = |length: u64, tile: u32, least: u32| match length.try_into() {
            Ok(length) => Axis::finite(length, tile, least, wraps),
            Err(_) => Axis { tile: tile.into(), ends: None },
        };
        // Tiles begin at even coordinates, so a grid of triangles looks the same from each.
        let (columns, rows) = (
            axis(whole.width, shape.width, shape.margin()),
            axis(whole.height, shape.height, shape.reach_in_cells().next_multiple_of(2)),
        );
        Self { shape, columns, rows, universe }
    }

    /// The shortest way around the universe, if it has one.
    pub fn shortest_loop(&self) -> u32 {
        self.universe
            .least_breadth()
            .filter(|_| self.universe.topology() == Topology::Torus)
            .unwrap_or(u32::MAX)
    }

    /// All of a finite universe.
    pub fn whole(&self) -> Option<Rect> {
        self.universe.grid_rect()
    }

    pub fn rect(&self, key: TileKey) -> Rect {
        let (width, height) = (self.columns.length(key.column), self.rows.length(key.row));
        Rect::new(
            self.columns.start(key.column),
            self.rows.start(key.row),
            width.into(),
            height.into(),
        )
    }

    pub fn key_of(&self, cell: Point) -> TileKey {
        TileKey { row: self.rows.index_of(cell.y), column: self.columns.index_of(cell.x) }
    }

    pub fn under(&self, rect: Rect) -> TileRange {
        let (first, last) = (
            self.key_of(rect.corner()),
            self.key_of(Point::new(rect.right() - 1, rect.bottom() - 1)),
        );
        TileRange { rows: first.row..=last.row, columns: first.column..=last.column }
    }
}
