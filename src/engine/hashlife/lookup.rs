//! Advances cells one at a time, under a rule table whose circuit would be too large.
//!
//! A cell's next state is found in the rule's decision tree, which asks for the state of one
//! neighbour after another. [`LookupKernel::two_generations`] is the bottom of the recursion in
//! `subleaf_cache`, which computes the full results. [`LookupKernel::advance`] does the other jobs,
//! which are shorter or touch a wall. It looks up only the cells next to one that has just changed.

use super::leaf_job::LeafJob;
use crate::engine::cpu::plane_packing::{extract_plane, insert_plane};
use crate::life::rule::{DecisionTree, TableLookup};
use crate::life::tree::{Leaf, StoredLeaf};
use crate::life::{Point, Rect, Rule};

const SIDE: usize = 2 * Leaf::SIDE;
const CELLS: usize = SIDE * SIDE;
/// The tree depth of a table that has no decision tree, so that its transitions are searched in turn.
const NO_TREE: usize = 0;

/// A bit for each cell of a 2×2 block of leaves.
type Mask = [u64; SIDE];

pub(super) struct LookupKernel {
    /// The decision tree, flattened. A node has an entry for each state. An entry is the index at which
    /// the next node starts or, after the last neighbour, the cell's new state.
    entries: Vec<u32>,
    /// How many neighbours the decision tree asks about, or [`NO_TREE`]. The loops over cells are
    /// compiled separately for each value.
    tree_depth: usize,
    table: &'static TableLookup,
    /// The offsets of the neighbours, including the cell itself, in the order in which they are read.
    order: &'static [Point],
    /// The most that each thread's sub-leaf cache may take.
    pub cache_bytes: u64,
    has_diagonal_neighbours: bool,
    /// Whether cells are born in empty space.
    is_b0: bool,
}

/// One thread's working memory.
pub(super) struct LookupScratch {
    /// The 64×64 cells in reading order, at one byte each.
    states: [u8; CELLS],
    /// The indices of the cells to be looked up. It is then overwritten with the cells that change,
    /// each with its new state in the high 16 bits.
    listed: [u32; CELLS],
}

impl Default for LookupScratch {
    fn default() -> Self {
        Self { states: [0; CELLS], listed: [0; CELLS] }
    }
}

/// Puts all the levels of a decision tree into one array, and turns node numbers into indices.
fn flatten(tree: &DecisionTree) -> Vec<u32> {
    let mut entries = Vec::new();
    for (depth, level) in tree.levels.iter().enumerate() {
        if depth + 1 == tree.levels.len() {
            entries.extend(level);
        } else {
            let next_level = (entries.len() + level.len()) as u32;
            entries.extend(level.iter().map(|node| next_level + node * u32::from(tree.states)));
        }
    }
    entries
}

/// How many indices away a neighbour is, in a square of cells with this side. The square's area is
/// added to keep that positive, so indices must be taken modulo the area.
#[inline(always)]
fn distance(neighbour: Point, side: usize) -> usize {
    (neighbour.y * side as i64 + neighbour.x + (side * side) as i64) as usize
}

impl LookupKernel {
    pub fn new(rule: Rule, table: &'static TableLookup, cache_bytes: u64) -> Self {
        let order = table.order();
        let (entries, tree_depth) = match table {
            TableLookup::Tree(tree) => (flatten(tree), order.len()),
            TableLookup::Transitions(_) => (Vec::new(), NO_TREE),
        };
        Self {
            entries,
            tree_depth,
            table,
            order,
            cache_bytes,
            has_diagonal_neighbours: order.iter().any(|offset| offset.x != 0 && offset.y != 0),
            is_b0: rule.has_b0(),
        }
    }

    /// Does a job. Bitplane `p` of the result goes to `output[p * stride]`.
    #[inline(always)]
    pub fn advance(
        &self,
        job: &LeafJob<'_>,
        scratch: &mut LookupScratch,
        output: &mut [StoredLeaf],
        stride: usize,
    ) {
        // At first, every cell that is not dead counts as having changed.
        let mut changed = [if self.is_b0 { u64::MAX } else { 0 }; SIDE];
        scratch.states.fill(0);
        let half_rows = scratch.states.as_chunks_mut().0;
        for (quadrant, leaf) in job.leaves.into_iter().enumerate() {
            for (plane, bits) in job.store.bitplanes(leaf).enumerate() {
                for row in 0..Leaf::SIDE {
                    let y = quadrant / 2 * Leaf::SIDE + row;
                    insert_plane(&mut half_rows[2 * y + quadrant % 2], bits.row(row), plane);
                    changed[y] |= u64::from(bits.row(row)) << (quadrant % 2 * Leaf::SIDE);
                }
            }
        }
        for remaining in (0..job.generations).rev() {
            // Only these cells can still affect the centre.
            let light_cone = Rect::new(16, 16, 32, 32).grown(remaining.into());
            let Some(area) = light_cone.intersection(job.bounds.unwrap_or(light_cone)) else {
                break;
            };
            let count = self.list_active(&changed, area, &mut scratch.listed);
            changed = match self.tree_depth {
                NO_TREE => self.look_up::<NO_TREE>(scratch, count),
                3 => self.look_up::<3>(scratch, count),
                5 => self.look_up::<5>(scratch, count),
                7 => self.look_up::<7>(scratch, count),
                _ => self.look_up::<9>(scratch, count),
            };
        }
        for (plane, leaf) in output.iter_mut().step_by(stride).enumerate() {
            let centre_row =
                |y: usize| scratch.states[(16 + y) * SIDE + 16..].first_chunk().unwrap_or(&[0; 32]);
            leaf.lowest = Leaf::from_rows(
                #[inline(always)]
                |y| extract_plane(centre_row(y), plane),
            );
        }
    }

