//! The base case of the byte tree: advances 8×8 cells by looking each one up in the rule's table.
//!
//! A rule's decision tree asks for the state of one neighbour after another, which takes up to nine
//! loads that each wait for the last. Here several levels of the tree are merged into one *stage*,
//! which is indexed by the states of several neighbours, read as the digits of one number. Vector
//! instructions compute that number for all the cells at once. A rule of few states has one stage,
//! and so costs one load for each cell.

use super::node_table::Key;
use crate::engine::cpu::vector::InstructionSet;
use crate::life::rule::{DecisionTree, TableLookup};
use crate::life::{Point, Rect};

/// A stage takes in another neighbour only while it has no more entries than this.
const MAX_STAGE_ENTRIES: usize = 1 << 17;
/// How many answers are remembered for a table that has no decision tree.
const RECENT_LEN: usize = 1 << 14;

/// Cells in rows of 8, with a spare row for vectors that run past the end.
///
/// A generation loses a cell on every side, and what remains is moved to the block's corner.
#[derive(Clone, Copy)]
pub(super) struct Block([u8; 72]);

impl Block {
    /// Puts four leaves together.
    #[inline(always)]
    pub fn of([nw, ne, sw, se]: [Key; 4]) -> Self {
        let mut rows = [[0; 2]; 9];
        for y in 0..4 {
            (rows[y], rows[4 + y]) = ([nw[y], ne[y]], [sw[y], se[y]]);
        }
        Self(bytemuck::cast(rows))
    }

    /// The leaf that was at the centre of the block before it was advanced by 1 or 2 `generations`.
    #[inline(always)]
    pub fn centre_after(&self, generations: usize) -> Key {
        let corner = 9 * (2 - generations);
        std::array::from_fn(|y| bytemuck::pod_read_unaligned(&self.0[corner + 8 * y..][..4]))
    }

    /// Kills the cells outside `bounds`, which are relative to where the block's corner was
    /// `generations` ago.
    pub fn crop(&mut self, bounds: Rect, generations: usize) {
        for (index, cell) in self.0.iter_mut().enumerate() {
            let [x, y] = [index % 8, index / 8].map(|at| (at + generations) as i64);
            if !bounds.contains(Point::new(x, y)) {
                *cell = 0;
            }
        }
    }
}

/// Where a neighbour lies in a block, from the north-west corner of the 3×3 cells that it is among.
fn offset_in_block(neighbour: Point) -> usize {
    (8 * (neighbour.y + 1) + neighbour.x + 1) as usize
}

/// Some consecutive levels of a decision tree, as one table.
struct Stage {
    /// For each neighbour that it asks about: its [`offset_in_block`], and its digit's place value.
    neighbours: Vec<(usize, u32)>,
    /// A node of the first level has an entry for each combination of those neighbours' states. An
    /// entry is where a node starts in the next stage or, in the last stage, the result.
    entries: Vec<u32>,
}

fn stages_of(tree: &DecisionTree) -> Vec<Stage> {
    let (states, mut stages) = (usize::from(tree.states), Vec::<Stage>::new());
    for (level, &neighbour) in tree.levels.iter().zip(&tree.order) {
        let last_digit = (offset_in_block(neighbour), 1);
        match stages.last_mut() {
            Some(stage) if stage.entries.len() * states <= MAX_STAGE_ENTRIES => {
                let mut entries = Vec::with_capacity(stage.entries.len() * states);
                for &node in &stage.entries {
                    entries.extend_from_slice(&level[node as usize * states..][..states]);
                }
                stage.entries = entries;
                stage.neighbours.iter_mut().for_each(|(_, value)| *value *= states as u32);
                stage.neighbours.push(last_digit);
            }
            _ => stages.push(Stage { neighbours: vec![last_digit], entries: level.clone() }),
        }
    }
    // Turn the numbers of nodes into the indices at which they start.
    for next in 1..stages.len() {
        let node_len = stages[next].neighbours[0].1 * states as u32;
        stages[next - 1].entries.iter_mut().for_each(|node| *node *= node_len);
    }
    stages
}

enum Lookup {
    Stages(Vec<Stage>),
    /// The table's transitions must be tried in turn. That is slow, so each answer is remembered, with
    /// its neighbourhood, until another takes its place.
    Transitions {
        table: &'static TableLookup,
        recent: Vec<([u8; 9], u8)>,
    },
}

pub(super) struct Kernel {
    lookup: Lookup,
    instructions: InstructionSet,
}

impl Kernel {
    pub fn new(table: &'static TableLookup, instructions: InstructionSet) -> Self {
        let lookup = match table.as_tree() {
            Some(tree) => Lookup::Stages(stages_of(tree)),
            None => {
                Lookup::Transitions { table, recent: vec![([0; 9], table.next(|_| 0)); RECENT_LEN] }
            }
        };
        Self { lookup, instructions }
    }

    /// Advances each block by its first or its second `generation`.
    pub fn advance(&mut self, blocks: &mut [Block], generation: usize) {
        match &mut self.lookup {
            Lookup::Stages(stages) => self.instructions.enabled(
                #[inline(always)]
                || {
                    for block in blocks {
                        match generation {
                            1 => look_up::<6, 48>(stages, block),
                            _ => look_up::<4, 32>(stages, block),
                        }
                    }
                },
            ),
            Lookup::Transitions { table, recent } => {
                for block in blocks {
                    match_transitions(table, recent, block, 8 - 2 * generation);
                }
            }
        }
    }
}

/// Computes `SIDE`×`SIDE` cells of the next generation. `LANES` is all the places in that many rows.
/// The places past `SIDE` in each row get meaningless values, which no true cell ever depends on.
#[inline(always)]
fn look_up<const SIDE: usize, const LANES: usize>(stages: &[Stage], Block(cells): &mut Block) {
    let mut indices = [0u32; LANES];
    for Stage { neighbours, entries } in stages {
        for &(offset, place_value) in neighbours {
            let states = &cells[offset..][..LANES];
            for lane in 0..LANES {
                indices[lane] = indices[lane].wrapping_add(u32::from(states[lane]) * place_value);
            }
        }
        for y in 0..SIDE {
            for x in 0..SIDE {
                indices[8 * y + x] = entries[indices[8 * y + x] as usize];
            }
        }
    }
    let mut next = [0; LANES];
    for lane in 0..LANES {
        let (result, old_state) = (indices[lane], cells[9 + lane]);
        next[lane] = if result == DecisionTree::SAME { old_state } else { result as u8 };
    }
    cells[..LANES].copy_from_slice(&next);
}

/// Computes `side`×`side` cells of the next generation, under a table that has no decision tree.
fn match_transitions(
    table: &TableLookup,
    recent: &mut [([u8; 9], u8)],
    Block(cells): &mut Block,
    side: usize,
) {
    // Each cell is written over its north-west neighbour, which no later cell reads.
    for corner in (0..side).flat_map(|y| 8 * y..8 * y + side) {
        let state_at = |neighbour| cells[corner + offset_in_block(neighbour)];
        let (mut states, mut hash) = ([0; 9], 0u32);
        for (state, &neighbour) in states.iter_mut().zip(table.order()) {
            *state = state_at(neighbour);
            hash = (hash ^ u32::from(*state)).wrapping_mul(0x9e37_79b1);
        }
        let known = &mut recent[(hash >> (u32::BITS - RECENT_LEN.ilog2())) as usize];
        if known.0 != states {
            *known = (states, table.next(state_at));
        }
        cells[corner] = known.1;
    }
}
