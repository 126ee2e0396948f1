//! Converts between [`Cells`] and the packed rows that a store reads and writes.
//!
//! A packed row spans its tile's full width, even if the piece is narrower. For each *brick* (32
//! cells side by side) it has one word for each bit plane, that is, for each bit of the cells'
//! states.

use super::store::{Piece, Shape};
use crate::life::{BRICK, Cells, Span};

/// Unpacks `words`, which hold the rows of each piece in turn. The pieces must be in reading order.
/// Bits outside the pieces are cleared in `words`.
pub(in crate::engine) fn to_cells(shape: &Shape, pieces: &[Piece], mut words: &mut [u32]) -> Cells {
    let length = shape.row_words();
    let mut cells = Cells::default();
    // `Cells` must be built in reading order, so tiles that lie side by side take turns, row by
    // row.
    for tile_row in pieces.chunk_by(|a, b| a.origin.y == b.origin.y) {
        let mut sources = Vec::with_capacity(tile_row.len());
        for piece in tile_row {
            let rows = words.split_off_mut(..piece.rows.len() * length).unwrap_or_default();
            if !piece.has_whole_rows(shape) {
                for (word, mask) in rows.iter_mut().zip(piece.masks(shape).iter().cycle()) {
                    *word &= mask;
                }
            }
            sources.push((piece, &*rows));
        }
        let top = tile_row.iter().map(|piece| piece.rows.start).min().unwrap_or(0);
        let bottom = tile_row.iter().map(|piece| piece.rows.end).max().unwrap_or(0);
        for y in top..bottom {
            for (piece, rows) in sources.iter().filter(|(piece, _)| piece.rows.contains(&y)) {
                let row = &rows[(y - piece.rows.start) as usize * length..][..length];
                let span = Span {
                    y: piece.origin.y + i64::from(y),
                    column: piece.origin.x / BRICK,
                    words: row,
                };
                cells.push_span(span, shape.bit_planes);
            }
        }
    }
    cells
}

/// Packs `cells` as the rows of each piece in turn.
pub(super) fn from_cells(shape: &Shape, pieces: &[Piece], cells: &Cells) -> Vec<u32> {
    let length = shape.row_words();
    let mut words = Vec::new();
    for piece in pieces {
        let (start, rect) = (words.len(), piece.rect());
        words.resize(start + piece.rows.len() * length, 0);
        for span in cells.spans_in(rect) {
            let row = start + (span.y - rect.y) as usize * length;
            let first = row + (span.column - piece.origin.x / BRICK) as usize * shape.bit_planes;
            span.copy_to(&mut words[first..], cells.depth(), shape.bit_planes);
        }
    }
    words
}
