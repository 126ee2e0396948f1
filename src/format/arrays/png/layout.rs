//! The metadata in lifewarp's own PNGs, which lets them be read back as the exact cells they show.

use serde::{Deserialize, Serialize};

/// Where the cells lie in an indexed-colour picture, and what its palette indices mean. It is
/// stored as JSON in a text chunk.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CellLayout {
    /// The number of columns and rows, starting at the top-left corner. A label may lie beyond
    /// them.
    pub cells: [u32; 2],
    pub pixels_per_cell: u32,
    /// Palette indices from this one up are live cells. If it is `None`, each index is a cell's
    /// state.
    pub first_live_index: Option<u8>,
    /// The picture's [`Self::checksum`] when it was drawn. An image editor may keep the text chunk
    /// while changing the size or the palette, and the checksum reveals that.
    pub checksum: u32,
}

impl CellLayout {
    /// The text chunk's keyword.
    pub const KEYWORD: &str = "lifewarp cells";

    pub fn checksum([width, height]: [u32; 2], palette: &[u8]) -> u32 {
        crc32fast::hash(&[&width.to_le_bytes(), &height.to_le_bytes(), palette].concat())
    }

    /// The layout stored in a picture, if there is one and it still matches the picture.
    pub(super) fn of(info: &png::Info<'_>) -> Option<Self> {
        let chunk =
            info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == Self::KEYWORD)?;
        let layout: Self = serde_json::from_str(&chunk.text).ok()?;
        let size = [info.width, info.height];
        let fits = |(cells, pixels): (u32, u32)| {
            (1..=pixels).contains(&cells.saturating_mul(layout.pixels_per_cell))
        };
        let is_valid = (info.color_type, info.bit_depth)
            == (png::ColorType::Indexed, png::BitDepth::Eight)
            && layout.checksum == Self::checksum(size, info.palette.as_deref()?)
            && layout.cells.into_iter().zip(size).all(fits);
        is_valid.then_some(layout)
    }

    pub(super) fn state_of(self, index: u8) -> u8 {
        self.first_live_index.map_or(index, |first| u8::from(index >= first))
    }
}
