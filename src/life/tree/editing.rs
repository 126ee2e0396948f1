//! New trees from old: cut, merged and copied. Each takes time by the distinct squares that it
//! meets, not by their cells.

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use super::root::{Root, Square};
use crate::error::Result;
use crate::life::Rect;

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

    pub(super) fn join_each(
        &mut self,
        mut quarter: impl FnMut(&mut Self, usize) -> Result<Id>,
    ) -> Result<Id> {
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
