//! The base case for a large rule table: a second, small HashLife below the leaves.
//!
//! Looking up cells one at a time is slow. But the loops and machines that such rules are made for
//! repeat themselves in pieces far smaller than a leaf. So each thread keeps a private quadtree
//! that goes down to 4×4 cells, and runs the same recursion on it. This tree is only a cache: it
//! has no garbage collection, and starts again empty when it is full.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::leaf_job::{BASE_LEVEL, LeafJob};
use super::lookup::LookupKernel;
use crate::engine::cpu::plane_packing::{extract_plane, insert_plane};
use crate::life::tree::{Leaf, NodeId, StoredLeaf, four_groups, nine_groups};
use crate::platform::cache::{ask_for_huge_pages, prefetch};

/// A node of the small tree, as its position in the hash table.
type Slot = u32;
/// The level of the smallest nodes, which hold 4×4 cells.
const CELL_LEVEL: u32 = 2;
/// One job adds fewer than 5,000 nodes, so it cannot fill a table of this size that is half empty.
const MIN_SLOTS: usize = 1 << 15;

/// The cells of a leaf, at one byte each.
type States = [[u8; Leaf::SIDE]; Leaf::SIDE];

#[derive(Clone, Copy)]
struct Node {
    /// The slots of four children, or at [`CELL_LEVEL`] four rows of four bytes.
    parts: [u32; 4],
    /// The slot of the result, or one of the constants below.
    result: Slot,
}

impl Node {
    /// The slot holds no node.
    const VACANT: Slot = Slot::MAX;
    /// The node is of [`CELL_LEVEL`], and has no result.
    const HOLDS_CELLS: Slot = Slot::MAX - 1;
    /// The result has not been computed.
    const UNKNOWN: Slot = Slot::MAX - 2;
}

#[derive(Default)]
pub(super) struct SubleafCache {
    /// A hash table with linear probing. Nodes lie in the table itself, so finding a node and its
    /// result costs one cache miss.
    nodes: Vec<Node>,
    node_count: usize,
    /// The leaves of the main tree that have been copied into this one.
    imported_leaves: FxHashMap<NodeId, Slot>,
}

impl SubleafCache {
    /// Must be called after a garbage collection of the main tree, which gives leaves new ids.
    pub fn forget_leaf_ids(&mut self) {
        self.imported_leaves.clear();
    }

    /// Does a job of the full 16 generations, with no bounds. Bitplane `p` of the result goes to
    /// `output[p * stride]`.
    pub fn advance(
        &mut self,
        kernel: &LookupKernel,
        job: &LeafJob<'_>,
        output: &mut [StoredLeaf],
        stride: usize,
    ) {
        if 2 * self.node_count.max(self.imported_leaves.len()) >= self.nodes.len() {
            self.clear_and_grow(kernel.cache_bytes);
        }
        let children = job.leaves.map(|leaf| self.import_leaf(job, leaf));
        let result = self.evaluate(kernel, children, BASE_LEVEL);
        let mut states = States::default();
        self.expand(result, Leaf::LEVEL, [0, 0], &mut states);
        for (plane, leaf) in output.iter_mut().step_by(stride).enumerate() {
            leaf.lowest = Leaf::from_rows(|y| extract_plane(&states[y], plane));
        }
    }

    fn clear_and_grow(&mut self, max_bytes: u64) {
        // Half of the memory is left for the map of leaves.
        let max_slots = 1 << (max_bytes as usize / 2 / size_of::<Node>()).max(MIN_SLOTS).ilog2();
        let slots = (8 * self.nodes.len()).clamp(MIN_SLOTS, max_slots);
        *self = Self::default();
        self.nodes.reserve_exact(slots);
        ask_for_huge_pages(self.nodes.spare_capacity_mut());
        self.nodes.resize(slots, Node { parts: [0; 4], result: Node::VACANT });
    }

    /// Finds or adds the nodes of this level with these parts. All are prefetched before any is read.
    #[inline(always)]
    fn intern<const N: usize>(&mut self, all_parts: [[u32; 4]; N], level: u32) -> [Slot; N] {
        let (mut slots, mask) = ([0; N], self.nodes.len() - 1);
        for (slot, parts) in slots.iter_mut().zip(all_parts) {
            let first = FxBuildHasher.hash_one(bytemuck::cast::<_, u128>(parts)) as usize & mask;
            prefetch(self.nodes.as_ptr().wrapping_add(first));
            *slot = first as Slot;
        }
        let holds_cells = level == CELL_LEVEL;
        for (slot, parts) in slots.iter_mut().zip(all_parts) {
            loop {
                let node = &mut self.nodes[*slot as usize];
                if node.result == Node::VACANT {
                    let result = if holds_cells { Node::HOLDS_CELLS } else { Node::UNKNOWN };
                    *node = Node { parts, result };
                    self.node_count += 1;
                    break;
                }
                // Four rows of cells may happen to equal the slots of four children.
                if node.parts == parts && (node.result == Node::HOLDS_CELLS) == holds_cells {
                    break;
                }
                *slot = (*slot + 1) & mask as Slot;
            }
        }
        slots
    }

