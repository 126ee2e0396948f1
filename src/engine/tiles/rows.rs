//! [`Cells`] as the rows of pieces, in which form they pass to and from a store.

use super::store::{Piece, Shape};
use crate::life::{BRICK, Cells, Span};

/// The cells of `pieces`, which are in reading order, given the whole rows of each in turn.
pub(in crate::engine) fn to_cells(shape: &Shape, pieces: &[Piece], mut words: &mut [u32]) -> Cells {
    let length = shape.row_words();
    let mut cells = Cells::default();
    // Cells are built in reading order, so the tiles of one level take turns, row by row.
    for level in pieces.chunk_by(|a, b| a.origin.y == b.origin.y) {
        let mut sources = Vec::with_capacity(level.len());
        for piece in level {
            let rows = words.split_off_mut(..piece.rows.len() * length).unwrap_or_default();
            if !piece.has_whole_rows(shape) {
                for (word, mask) in rows.iter_mut().zip(piece.masks(shape).iter().cycle()) {
                    *word &= mask;
                }
            }
            sources.push((piece, &*rows));
        }
        let top = level.iter().map(|piece| piece.rows.start).min().unwrap_or(0);
        let bottom = level.iter().map(|piece| piece.rows.end).max().unwrap_or(0);
        for y in top..bottom {
            for (piece, rows) in sources.iter().filter(|(piece, _)| piece.rows.contains(&y)) {
                let row = &rows[(y - piece.rows.start) as usize * length..][..length];
                let span = Span {
                    y: piece.origin.y + i64::from(y),
                    column: piece.origin.x / BRICK,
                    words: row,
                };
                cells.push_span(span, shape.layers);
            }
        }
    }
    cells
}

/// The whole rows of each piece in turn, with nothing in them but `cells`.
pub(super) fn from_cells(shape: &Shape, pieces: &[Piece], cells: &Cells) -> Vec<u32> {
    let length = shape.row_words();
    let mut words = Vec::new();
    for piece in pieces {
        let (start, rect) = (words.len(), piece.rect());
        words.resize(start + piece.rows.len() * length, 0);
        for span in cells.spans_in(rect) {
            let row = start + (span.y - rect.y) as usize * length;
            let first = row + (span.column - piece.origin.x / BRICK) as usize * shape.layers;
            span.copy_to(&mut words[first..], cells.depth(), shape.layers);
        }
    }
    words
}
