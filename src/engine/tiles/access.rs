//! Moving [`Cells`] into tiles and out of them.

use std::ops::Range;

use super::board::Board;
use super::{Piece, Store};
use crate::error::Result;
use crate::life::{BRICK, Cells, Rect};

/// Pieces pass to and from a store in groups of at most about this many words.
const GROUP_WORDS: usize = 1 << 21;

pub(super) fn read(board: &Board, store: &mut impl Store, rect: Rect) -> Result<Cells> {
    let shape = store.shape();
    let bricks = shape.bricks();
    let mut cells = Cells::default();
    // Cells are built in reading order, so each row of tiles is read as a whole.
    for level in board.pieces(rect).chunk_by(|a, b| a.origin.y == b.origin.y) {
        let mut words = store.read(level)?;
        let mut rest = &mut words[..];
        let mut sources = Vec::with_capacity(level.len());
        for piece in level {
            let own = rest.split_off_mut(..piece.rows.len() * bricks).unwrap_or_default();
            if piece.columns.len() < shape.width as usize {
                let masks = piece.masks(&shape);
                own.iter_mut().zip(masks.iter().cycle()).for_each(|(word, mask)| *word &= mask);
            }
            sources.push((piece, &*own));
        }
        let rows = level.iter().map(|piece| piece.rows.clone());
        for row in rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default() {
            for (piece, words) in sources.iter().filter(|(piece, _)| piece.rows.contains(&row)) {
                let words = &words[(row - piece.rows.start) as usize * bricks..][..bricks];
                cells.push_words(piece.origin.y + i64::from(row), piece.origin.x / BRICK, words);
            }
        }
    }
    Ok(cells)
}

pub(super) fn write(
    board: &mut Board,
    store: &mut impl Store,
    rect: Rect,
    cells: &Cells,
) -> Result<()> {
    let shape = store.shape();
    let bricks = shape.bricks();
    // Memory is claimed first, so that running out of it changes nothing.
    let targets = board.claim(store, cells.spans(rect.rows()).map(|span| cells.extent(span)))?;

    let mut pieces = board.pieces(rect);
    pieces.extend(targets);
    pieces.sort_by_key(|piece| piece.origin.reading_order());
    pieces.dedup_by(|later, kept| {
        let span = |a: &Range<u32>, b: &Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        if later.slot == kept.slot {
            (kept.columns, kept.rows) =
                (span(&kept.columns, &later.columns), span(&kept.rows, &later.rows));
        }
        later.slot == kept.slot
    });

    for group in pieces.chunks((GROUP_WORDS / (bricks * shape.height as usize)).max(1)) {
        // Whole rows are written, so whatever lies beside a piece must be read first.
        let kept: Vec<Piece> =
            group.iter().filter(|piece| board.may_have_cells_beside(piece)).cloned().collect();
        let (old, mut kept) = (store.read(&kept)?, kept.iter().peekable());
        let (mut old, mut words) = (&old[..], Vec::new());
        for piece in group {
            let (start, length) = (words.len(), piece.rows.len() * bricks);
            if kept.next_if(|kept| kept.slot == piece.slot).is_some() {
                let (own, masks) =
                    (old.split_off(..length).unwrap_or_default(), piece.masks(&shape));
                words.extend(own.iter().zip(masks.iter().cycle()).map(|(word, mask)| word & !mask));
            }
            words.resize(start + length, 0);
            for span in cells.spans_in(piece.rect()) {
                let row = start + (span.y - piece.rect().y) as usize * bricks;
                let target = &mut words[row + (span.column - piece.origin.x / BRICK) as usize..];
                target.iter_mut().zip(span.words).for_each(|(word, bits)| *word |= bits);
            }
            board.touch(piece.rect());
        }
        store.write(group, &words)?;
    }
    Ok(())
}
