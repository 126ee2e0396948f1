//! Adding cells at the end, in reading order, which is how every [`Cells`] is made.

use super::{BRICK, Cells, MULTISTATE_DEPTH, Segment, Span, SpanStart, any_layer};
use crate::life::brick_mask;
use crate::life::{Point, Rect};

/// Up to this many empty bricks are stored as zeros, which is smaller than starting a new span.
const LONGEST_GAP: i64 = 6;

impl Cells {
    /// Adds cells that come after all those present, in reading order.
    pub(crate) fn push_segment(&mut self, Segment { start, length, state }: Segment) {
        if state == 0 || length == 0 {
            return;
        }
        let columns = start.x..start.x + length as i64;
        for column in columns.start.div_euclid(BRICK)..=(columns.end - 1).div_euclid(BRICK) {
            let bits = brick_mask(column, &columns);
            if state == 1 {
                self.push_brick(start.y, column, &[bits]);
            } else {
                let layers: [u32; MULTISTATE_DEPTH] =
                    std::array::from_fn(|layer| bits * u32::from(state >> layer & 1));
                self.push_brick(start.y, column, &layers);
            }
        }
    }

    /// Adds part of a row, one byte a cell, that comes after all the cells present.
    pub(crate) fn push_states(&mut self, mut start: Point, mut states: &[u8]) {
        while !states.is_empty() {
            let offset = start.x.rem_euclid(BRICK);
            let (brick, rest) = states.split_at(states.len().min((BRICK - offset) as usize));
            let layer = |layer| {
                brick.iter().rfold(0, |bits, state| bits << 1 | u32::from(state >> layer & 1))
                    << offset
            };
            match brick.iter().fold(0, |any, state| any | state) {
                0 => {}
                1 => self.push_brick(start.y, start.x.div_euclid(BRICK), &[layer(0)]),
                _ => self.push_brick(
                    start.y,
                    start.x.div_euclid(BRICK),
                    &std::array::from_fn::<_, MULTISTATE_DEPTH, _>(layer),
                ),
            }
            start.x += brick.len() as i64;
            states = rest;
        }
    }

    /// Adds the cells of one brick, which is the last one present or comes after it.
    #[inline]
    pub(crate) fn push_brick(&mut self, y: i64, column: i64, layers: &[u32]) {
        if any_layer(layers) == 0 {
            return;
        }
        if layers.len() > self.depth() {
            self.make_multistate();
        }
        let depth = self.depth();
        let same_row = self.spans.last().filter(|last| last.y == y);
        let offset = same_row.and_then(|last| {
            let offset = last.first_word as i64 + (column - last.column) * depth as i64;
            (offset <= self.words.len() as i64 + LONGEST_GAP).then_some(offset as usize)
        });
        let offset = offset.unwrap_or_else(|| {
            assert!(self.spans.last().is_none_or(|last| last.y <= y));
            self.spans.push(SpanStart { y, column, first_word: self.words.len() });
            self.words.len()
        });
        assert!(offset + depth >= self.words.len());
        self.words.resize(offset + depth, 0);
        for (word, bits) in self.words[offset..].iter_mut().zip(layers) {
            *word |= bits;
        }
    }

    /// Adds consecutive bricks of two-state cells, which come after all those present.
    pub(crate) fn push_words(&mut self, y: i64, column: i64, words: &[u32]) {
        // Gaps within a part are kept, since looking for each would cost more than it saves.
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

    /// The inverse of [`Self::to_rows`], for cells that come after all those present.
    pub(crate) fn push_rows(&mut self, rect: Rect, words: &[u32], layers: usize) {
        for (y, words) in rect.rows().zip(words.chunks(rect.bricks().count() * layers)) {
            self.push_span(Span { y, column: rect.bricks().start, words }, layers);
        }
    }

    /// Adds cells that all come after those present.
    pub(crate) fn append(&mut self, later: &Self) {
        for span in later.spans(Rect::EVERYWHERE.rows()) {
            self.push_span(span, later.depth());
        }
    }

    /// Adds a span whose bricks have `depth` words, and which comes after all the cells present.
    pub(crate) fn push_span(&mut self, Span { y, column, words }: Span<'_>, depth: usize) {
        if depth == 1 {
            return self.push_words(y, column, words);
        }
        for (column, brick) in (column..).zip(words.chunks(depth)) {
            self.push_brick(y, column, brick);
        }
    }
}
