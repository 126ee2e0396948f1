//! Building [`Cells`] by appending.
//!
//! Every method here requires that the new cells come after all the existing ones in reading order.
//! `Cells::from_unsorted` is for cells in any other order.

use super::{BRICK, CellRun, Cells, MULTISTATE_DEPTH, Span, SpanStart, occupied_bits};
use crate::life::{Point, Rect, brick_mask};

/// A gap of up to this many words within a row is stored as zeros, which takes no more memory than
/// starting a new span.
const MAX_GAP_WORDS: i64 = 6;

/// A multistate brick, given the word of each bit plane.
pub(super) fn all_planes(plane: impl FnMut(usize) -> u32) -> [u32; MULTISTATE_DEPTH] {
    std::array::from_fn(plane)
}

impl Cells {
    /// Appends a run of equal cells.
    pub(crate) fn push_run(&mut self, CellRun { start, length, state }: CellRun) {
        if state == 0 || length == 0 {
            return;
        }
        let columns = start.x..start.x + length as i64;
        for column in columns.start.div_euclid(BRICK)..=(columns.end - 1).div_euclid(BRICK) {
            let bits = brick_mask(column, &columns);
            if state == 1 {
                self.push_brick(start.y, column, &[bits]);
            } else {
                let plane = |plane| bits * u32::from(state >> plane & 1);
                self.push_brick(start.y, column, &all_planes(plane));
            }
        }
    }

    /// Appends part of a row, given as one byte for each cell.
    pub(crate) fn push_states(&mut self, mut start: Point, mut states: &[u8]) {
        while !states.is_empty() {
            let offset = start.x.rem_euclid(BRICK);
            let (brick, rest) = states.split_at(states.len().min((BRICK - offset) as usize));
            let plane = |plane| {
                brick.iter().rfold(0, |bits, state| bits << 1 | u32::from(state >> plane & 1))
                    << offset
            };
            let column = start.x.div_euclid(BRICK);
            match brick.iter().fold(0, |any, state| any | state) {
                0 => {}
                1 => self.push_brick(start.y, column, &[plane(0)]),
                _ => self.push_brick(start.y, column, &all_planes(plane)),
            }
            start.x += brick.len() as i64;
            states = rest;
        }
    }

    /// Appends one brick, given as a word for each bit plane. If the last stored brick has the same
    /// position, the two are ORed together.
    #[inline]
    pub(crate) fn push_brick(&mut self, y: i64, column: i64, planes: &[u32]) {
        if occupied_bits(planes) == 0 {
            return;
        }
        if planes.len() > self.depth() {
            self.make_multistate();
        }
        let depth = self.depth();
        let same_row = self.spans.last().filter(|last| last.y == y);
        let offset = same_row.and_then(|last| {
            let offset = last.first_word as i64 + (column - last.column) * depth as i64;
            (offset <= self.words.len() as i64 + MAX_GAP_WORDS).then_some(offset as usize)
        });
        let offset = offset.unwrap_or_else(|| {
            assert!(self.spans.last().is_none_or(|last| last.y <= y));
            self.spans.push(SpanStart { y, column, first_word: self.words.len() });
            self.words.len()
        });
        assert!(offset + depth >= self.words.len());
        self.words.resize(offset + depth, 0);
        for (word, bits) in self.words[offset..].iter_mut().zip(planes) {
            *word |= bits;
        }
    }

    /// Appends consecutive two-state bricks of row `y`, starting at brick column `column`.
    pub(crate) fn push_words(&mut self, y: i64, column: i64, words: &[u32]) {
        // The words are copied in chunks. Empty bricks inside a chunk are stored too, because
        // looking for every gap would cost more than it saves.
        let longest = if self.multistate { 1 } else { 16 };
        for (column, part) in (column..).step_by(longest).zip(words.chunks(longest)) {
            let Some(first) = part.iter().position(|&bits| bits != 0) else { continue };
            let last = part.iter().rposition(|&bits| bits != 0).unwrap_or(first);
            self.push_brick(y, column + first as i64, &part[first..=first]);
            self.words.extend_from_slice(&part[first + 1..=last]);
        }
    }

    #[cold]
    fn make_multistate(&mut self) {
        let mut words = vec![0; self.words.len() * MULTISTATE_DEPTH];
        for (brick, bits) in words.chunks_exact_mut(MULTISTATE_DEPTH).zip(&self.words) {
            brick[0] = *bits;
        }
        self.words = words;
        self.spans.iter_mut().for_each(|span| span.first_word *= MULTISTATE_DEPTH);
        self.multistate = true;
    }

    /// Appends cells in the dense layout that [`Self::to_rows`] returns.
    pub(crate) fn push_rows(&mut self, rect: Rect, words: &[u32], planes: usize) {
        for (y, words) in rect.rows().zip(words.chunks(rect.bricks().count() * planes)) {
            self.push_span(Span { y, column: rect.bricks().start, words }, planes);
        }
    }

    /// Appends all the cells of `later`.
    pub(crate) fn append(&mut self, later: &Self) {
        for span in later.spans(Rect::EVERYWHERE.rows()) {
            self.push_span(span, later.depth());
        }
    }

    /// Appends a span whose bricks have `depth` bit planes.
    pub(crate) fn push_span(&mut self, Span { y, column, words }: Span<'_>, depth: usize) {
        if depth == 1 {
            return self.push_words(y, column, words);
        }
        for (column, brick) in (column..).zip(words.chunks(depth)) {
            self.push_brick(y, column, brick);
        }
    }
}
