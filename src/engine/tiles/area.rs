//! The bands that a round computes.

use super::space::{Space, TileKey};
use super::store::rows_of;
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

pub(super) fn all_bands(space: &Space, whole: Rect) -> Vec<Awake> {
    let bands = |key: TileKey| space.shape.bands_of(0..space.rows.length(key.row));
    space.under(whole).keys().map(|key| Awake { key, bands: bands(key) }).collect()
}
