//! The node store: reading nodes, and adding them one at a time.

use rustc_hash::FxHashMap;

use super::interner::{Cursor, Entries, Interner};
use super::leaf::Leaf;
use super::node::{Children, NodeId, StoredLeaf, nine_groups};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::platform::clock::Instant;
use crate::platform::memory::address_space_to_spare;

/// The part of a store's free space that one thread is filling with new nodes.
#[derive(Default)]
pub(crate) struct AllocCursor {
    pub(super) nodes: Cursor,
    pub(super) leaves: Cursor,
}

/// For one translation: the shifted node that was cut from each 2×2 block of nodes.
pub(super) type ShiftCache = FxHashMap<Children, NodeId>;

/// The progress of the translations in an edit with a deadline. See [`NodeStore::edit_until`].
#[derive(Default)]
pub(super) struct Translations {
    pub deadline: Option<Instant>,
    pub timed_out: bool,
    /// Keyed by the root that is moved and by its offset.
    pub caches: FxHashMap<(NodeId, Point), ShiftCache>,
}

/// Holds the nodes of any number of trees, with each distinct node stored once.
///
/// Beside each inner node it keeps that node's HashLife *result*: the id of its centre some
/// generations later. Only the engine computes results.
///
/// An id must come from this store, since its last garbage collection. Any other id causes a panic
/// or reads the wrong node.
pub(crate) struct NodeStore {
    /// The inner nodes. An entry's value is the node's result.
    pub(super) nodes: Interner<Children>,
    pub(super) leaves: Interner<StoredLeaf>,
    cursor: AllocCursor,
    pub(super) translations: Translations,
    /// The most bytes that the store may grow to.
    pub budget: u64,
}

/// The inner nodes that a store had at some moment, for reading in a hot loop.
#[derive(Clone, Copy)]
pub(crate) struct InnerNodes<'a>(pub(super) Entries<'a, Children>);

impl InnerNodes<'_> {
    #[inline(always)]
    pub fn children(self, node: NodeId) -> Children {
        *self.0.key(node.0)
    }

    /// The cached result of a node. Test it with [`NodeId::is_known`].
    #[inline(always)]
    pub fn result(self, node: NodeId) -> NodeId {
        NodeId(self.0.value(node.0))
    }

    #[inline(always)]
    pub fn set_result(self, node: NodeId, result: NodeId) {
        self.0.update_value(node.0, |_| result.0);
    }

    /// Starts to load a node's children and result into the processor's cache.
    #[inline(always)]
    pub fn prefetch(self, node: NodeId) {
        self.0.prefetch(node.0);
    }

    /// The children of the half-size node at the centre of a node, given that node's `children`,
    /// which must be inner nodes.
    #[inline(always)]
    pub fn centre(self, [nw, ne, sw, se]: Children) -> Children {
        [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]]
    }

    /// The children of the 3×3 overlapping half-size nodes within a node, in reading order, given
    /// that node's `children`, which must be inner nodes.
    #[inline(always)]
    pub fn nine_subnodes(self, [nw, ne, sw, se]: Children) -> [Children; 9] {
        nine_groups([self.children(nw), self.children(ne), self.children(sw), self.children(se)])
    }
}

impl NodeStore {
    pub fn new(budget: u64) -> Self {
        Self {
            nodes: Interner::new(),
            leaves: Interner::new(),
            cursor: AllocCursor::default(),
            translations: Translations::default(),
            budget,
        }
    }

    /// Lets this many threads rebuild a hash table when it grows.
    pub fn set_threads(&mut self, threads: usize) {
        (self.nodes.threads, self.leaves.threads) = (threads, threads);
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.leaves.bytes()
    }

    /// How many entries a side cache of nodes may have and still be small beside the store.
    pub(super) fn max_cache_entries(&self) -> usize {
        (self.bytes() / 256).max(1 << 16) as usize
    }

