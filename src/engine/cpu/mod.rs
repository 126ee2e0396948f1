//! The `cpu` engine: tiles in main memory, advanced by a bit-sliced vector kernel.

mod counting;
mod history;
mod kernel;
mod late;
mod layout;
mod logic;
mod scratch_counts;
mod store;
pub(super) mod sums;
#[cfg(test)]
mod tests;
mod tile;
pub(super) mod vector;
mod workers;

use layout::{HALO, LINE, MOST_ROWS, MOST_STRANDS, tile_width};
use store::CpuStore;
pub(crate) use vector::InstructionSet;

use super::Engine;
use super::tiles::{Shape, Tiled};
use super::tuning::Tuning;
use crate::life::{Rule, Size, Universe};

const WIDE: usize = MOST_STRANDS;
/// Half-width tiles, so that a narrow grid does not pay for cells that it lacks.
const NARROW: usize = 4;

/// The tiles that the engine would use for a grid of this size, or for the infinite plane.
pub(super) fn shape(size: Option<Size>, tuning: &Tuning) -> Shape {
    let narrow = size.is_some_and(|size| size.width as usize <= tile_width(NARROW));
    let strands = if narrow { NARROW } else { WIDE };
    let tallest = tuning.tile_rows.unwrap_or(u32::MAX).min(MOST_ROWS as u32);
    let height = size.map_or(tallest, |size| {
        size.height.clamp(HALO as u32, tallest).next_multiple_of(LINE as u32)
    });
    let longest_pass = tuning.generations.unwrap_or(u32::MAX).min(HALO as u32);
    Shape {
        width: tile_width(strands) as u32,
        height,
        band: LINE as u32,
        longest_pass,
        round: longest_pass,
        reach: longest_pass,
        spell: longest_pass,
        first_rate: 1e7,
        bytes: 2 * u64::from(height) * (strands * size_of::<u64>()) as u64,
    }
}

/// The engine. `threads` is at least 1, and the tiles may take `budget` bytes.
pub(super) fn new(
    universe: Universe,
    rule: Rule,
    tuning: &Tuning,
    threads: usize,
    budget: u64,
) -> Box<dyn Engine> {
    #[cfg(feature = "faults")]
    if tuning.faults.is_late {
        return late::new(universe, rule);
    }
    let shape = shape(universe.size(), tuning);
    let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
    if shape.width as usize == tile_width(NARROW) {
        let store = CpuStore::<NARROW>::new(shape, rule, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, rule, tuning.sleepless))
    } else {
        let store = CpuStore::<WIDE>::new(shape, rule, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, rule, tuning.sleepless))
    }
}
