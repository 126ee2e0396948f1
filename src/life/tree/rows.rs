//! Between trees and rows of cells.

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id, Quarters};
use super::leaf::Leaf;
use super::root::{Root, Square};
use crate::error::Result;
use crate::life::{Cells, Point, Rect, Span, brick_mask};

impl Forest {
    pub fn tree_of(&mut self, cells: &Cells) -> Result<Root> {
        // Squares by their place, which is counted in their own sides.
        let mut squares: Vec<(Point, Id)> = Vec::new();
        let mut strip: FxHashMap<i64, Vec<Leaf>> = FxHashMap::default();
        let mut spans = cells.spans(Rect::EVERYWHERE.rows()).peekable();
        while let Some(Span { y, column, words }) = spans.next() {
            for (column, brick) in (column..).zip(words.chunks(cells.depth())) {
                let Some(highest) = brick.iter().rposition(|&bits| bits != 0) else { continue };
                let layers = strip.entry(column).or_default();
                layers.resize(layers.len().max(highest + 1), Leaf::default());
                layers
                    .iter_mut()
                    .zip(brick)
                    .for_each(|(leaf, &bits)| *leaf.row_mut(y as usize % Leaf::SIDE) = bits);
            }
            if spans.peek().is_none_or(|next| next.y >> Leaf::LEVEL != y >> Leaf::LEVEL) {
                for (column, leaf) in strip.drain() {
                    squares.push((Point::new(column, y >> Leaf::LEVEL), self.add(&leaf)?));
                }
            }
        }

        let mut level = Leaf::LEVEL;
        loop {
            level += 1;
            let is_root = squares
                .iter()
                .all(|(place, _)| (-1..=0).contains(&place.x) && (-1..=0).contains(&place.y));
            let mut parents: FxHashMap<Point, Quarters> = FxHashMap::default();
            for (place, id) in squares.drain(..) {
                let [x, y] = [place.x, place.y].map(|coordinate| coordinate + i64::from(is_root));
                parents.entry(Point::new(x >> 1, y >> 1)).or_default()
                    [(2 * (y & 1) + (x & 1)) as usize] = id;
            }
            for (place, quarters) in parents {
                squares.push((place, self.join(quarters)?));
            }
            if is_root {
                let id = squares.pop().map_or(Id::EMPTY, |(_, id)| id);
                return self.padded(Root { id, level }, Root::LOWEST);
            }
        }
    }

    /// Calls `visit` on each row of leaves that has cells in `rect`, from the top down. Rows of more
    /// than `longest` come in pieces, and then in no order.
    pub fn each_strip<E>(
        &self,
        root: Root,
        rect: Rect,
        longest: usize,
        visit: &mut impl FnMut(&[Square]) -> Result<(), E>,
    ) -> Result<(), E> {
        let parts = self.near_parts(root);
        parts.chunks(2).try_for_each(|half| self.descend(half.to_vec(), rect, longest, visit))
    }

    fn descend<E>(
        &self,
        mut strip: Vec<Square>,
        rect: Rect,
        longest: usize,
        visit: &mut impl FnMut(&[Square]) -> Result<(), E>,
    ) -> Result<(), E> {
        strip.retain(|square| square.id != Id::EMPTY && square.rect().intersection(rect).is_some());
        match strip.first() {
            None => Ok(()),
            Some(_) if strip.len() > longest => strip
                .chunks(longest)
                .try_for_each(|piece| self.descend(piece.to_vec(), rect, longest, visit)),
            Some(first) if first.id.is_leaf() => visit(&strip),
            Some(_) => [0, 2].into_iter().try_for_each(|west| {
                let half = |&square: &Square| {
                    let parts = self.parts(square);
                    [parts[west], parts[west + 1]]
                };
                self.descend(strip.iter().flat_map(half).collect(), rect, longest, visit)
            }),
        }
    }

    /// Adds those cells of a strip that lie in `rect`. They come after all that `cells` has.
    pub fn expand_strip(&self, strip: &[Square], rect: Rect, cells: &mut Cells) {
        let top = strip[0].corner.y;
        for y in rect.y.max(top)..rect.bottom().min(top + Leaf::SIDE as i64) {
            for square in strip {
                let (column, mut brick, mut depth) = (square.corner.x >> Leaf::LEVEL, [0; 8], 0);
                for (bits, layer) in brick.iter_mut().zip(self.layers(square.id)) {
                    (*bits, depth) = (layer.row((y - top) as usize), depth + 1);
                }
                if brick[..depth].iter().any(|&bits| bits != 0) {
                    let mask = brick_mask(column, &rect.columns());
                    cells.push_brick(y, column, &brick.map(|bits| bits & mask)[..depth]);
                }
            }
        }
    }

    /// The cells within `rect`, however many they are.
    pub fn cells(&self, root: Root, rect: Rect) -> Cells {
        let mut cells = Cells::default();
        let Ok(()) =
            self.each_strip::<std::convert::Infallible>(root, rect, usize::MAX, &mut |strip| {
                self.expand_strip(strip, rect, &mut cells);
                Ok(())
            });
        cells
    }

    /// Calls `visit` on slabs of whole rows, from the top down, each of about so many `bytes`.
    pub fn each_slab<E>(
        &self,
        root: Root,
        bytes: u64,
        mut visit: impl FnMut(&Cells) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut slab = Cells::default();
        self.each_strip(root, Rect::EVERYWHERE, usize::MAX, &mut |strip| {
            self.expand_strip(strip, Rect::EVERYWHERE, &mut slab);
            if slab.bytes() >= bytes { visit(&std::mem::take(&mut slab)) } else { Ok(()) }
        })?;
        if slab.is_empty() { Ok(()) } else { visit(&slab) }
    }
}
