//! Adding nodes in batches, from one thread or from several at once.

use super::node::{Children, NodeId, StoredLeaf};
use super::store::{AllocCursor, NodeStore};

/// The right to add nodes to a store while the store is also being read.
///
/// Making a writer borrows the store mutably, and only a `SHARED` writer can be cloned. An unshared
/// writer is therefore the only one, and can skip the compare-and-swap instructions.
///
/// A writer cannot grow the store. Its methods return `None` when the store is full, and the caller
/// must then drop all writers, make room and try again.
pub(crate) struct Writer<'a, const SHARED: bool>(&'a NodeStore);

impl Clone for Writer<'_, true> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'a, const SHARED: bool> Writer<'a, SHARED> {
    pub fn new(store: &'a mut NodeStore) -> Self {
        Self(store)
    }

    #[inline(always)]
    pub fn store(&self) -> &'a NodeStore {
        self.0
    }

    /// Finds or adds each of the inner `nodes`, and appends their ids to `ids`.
    #[inline(always)]
    pub fn add_nodes(
        &mut self,
        nodes: &[Children],
        cursor: &mut AllocCursor,
        ids: &mut Vec<NodeId>,
    ) -> Option<()> {
        let ids = append_empty(ids, nodes.len());
        let found = |position: usize, index| ids[position] = NodeId(index);
        self.0.nodes.intern_all::<SHARED>(nodes, &mut cursor.nodes, found)
    }

    /// Finds or adds each of the `leaves`, and appends their ids to `ids`.
    #[inline(always)]
    pub fn add_leaves(
        &mut self,
        leaves: &[StoredLeaf],
        cursor: &mut AllocCursor,
        ids: &mut Vec<NodeId>,
    ) -> Option<()> {
        let ids = append_empty(ids, leaves.len());
        let found = |position: usize, index| ids[position] = NodeId::of_leaf(index);
        self.0.leaves.intern_all::<SHARED>(leaves, &mut cursor.leaves, found)
    }

    /// Marks the unknown result of `node` as being computed. Returns false if it was marked already.
    #[inline(always)]
    pub fn claim(&mut self, node: NodeId) -> bool {
        if SHARED {
            self.0.nodes.set_value_if_unset(node.0, NodeId::CLAIMED.0)
        } else {
            self.0.nodes.replace_value(node.0, NodeId::CLAIMED.0) == NodeId::UNKNOWN.0
        }
    }
}

/// Appends `count` empty ids, and returns them.
#[inline(always)]
fn append_empty(ids: &mut Vec<NodeId>, count: usize) -> &mut [NodeId] {
    let first = ids.len();
    ids.resize(first + count, NodeId::EMPTY);
    &mut ids[first..]
}
