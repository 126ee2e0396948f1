//! Cropping, erasing, merging and copying trees.
//!
//! Each edit caches the node that it makes from each node that it meets, so its time depends on the
//! number of distinct nodes, not on the number of cells.

use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::node::NodeId;
use super::root::{Root, Square};
use super::store::NodeStore;
use crate::error::Result;
use crate::life::Rect;

/// A side of a rectangle's border. A cut keeps the cells on one side.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Inside,
    Outside,
}

impl NodeStore {
    /// Only the cells inside `rect`.
    pub fn cropped(&mut self, root: Root, rect: Rect) -> Result<Root> {
        let part = self.addressable(root)?;
        let id = self.cut(part.square(), rect, Side::Inside, &mut FxHashMap::default())?;
        self.trimmed(Root { id, ..part })
    }

    /// Only the cells outside `rect`.
    pub fn erased(&mut self, root: Root, rect: Rect) -> Result<Root> {
        let part = self.addressable(root)?;
        let id = self.cut(part.square(), rect, Side::Outside, &mut FxHashMap::default())?;
        let whole = self.replace_addressable(root, id)?;
        self.trimmed(whole)
    }

    /// The `cache` is keyed by a node and by the part of it that `rect` covers.
    fn cut(
        &mut self,
        square: Square,
        rect: Rect,
        keep: Side,
        cache: &mut FxHashMap<(NodeId, Rect), NodeId>,
    ) -> Result<NodeId> {
        let if_kept = |side| if keep == side { square.id } else { NodeId::EMPTY };
        let covered = match square.rect().intersection(rect) {
            _ if square.id == NodeId::EMPTY => return Ok(NodeId::EMPTY),
            None => return Ok(if_kept(Side::Outside)),
            Some(overlap) if overlap == square.rect() => return Ok(if_kept(Side::Inside)),
            Some(overlap) => overlap.moved(square.corner.negated()),
        };
        if let Some(&id) = cache.get(&(square.id, covered)) {
            return Ok(id);
        }
        let id = if square.id.is_leaf() {
            let invert = if keep == Side::Inside { 0 } else { u32::MAX };
            let mask = Leaf::filled(covered);
            self.combine_leaves([square.id], &|[leaf]| {
                leaf.combined(&mask, |bits, mask| bits & (mask ^ invert))
            })?
        } else {
            let quadrants = self.quadrants(square);
            self.join_with(|store, index| store.cut(quadrants[index], rect, keep, cache))?
        };
        cache.insert((square.id, covered), id);
        Ok(id)
    }

    /// The union of two trees. A cell that is alive in both must have the same state in both.
    pub fn merged(&mut self, one: Root, other: Root) -> Result<Root> {
        let level = one.level.max(other.level);
        let pair = [self.padded(one, level)?.id, self.padded(other, level)?.id];
        Ok(Root { id: self.merge(pair, &mut FxHashMap::default())?, level })
    }

    fn merge(
        &mut self,
        [one, other]: [NodeId; 2],
        cache: &mut FxHashMap<[NodeId; 2], NodeId>,
    ) -> Result<NodeId> {
        if one == NodeId::EMPTY || one == other {
            return Ok(other);
        } else if other == NodeId::EMPTY {
            return Ok(one);
        } else if let Some(&id) = cache.get(&[one, other]) {
            return Ok(id);
        }
        let id = if one.is_leaf() {
            self.combine_leaves([one, other], &|[one, other]| one.union(other))?
        } else {
            let (ones, others) = (self.children(one), self.children(other));
            self.join_with(|store, index| store.merge([ones[index], others[index]], cache))?
        };
        cache.insert([one, other], id);
        Ok(id)
    }

    /// Copies a tree from the store `source` into this one.
    pub fn imported(&mut self, source: &Self, root: Root) -> Result<Root> {
        let mut cache = FxHashMap::from_iter([(NodeId::EMPTY, NodeId::EMPTY)]);
        Ok(Root { id: self.import(source, root.id, &mut cache)?, ..root })
    }

    fn import(
        &mut self,
        source: &Self,
        node: NodeId,
        cache: &mut FxHashMap<NodeId, NodeId>,
    ) -> Result<NodeId> {
        if let Some(&id) = cache.get(&node) {
            return Ok(id);
        }
        let id = if node.is_leaf() {
            self.add(&source.bitplanes(node).copied().collect::<Vec<_>>())?
        } else {
            let children = source.children(node);
            self.join_with(|store, index| store.import(source, children[index], cache))?
        };
        cache.insert(node, id);
        Ok(id)
    }
}
