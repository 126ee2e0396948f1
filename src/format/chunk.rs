//! Cells as bytes, for checkpoints and for messages between ranks. `docs/huge-runs.md` defines it.

use crate::life::{BRICK, Cells, Point, Rect, Span};

/// A chunk is ended at the next row once it holds this many bytes, and within a row at twice that.
const CHUNK_BYTES: usize = 1 << 20;

/// A place before every cell, for [`decode`].
pub(crate) const BEGINNING: [i64; 2] = [i64::MIN; 2];

pub(crate) fn encode(cells: &Cells) -> Vec<Vec<u8>> {
    let (depth, mut chunks, mut last_row) = (cells.depth(), Vec::<Vec<u8>>::new(), None);
    let most_bricks = CHUNK_BYTES / 4 / depth;
    for span in cells.spans(Rect::EVERYWHERE.rows()) {
        for (column, words) in
            (span.column..).step_by(most_bricks).zip(span.words.chunks(most_bricks * depth))
        {
            let room = if last_row.replace(span.y) == Some(span.y) {
                2 * CHUNK_BYTES
            } else {
                CHUNK_BYTES
            };
            let mut chunk =
                chunks.pop_if(|last| last.len() < room).unwrap_or_else(|| vec![depth as u8]);
            chunk.extend(span.y.to_le_bytes());
            chunk.extend(column.to_le_bytes());
            chunk.extend(((words.len() / depth) as u32).to_le_bytes());
            chunk.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            chunks.push(chunk);
        }
    }
    chunks
}

/// `reached` is the row and the brick before which no more cells may come. `None` is a broken chunk.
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