    #[inline(always)]
    pub fn inner_nodes(&self) -> InnerNodes<'_> {
        InnerNodes(self.nodes.entries())
    }

    /// The children of an inner node.
    #[inline(always)]
    pub fn children(&self, node: NodeId) -> Children {
        self.inner_nodes().children(node)
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: NodeId) -> &StoredLeaf {
        self.leaves.entries().key(leaf.leaf_index())
    }

    /// A leaf's bit planes, from the lowest up to the highest that is not empty.
    #[inline(always)]
    pub fn bitplanes(&self, mut leaf: NodeId) -> impl Iterator<Item = &Leaf> {
        std::iter::from_fn(move || {
            let stored = (leaf != NodeId::EMPTY).then(|| self.leaf(leaf))?;
            leaf = stored.higher;
            Some(&stored.lowest)
        })
    }

    /// One bit plane of a leaf, counted from the lowest.
    #[inline(always)]
    pub fn bitplane(&self, mut leaf: NodeId, plane: usize) -> &Leaf {
        for _ in 0..plane {
            leaf = self.leaf(leaf).higher;
        }
        &self.leaf(leaf).lowest
    }

    /// A bit for each cell of a leaf that is not dead.
    #[inline(always)]
    pub fn occupied(&self, leaf: NodeId) -> Leaf {
        let StoredLeaf { lowest, higher } = self.leaf(leaf);
        self.bitplanes(*higher).fold(*lowest, |any, plane| any.union(plane))
    }

    /// Visits each row of a leaf, with its number and a word for each bit plane.
    pub(super) fn for_each_brick(&self, leaf: NodeId, mut visit: impl FnMut(usize, &[u32])) {
        let (mut rows, mut depth) = ([[0; 8]; Leaf::SIDE], 0);
        for plane in self.bitplanes(leaf) {
            rows.iter_mut().enumerate().for_each(|(y, words)| words[depth] = plane.row(y));
            depth += 1;
        }
        rows.iter().enumerate().for_each(|(y, words)| visit(y, &words[..depth]));
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: NodeId) {
        self.leaves.entries().prefetch(leaf.leaf_index());
    }

    pub(super) fn prefetch_children(&self, node: NodeId) {
        for child in self.children(node) {
            if child.is_leaf() {
                self.prefetch_leaf(child)
            } else {
                self.inner_nodes().prefetch(child)
            }
        }
    }

    /// Finds or adds the inner node with these children.
    pub fn join(&mut self, children: Children) -> Result<NodeId> {
        loop {
            if let Some(index) = self.nodes.intern(&children, &mut self.cursor.nodes) {
                return Ok(NodeId(index));
            } else if !self.grow() {
                return Err(self.out_of_memory());
            }
        }
    }

    /// Finds or adds the inner node whose children `child` makes, given each quadrant from 0 to 3.
    pub(super) fn join_with(
        &mut self,
        mut child: impl FnMut(&mut Self, usize) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let children = [child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?];
        self.join(children)
    }

    /// Finds or adds the leaf with these bit planes, the lowest first.
    pub fn add(&mut self, bitplanes: &[Leaf]) -> Result<NodeId> {
        let mut higher = NodeId::EMPTY;
        for &lowest in bitplanes.iter().rev() {
            higher = self.intern_leaf(&StoredLeaf { lowest, higher })?;
        }
        Ok(higher)
    }

    /// Makes a leaf from several others, by applying `combine` to each of their bit planes in turn.
    /// `combine` must make an empty bit plane from empty ones.
    pub(super) fn combine_leaves<const N: usize>(
        &mut self,
        leaves: [NodeId; N],
        combine: &impl Fn([&Leaf; N]) -> Leaf,
    ) -> Result<NodeId> {
        if leaves == [NodeId::EMPTY; N] {
            return Ok(NodeId::EMPTY);
        }
        let higher = self.combine_leaves(leaves.map(|leaf| self.leaf(leaf).higher), combine)?;
        let lowest = combine(leaves.map(|leaf| &self.leaf(leaf).lowest));
        self.intern_leaf(&StoredLeaf { lowest, higher })
    }

    fn intern_leaf(&mut self, leaf: &StoredLeaf) -> Result<NodeId> {
        loop {
            match self.leaves.intern(leaf, &mut self.cursor.leaves) {
                Some(0) => return Ok(NodeId::EMPTY),
                Some(index) => return Ok(NodeId::of_leaf(index)),
                None if self.grow() => {}
                None => return Err(self.out_of_memory()),
            }
        }
    }

    pub fn out_of_memory(&self) -> Error {
        Error::over_budget(self.budget)
    }

    pub fn is_full(&self) -> bool {
        self.nodes.is_full() || self.leaves.is_full()
    }

    /// Grows whichever tables are full, within the budget. Returns whether both now have room.
    pub fn grow(&mut self) -> bool {
        let spare =
            |store: &Self| store.budget.saturating_sub(store.bytes()).min(address_space_to_spare());
        (!self.nodes.is_full() || self.nodes.grow(spare(self)))
            && (!self.leaves.is_full() || self.leaves.grow(spare(self)))
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::super::interner::UNSET;
    use super::*;

    #[test]
    fn a_table_grows_from_any_size_that_a_collection_leaves() {
        let mut store = NodeStore::new(u64::MAX);
        for number in 0..10_240 {
            store.join([NodeId::tag(number); 4]).unwrap();
        }
        for kept in (10_000..=10_240).rev().step_by(10) {
            store.nodes.compact(|index, &key, _| (index < kept).then_some((key, UNSET)));
            assert!(store.nodes.is_full() && store.grow(), "{kept}");
        }
    }

    #[test]
    fn an_id_without_a_node_panics() {
        let mut store = NodeStore::new(u64::MAX);
        let node = store.join([NodeId::tag(1); 4]).unwrap();
        // The first is reserved but not filled, and the second is allocated but not initialised.
        for stale in [NodeId(node.0 + 1), NodeId(200)] {
            assert!(catch_unwind(|| store.children(stale)).is_err());
            assert!(catch_unwind(|| store.inner_nodes().set_result(stale, node)).is_err());
        }
    }
}