    /// The central 4×4 of 8×8 cells, two generations later.
    pub fn two_generations(&self, states: &[u8; 64]) -> [u8; 16] {
        match self.tree_depth {
            NO_TREE => self.two_generations_with::<NO_TREE>(states),
            3 => self.two_generations_with::<3>(states),
            5 => self.two_generations_with::<5>(states),
            7 => self.two_generations_with::<7>(states),
            _ => self.two_generations_with::<9>(states),
        }
    }

    fn two_generations_with<const NEIGHBOURS: usize>(&self, states: &[u8; 64]) -> [u8; 16] {
        let (offsets, mut halfway) = (self.offsets::<NEIGHBOURS>(8), [0; 64]);
        for at in (1..7).flat_map(|y| 8 * y + 1..8 * y + 7) {
            halfway[at] = self.next_state(states, at, offsets);
        }
        std::array::from_fn(|index| {
            self.next_state(&halfway, 8 * (2 + index / 4) + 2 + index % 4, offsets)
        })
    }

    /// The [`distance`] to each neighbour in a square of cells with this side.
    #[inline(always)]
    fn offsets<const NEIGHBOURS: usize>(&self, side: usize) -> [usize; NEIGHBOURS] {
        std::array::from_fn(|index| distance(self.order[index], side))
    }

    /// The next state of the cell at index `at`. Taking indices modulo `AREA` avoids bounds checks.
    #[inline(always)]
    fn next_state<const NEIGHBOURS: usize, const AREA: usize>(
        &self,
        states: &[u8; AREA],
        at: usize,
        offsets: [usize; NEIGHBOURS],
    ) -> u8 {
        if NEIGHBOURS == NO_TREE {
            return self.table.next(|to| states[(at + distance(to, AREA.isqrt())) % AREA]);
        }
        let mut entry = 0;
        for offset in offsets {
            entry = self.entries[entry as usize + usize::from(states[(at + offset) % AREA])];
        }
        std::hint::select_unpredictable(entry == DecisionTree::SAME, states[at % AREA], entry as u8)
    }

    /// Lists the cells of `area` that have a changed cell in their neighbourhood. Returns how many.
    #[inline(always)]
    fn list_active(&self, changed: &Mask, area: Rect, listed: &mut [u32; CELLS]) -> usize {
        let (columns, mut count) = ((1 << area.right()) - (1 << area.x), 0);
        for y in area.y as usize..area.bottom() as usize {
            let column = changed[y - 1] | changed[y] | changed[y + 1];
            let beside = if self.has_diagonal_neighbours { column } else { changed[y] };
            let mut cells: u64 = (column | beside << 1 | beside >> 1) & columns;
            let end = count + cells.count_ones() as usize;
            // Write eight at a time, which saves an unpredictable branch. The next row overwrites the excess.
            while count < end {
                for at in count..count + 8 {
                    listed[at % CELLS] = (y * SIDE) as u32 + cells.trailing_zeros();
                    cells &= cells.wrapping_sub(1);
                }
                count += 8;
            }
            count = end;
        }
        count
    }

    /// Advances the first `count` listed cells by one generation. Returns those that changed.
    #[inline(always)]
    fn look_up<const NEIGHBOURS: usize>(
        &self,
        LookupScratch { states, listed }: &mut LookupScratch,
        count: usize,
    ) -> Mask {
        let (offsets, mut changes) = (self.offsets::<NEIGHBOURS>(SIDE), 0);
        for index in 0..count {
            let at = listed[index % CELLS] as usize;
            let state = self.next_state(states, at, offsets);
            listed[changes % CELLS] = u32::from(state) << 16 | at as u32;
            changes += usize::from(state != states[at % CELLS]);
        }
        // Changes are applied only now, so that every lookup above saw the old generation.
        let mut changed = [0; SIDE];
        for &change in &listed[..changes] {
            let at = change as usize % CELLS;
            states[at] = (change >> 16) as u8;
            changed[at / SIDE] |= 1 << (at % SIDE);
        }
        changed
    }
}
