//! A sparse set of cells: what passes between files, engines and front ends.
//!
//! A row is cut into runs of 32 cells at multiples of 32, one bit a cell and the leftmost in the
//! lowest bit. Only stretches of runs that hold something are stored, in reading order. So a
//! soup costs one bit a cell and empty space costs nothing. With more than two states a run is
//! eight words, one for each bit of the state.

use std::ops::Range;

use super::{Census, Point, Rect};
use crate::error::Result;

/// The number of cells in one word.
pub(crate) const RUN: i64 = 32;

/// Up to this many empty runs are stored as zeros, which is smaller than starting a new span.
const LONGEST_GAP: i64 = 6;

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

/// Consecutive runs of one row, from run number `column` on.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub y: i64,
    pub column: i64,
    pub words: &'a [u32],
}

/// Cells side by side that share a state other than dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: Point,
    pub length: u64,
    pub state: u8,
}

impl Cells {
    /// Collects cells given in any order. Of two states for one cell, the later wins.
    ///
    /// A coordinate beyond [`Point::LIMIT`] is an error.
    pub fn new(cells: impl IntoIterator<Item = (Point, u8)>) -> Result<Self> {
        let cells = cells.into_iter().map(|(at, state)| Ok((at.checked()?, state)));
        Ok(Self::from_unsorted(cells.collect::<Result<_>>()?))
    }

    pub(crate) fn from_unsorted(mut listed: Vec<(Point, u8)>) -> Self {
        listed.sort_by_key(|(at, _)| at.reading_order());
        let mut cells = Self::default();
        for same_cell in listed.chunk_by(|a, b| a.0 == b.0) {
            let (start, state) = same_cell[same_cell.len() - 1];
            cells.push_run(Run { start, length: 1, state });
        }
        cells
    }

