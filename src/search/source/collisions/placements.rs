//! Finds the places where a target can stand so that a reaction hits it.

use rustc_hash::FxHashSet;

use super::contact::{CellMap, MAX_DISTANCE, blocks_interact};
use crate::life::Point;
use crate::life::rule::{Block, BlockTable};
use crate::objects::{CellList, Orbit};

/// One way to put the target beside a reaction.
pub(super) struct Placement {
    /// Where the target's origin is.
    pub offset: Point,
    /// The target's phase in the reaction's generation 0.
    pub phase: usize,
    /// The first generation in which the two interact.
    pub delay: usize,
}

pub(super) struct PlacementFinder {
    table: &'static BlockTable,
    /// For each phase of the target, every cell whose 3×3 block is not empty.
    phases: Vec<Vec<(Point, Block)>>,
    /// For each offset, the value that `searches` had when the offset was last found. Storing that
    /// in place of a flag means that the map never needs clearing.
    found_by: CellMap<u32>,
    searches: u32,
}

impl PlacementFinder {
    pub fn new(table: &'static BlockTable, target: &Orbit) -> Self {
        let phases = target.phases.iter().map(blocks_of).collect();
        Self { table, phases, found_by: CellMap::new(), searches: 0 }
    }

    /// Every placement that some generation of `reaction` hits, in a fixed order.
    pub fn hit_by(&mut self, reaction: impl Iterator<Item = CellList>) -> Vec<Placement> {
        let period = self.phases.len();
        // A block that was in the same place a whole number of periods ago can hit nothing new.
        let mut seen = FxHashSet::default();
        let mut new_blocks = Vec::new();
        for (delay, cells) in reaction.enumerate() {
            let mut blocks = blocks_of(&cells);
            blocks.retain(|&block| seen.insert((block, delay % period)));
            new_blocks.push(blocks);
        }

        let mut placements = Vec::new();
        for phase in 0..period {
            self.searches += 1;
            for (delay, blocks) in new_blocks.iter().enumerate() {
                for &(cell, block) in blocks {
                    for &(own_cell, own) in &self.phases[(phase + delay) % period] {
                        let offset = cell.minus(own_cell);
                        let found_by = self.found_by.at(offset);
                        if *found_by != self.searches && blocks_interact(self.table, own, block) {
                            *found_by = self.searches;
                            placements.push(Placement { offset, phase, delay });
                        }
                    }
                }
            }
        }
        placements
    }
}

fn blocks_of(cells: &CellList) -> Vec<(Point, Block)> {
    let mut blocks = Vec::new();
    cells.for_each_block(|cell, block| {
        if cell.x.unsigned_abs().max(cell.y.unsigned_abs()) <= MAX_DISTANCE {
            blocks.push((cell, block));
        }
    });
    blocks
}
