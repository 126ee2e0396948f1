//! The `cpu` engine: tiles in main memory, advanced by a bit-sliced vector kernel.

mod counting;
mod distant;
mod history;
mod kernel;
mod late;
mod layout;
pub(super) mod logic;
pub(super) mod recipe;
pub(super) mod routine;
mod scratch_counts;
pub(super) mod spreading;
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
use super::circuit::can_be_wired;
use super::tiles::{Shape, Tiled};
use super::tuning::Tuning;
use crate::life::rule::{Family, Law};
use crate::life::{Rule, Size, Universe};

const WIDE: usize = MOST_STRANDS;
/// Half-width tiles, so that a narrow grid does not pay for cells that it lacks.
const NARROW: usize = 4;

/// Only a table that is too large for a circuit is beyond it.
pub(super) fn can_run(rule: Rule) -> bool {
    matches!(rule.family(), Family::Larger(_)) || can_be_wired(rule)
}

/// The tiles that the engine would use for a grid of this size, or for the infinite plane.
pub(super) fn shape(size: Option<Size>, rule: Rule, tuning: &Tuning) -> Shape {
    if !can_be_wired(rule) {
        return distant::shape(size, rule);
    }
    let (layers, range) = (rule.layers(), rule.range());
    let narrow = size.is_some_and(|size| size.width as usize <= tile_width(NARROW));
    let strands = if narrow { NARROW } else { WIDE };
    let tallest = tuning.tile_rows.unwrap_or(u32::MAX).min(MOST_ROWS as u32);
    let height = size.map_or(tallest, |size| {
        size.height.clamp(HALO as u32, tallest).next_multiple_of(LINE as u32)
    });
    let longest_pass = tuning.generations.unwrap_or(u32::MAX).min(HALO as u32 / range);
    Shape {
        layers,
        range,
        width: tile_width(strands) as u32,
        height,
        band: LINE as u32,
        longest_pass,
        round: longest_pass,
        reach: longest_pass,
        spell: longest_pass,
        first_rate: 1e7 / super::circuit::effort(rule.into()) as f64,
        bytes: 2 * u64::from(height) * (layers * strands * size_of::<u64>()) as u64,
    }
}

/// The engine. `threads` is at least 1, and the tiles may take `budget` bytes.
pub(super) fn new(
    universe: Universe,
    law: Law,
    tuning: &Tuning,
    threads: usize,
    budget: u64,
) -> Box<dyn Engine> {
    let shape = shape(universe.size(), law.first(), tuning);
    let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
    if !can_be_wired(law.first()) {
        let store = distant::DistantStore::new(shape, law, instructions, threads, budget);
        return Box::new(Tiled::new(store, universe, law, tuning.sleepless));
    }
    #[cfg(feature = "faults")]
    if tuning.faults.is_late {
        return late::new(universe, law);
    }
    if shape.width as usize == tile_width(NARROW) {
        let store = CpuStore::<NARROW>::new(shape, law, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, law, tuning.sleepless))
    } else {
        let store = CpuStore::<WIDE>::new(shape, law, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, law, tuning.sleepless))
    }
}