    fn import_leaf(&mut self, job: &LeafJob<'_>, leaf: NodeId) -> Slot {
        if let Some(&slot) = self.imported_leaves.get(&leaf) {
            return slot;
        }
        let mut states = States::default();
        for (plane, bits) in job.store.bitplanes(leaf).enumerate() {
            for (y, row) in states.iter_mut().enumerate() {
                insert_plane(row, bits.row(y), plane);
            }
        }
        let parts = self.parts_of(&states, Leaf::LEVEL, [0, 0]);
        let [slot] = self.intern([parts], Leaf::LEVEL);
        self.imported_leaves.insert(leaf, slot);
        slot
    }

    /// The parts of the node of this level whose corner is at (`x`, `y`) in `states`.
    fn parts_of(&mut self, states: &States, level: u32, [x, y]: [usize; 2]) -> [u32; 4] {
        if level == CELL_LEVEL {
            return std::array::from_fn(|row| {
                bytemuck::pod_read_unaligned(&states[y + row][x..x + 4])
            });
        }
        let children = child_corners(level, [x, y]).map(|at| self.parts_of(states, level - 1, at));
        self.intern(children, level - 1)
    }

    /// Writes the cells of a node into `states`, with its corner at (`x`, `y`).
    fn expand(&self, node: Slot, level: u32, [x, y]: [usize; 2], states: &mut States) {
        for (index, part) in self.nodes[node as usize].parts.into_iter().enumerate() {
            match level {
                CELL_LEVEL => states[y + index][x..x + 4].copy_from_slice(&part.to_ne_bytes()),
                _ => self.expand(part, level - 1, child_corners(level, [x, y])[index], states),
            }
        }
    }

    /// The result of each of `nodes`, which is computed and cached if it is unknown.
    #[inline(always)]
    fn results<const N: usize>(
        &mut self,
        kernel: &LookupKernel,
        mut nodes: [Slot; N],
        level: u32,
    ) -> [Slot; N] {
        for node in &mut nodes {
            let Node { parts, result } = self.nodes[*node as usize];
            if result == Node::UNKNOWN {
                self.nodes[*node as usize].result = self.evaluate(kernel, parts, level);
            }
            *node = self.nodes[*node as usize].result;
        }
        nodes
    }

    /// Computes the result of the node of this level that has these children.
    fn evaluate(&mut self, kernel: &LookupKernel, children: [Slot; 4], level: u32) -> Slot {
        let [a, b, c, d] = children.map(|child| self.nodes[child as usize].parts);
        if level == CELL_LEVEL + 1 {
            // The recursion ends at 8×8 cells, whose centre is looked up two generations ahead.
            let rows: [[u32; 2]; 8] =
                std::array::from_fn(|y| if y < 4 { [a[y], b[y]] } else { [c[y - 4], d[y - 4]] });
            let centre = kernel.two_generations(&bytemuck::cast(rows));
            return self.intern([bytemuck::cast(centre)], CELL_LEVEL)[0];
        }
        // The four subnodes at the corners are the children, so only the other five are looked up.
        let [_, north, _, west, centre, east, _, south, _] = nine_groups([a, b, c, d]);
        let between_children = [north, west, centre, east, south];
        let [north, west, centre, east, south] = self.intern(between_children, level - 1);
        let [nw, ne, sw, se] = children;
        let nine = [nw, north, ne, west, centre, east, sw, south, se];
        let four = four_groups(self.results(kernel, nine, level - 1));
        let halfway = self.intern(four, level - 1);
        let parts = self.results(kernel, halfway, level - 1);
        self.intern([parts], level - 1)[0]
    }
}

/// The corners of the four children of a node, given the node's own.
fn child_corners(level: u32, [x, y]: [usize; 2]) -> [[usize; 2]; 4] {
    let half = 1 << (level - 1);
    [[x, y], [x + half, y], [x, y + half], [x + half, y + half]]
}
