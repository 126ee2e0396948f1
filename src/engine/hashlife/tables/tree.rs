//! The byte tree's levels, and its garbage collection.

use rustc_hash::FxHashMap;

use super::node_table::{Full, Id, Key, NodeTable, UNKNOWN};
use crate::life::Rect;

/// The level of the leaves, which hold 4×4 cells.
pub(super) const LEAF_LEVEL: usize = 2;

#[derive(Default)]
pub(super) struct Level {
    pub nodes: NodeTable,
    /// The nodes whose results the level above is waiting for, or has just used. They stay here when
    /// an evaluation stops, and survive garbage collection, because the retry will need them.
    pub in_use: Vec<Id>,
    /// Those of them whose results are claimed, and are being computed.
    pub claimed: Vec<Id>,
    /// The results of nodes that the edge of a bounded grid crosses.
    pub wall_results: FxHashMap<WalledNode, Id>,
    /// How many results have been computed at this level.
    pub evaluated: u64,
}

/// A node that is advanced by 2^`exponent` generations, while cells live only within `bounds`, which
/// are relative to its corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct WalledNode {
    pub id: Id,
    pub exponent: u32,
    pub bounds: Rect,
}

/// About how many bytes a hash map takes for each entry of [`Level::wall_results`].
pub(super) const WALL_RESULT_BYTES: u64 = 2 * size_of::<(WalledNode, Id)>() as u64;

#[derive(Default)]
pub(super) struct ByteTree {
    /// Indexed by level, so the first two are unused.
    pub levels: Vec<Level>,
    /// How much more memory the levels may take.
    pub spare_bytes: u64,
}

/// The key of the half-size node at the centre of four nodes, given their `level` and their keys.
#[inline(always)]
pub(super) fn centre_of([nw, ne, sw, se]: [Key; 4], level: usize) -> Key {
    if level > LEAF_LEVEL {
        return [nw[3], ne[2], sw[1], se[0]];
    }
    let middle = |west: u32, east: u32| {
        let ([_, _, a, b], [c, d, _, _]) = (west.to_ne_bytes(), east.to_ne_bytes());
        u32::from_ne_bytes([a, b, c, d])
    };
    [middle(nw[2], ne[2]), middle(nw[3], ne[3]), middle(sw[0], se[0]), middle(sw[1], se[1])]
}

impl Level {
    /// The keys of four nodes of this level.
    #[inline(always)]
    pub fn keys(&self, [nw, ne, sw, se]: [Id; 4]) -> [Key; 4] {
        [self.nodes.key(nw), self.nodes.key(ne), self.nodes.key(sw), self.nodes.key(se)]
    }

    /// Finds or adds a node, and takes any new memory out of `spare_bytes`.
    pub fn add(&mut self, key: Key, spare_bytes: &mut u64) -> Result<Id, Full> {
        self.nodes.reserve(1, spare_bytes)?;
        Ok(self.nodes.intern(key))
    }

    /// Calls `visit` with each cached result of this level, and the node that it belongs to.
    fn each_result(&self, mut visit: impl FnMut(usize, Id)) {
        let full = self.nodes.entries.iter().map(|entry| entry.result).enumerate();
        let short =
            self.nodes.short.iter().flat_map(|short| short.results.iter().copied().enumerate());
        let walled = self.wall_results.iter().map(|(node, &result)| (node.id as usize, result));
        let known = full.chain(short).chain(walled).filter(|&(_, result)| result != UNKNOWN);
        known.for_each(|(node, result)| visit(node, result));
    }

    /// Frees the nodes that are not `kept`. `new_ids_below` is what this returned for the level below,
    /// or `None` for the leaves. Returns each node's new id, which is [`UNKNOWN`] if it was freed.
    fn compact(&mut self, kept: &[bool], new_ids_below: Option<&[Id]>) -> Vec<Id> {
        let renamed = |id: Id| match new_ids_below {
            Some(new_ids) if id != UNKNOWN => new_ids[id as usize],
            _ => id,
        };
        let (mut new_ids, mut count) = (vec![UNKNOWN; kept.len()], 0);
        for id in (0..kept.len()).filter(|&id| kept[id]) {
            let mut entry = self.nodes.entries[id];
            (entry.key, entry.result) = (entry.key.map(renamed), renamed(entry.result));
            (self.nodes.entries[count], new_ids[id]) = (entry, count as Id);
            count += 1;
        }
        self.nodes.entries.truncate(count);
        self.nodes.shrink_and_reindex();
        for short in &mut self.nodes.short {
            let results = short.results.iter().zip(kept).filter(|(_, is_kept)| **is_kept);
            short.results = results.map(|(&result, _)| renamed(result)).collect();
        }
        self.nodes.short.retain(|short| short.results.iter().skip(1).any(|&id| id != UNKNOWN));
        self.wall_results = std::mem::take(&mut self.wall_results)
            .into_iter()
            .map(|(node, result)| {
                (WalledNode { id: new_ids[node.id as usize], ..node }, renamed(result))
            })
            .filter(|(node, result)| node.id != UNKNOWN && *result != UNKNOWN)
            .collect();
        self.in_use.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
        new_ids
    }
}

impl ByteTree {
    /// Adds empty levels until `level` exists.
    pub fn extend_to(&mut self, level: usize) {
        while self.levels.len() <= level {
            self.levels.push(Level::default());
        }
    }

    /// Frees every node, and keeps only the counts of those evaluated.
    pub fn clear(&mut self) {
        for level in &mut self.levels {
            *level = Level { evaluated: level.evaluated, ..Level::default() };
        }
    }

    pub fn bytes(&self) -> u64 {
        let of_level = |level: &Level| {
            level.nodes.bytes() + level.wall_results.len() as u64 * WALL_RESULT_BYTES
        };
        self.levels.iter().map(of_level).sum()
    }

    /// How many results have been computed at all levels.
    pub fn evaluated(&self) -> u64 {
        self.levels.iter().map(|level| level.evaluated).sum()
    }

    /// Frees every node that those in use do not lead to, and gives the rest new ids. The nodes in use
    /// always keep their results alive, and with `keep_all_results` so does every node that survives.
    ///
    /// Children and results are both one level down. So marking is one pass over each level from the
    /// top, and compacting is one pass from the bottom.
    pub fn collect_garbage(&mut self, keep_all_results: bool) {
        let in_use = |level: &Level| {
            let mut marks = vec![false; level.nodes.entries.len()];
            level.in_use.iter().chain(&[0]).for_each(|&id| marks[id as usize] = true);
            marks
        };
        let mut kept: Vec<Vec<bool>> = self.levels.iter().map(in_use).collect();
        for (number, level) in self.levels.iter().enumerate().skip(LEAF_LEVEL + 1).rev() {
            let [.., kept_below, kept_here] = &mut kept[..=number] else { continue };
            for (entry, _) in level.nodes.entries.iter().zip(&*kept_here).filter(|(_, is)| **is) {
                entry.key.into_iter().for_each(|child| kept_below[child as usize] = true);
            }
            let keeps_result = if keep_all_results { &*kept_here } else { &in_use(level) };
            level.each_result(|node, result| kept_below[result as usize] |= keeps_result[node]);
        }
        let mut new_ids = None;
        for (level, kept) in self.levels.iter_mut().zip(kept).skip(LEAF_LEVEL) {
            new_ids = Some(level.compact(&kept, new_ids.as_deref()));
        }
    }
}
