//! Moving [`Cells`] into tiles and out of them.

use super::board::Board;
use super::{Piece, Store};
use crate::error::Result;
use crate::life::{Cells, RUN, Rect};

/// Pieces pass to and from a store in groups of at most about this many words.
const GROUP_WORDS: usize = 1 << 21;

pub(super) fn read(board: &Board, store: &mut impl Store, rect: Rect) -> Result<Cells> {
    let shape = store.shape();
    let runs = shape.runs();
    let mut cells = Cells::default();
    // Cells are built in reading order, so each row of tiles is read as a whole.
    for level in board.pieces(rect).chunk_by(|a, b| a.origin.y == b.origin.y) {
        let mut words = store.read(level)?;
        let mut rest = &mut words[..];
        let mut sources = Vec::with_capacity(level.len());
        for piece in level {
            let own = rest.split_off_mut(..piece.rows.len() * runs).unwrap_or_default();
            if piece.columns.len() < shape.width as usize {
                let masks = piece.masks(&shape);
                own.iter_mut().zip(masks.iter().cycle()).for_each(|(word, mask)| *word &= mask);
            }
            sources.push((piece, &*own));
        }
        let rows = level.iter().map(|piece| piece.rows.clone());
        for row in rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default() {
            for (piece, words) in sources.iter().filter(|(piece, _)| piece.rows.contains(&row)) {
                let words = &words[(row - piece.rows.start) as usize * runs..][..runs];
                cells.push_words(piece.origin.y + i64::from(row), piece.origin.x / RUN, words);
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
    let runs = shape.runs();
    // Memory is claimed first, so that running out of it changes nothing.
    let targets = board.claim(store, cells.spans(rect.rows()).map(|span| cells.extent(span)))?;

    let old = board.pieces(rect);
    edit(board, store, &old, |piece, words| {
        let masks = piece.masks(&shape);
        words.iter_mut().zip(masks.iter().cycle()).for_each(|(word, mask)| *word &= !mask);
    })?;
    edit(board, store, &targets, |piece, words| {
        for run in cells.words_in(piece.rect()) {
            words[((run.y - piece.rect().y) as usize) * runs
                + (run.column - piece.origin.x / RUN) as usize] |= run.words[0];
        }
    })
}

/// Lets `change` rewrite the whole rows of each piece, and wakes them.
fn edit(
    board: &mut Board,
    store: &mut impl Store,
    pieces: &[Piece],
    change: impl Fn(&Piece, &mut [u32]),
) -> Result<()> {
    let shape = store.shape();
    let length = |piece: &Piece| piece.rows.len() * shape.runs();
    for group in pieces.chunks((GROUP_WORDS / (shape.runs() * shape.height as usize)).max(1)) {
        let mut words = match group.iter().all(|piece| board.is_vacant(piece)) {
            true => vec![0; group.iter().map(length).sum()],
            false => store.read(group)?,
        };
        let mut rest = &mut words[..];
        for piece in group {
            change(piece, rest.split_off_mut(..length(piece)).unwrap_or_default());
            board.touch(piece.rect());
        }
        store.write(group, &words)?;
    }
    Ok(())
}
