//! The ways in which Gosper's recursion cuts nodes up and regroups them, for a whole list at once.
//!
//! Each function pushes a list that has one group of ids for each node, in reading order. Each returns
//! `None` when memory has run out. None is inlined, which keeps the frames of the recursion small.

use super::evaluator::Evaluator;
use super::leaf_job::BASE_LEVEL;
use super::stack::List;
use crate::life::tree::{Leaf, four_groups};

impl Evaluator<'_> {
    /// The four children of each node.
    #[inline(never)]
    pub fn children(&mut self, nodes: List) -> List {
        let inner = self.inner_nodes();
        self.thread.stack.push_mapped(nodes, |node| inner.children(node))
    }

    /// The four children of each node. They must be inner nodes, and are about to be read.
    #[inline(always)]
    fn prefetched_children(&mut self, nodes: List) -> List {
        let inner = self.inner_nodes();
        self.thread.stack.push_mapped(nodes, |node| {
            let children = inner.children(node);
            children.into_iter().for_each(|child| inner.prefetch(child));
            children
        })
    }

    /// The 3×3 overlapping half-size nodes within each node.
    #[inline(never)]
    pub fn nine_subnodes(&mut self, nodes: List) -> Option<List> {
        // The four at the corners are the children, so only the five between them are looked up.
        let (corners, inner) = (self.prefetched_children(nodes), self.inner_nodes());
        let between = self.join_groups(nodes.len(), |lists, index| {
            let [_, north, _, west, centre, east, _, south, _] =
                inner.nine_subnodes(lists.group(corners, index));
            [north, west, centre, east, south]
        })?;
        Some(self.thread.stack.push_groups(nodes.len(), |lists, index| {
            let [nw, ne, sw, se] = lists.group(corners, index);
            let [north, west, centre, east, south] = lists.group(between, index);
            [nw, north, ne, west, centre, east, sw, south, se]
        }))
    }

    /// The centres of the nine subnodes of each node of this level.
    #[inline(never)]
    pub fn nine_centres(&mut self, nodes: List, level: u32) -> Option<List> {
        let (children, store) = (self.prefetched_children(nodes), self.store());
        let inner = self.inner_nodes();
        if level - 1 > BASE_LEVEL {
            return self.join_groups(nodes.len(), |lists, index| {
                let mut subnodes = inner.nine_subnodes(lists.group(children, index));
                for subnode in &mut subnodes {
                    *subnode = inner.centre(*subnode);
                }
                subnodes
            });
        }
        self.add_leaves(9 * nodes.len(), |lists, index, plane| {
            let leaves = inner.nine_subnodes(lists.group(children, index / 9))[index % 9];
            let bitplanes = leaves.map(|leaf| store.bitplane(leaf, plane));
            Leaf::cut_from(bitplanes, Leaf::SIDE / 2, Leaf::SIDE / 2)
        })
    }

    /// The four overlapping nodes that are made of each group of 3×3.
    #[inline(never)]
    pub fn four_groups(&mut self, nines: List) -> Option<List> {
        self.join_groups(nines.len() / 9, |lists, index| four_groups(lists.group(nines, index)))
    }
}
