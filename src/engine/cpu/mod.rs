//! The `cpu` engine: tiles in main memory, advanced by bitwise operations on vectors.
//!
//! The tiled engine decides which rows to compute. This folder gives it two stores to do that in:
//!
//! - [`CpuStore`] runs a rule as a circuit. `layout` says where a tile keeps each cell.
//!   `kernel` runs a *pass*: it copies a tile and its *halo*, a border of the neighbours' cells, to
//!   a buffer that fits the first-level cache, and advances it there by up to 16 generations.
//! - `large_range` runs Larger than Life by running sums, where a circuit would be slower or too
//!   large.
//!
//! A [`rule_kernel::RuleKernel`] says how the kernel computes one generation. Life has code written by hand,
//! in `logic` and `sums`, which is generic over the [`vector::Vector`] of each instruction set.
//! Other rules are compiled to a [`jit::CompiledRule`] when the engine is built. HashLife and the
//! soup search use these same parts. `random` adds synchrony and noise to any of them.
//!
//! The program is built for the baseline processor, and picks AVX2 or AVX-512 at run time. Code
//! gets those instructions only if it is inlined into a function that enables them, which is why so
//! much here is `#[inline(always)]`.

mod band_counts;
mod census;
mod delayed;
pub(super) mod jit;
mod kernel;
mod large_range;
mod layout;
pub(super) mod logic;
pub(super) mod plane_packing;
mod population;
mod random;
pub(super) mod rule_kernel;
mod store;
pub(super) mod sums;
#[cfg(test)]
mod tests;
mod tile;
pub(super) mod vector;
mod workers;

use layout::{HALO, LINE, MAX_ROWS, MAX_STRANDS, tile_width};
use store::CpuStore;
pub(crate) use vector::InstructionSet;

use super::Engine;
use super::circuit::has_netlist;
use super::tiles::{Shape, Tiled};
use super::tuning::Tuning;
use crate::life::rule::{AlternatingRule, Family};
use crate::life::{Rule, Size, Universe};
use crate::platform::os;

/// The words in a row of a full-width tile.
const WIDE: usize = MAX_STRANDS;
/// The same for half-width tiles, which spare a narrow grid from computing cells that it lacks,
/// and the infinite plane from computing the empty space beside its gliders.
const NARROW: usize = 4;

/// The engine runs every rule that has a circuit, and any Larger than Life that is not random.
pub(super) fn can_run(rule: Rule) -> bool {
    has_running_sums(rule) || has_netlist(rule)
}

fn has_running_sums(rule: Rule) -> bool {
    matches!(rule.family(), Family::LargerThanLife(_)) && !rule.is_random()
}

/// Returns `tuning` with the choice between a circuit and running sums made, if it was open. About
/// `active_cells` are in motion, on a grid of this `size` or else on an infinite one.
pub(super) fn tuned_for(
    size: Option<Size>,
    rule: Rule,
    active_cells: u64,
    tuning: &Tuning,
) -> Tuning {
    let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
    let is_faster =
        || os::HAS_EXTRAS && large_range::is_faster(size, rule, active_cells, instructions);
    Tuning { running_sums: Some(tuning.running_sums.unwrap_or_else(is_faster)), ..tuning.clone() }
}

fn uses_running_sums(rule: Rule, tuning: &Tuning) -> bool {
    os::leave_out_of_small_wasm!(false);
    has_running_sums(rule) && tuning.running_sums == Some(true) || !has_netlist(rule)
}

/// The shape of the tiles for a grid of this size, or for an infinite one if `size` is `None`.
pub(super) fn shape(size: Option<Size>, rule: Rule, tuning: &Tuning) -> Shape {
    if uses_running_sums(rule, tuning) {
        return large_range::shape(size, rule);
    }
    let (bit_planes, range) = (rule.bit_planes(), rule.range());
    // The small WebAssembly build has the kernels for narrow tiles only.
    let narrow =
        !os::HAS_EXTRAS || size.is_none_or(|size| size.width as usize <= tile_width(NARROW));
    let strands = if narrow { NARROW } else { WIDE };
    let tallest = tuning.tile_rows.unwrap_or(u32::MAX).min(MAX_ROWS as u32);
    let height = size.map_or(tallest, |size| {
        size.height.clamp(HALO as u32, tallest).next_multiple_of(LINE as u32)
    });
    let round = tuning.generations.unwrap_or(u32::MAX).min(HALO as u32 / range);
    Shape {
        bit_planes,
        range,
        width: tile_width(strands) as u32,
        height,
        band: LINE as u32,
        longest_pass: if rule.is_random() { 1 } else { round },
        round,
        reach: round,
        dense_phase: round,
        initial_rate: 1e7 / super::circuit::cost_relative_to_life(rule.into()) as f64,
        bytes: 2 * u64::from(height) * (bit_planes * strands * size_of::<u64>()) as u64,
    }
}

/// Builds the engine. `threads` must be at least 1, and the tiles may take `budget` bytes.
pub(super) fn new(
    universe: Universe,
    rule_pair: AlternatingRule,
    tuning: &Tuning,
    threads: usize,
    budget: u64,
) -> Box<dyn Engine> {
    let shape = shape(universe.size(), rule_pair.first(), tuning);
    let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
    if uses_running_sums(rule_pair.first(), tuning) {
        let store =
            large_range::LargeRangeStore::new(shape, rule_pair, instructions, threads, budget);
        return Box::new(Tiled::new(store, universe, rule_pair, tuning.sleepless));
    }
    #[cfg(feature = "faults")]
    if tuning.faults.is_late {
        return delayed::new(universe, rule_pair);
    }
    if !os::HAS_EXTRAS || shape.width as usize == tile_width(NARROW) {
        let store = CpuStore::<NARROW>::new(shape, rule_pair, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, rule_pair, tuning.sleepless))
    } else {
        let store = CpuStore::<WIDE>::new(shape, rule_pair, instructions, threads, budget);
        Box::new(Tiled::new(store, universe, rule_pair, tuning.sleepless))
    }
}
