//! [`Cells`], the sparse set of cells that files, engines and front ends exchange.
//!
//! Each row is divided into *bricks* of 32 cells. A brick of two-state cells is one `u32`, with the
//! leftmost cell in the lowest bit. Once any cell has a state above 1, every brick takes eight
//! words, one for each bit plane of the state.
//!
//! Consecutive bricks of a row form a [`Span`], and only spans that contain cells are stored, in
//! reading order. So a soup costs one bit a cell, and empty space costs nothing. Engines copy whole
//! spans, while file writers read the cells as runs of one state, each a [`CellRun`].

mod building;
mod transforms;

use std::ops::Range;

use super::brick::occupied_bits;
use super::{BRICK, Census, CensusKind, Digest, Point, Rect};
use crate::error::Result;

/// The number of bit planes that are stored once any state is above 1.
const MULTISTATE_DEPTH: usize = 8;

/// The cells of a region that are not dead, with their states.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    multistate: bool,
    spans: Vec<SpanStart>,
    words: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct SpanStart {
    y: i64,
    column: i64,
    first_word: usize,
}

/// Consecutive bricks of row `y`, starting at brick column `column`.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub y: i64,
    pub column: i64,
    pub words: &'a [u32],
}

impl Span<'_> {
    /// Copies the span, whose bricks have `depth` words, to the start of `target`, whose bricks
    /// have `planes` words. Only the bit planes that both have are copied.
    #[inline]
    pub fn copy_to(self, target: &mut [u32], depth: usize, planes: usize) {
        if depth == planes {
            return target[..self.words.len()].copy_from_slice(self.words);
        }
        for (brick, own) in target.chunks_mut(planes).zip(self.words.chunks(depth)) {
            brick.iter_mut().zip(own).for_each(|(word, bits)| *word = *bits);
        }
    }
}

/// A horizontal run of cells that all have the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellRun {
    pub start: Point,
    pub length: u64,
    pub state: u8,
}

impl Cells {
    /// The memory that a span takes, beside that of its bricks.
    pub(crate) const BYTES_PER_SPAN: u128 = size_of::<SpanStart>() as u128;

    /// Collects cells given in any order. Of two states for one cell, the later wins.
    ///
    /// A coordinate beyond [`Point::LIMIT`] is an error.
    pub fn new(cells: impl IntoIterator<Item = (Point, u8)>) -> Result<Self> {
        let cells = cells.into_iter().map(|(at, state)| Ok((at.checked()?, state)));
        Ok(Self::from_unsorted(cells.collect::<Result<_>>()?))
    }

    /// Like [`Self::new`], for coordinates that are known to be within the limit.
    pub(crate) fn from_unsorted(mut listed: Vec<(Point, u8)>) -> Self {
        listed.sort_by_key(|(at, _)| at.reading_order());
        let mut cells = Self::default();
        for same_cell in listed.chunk_by(|a, b| a.0 == b.0) {
            let (start, state) = same_cell[same_cell.len() - 1];
            cells.push_run(CellRun { start, length: 1, state });
        }
        cells
    }

    /// Builds the cells of `rect` from one byte a cell, row after row.
    pub(crate) fn from_states(rect: Rect, states: &[u8]) -> Self {
        let mut cells = Self::default();
        for (y, row) in rect.rows().zip(states.chunks(rect.width.max(1) as usize)) {
            cells.push_states(Point::new(rect.x, y), row);
        }
        cells
    }

    /// The states within `rect`, one byte a cell, row after row.
    pub(crate) fn states(&self, rect: Rect) -> Vec<u8> {
        let mut states = vec![0; rect.area() as usize];
        for CellRun { start, length, state } in self.cropped(rect).runs() {
            let offset =
                (start.y - rect.y) as usize * rect.width as usize + (start.x - rect.x) as usize;
            states[offset..][..length as usize].fill(state);
        }
        states
    }

    /// A dense copy of every brick that overlaps `rect`, row after row, with `planes` words for
    /// each brick. The bricks at the left and right edges may include cells outside `rect`.
    pub(crate) fn to_rows(&self, rect: Rect, planes: usize) -> Vec<u32> {
        let row_words = rect.bricks().count() * planes;
        let mut words = vec![0; row_words * rect.height as usize];
        for span in self.spans_in(rect) {
            let start = (span.y - rect.y) as usize * row_words
                + (span.column - rect.bricks().start) as usize * planes;
            span.copy_to(&mut words[start..], self.depth(), planes);
        }
        words
    }

