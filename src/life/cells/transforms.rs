//! Operations that make new [`Cells`] from existing ones: cropping, moving, changing states and
//! merging.

use super::building::all_planes;
use super::{BRICK, CellRun, Cells, Span, SpanStart, occupied_bits};
use crate::life::{Point, Rect, Rule, brick_mask};

impl Cells {
    /// Only the cells within `rect`.
    pub fn cropped(&self, rect: Rect) -> Self {
        let mut cropped = Self::default();
        let depth = self.depth();
        for Span { y, column, words } in self.spans_in(rect).filter(|span| !span.words.is_empty()) {
            let mask = |column| brick_mask(column, &rect.columns());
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

    /// The same cells, translated by the offset `by`.
    pub(crate) fn moved(&self, by: Point) -> Self {
        let (columns, shift) = (by.x.div_euclid(BRICK), by.x.rem_euclid(BRICK));
        let mut moved = Self::default();
        if shift == 0 {
            let spans = self.spans.iter().map(|span| SpanStart {
                y: span.y + by.y,
                column: span.column + columns,
                ..*span
            });
            return Self { spans: spans.collect(), words: self.words.clone(), ..*self };
        }
        for brick in self.bricks_in(Rect::EVERYWHERE) {
            let (y, column) = (brick.y + by.y, brick.column + columns);
            moved.push_mapped(y, column, brick.words, |bits| bits << shift);
            moved.push_mapped(y, column + 1, brick.words, |bits| {
                (u64::from(bits) << shift >> BRICK) as u32
            });
        }
        moved
    }

    #[inline]
    fn push_mapped(&mut self, y: i64, column: i64, planes: &[u32], change: impl Fn(u32) -> u32) {
        match planes {
            [bits] => self.push_brick(y, column, &[change(*bits)]),
            _ => self.push_brick(y, column, &all_planes(|plane| change(planes[plane]))),
        }
    }

    /// The cells whose state is odd, all in state 1. Under History and Super these are the live
    /// cells.
    pub(crate) fn odd_states(&self) -> Self {
        let mut odd = Self::default();
        self.bricks_in(Rect::EVERYWHERE)
            .for_each(|brick| odd.push_brick(brick.y, brick.column, &brick.words[..1]));
        odd
    }

    /// The same cells, with every state mapped through `new_state`.
    pub(crate) fn with_states(&self, new_state: impl Fn(u8) -> u8) -> Self {
        let mut changed = Self::default();
        for run in self.runs() {
            changed.push_run(CellRun { state: new_state(run.state), ..run });
        }
        changed
    }

    /// Pastes `added` over these cells. Under a History or Super rule, a marked dead cell in
    /// `added` does not replace a live cell.
    pub(crate) fn with_added(&self, added: &Self, rule: Rule) -> Self {
        if !rule.has_history_states() {
            return self.overlaid(added);
        }
        let live_only_here = self.odd_states().without(&added.odd_states());
        self.overlaid(&added.without(&live_only_here))
    }

    /// The union of these cells and `top`. Where both have a cell, the state comes from `top`.
    pub(crate) fn overlaid(&self, top: &Self) -> Self {
        self.merged(top, true)
    }

    /// These cells, except at the positions where `holes` has a cell.
    pub(crate) fn without(&self, holes: &Self) -> Self {
        self.merged(holes, false)
    }

    /// Removes the cells that `top` covers, and adds those of `top` if `keeps_top` is set. Both
    /// sets are in reading order, so one pass through each is enough.
    fn merged(&self, top: &Self, keeps_top: bool) -> Self {
        let mut merged = Self::default();
        let mut above = top.bricks_in(Rect::EVERYWHERE).peekable();
        for below in self.bricks_in(Rect::EVERYWHERE) {
            let mut hidden = 0;
            while let Some(brick) =
                above.next_if(|brick| [brick.y, brick.column] <= [below.y, below.column])
            {
                if keeps_top {
                    merged.push_brick(brick.y, brick.column, brick.words);
                }
                if [brick.y, brick.column] == [below.y, below.column] {
                    hidden = occupied_bits(brick.words);
                }
            }
            merged.push_mapped(below.y, below.column, below.words, |bits| bits & !hidden);
        }
        if keeps_top {
            for brick in above {
                merged.push_brick(brick.y, brick.column, brick.words);
            }
        }
        merged
    }
}
