//! Garbage collection, by mark and compact.
//!
//! The nodes that the roots lead to are marked in a bitmap, and then moved to the front of their
//! table in the same order. A node's new index is therefore the number of marks before its old one.

use super::node::{NodeId, StoredLeaf};
use super::store::{NodeStore, Translations};

/// Which cached HashLife results survive a garbage collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GcPolicy {
    /// Every surviving node keeps its result alive.
    AllResults,
    /// Only the roots keep their results alive. Other results stay if their nodes survive anyway.
    RootResults,
    CellsOnly,
}

/// One bit for each entry of a table, set if the entry survives.
struct MarkBits {
    words: Vec<u64>,
    /// For each word, the number of marks in all earlier words. [`Self::count`] fills it in.
    marks_before: Vec<u32>,
}

impl MarkBits {
    fn new(len: usize) -> Self {
        let mut marks = Self { words: vec![0; len.div_ceil(64)], marks_before: Vec::new() };
        // Entry 0 is empty space, which always survives.
        marks.mark(0);
        marks
    }

    /// Returns true if the entry was not marked before.
    fn mark(&mut self, index: u32) -> bool {
        let is_new = !self.contains(index);
        self.words[index as usize / 64] |= 1 << (index % 64);
        is_new
    }

    fn contains(&self, index: u32) -> bool {
        self.words[index as usize / 64] >> (index % 64) & 1 == 1
    }

    fn count(&mut self) {
        let mut total = 0;
        for word in &self.words {
            self.marks_before.push(total);
            total += word.count_ones();
        }
    }

    /// The index that an entry has after compaction, if it survives.
    fn new_index(&self, index: u32) -> Option<u32> {
        let (word, bit) = (index as usize / 64, index % 64);
        let earlier_in_word = self.words[word] & ((1 << bit) - 1);
        self.contains(index).then(|| self.marks_before[word] + earlier_in_word.count_ones())
    }
}

impl NodeStore {
    /// Frees every node that `roots` do not lead to, and updates `roots` to their new ids.
    /// Every other id is invalid afterwards.
    pub fn collect_garbage(&mut self, roots: &mut [&mut NodeId], policy: GcPolicy) {
        let (nodes, leaves) = self.mark(roots.iter().map(|root| **root).collect(), policy);
        // Only a result can refer to a node that is freed. It becomes unknown.
        let new_id = |id: NodeId| {
            if !id.is_stored() {
                id
            } else if id.is_leaf() {
                leaves.new_index(id.leaf_index()).map_or(NodeId::UNKNOWN, NodeId::of_leaf)
            } else {
                nodes.new_index(id.0).map_or(NodeId::UNKNOWN, NodeId)
            }
        };
        self.leaves.compact(|index, leaf, value| {
            let moved = || (StoredLeaf { higher: new_id(leaf.higher), ..*leaf }, value);
            leaves.contains(index).then(moved)
        });
        self.nodes.compact(|index, children, result| {
            nodes.contains(index).then(|| {
                let is_kept = NodeId(result).is_known() && policy != GcPolicy::CellsOnly;
                let result = if is_kept { new_id(NodeId(result)) } else { NodeId::UNKNOWN };
                (children.map(new_id), result.0)
            })
        });
        for root in roots {
            **root = new_id(**root);
        }
        self.translations = Translations::default();
    }

    /// Returns the marks of the inner nodes and of the leaves that `roots` lead to.
    fn mark(&self, roots: Vec<NodeId>, policy: GcPolicy) -> (MarkBits, MarkBits) {
        let (mut nodes, mut leaves) =
            (MarkBits::new(self.nodes.len()), MarkBits::new(self.leaves.len()));
        let mut to_visit = roots.clone();
        if policy == GcPolicy::RootResults {
            let inner_roots = roots.into_iter().filter(|root| root.is_stored() && !root.is_leaf());
            to_visit.extend(inner_roots.map(|root| self.inner_nodes().result(root)));
        }
        while let Some(id) = to_visit.pop() {
            if !id.is_stored() {
                continue;
            }
            if id.is_leaf() {
                if leaves.mark(id.leaf_index()) {
                    to_visit.push(self.leaf(id).higher);
                }
            } else if nodes.mark(id.0) {
                to_visit.extend(self.children(id));
                if policy == GcPolicy::AllResults {
                    to_visit.push(self.inner_nodes().result(id));
                }
            }
        }
        nodes.count();
        leaves.count();
        (nodes, leaves)
    }
}
