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
        let words = store.read(level)?;
        let mut rest = &words[..];
        let sources: Vec<_> = level
            .iter()
            .map(|piece| {
                (
                    piece,
                    piece.masks(&shape),
                    rest.split_off(..piece.rows.len() * runs).unwrap_or_default(),
                )
            })
            .collect();
        for row in 0..shape.height {
            for (piece, masks, words) in
                sources.iter().filter(|(piece, ..)| piece.rows.contains(&row))
            {
                let words = &words[(row - piece.rows.start) as usize * runs..][..runs];
                for (column, (bits, mask)) in (piece.origin.x / RUN..).zip(words.iter().zip(masks))
                {
                    cells.push_word(piece.origin.y + i64::from(row), column, &[bits & mask]);
                }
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
