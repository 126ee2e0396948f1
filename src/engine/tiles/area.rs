//! Sets of bands: the ones that a round computes, and the ones that a change can reach.
//!
//! A band is a few consecutive rows of a tile. A tile has at most 32, so a set of them is a `u32`.

use std::ops::Range;

use super::store::{Shape, rows_of};
use super::tiling::{TileKey, Tiling};
use crate::life::Rect;

/// A set of bands in one tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TileBands {
    pub key: TileKey,
    /// Bit 0 is the top band.
    pub bands: u32,
}

impl TileBands {
    /// The number of rows in these bands.
    pub fn rows(self, tiling: &Tiling) -> u32 {
        let height = tiling.rows.length(self.key.row);
        rows_of(self.bands, tiling.shape.band, height).map(|rows| rows.end - rows.start).sum()
    }

    /// The number of cells in these bands.
    pub fn cells(self, tiling: &Tiling) -> u64 {
        u64::from(self.rows(tiling)) * u64::from(tiling.columns.length(self.key.column))
    }
}

/// All the bands that one round computes.
#[derive(PartialEq, Eq)]
pub(super) struct Area {
    /// The tile map's version when the area was made. While that is current, the same tiles exist.
    pub version: u64,
    pub cells: u64,
    /// Whether this is every band of a finite grid, as in a dense phase.
    pub is_whole_grid: bool,
    /// Sorted by key, which is reading order.
    pub tiles: Vec<TileBands>,
}

impl Area {
    /// The bands that are in exactly one of the two areas.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = TileBands> {
        self.without(other).chain(other.without(self))
    }

    fn without(&self, other: &Self) -> impl Iterator<Item = TileBands> {
        let rest = |&TileBands { key, bands }: &TileBands| {
            let found = other.tiles.binary_search_by_key(&key, |tile| tile.key);
            let others = found.map_or(0, |index| other.tiles[index].bands);
            TileBands { key, bands: bands & !others }
        };
        self.tiles.iter().map(rest).filter(|rest| rest.bands != 0)
    }
}

/// The bands within `reach` rows of the given ones, in their own tile and those above and below.
pub(super) fn within_reach(
    tiling: &Tiling,
    TileBands { key, bands }: TileBands,
    reach: u32,
) -> impl Iterator<Item = TileBands> {
    let Tiling { shape, rows, .. } = tiling;
    let (height, [north, same, south]) = (rows.length(key.row), rows.around(key.row));
    // Pair each of the three tiles with the y of this tile's top row, relative to that tile's top.
    let north = north.map(|row| (row, i64::from(rows.length(row))));
    let others = [north, same.map(|row| (row, 0)), south.map(|row| (row, -i64::from(height)))];
    let near = move |(row, top)| {
        let bands =
            bands_near(shape, rows_of(bands, shape.band, height), top, reach, rows.length(row));
        TileBands { key: TileKey { row, ..key }, bands }
    };
    others.into_iter().flatten().map(near).filter(|near| near.bands != 0)
}

/// The bands, in a tile of `height` rows, that are within `reach` of `ranges` moved down by `top`.
fn bands_near(
    shape: &Shape,
    ranges: impl Iterator<Item = Range<u32>>,
    top: i64,
    reach: u32,
    height: u32,
) -> u32 {
    let within = |y: i64| (top + y).clamp(0, height.into()) as u32;
    let mut bands = 0;
    for range in ranges {
        let first = within(i64::from(range.start) - i64::from(reach));
        bands |= shape.bands_of(first..within((range.end + reach).into()));
    }
    bands
}

/// Every band of every tile of the finite grid `whole`.
pub(super) fn all_bands(tiling: &Tiling, whole: Rect) -> Vec<TileBands> {
    let bands = |key: TileKey| tiling.shape.bands_of(0..tiling.rows.length(key.row));
    tiling.under(whole).keys().map(|key| TileBands { key, bands: bands(key) }).collect()
}
