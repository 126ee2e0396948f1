//! Converting between a tree and [`Cells`], which lists cells row by row.
//!
//! Both directions work a *strip* at a time: the occupied nodes of one level that cover the same
//! rows, from west to east.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::node::{Children, NodeId};
use super::root::{Root, Square};
use super::store::NodeStore;
use crate::error::Result;
use crate::life::{Cells, Point, Rect, Span, brick_mask};

/// This many leaves of a strip are filled at once. A leaf in the making takes hundreds of bytes, even
/// for one row of cells, and a strip may be millions of leaves long.
const GROUP_COLUMNS: i64 = 1 << 10;

/// The bit planes of the leaves that these spans of one strip fill. A brick has `depth` words.
fn bitplanes_by_column(spans: &[Span<'_>], depth: usize) -> FxHashMap<i64, Vec<Leaf>> {
    let mut leaves: FxHashMap<i64, Vec<Leaf>> = FxHashMap::default();
    for &Span { y, column, words } in spans {
        for (column, row) in (column..).zip(words.chunks(depth)) {
            let Some(highest) = row.iter().rposition(|&bits| bits != 0) else { continue };
            let bitplanes = leaves.entry(column).or_default();
            bitplanes.resize(bitplanes.len().max(highest + 1), Leaf::default());
            for (plane, &bits) in bitplanes.iter_mut().zip(row) {
                *plane.row_mut(y as usize % Leaf::SIDE) = bits;
            }
        }
    }
    leaves
}

impl Square {
    /// Whether it holds cells and overlaps `rect`.
    #[inline(always)]
    fn shows_in(self, rect: Rect) -> bool {
        self.id != NodeId::EMPTY && self.rect().intersection(rect).is_some()
    }
}

impl NodeStore {
    /// Builds a tree of `cells` from the bottom up.
    pub fn tree_of(&mut self, cells: &Cells) -> Result<Root> {
        // The nodes of the current level, with positions in units of their side.
        let mut nodes = self.leaves_of(cells)?;
        let mut level = Leaf::LEVEL;
        loop {
            level += 1;
            let touches_origin = |at: &Point| (-1..=0).contains(&at.x) && (-1..=0).contains(&at.y);
            let is_root = nodes.iter().all(|(at, _)| touches_origin(at));
            let mut parents: FxHashMap<Point, Children> = FxHashMap::default();
            for (at, id) in nodes.drain(..) {
                // Other nodes are aligned to their side, but the root straddles the origin.
                let [x, y] = [at.x, at.y].map(|coordinate| coordinate + i64::from(is_root));
                let children = parents.entry(Point::new(x >> 1, y >> 1)).or_default();
                children[(2 * (y & 1) + (x & 1)) as usize] = id;
            }
            for (at, children) in parents {
                nodes.push((at, self.join(children)?));
            }
            if is_root {
                let id = nodes.pop().map_or(NodeId::EMPTY, |(_, id)| id);
                return self.padded(Root { id, level }, Root::MIN_LEVEL);
            }
        }
    }

    /// The occupied leaves of `cells`, with positions in units of a leaf's side.
    fn leaves_of(&mut self, cells: &Cells) -> Result<Vec<(Point, NodeId)>> {
        let mut leaves = Vec::new();
        // The parts of one strip's spans, cut at every `GROUP_COLUMNS` columns of leaves.
        let mut parts: Vec<Span<'_>> = Vec::new();
        let mut spans = cells.spans(Rect::EVERYWHERE.rows()).peekable();
        while let Some(Span { y, mut column, mut words }) = spans.next() {
            while !words.is_empty() {
                let columns = (GROUP_COLUMNS - column.rem_euclid(GROUP_COLUMNS)) as usize;
                let (part, rest) = words.split_at(words.len().min(columns * cells.depth()));
                parts.push(Span { y, column, words: part });
                (column, words) = (column + columns as i64, rest);
            }
            if spans.peek().is_none_or(|next| next.y >> Leaf::LEVEL != y >> Leaf::LEVEL) {
                let group_of = |part: &Span<'_>| part.column.div_euclid(GROUP_COLUMNS);
                parts.sort_by_key(group_of);
                for group in parts.chunk_by(|a, b| group_of(a) == group_of(b)) {
                    for (column, bitplanes) in bitplanes_by_column(group, cells.depth()) {
                        leaves.push((Point::new(column, y >> Leaf::LEVEL), self.add(&bitplanes)?));
                    }
                }
                parts.clear();
            }
        }
        Ok(leaves)
    }

    /// Calls `visit` on each strip of leaves that overlap `rect`, from the top down. A strip longer
    /// than `max_len` is split into pieces, and the order is then unspecified.
    pub(super) fn each_strip<E>(
        &self,
        root: Root,
        rect: Rect,
        max_len: usize,
        visit: &mut impl FnMut(&[Square]) -> Result<(), E>,
    ) -> Result<(), E> {
        let [nw, ne, sw, se] = self.addressable_quadrants(root);
        for half in [[nw, ne], [sw, se]] {
            let mut squares = half.into_iter().filter(|square| square.shows_in(rect)).collect();
            self.descend(&mut squares, 0, rect, max_len, visit)?;
        }
        Ok(())
    }

    /// Splits the strip `squares[start..]` into its northern and southern halves, until they are
    /// strips of leaves. Each smaller strip is pushed on `squares` for as long as it is needed.
    fn descend<E>(
        &self,
        squares: &mut Vec<Square>,
        start: usize,
        rect: Rect,
        max_len: usize,
        visit: &mut impl FnMut(&[Square]) -> Result<(), E>,
    ) -> Result<(), E> {
        let end = squares.len();
        for first in (start..end).step_by(max_len) {
            let piece = first..end.min(first.saturating_add(max_len));
            if squares[first].id.is_leaf() {
                visit(&squares[piece])?;
                continue;
            }
            for south in 0..2 {
                for index in piece.clone() {
                    let Square { id, level, corner } = squares[index];
                    let (children, side) = (self.children(id), 1 << (level - 1));
                    for east in 0..2 {
                        let corner = corner.plus(Point::new(east * side, south * side));
                        let id = children[(2 * south + east) as usize];
                        let child = Square { id, level: level - 1, corner };
                        if child.shows_in(rect) {
                            squares.push(child);
                        }
                    }
                }
                self.descend(squares, end, rect, max_len, visit)?;
                squares.truncate(end);
            }
        }
        Ok(())
    }

    /// Appends the part of a strip of leaves that lies in `rect`. The strip must lie below
    /// everything that is already in `cells`.
    pub(super) fn expand_strip(&self, strip: &[Square], rect: Rect, cells: &mut Cells) {
        let top = strip[0].corner.y;
        for y in rect.y.max(top)..rect.bottom().min(top + Leaf::SIDE as i64) {
            for square in strip {
                // This row of the leaf, with one word for each bit plane.
                let (mut words, mut depth) = ([0; 8], 0);
                for (word, plane) in words.iter_mut().zip(self.bitplanes(square.id)) {
                    *word = plane.row((y - top) as usize);
                    depth += 1;
                }
                if words[..depth].iter().any(|&bits| bits != 0) {
                    let column = square.corner.x >> Leaf::LEVEL;
                    let mask = brick_mask(column, &rect.columns());
                    cells.push_brick(y, column, &words.map(|bits| bits & mask)[..depth]);
                }
            }
        }
    }

    /// The cells within `rect`, with no check that they fit in memory.
    pub fn cells(&self, root: Root, rect: Rect) -> Cells {
        let mut cells = Cells::default();
        let Ok(()) = self.each_strip::<Infallible>(root, rect, usize::MAX, &mut |strip| {
            self.expand_strip(strip, rect, &mut cells);
            Ok(())
        });
        cells
    }

    /// Expands the tree from the top down, and passes it to `visit` in slabs of whole rows. A slab
    /// ends once it takes `slab_bytes`.
    pub fn each_slab<E>(
        &self,
        root: Root,
        slab_bytes: u64,
        mut visit: impl FnMut(&Cells) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut slab = Cells::default();
        self.each_strip(root, Rect::EVERYWHERE, usize::MAX, &mut |strip| {
            self.expand_strip(strip, Rect::EVERYWHERE, &mut slab);
            if slab.bytes() >= slab_bytes { visit(&std::mem::take(&mut slab)) } else { Ok(()) }
        })?;
        if slab.is_empty() { Ok(()) } else { visit(&slab) }
    }
}