    /// Reads `states`, one byte a cell in rows as wide as `rect`.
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
        for Run { start, length, state } in self.cropped(rect).runs() {
            let offset =
                (start.y - rect.y) as usize * rect.width as usize + (start.x - rect.x) as usize;
            states[offset..][..length as usize].fill(state);
        }
        states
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
        self.runs().flat_map(|Run { start, length, state }| {
            (0..length as i64).map(move |step| (Point::new(start.x + step, start.y), state))
        })
    }

    /// Population, bounding box and digest.
    pub fn census(&self) -> Census {
        self.spans(Rect::EVERYWHERE.rows())
            .map(|span| Census::of_row(span.y, span.column, span.words, self.depth()))
            .fold(Census::default(), Census::plus)
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> u64 {
        self.words
            .chunks_exact(self.depth())
            .map(|run| u64::from(any_plane(run).count_ones()))
            .sum()
    }

    /// The smallest rectangle that holds every cell that is not dead.
    pub fn bbox(&self) -> Option<Rect> {
        self.spans(Rect::EVERYWHERE.rows()).map(|span| self.extent(span)).reduce(Rect::union)
    }

    /// From a span's first live cell to its last. Its first and last runs are never empty.
    pub(crate) fn extent(&self, span: Span<'_>) -> Rect {
        let depth = self.depth();
        let left = span.column * RUN + i64::from(any_plane(&span.words[..depth]).trailing_zeros());
        let last = any_plane(&span.words[span.words.len() - depth..]);
        let right = (span.column + (span.words.len() / depth) as i64) * RUN
            - i64::from(last.leading_zeros());
        Rect::spanning(left..right, span.y..span.y + 1)
    }

    pub(crate) fn highest_state(&self) -> u8 {
        match self.multistate {
            true => self.runs().map(|run| run.state).max().unwrap_or(0),
            false => u8::from(!self.is_empty()),
        }
    }

    /// The number of words in a run.
    pub(crate) fn depth(&self) -> usize {
        if self.multistate { MULTISTATE_DEPTH } else { 1 }
    }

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

    /// Each run of 32 cells that overlaps `rect`, as a span of its own.
    pub(crate) fn words_in(&self, rect: Rect) -> impl Iterator<Item = Span<'_>> {
        self.spans_in(rect).flat_map(|Span { y, column, words }| {
            (column..).zip(words.chunks_exact(self.depth())).map(move |(column, words)| Span {
                y,
                column,
                words,
            })
        })
    }

    /// The parts of the spans whose runs overlap `rect`.
    pub(crate) fn spans_in(&self, rect: Rect) -> impl Iterator<Item = Span<'_>> {
        let depth = self.depth();
        let wanted = rect.x.div_euclid(RUN)..rect.right().saturating_add(RUN - 1).div_euclid(RUN);
        let end_of = move |span: &Span<'_>| span.column + (span.words.len() / depth) as i64;
        // A very wide row may hold millions of spans, so those to either side are searched past.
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

    /// The longest runs of equal cells, in reading order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> + '_ {
        let mut pieces = self.words_in(Rect::EVERYWHERE).flat_map(runs_of_word).peekable();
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

    /// Calls `visit` on each of [`Self::runs`], several times as fast for two states.
    #[inline]
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(Run)) {
        if self.multistate {
            return self.runs().for_each(visit);
        }
        for Span { y, column, words } in self.spans(Rect::EVERYWHERE.rows()) {
            let (mut start, mut before) = (None, 0);
            for (column, &bits) in (column..).zip(words.iter().chain(&[0])) {
                let mut edges = bits ^ (bits << 1 | before);
                before = bits >> 31;
                while edges != 0 {
                    let x = column * RUN + i64::from(edges.trailing_zeros());
                    edges &= edges - 1;
                    match start.take() {
                        None => start = Some(x),
                        Some(left) => visit(Run {
                            start: Point::new(left, y),
                            length: x.abs_diff(left),
                            state: 1,
                        }),
                    }
                }
            }
        }
    }

    /// Bands of whole rows that hold all the cells, each with about `cells` stored.
    pub(crate) fn bands(&self, cells: u64) -> impl Iterator<Item = Rect> + '_ {
        let mut spans = self.spans(Rect::EVERYWHERE.rows()).peekable();
        std::iter::from_fn(move || {
            let (mut band, mut stored) = (self.extent(*spans.peek()?), 0);
            while let Some(span) = spans.next_if(|span| stored < cells || span.y < band.bottom()) {
                stored += span.words.len() as u64 * RUN as u64;
                band = band.union(self.extent(span));
            }
            Some(band)
        })
    }

    /// Adds cells that come after all those present, in reading order.
    pub(crate) fn push_run(&mut self, Run { start, length, state }: Run) {
        if state == 0 || length == 0 {
            return;
        }
        let columns = start.x..start.x + length as i64;
        for column in columns.start.div_euclid(RUN)..=(columns.end - 1).div_euclid(RUN) {
            let bits = run_mask(column, &columns);
            if state == 1 {
                self.push_word(start.y, column, &[bits]);
            } else {
                let planes: [u32; MULTISTATE_DEPTH] =
                    std::array::from_fn(|plane| bits * u32::from(state >> plane & 1));
                self.push_word(start.y, column, &planes);
            }
        }
    }

    /// Adds part of a row, one byte a cell, that comes after all the cells present.
    pub(crate) fn push_states(&mut self, mut start: Point, mut states: &[u8]) {
        while !states.is_empty() {
            let offset = start.x.rem_euclid(RUN);
            let (run, rest) = states.split_at(states.len().min((RUN - offset) as usize));
            let plane = |plane| {
                run.iter().rfold(0, |bits, state| bits << 1 | u32::from(state >> plane & 1))
                    << offset
            };
            match run.iter().fold(0, |any, state| any | state) {
                0 => {}
                1 => self.push_word(start.y, start.x.div_euclid(RUN), &[plane(0)]),
                _ => self.push_word(
                    start.y,
                    start.x.div_euclid(RUN),
                    &std::array::from_fn::<_, MULTISTATE_DEPTH, _>(plane),
                ),
            }
            start.x += run.len() as i64;
            states = rest;
        }
    }

    /// Adds the cells of one run, which is the last one present or comes after it.
    #[inline]
    pub(crate) fn push_word(&mut self, y: i64, column: i64, planes: &[u32]) {
        if any_plane(planes) == 0 {
            return;
        }
        if planes.len() > self.depth() {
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
        for (word, bits) in self.words[offset..].iter_mut().zip(planes) {
            *word |= bits;
        }
    }

    /// Adds consecutive runs of two-state cells, which come after all those present.
    pub(crate) fn push_words(&mut self, y: i64, column: i64, words: &[u32]) {
        // Gaps within a part are kept, since looking for each would cost more than it saves.
        let longest = if self.multistate { 1 } else { 16 };
        for (column, part) in (column..).step_by(longest).zip(words.chunks(longest)) {
            let Some(first) = part.iter().position(|&bits| bits != 0) else { continue };
            let last = part.iter().rposition(|&bits| bits != 0).unwrap_or(first);
            self.push_word(y, column + first as i64, &part[first..=first]);
            self.words.extend_from_slice(&part[first + 1..=last]);
        }
    }

    #[cold]
    fn make_multistate(&mut self) {
        let mut words = vec![0; self.words.len() * MULTISTATE_DEPTH];
        for (run, bits) in words.chunks_exact_mut(MULTISTATE_DEPTH).zip(&self.words) {
            run[0] = *bits;
        }
        self.words = words;
        self.spans.iter_mut().for_each(|span| span.first_word *= MULTISTATE_DEPTH);
        self.multistate = true;
    }

    /// Adds cells that all come after those present.
    pub(crate) fn append(&mut self, later: &Self) {
        for span in later.spans(Rect::EVERYWHERE.rows()) {
            self.push_span(span, later.depth());
        }
    }

    /// Adds a span whose runs have `depth` words, and which comes after all the cells present.
    pub(crate) fn push_span(&mut self, Span { y, column, words }: Span<'_>, depth: usize) {
        if depth == 1 {
            return self.push_words(y, column, words);
        }
        for (column, run) in (column..).zip(words.chunks(depth)) {
            self.push_word(y, column, run);
        }
    }

    /// Only the cells within `rect`.
    pub fn cropped(&self, rect: Rect) -> Self {
        let mut cropped = Self::default();
        let depth = self.depth();
        for Span { y, column, words } in self.spans_in(rect).filter(|span| !span.words.is_empty()) {
            let mask = |column| run_mask(column, &rect.columns());
            let (first, rest) = words.split_at(depth);
            let (middle, last) = rest.split_at(rest.len().saturating_sub(depth));
            cropped.push_mapped(y, column, first, |bits| bits & mask(column));
            cropped.push_span(Span { y, column: column + 1, words: middle }, depth);
            if !last.is_empty() {
                let column = column + (rest.len() / depth) as i64;
                cropped.push_mapped(y, column, last, |bits| bits & mask(column));
            }
        }
        cropped
    }

    /// The same cells, each moved `by` columns and rows.
    pub(crate) fn moved(&self, by: Point) -> Self {
        let (columns, shift) = (by.x.div_euclid(RUN), by.x.rem_euclid(RUN));
        let mut moved = Self::default();
        if shift == 0 {
            let spans = self.spans.iter().map(|span| SpanStart {
                y: span.y + by.y,
                column: span.column + columns,
                ..*span
            });
            return Self { spans: spans.collect(), words: self.words.clone(), ..*self };
        }
        for run in self.words_in(Rect::EVERYWHERE) {
            let (y, column) = (run.y + by.y, run.column + columns);
            moved.push_mapped(y, column, run.words, |bits| bits << shift);
            moved.push_mapped(y, column + 1, run.words, |bits| {
                (u64::from(bits) << shift >> RUN) as u32
            });
        }
        moved
    }

    #[inline]
    fn push_mapped(&mut self, y: i64, column: i64, planes: &[u32], change: impl Fn(u32) -> u32) {
        match planes {
            [bits] => self.push_word(y, column, &[change(*bits)]),
            _ => self.push_word(
                y,
                column,
                &std::array::from_fn::<_, MULTISTATE_DEPTH, _>(|plane| change(planes[plane])),
            ),
        }
    }

    /// These cells with those of `top` laid over them.
    pub(crate) fn overlaid(&self, top: &Self) -> Self {
        self.merged(top, true)
    }

    /// These cells, but for those that are not dead in `holes`.
    pub(crate) fn without(&self, holes: &Self) -> Self {
        self.merged(holes, false)
    }

    fn merged(&self, top: &Self, keeps_top: bool) -> Self {
        let mut merged = Self::default();
        let mut above = top.words_in(Rect::EVERYWHERE).peekable();
        for below in self.words_in(Rect::EVERYWHERE) {
            let mut hidden = 0;
            while let Some(run) =
                above.next_if(|run| [run.y, run.column] <= [below.y, below.column])
            {
                if keeps_top {
                    merged.push_word(run.y, run.column, run.words);
                }
                if [run.y, run.column] == [below.y, below.column] {
                    hidden = any_plane(run.words);
                }
            }
            merged.push_mapped(below.y, below.column, below.words, |bits| bits & !hidden);
        }
        above.filter(|_| keeps_top).for_each(|run| merged.push_word(run.y, run.column, run.words));
        merged
    }

    /// The first cell in reading order whose state differs in `other`.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<Point> {
        let (mut ours, mut theirs) = (self.iter(), other.iter());
        loop {
            match (ours.next(), theirs.next()) {
                (None, None) => return None,
                (a, b) if a == b => {}
                (a, b) => {
                    return a
                        .into_iter()
                        .chain(b)
                        .map(|(at, _)| at)
                        .min_by_key(|at| at.reading_order());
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

/// The bits of run number `column` whose cells lie in `columns`.
#[inline]
pub(crate) fn run_mask(column: i64, columns: &Range<i64>) -> u32 {
    let below = |x: i64| ((1u64 << x.saturating_sub(column * RUN).clamp(0, RUN)) - 1) as u32;
    below(columns.end) & !below(columns.start)
}

#[inline]
fn any_plane(planes: &[u32]) -> u32 {
    planes.iter().fold(0, |any, bits| any | bits)
}

fn runs_of_word(run: Span<'_>) -> impl Iterator<Item = Run> {
    let mut left = any_plane(run.words);
    std::iter::from_fn(move || {
        let bit = (left != 0).then(|| left.trailing_zeros())?;
        let (mut state, mut same) = (0, left);
        for (plane, &bits) in run.words.iter().enumerate() {
            let set = bits >> bit & 1;
            state |= (set as u8) << plane;
            same &= if set == 1 { bits } else { !bits };
        }
        let length = (same >> bit).trailing_ones();
        left &= (u64::MAX << (bit + length)) as u32;
        Some(Run {
            start: Point::new(run.column * RUN + i64::from(bit), run.y),
            length: length.into(),
            state,
        })
    })
}
