//! Adding nodes in batches, from one thread or from several at once.

use super::interner::{Cursor, Interner, Key};
use super::node::{Children, NodeId, StoredLeaf};
use super::store::{AllocCursor, NodeStore};

/// The right to add nodes to a store while the store is also being read.
///
/// Making a writer borrows the store mutably. So a writer that has never been
/// [shared](Self::share) is the only one, and can skip the compare-and-swap instructions.
///
/// A writer cannot grow the store. Its methods return `None` when the store is full, and the caller
/// must then drop all writers, make room and try again.
pub(crate) struct Writer<'a> {
    store: &'a NodeStore,
    is_shared: bool,
}

impl<'a> Writer<'a> {
    pub fn new(store: &'a mut NodeStore) -> Self {
        Self { store, is_shared: false }
    }

    /// Makes a writer for another thread.
    pub fn share(&mut self) -> Self {
        self.is_shared = true;
        Self { store: self.store, is_shared: true }
    }

    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    #[inline(always)]
    pub fn store(&self) -> &'a NodeStore {
        self.store
    }

    /// Finds or adds each of the inner `nodes`, and writes their ids to `ids`.
    pub fn add_nodes(
        &mut self,
        nodes: &[Children],
        cursor: &mut AllocCursor,
        ids: &mut [NodeId],
    ) -> Option<()> {
        self.intern_all(&self.store.nodes, nodes, &mut cursor.nodes, ids)
    }

    /// Finds or adds each of the `leaves`, and writes their ids to `ids`.
    pub fn add_leaves(
        &mut self,
        leaves: &[StoredLeaf],
        cursor: &mut AllocCursor,
        ids: &mut [NodeId],
    ) -> Option<()> {
        self.intern_all(&self.store.leaves, leaves, &mut cursor.leaves, ids)?;
        for id in ids {
            *id = if *id == NodeId::EMPTY { NodeId::EMPTY } else { NodeId::of_leaf(id.0) };
        }
        Some(())
    }

    /// Writes the index of each key to `ids`. After a failure they are all empty.
    #[inline(always)]
    fn intern_all<K: Key>(
        &self,
        interner: &Interner<K>,
        keys: &[K],
        cursor: &mut Cursor,
        ids: &mut [NodeId],
    ) -> Option<()> {
        let indices = bytemuck::cast_slice_mut(ids);
        let outcome = if self.is_shared {
            interner.intern_all::<true>(keys, cursor, indices)
        } else {
            interner.intern_all::<false>(keys, cursor, indices)
        };
        if outcome.is_none() {
            ids.fill(NodeId::EMPTY);
        }
        outcome
    }

    /// *Claims* each of `nodes` whose result is unknown and unclaimed, so that nobody else will
    /// compute it. Writes those nodes to the start of `claimed`, and returns their number.
    #[inline(always)]
    pub fn claim(&mut self, nodes: &[NodeId], claimed: &mut [NodeId]) -> usize {
        let (entries, mut count) = (self.store.nodes.entries(), 0);
        let (unknown, mark) = (NodeId::UNKNOWN.0, NodeId::CLAIMED.0);
        for &node in nodes {
            let is_claimed = if self.is_shared {
                entries.set_value_if_unset(node.0, mark)
            } else {
                entries.update_value(node.0, |old| old.min(mark)) == unknown
            };
            claimed[count] = node;
            count += usize::from(is_claimed);
        }
        count
    }

    /// Gives up this thread's claims on nodes whose results it will not compute after all.
    pub fn release(&mut self, claimed: &[NodeId]) {
        for &node in claimed {
            self.store.inner_nodes().set_result(node, NodeId::UNKNOWN);
        }
    }
}
