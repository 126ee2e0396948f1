//! Estimates of the time and memory that a dense engine would take for a pattern. The constants
//! were measured on the `cpu` engine with one thread.

use rustc_hash::FxHashSet;

use crate::engine::circuit;
use crate::life::rule::AlternatingRule;
use crate::life::tree::TreeView;
use crate::life::{Cells, Rect};

/// The time for one byte of a dense engine to be moved into HashLife and back.
pub(super) const SECONDS_PER_MOVED_BYTE: f64 = 1.5e-9;

/// How many aligned squares of each side hold a live cell.
#[derive(Clone, Copy)]
pub(super) struct Occupancy {
    side_64: f64,
    side_256: f64,
    side_512: f64,
}

impl Occupancy {
    pub fn of_tree(tree: TreeView<'_>) -> Self {
        let by_level = tree.occupancy();
        let squares = |level: usize| by_level[level.min(by_level.len() - 1)];
        Self { side_64: squares(6), side_256: squares(8), side_512: squares(9) }
    }

    /// `None` unless most of each tile that holds any of `cells` would be empty. A huge pattern is
    /// judged by its first rows.
    pub fn if_sparse(cells: &Cells) -> Option<Self> {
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
        let occupancy = Self {
            side_64: squares.len() as f64,
            side_256: count_larger(2),
            side_512: count_larger(3),
        };
        // A square of side 256 has room for 16 of side 64.
        (occupancy.side_64 <= 6.0 * occupancy.side_256).then_some(occupancy)
    }
}

/// What a dense engine would take for a pattern, if no part of it were stable.
#[derive(Clone, Copy)]
pub(super) struct DenseCost {
    pub seconds_per_generation: f64,
    pub bytes: f64,
}

impl DenseCost {
    pub fn of(occupancy: Occupancy, rule_pair: AlternatingRule) -> Self {
        // A tile costs much the same for one glider as for a row of them.
        let under_life = 2e-7 * occupancy.side_512 + 4e-8 * occupancy.side_64;
        Self {
            seconds_per_generation: 2e-7 + under_life * circuit::effort(rule_pair) as f64,
            bytes: 32e3 * occupancy.side_256 * rule_pair.first().bit_planes() as f64,
        }
    }

    /// The time to allocate and fill the tiles.
    pub fn seconds_to_load(&self) -> f64 {
        SECONDS_PER_MOVED_BYTE * self.bytes / 2.0
    }
}
