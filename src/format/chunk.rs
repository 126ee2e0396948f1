//! The binary encoding of [`Cells`], for checkpoints and for messages between the ranks of a
//! cluster.
//!
//! A chunk is one byte for the number of bit planes, followed by spans. Each span is its row, its
//! first brick column, its number of bricks and its words. `docs/checkpoint-format.md` has more.

use crate::life::{BRICK, Cells, Point, Rect, Span};

/// Once a chunk is this large it ends at the next row. Within a row it ends at twice this size.
const CHUNK_BYTES: usize = 1 << 20;

/// A position before every cell: the first value of `reached` for [`decode`].
pub(crate) const BEGINNING: [i64; 2] = [i64::MIN; 2];

/// Encodes cells as chunks, in reading order.
pub(crate) fn encode(cells: &Cells) -> Vec<Vec<u8>> {
    let (depth, mut chunks, mut last_row) = (cells.depth(), Vec::<Vec<u8>>::new(), None);
    let max_bricks = CHUNK_BYTES / 4 / depth;
    for span in cells.spans(Rect::EVERYWHERE.rows()) {
        for (column, words) in
            (span.column..).step_by(max_bricks).zip(span.words.chunks(max_bricks * depth))
        {
            let is_within_a_row = last_row.replace(span.y) == Some(span.y);
            let limit = if is_within_a_row { 2 * CHUNK_BYTES } else { CHUNK_BYTES };
            let mut chunk =
                chunks.pop_if(|last| last.len() < limit).unwrap_or_else(|| vec![depth as u8]);
            chunk.extend(span.y.to_le_bytes());
            chunk.extend(column.to_le_bytes());
            chunk.extend(((words.len() / depth) as u32).to_le_bytes());
            chunk.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            chunks.push(chunk);
        }
    }
    chunks
}

/// Decodes a chunk, or returns `None` if it is malformed. `reached` is the row and brick column at
/// which the previous chunk ended. Cells before that are an error, and it is advanced past this
/// chunk.
pub(crate) fn decode(chunk: &[u8], reached: &mut [i64; 2]) -> Option<Cells> {
    let (&depth @ (1 | 8), mut rest) = chunk.split_first()? else { return None };
    let (mut cells, mut words) = (Cells::default(), Vec::new());
    while !rest.is_empty() {
        let y = i64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
        let column = i64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
        let bricks = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        if [y, column] < *reached
            || !Rect::EVERYWHERE.contains(Point::new(column.checked_mul(BRICK)?, y))
        {
            return None;
        }
        *reached = [y, column + i64::from(bricks)];
        words.clear();
        let bytes = rest.split_off(..(bricks as usize).checked_mul(4 * usize::from(depth))?)?;
        words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        cells.push_span(Span { y, column, words: &words }, depth.into());
    }
    Some(cells)
}