    /// Whether every cell is dead.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The state of one cell; 0 is dead.
    pub fn get(&self, cell: Point) -> u8 {
        self.cropped(Rect::cell(cell)).runs().next().map_or(0, |run| run.state)
    }

    /// Each cell that is not dead and its state, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (Point, u8)> + '_ {
        self.runs().flat_map(|CellRun { start, length, state }| {
            (0..length as i64).map(move |step| (Point::new(start.x + step, start.y), state))
        })
    }

    /// Population, bounding box and digest.
    pub fn census(&self) -> Census {
        self.spans(Rect::EVERYWHERE.rows())
            .map(|span| Census::of_row(span.y, span.column, span.words, self.depth()))
            .fold(Census::default(), Census::plus)
    }

    /// Computes the parts of a census that `tally` asks for.
    pub(crate) fn partial_census(&self, tally: CensusKind) -> Census {
        match tally {
            CensusKind::Everything => self.census(),
            CensusKind::Population => Census { population: self.population(), ..Census::default() },
            CensusKind::Shape => {
                let mut digest = Digest::default();
                for (cell, state) in self.iter() {
                    for plane in (0..8).filter(|plane| state >> plane & 1 == 1) {
                        digest = digest.plus(Digest::of_cell(cell, plane));
                    }
                }
                Census { digest, ..Census::default() }
            }
        }
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> u64 {
        let bricks = self.words.chunks_exact(self.depth());
        bricks.map(|brick| u64::from(occupied_bits(brick).count_ones())).sum()
    }

    /// The smallest rectangle that holds every cell that is not dead.
    pub fn bbox(&self) -> Option<Rect> {
        self.extents(Point::default()).reduce(Rect::union)
    }

    /// The bounding box of each span, moved by `offset`.
    pub(crate) fn extents(&self, offset: Point) -> impl Iterator<Item = Rect> {
        self.spans(Rect::EVERYWHERE.rows()).map(move |span| self.extent(span).moved(offset))
    }

    /// The bounding box of a stored span. It relies on the first and last bricks not being empty.
    fn extent(&self, span: Span<'_>) -> Rect {
        let depth = self.depth();
        let left =
            span.column * BRICK + i64::from(occupied_bits(&span.words[..depth]).trailing_zeros());
        let last = occupied_bits(&span.words[span.words.len() - depth..]);
        let right = (span.column + (span.words.len() / depth) as i64) * BRICK
            - i64::from(last.leading_zeros());
        Rect::spanning(left..right, span.y..span.y + 1)
    }

    pub(crate) fn highest_state(&self) -> u8 {
        match self.multistate {
            true => self.runs().map(|run| run.state).max().unwrap_or(0),
            false => u8::from(!self.is_empty()),
        }
    }

    /// The number of bit planes stored, and so of words in a brick: 1 or 8.
    pub(crate) fn depth(&self) -> usize {
        if self.multistate { MULTISTATE_DEPTH } else { 1 }
    }

    /// The memory that the cells occupy.
    pub(crate) fn bytes(&self) -> u64 {
        (size_of_val(&*self.words) + size_of_val(&*self.spans)) as u64
    }

    /// The spans in these rows, in reading order.
    pub(crate) fn spans(&self, rows: Range<i64>) -> impl Iterator<Item = Span<'_>> {
        let first = self.spans.partition_point(|span| span.y < rows.start);
        let end = self.spans.partition_point(|span| span.y < rows.end);
        (first..end).filter_map(|index| self.span(index))
    }

    fn span(&self, index: usize) -> Option<Span<'_>> {
        let &SpanStart { y, column, first_word } = self.spans.get(index)?;
        let end = self.spans.get(index + 1).map_or(self.words.len(), |next| next.first_word);
        Some(Span { y, column, words: &self.words[first_word..end] })
    }

    /// Each stored brick that overlaps `rect`, as a span of one brick.
    pub(crate) fn bricks_in(&self, rect: Rect) -> impl Iterator<Item = Span<'_>> {
        self.spans_in(rect).flat_map(|Span { y, column, words }| {
            let bricks = (column..).zip(words.chunks_exact(self.depth()));
            bricks.map(move |(column, words)| Span { y, column, words })
        })
    }

    /// The spans that overlap `rect`, trimmed to the bricks that overlap it.
    pub(crate) fn spans_in(&self, rect: Rect) -> impl Iterator<Item = Span<'_>> {
        let depth = self.depth();
        let wanted = rect.bricks();
        let end_of = move |span: &Span<'_>| span.column + (span.words.len() / depth) as i64;
        // A very wide row may hold millions of spans, so a binary search skips those outside
        // `rect`. `seek` finds the last span that starts at or before the left edge in row `y`.
        let seek = move |y: i64| {
            self.spans
                .partition_point(|span| [span.y, span.column] <= [y, wanted.start])
                .saturating_sub(1)
        };
        let mut index = seek(rect.y);
        let overlapping = std::iter::from_fn(move || {
            loop {
                let span = self.span(index).filter(|span| span.y < rect.bottom())?;
                index += 1;
                if span.y < rect.y {
                    continue;
                } else if span.column >= wanted.end {
                    index = index.max(seek(span.y + 1));
                } else if end_of(&span) <= wanted.start {
                    index = index.max(seek(span.y));
                } else {
                    return Some(span);
                }
            }
        });
        overlapping.map(move |span| {
            let (column, end) = (span.column.max(wanted.start), end_of(&span).min(wanted.end));
            let offset = |at: i64| (at - span.column) as usize * depth;
            Span { y: span.y, column, words: &span.words[offset(column)..offset(end)] }
        })
    }

    /// The cells as runs of one state, each as long as possible, in reading order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = CellRun> + '_ {
        let mut pieces = self.bricks_in(Rect::EVERYWHERE).flat_map(runs_of_brick).peekable();
        std::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(more) = pieces.next_if(|next| {
                next.state == run.state
                    && next.start == run.start.plus(Point::new(run.length as i64, 0))
            }) {
                run.length += more.length;
            }
            Some(run)
        })
    }

    /// Calls `visit` on each run that [`Self::runs`] would yield. For two-state cells this is
    /// several times faster than the iterator.
    #[inline]
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(CellRun)) {
        if self.multistate {
            return self.runs().for_each(visit);
        }
        for Span { y, column, words } in self.spans(Rect::EVERYWHERE.rows()) {
            let (mut start, mut before) = (None, 0);
            for (column, &bits) in (column..).zip(words.iter().chain(&[0])) {
                let mut edges = bits ^ (bits << 1 | before);
                before = bits >> 31;
                while edges != 0 {
                    let x = column * BRICK + i64::from(edges.trailing_zeros());
                    edges &= edges - 1;
                    match start.take() {
                        None => start = Some(x),
                        Some(left) => {
                            let length = x.abs_diff(left);
                            visit(CellRun { start: Point::new(left, y), length, state: 1 })
                        }
                    }
                }
            }
        }
    }

    /// Horizontal bands that together cover the pattern, each with about `cells` cells of storage.
    /// A row is never split between bands.
    pub(crate) fn slabs(&self, cells: u64) -> impl Iterator<Item = Rect> + '_ {
        let mut spans = self.spans(Rect::EVERYWHERE.rows()).peekable();
        std::iter::from_fn(move || {
            let (mut slab, mut stored) = (self.extent(*spans.peek()?), 0);
            while let Some(span) = spans.next_if(|span| stored < cells || span.y < slab.bottom()) {
                stored += span.words.len() as u64 * BRICK as u64;
                slab = slab.union(self.extent(span));
            }
            Some(slab)
        })
    }

    /// The first cell in reading order whose state differs in `other`.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<Point> {
        let (mut ours, mut theirs) = (self.iter(), other.iter());
        loop {
            match (ours.next(), theirs.next()) {
                (None, None) => return None,
                (a, b) if a == b => {}
                (Some((at, _)), None) | (None, Some((at, _))) => return Some(at),
                (Some((a, _)), Some((b, _))) => {
                    return Some(std::cmp::min_by_key(a, b, |at| at.reading_order()));
                }
            }
        }
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.runs().eq(other.runs())
    }
}

impl Eq for Cells {}

/// The runs of one state within a single brick, from left to right.
fn runs_of_brick(brick: Span<'_>) -> impl Iterator<Item = CellRun> {
    let mut left = occupied_bits(brick.words);
    std::iter::from_fn(move || {
        let bit = (left != 0).then(|| left.trailing_zeros())?;
        let (mut state, mut same) = (0, left);
        for (plane, &bits) in brick.words.iter().enumerate() {
            let set = bits >> bit & 1;
            state |= (set as u8) << plane;
            same &= if set == 1 { bits } else { !bits };
        }
        let length = (same >> bit).trailing_ones();
        left &= (u64::MAX << (bit + length)) as u32;
        let start = Point::new(brick.column * BRICK + i64::from(bit), brick.y);
        Some(CellRun { start, length: length.into(), state })
    })
}
