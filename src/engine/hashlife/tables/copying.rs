//! Copying nodes between the main tree, whose leaves are bit planes, and the byte tree.

use rustc_hash::FxHashMap;

use super::evaluator::{Allowance, Stop};
use super::node_table::{Id, Key};
use super::tree::{ByteTree, LEAF_LEVEL};
use crate::engine::cpu::plane_packing::{extract_plane, insert_plane};
use crate::error::Result;
use crate::life::tree::{Leaf, NodeId, NodeStore};

/// The level of the main tree's leaves.
const PLANES_LEVEL: usize = Leaf::LEVEL as usize;
/// How many of the byte tree's leaves make up one of those.
const SMALL_LEAVES: usize = 1 << (2 * (PLANES_LEVEL - LEAF_LEVEL));

/// The cells of one of the main tree's leaves, at one byte each.
pub(super) type States = [[u8; Leaf::SIDE]; Leaf::SIDE];

pub(super) fn states_of(store: &NodeStore, leaf: NodeId) -> States {
    let mut states = States::default();
    for (plane, bits) in store.bitplanes(leaf).enumerate() {
        for (y, row) in states.iter_mut().enumerate() {
            insert_plane(row, bits.row(y), plane);
        }
    }
    states
}

pub(super) fn leaf_of(store: &mut NodeStore, states: &States) -> Result<NodeId> {
    let used_bits = states.as_flattened().iter().fold(0, |used, state| used | state);
    let mut all_planes = [Leaf::default(); 8];
    let planes = &mut all_planes[..(u8::BITS - used_bits.leading_zeros()) as usize];
    for (plane, bits) in planes.iter_mut().enumerate() {
        *bits = Leaf::from_rows(|y| extract_plane(&states[y], plane));
    }
    store.add(planes)
}

/// The corner of the small leaf that comes at this `index` in a walk of a large leaf's quadrants.
fn corner_of(index: usize) -> [usize; 2] {
    [index, index >> 1].map(|bits| 4 * (bits & 1 | bits >> 1 & 2 | bits >> 2 & 4))
}

/// Which nodes of the two trees hold the same cells. It must be dropped when either tree is garbage
/// collected.
#[derive(Default)]
pub(super) struct Copies {
    in_byte_tree: FxHashMap<NodeId, Id>,
    /// Keyed by a level and an id.
    in_main_tree: FxHashMap<(u32, Id), NodeId>,
}

impl Copies {
    /// About how much memory the two maps take.
    pub fn bytes(&self) -> u64 {
        32 * self.in_byte_tree.len() as u64
    }

    fn record(&mut self, node: NodeId, level: usize, id: Id) {
        self.in_byte_tree.insert(node, id);
        self.in_main_tree.insert((level as u32, id), node);
    }

    /// Copies a node of the main tree into the byte tree. If that stops, a retry goes on from there.
    pub fn import(
        &mut self,
        (store, tree): (&NodeStore, &mut ByteTree),
        node: NodeId,
        level: usize,
        allowance: &mut Allowance,
    ) -> Result<Id, Stop> {
        if node == NodeId::EMPTY {
            return Ok(0);
        } else if let Some(&id) = self.in_byte_tree.get(&node) {
            return Ok(id);
        }
        let id = if level == PLANES_LEVEL {
            allowance.spend(8)?;
            import_leaf(store, tree, node)?
        } else {
            let mut key = [0; 4];
            for (id, child) in key.iter_mut().zip(store.children(node)) {
                *id = self.import((store, tree), child, level - 1, allowance)?;
            }
            tree.levels[level].add(key, &mut tree.spare_bytes)?
        };
        self.record(node, level, id);
        Ok(id)
    }

    /// Copies a node of the byte tree into the main tree.
    pub fn export(
        &mut self,
        (store, tree): (&mut NodeStore, &ByteTree),
        id: Id,
        level: usize,
    ) -> Result<NodeId> {
        if id == 0 {
            return Ok(NodeId::EMPTY);
        } else if let Some(&node) = self.in_main_tree.get(&(level as u32, id)) {
            return Ok(node);
        }
        let node = if level == PLANES_LEVEL {
            export_leaf(store, tree, id)?
        } else {
            let mut children = [NodeId::EMPTY; 4];
            for (node, child) in children.iter_mut().zip(tree.levels[level].nodes.key(id)) {
                *node = self.export((store, tree), child, level - 1)?;
            }
            store.join(children)?
        };
        self.record(node, level, id);
        Ok(node)
    }
}

/// Builds the node for a large leaf from the bottom up, with one batch for each level.
// This and the next are not inlined, so that their arrays take no space in each recursive call.
#[inline(never)]
fn import_leaf(store: &NodeStore, tree: &mut ByteTree, leaf: NodeId) -> Result<Id, Stop> {
    let states = states_of(store, leaf);
    let mut keys: [Key; SMALL_LEAVES] = std::array::from_fn(|index| {
        let [x, y] = corner_of(index);
        std::array::from_fn(|row| bytemuck::pod_read_unaligned(&states[y + row][x..x + 4]))
    });
    let (mut ids, mut count) = ([0; SMALL_LEAVES], SMALL_LEAVES);
    for level in &mut tree.levels[LEAF_LEVEL..=PLANES_LEVEL] {
        level.nodes.reserve(count, &mut tree.spare_bytes)?;
        level.nodes.intern_all(&keys[..count], &mut ids);
        keys.as_flattened_mut()[..count].copy_from_slice(&ids[..count]);
        count /= 4;
    }
    Ok(ids[0])
}

/// Expands a node of the size of a large leaf from the top down.
#[inline(never)]
fn export_leaf(store: &mut NodeStore, tree: &ByteTree, id: Id) -> Result<NodeId> {
    let (mut keys, mut count) = ([[id; 4]; SMALL_LEAVES], 1);
    for level in tree.levels[LEAF_LEVEL..=PLANES_LEVEL].iter().rev() {
        // Going backward, each key overwrites only ids that have been expanded already.
        for index in (0..count).rev() {
            keys[index] = level.nodes.key(keys.as_flattened()[index]);
        }
        count *= 4;
    }
    let mut states = States::default();
    for (index, key) in keys.into_iter().enumerate() {
        let [x, y] = corner_of(index);
        for (row, cells) in states[y..].iter_mut().zip(key) {
            row[x..x + 4].copy_from_slice(&cells.to_ne_bytes());
        }
    }
    leaf_of(store, &states)
}
