//! The note in lifewarp's own PNGs that lets them be read as the cells that they show.

use serde::{Deserialize, Serialize};

/// Where the cells lie in a picture with a palette, and what its indices mean. It is stored as JSON
/// in a text chunk.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CellLayout {
    /// Columns and rows, from the top-left corner. A label may lie beyond them.
    pub cells: [u32; 2],
    pub pixels_per_cell: u32,
    /// Indices from this one up are live cells. Without it, an index is a cell's state.
    pub first_live_index: Option<u8>,
    /// The picture's [`Self::checksum`] when it was drawn. An editor may keep the note in a picture
    /// that it has resized or given another palette, and the note is then untrue.
    pub checksum: u32,
}

impl CellLayout {
    /// The text chunk's keyword.
    pub const KEYWORD: &str = "lifewarp cells";

    pub fn checksum([width, height]: [u32; 2], palette: &[u8]) -> u32 {
        crc32fast::hash(&[&width.to_le_bytes(), &height.to_le_bytes(), palette].concat())
    }

    /// The picture's note, if it has one that is still true.
    pub(super) fn of(info: &png::Info<'_>) -> Option<Self> {
        let chunk =
            info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == Self::KEYWORD)?;
        let layout: Self = serde_json::from_str(&chunk.text).ok()?;
        let size = [info.width, info.height];
        let fits = |(cells, pixels): (u32, u32)| {
            (1..=pixels).contains(&cells.saturating_mul(layout.pixels_per_cell))
        };
        let is_true = (info.color_type, info.bit_depth)
            == (png::ColorType::Indexed, png::BitDepth::Eight)
            && layout.checksum == Self::checksum(size, info.palette.as_deref()?)
            && layout.cells.into_iter().zip(size).all(fits);
        is_true.then_some(layout)
    }

    pub(super) fn state_of(self, index: u8) -> u8 {
        self.first_live_index.map_or(index, |first| u8::from(index >= first))
    }
}
