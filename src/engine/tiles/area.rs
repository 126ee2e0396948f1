//! The bands that a round computes.

use std::ops::Range;

use super::space::{Space, TileKey};
use super::store::{Shape, rows_of};
use crate::life::Rect;

/// Some bands of one tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Awake {
    pub key: TileKey,
    pub bands: u32,
}

impl Awake {
    pub fn rows(self, space: &Space) -> u32 {
        let height = space.rows.length(self.key.row);
        rows_of(self.bands, space.shape.band, height).map(|rows| rows.end - rows.start).sum()
    }

    pub fn cells(self, space: &Space) -> u64 {
        u64::from(self.rows(space)) * u64::from(space.columns.length(self.key.column))
    }
}

#[derive(PartialEq, Eq)]
pub(super) struct Area {
    /// The board's edition, at which all these tiles existed.
    pub edition: u64,
    pub cells: u64,
    /// Whether it is all of a finite grid.
    pub is_everything: bool,
    /// In reading order.
    pub tiles: Vec<Awake>,
}

impl Area {
    /// The bands that are in only one of the two.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = Awake> {
        self.without(other).chain(other.without(self))
    }

    fn without(&self, other: &Self) -> impl Iterator<Item = Awake> {
        let rest = |&Awake { key, bands }: &Awake| {
            let found = other.tiles.binary_search_by_key(&key, |tile| tile.key);
            Awake { key, bands: bands & !found.map_or(0, |index| other.tiles[index].bands) }
        };
        self.tiles.iter().map(rest).filter(|rest| rest.bands != 0)
    }
}

/// The bands within `reach` rows of these, in their tile and in those above and below it.
pub(super) fn within_reach(
    space: &Space,
    Awake { key, bands }: Awake,
    reach: u32,
) -> impl Iterator<Item = Awake> {
    let Space { shape, rows, .. } = space;
    let (height, [north, level, south]) = (rows.length(key.row), rows.around(key.row));
    // Each neighbour, with where this tile's top lies when counted from its own.
    let north = north.map(|row| (row, i64::from(rows.length(row))));
    let others = [north, level.map(|row| (row, 0)), south.map(|row| (row, -i64::from(height)))];
    let near = move |(row, top)| {
        let bands =
            bands_near(shape, rows_of(bands, shape.band, height), top, reach, rows.length(row));
        Awake { key: TileKey { row, ..key }, bands }
    };
    others.into_iter().flatten().map(near).filter(|near| near.bands != 0)
}

/// The bands of a tile of this `height` within `reach` of some rows, which count from its row `top`.
fn bands_near(
    shape: &Shape,
    stretches: impl Iterator<Item = Range<u32>>,
    top: i64,
    reach: u32,
    height: u32,
) -> u32 {
    let within = |y: i64| (top + y).clamp(0, height.into()) as u32;
    let mut bands = 0;
    for stretch in stretches {
        let first = within(i64::from(stretch.start) - i64::from(reach));
        bands |= shape.bands_of(first..within((stretch.end + reach).into()));
    }
    bands
}

pub(super) fn all_bands(space: &Space, whole: Rect) -> Vec<Awake> {
    let bands = |key: TileKey| space.shape.bands_of(0..space.rows.length(key.row));
    space.under(whole).keys().map(|key| Awake { key, bands: bands(key) }).collect()
}
