//! New trees from old: cut, merged, moved and copied. Each takes time by the distinct squares that it
//! meets, not by their cells.

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id, Quarters};
use super::leaf::Leaf;
use super::root::{Root, Square};
use crate::error::Result;
use crate::life::{Point, Rect};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kept {
    Inside,
    Outside,
}

impl Forest {
    /// Only the cells within `rect`.
    pub fn cropped(&mut self, root: Root, rect: Rect) -> Result<Root> {
        let near = self.near(root)?;
        let id = self.cut(near.square(), rect, Kept::Inside, &mut FxHashMap::default())?;
        self.trimmed(Root { id, ..near })
    }

    /// Only the cells outside `rect`.
    pub fn erased(&mut self, root: Root, rect: Rect) -> Result<Root> {
        let near = self.near(root)?;
        let id = self.cut(near.square(), rect, Kept::Outside, &mut FxHashMap::default())?;
        let whole = self.with_near(root, id)?;
        self.trimmed(whole)
    }

    fn cut(
        &mut self,
        square: Square,
        rect: Rect,
        kept: Kept,
        made: &mut FxHashMap<(Id, Rect), Id>,
    ) -> Result<Id> {
        let overlap = square.rect().intersection(rect).filter(|_| square.id != Id::EMPTY);
        let Some(part) = overlap.filter(|&part| part != square.rect()) else {
            let is_kept = overlap.is_some() == (kept == Kept::Inside);
            return Ok(if is_kept { square.id } else { Id::EMPTY });
        };
        let own = part.moved(square.corner.negated());
        if let Some(&id) = made.get(&(square.id, own)) {
            return Ok(id);
        }
        let id = if square.id.is_leaf() {
            let flip = if kept == Kept::Inside { 0 } else { u32::MAX };
            let inside = Leaf::filled(own);
            self.layer_by_layer([square.id], &|[leaf]| {
                leaf.combined(&inside, |bits, inside| bits & (inside ^ flip))
            })?
        } else {
            let parts = self.parts(square);
            self.join_each(|forest, index| forest.cut(parts[index], rect, kept, made))?
        };
        made.insert((square.id, own), id);
        Ok(id)
    }

    fn join_each(&mut self, mut quarter: impl FnMut(&mut Self, usize) -> Result<Id>) -> Result<Id> {
        let quarters = [quarter(self, 0)?, quarter(self, 1)?, quarter(self, 2)?, quarter(self, 3)?];
        self.join(quarters)
    }

    /// The cells of both, which agree wherever neither is dead.
    pub fn merged(&mut self, one: Root, other: Root) -> Result<Root> {
        let level = one.level.max(other.level);
        let pair = [self.padded(one, level)?.id, self.padded(other, level)?.id];
        Ok(Root { id: self.merge(pair, &mut FxHashMap::default())?, level })
    }

    fn merge(&mut self, [one, other]: [Id; 2], made: &mut FxHashMap<[Id; 2], Id>) -> Result<Id> {
        if one == Id::EMPTY || other == Id::EMPTY || one == other {
            return Ok(one.max(other));
        } else if let Some(&id) = made.get(&[one, other]) {
            return Ok(id);
        }
        let id = if one.is_leaf() {
            self.layer_by_layer([one, other], &|[one, other]| {
                one.combined(other, |one, other| one | other)
            })?
        } else {
            let (ones, others) = (self.quarters(one), self.quarters(other));
            self.join_each(|forest, index| forest.merge([ones[index], others[index]], made))?
        };
        made.insert([one, other], id);
        Ok(id)
    }

    /// The same cells, each moved `by` columns and rows.
    pub fn moved(&mut self, root: Root, by: Point) -> Result<Root> {
        if by == Point::default() {
            return Ok(root);
        }
        let reach = by.x.unsigned_abs().max(by.y.unsigned_abs()).ilog2() + 2;
        let root = self.padded(root, root.level.max(reach) + 1)?;
        // The new root starts at -by from the old one's corner, so perhaps in the square before it.
        let mut around = [Id::EMPTY; 4];
        around[2 * usize::from(by.y > 0) + usize::from(by.x > 0)] = root.id;
        let id = self.window(around, root.level, by.negated(), &mut FxHashMap::default())?;
        self.trimmed(Root { id, ..root })
    }

    /// The square that starts at `offset`, modulo its side, in the first of four of this level.
    fn window(
        &mut self,
        four: Quarters,
        level: u32,
        offset: Point,
        made: &mut FxHashMap<Quarters, Id>,
    ) -> Result<Id> {
        if four == [Id::EMPTY; 4] || (offset.x | offset.y).trailing_zeros() >= level {
            return Ok(four[0]);
        } else if let Some(&id) = made.get(&four) {
            return Ok(id);
        }
        let id = if level == Leaf::LEVEL {
            let [x, y] = [offset.x, offset.y].map(|offset| offset as usize % Leaf::SIDE);
            self.layer_by_layer(four, &|four| Leaf::among(four, x, y))?
        } else {
            let [x, y] =
                [offset.x, offset.y].map(|offset| (offset >> (level - 1).min(63)) as usize & 1);
            let ninths = self.ninths(four);
            self.join_each(|forest, index| {
                forest.window(ninths[3 * (y + index / 2) + x + index % 2], level - 1, offset, made)
            })?
        };
        made.insert(four, id);
        Ok(id)
    }

    /// The cells of a root of another forest.
    pub fn imported(&mut self, from: &Self, root: Root) -> Result<Root> {
        Ok(Root { id: self.import(from, root.id, &mut FxHashMap::default())?, ..root })
    }

    fn import(&mut self, from: &Self, square: Id, made: &mut FxHashMap<Id, Id>) -> Result<Id> {
        if let Some(&id) = made.get(&square).or((square == Id::EMPTY).then_some(&square)) {
            return Ok(id);
        }
        let id = match square.is_leaf() {
            true => self.add(&from.layers(square).copied().collect::<Vec<_>>())?,
            false => self.join_each(|forest, index| {
                forest.import(from, from.quarters(square)[index], made)
            })?,
        };
        made.insert(square, id);
        Ok(id)
    }
}
