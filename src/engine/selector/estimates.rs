//! Rough estimates of the time and memory that a dense engine would take for a pattern.
//!
//! They choose the first engine, and say when a measurement is affordable. A wrong estimate can
//! therefore delay a change of engine, but not prevent or cause one. The constants were measured on
//! the `cpu` engine with one thread.

use rustc_hash::FxHashSet;

use crate::engine::circuit;
use crate::life::tree::TreeView;
use crate::life::{Cells, Rect, Rule};

/// The time to move the cells from or to a dense engine in which they take this many `bytes`.
pub(super) fn seconds_to_move(bytes: f64) -> f64 {
    5e-5 + 0.75e-9 * bytes
}

/// Roughly how many times as long as under Life a dense engine takes for a cell. A large table is
/// judged by its size, since building its circuit can take longer than a whole run on HashLife.
pub(super) fn effort(rule: Rule) -> u64 {
    const MAX_BUILT_ENTRIES: usize = 1 << 11;
    const ENTRIES_FOR_EACH_UNIT: usize = 32;
    /// For a table that is too large to be made a decision tree.
    const MAX_ENTRIES: usize = 1 << 20;
    let entries = rule.as_table().map_or(0, |table| match table.lookup.as_tree() {
        Some(tree) => tree.levels.iter().map(Vec::len).sum(),
        None => MAX_ENTRIES,
    });
    if entries > MAX_BUILT_ENTRIES {
        (entries / ENTRIES_FOR_EACH_UNIT) as u64
    } else {
        circuit::cost_relative_to_life(rule.into())
    }
}

/// What a dense engine would take for a pattern, if no part of it were stable.
#[derive(Clone, Copy)]
pub(super) struct DenseEstimate {
    pub bytes: f64,
    pub seconds_per_generation: f64,
    /// The time to build the engine, load it, and take the few steps of a speed test.
    pub seconds_to_time: f64,
}

impl DenseEstimate {
    /// For a pattern that has live cells in this many aligned squares of side 64, 256 and 512.
    fn new([side_64, side_256, side_512]: [f64; 3], rule: Rule) -> Self {
        let (bytes, effort) = (32e3 * side_256 * rule.bit_planes() as f64, effort(rule) as f64);
        // A tile costs much the same for one glider as for a row of them.
        let seconds_per_generation = 2e-7 + (6e-7 * side_512 + 6e-8 * side_64) * effort;
        let seconds_to_compile = 3e-4 + 5e-5 * effort;
        let seconds_to_time =
            seconds_to_compile + seconds_to_move(bytes) + 32.0 * seconds_per_generation;
        Self { bytes, seconds_per_generation, seconds_to_time }
    }

    pub fn of_tree(tree: TreeView<'_>, rule: Rule) -> Self {
        let by_level = tree.occupancy();
        Self::new([6, 8, 9].map(|level: usize| by_level[level.min(by_level.len() - 1)]), rule)
    }

    /// `None` unless most of each tile that holds any of `cells` would be empty. A huge pattern is
    /// judged by its first rows.
    pub fn if_sparse(cells: &Cells, rule: Rule) -> Option<Self> {
        const MAX_SQUARES: usize = 1 << 18;
        if u128::from(cells.population()) >= cells.bbox()?.area() / 64 {
            return None;
        }
        let mut squares = FxHashSet::default();
        for brick in cells.bricks_in(Rect::EVERYWHERE) {
            // A brick is 32 cells of a row. Those in short gaps are stored though they are empty.
            if brick.words.iter().any(|&word| word != 0) {
                squares.insert((brick.column >> 1, brick.y >> 6));
            }
            if squares.len() >= MAX_SQUARES {
                break;
            }
        }
        let count_larger = |doublings: u32| {
            let larger = squares.iter().map(|(x, y)| (x >> doublings, y >> doublings));
            larger.collect::<FxHashSet<_>>().len() as f64
        };
        let (side_64, side_256) = (squares.len() as f64, count_larger(2));
        // A square of side 256 has room for 16 of side 64.
        (side_64 <= 6.0 * side_256).then(|| Self::new([side_64, side_256, count_larger(3)], rule))
    }
}
