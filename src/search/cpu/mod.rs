//! The CPU kernel of the soup search, which runs one soup at a time on one core.
//!
//! The unit of work is a [`window`]: 32×32 cells, which fit in four vector registers. A window
//! advances four generations without touching memory. Wrong cells creep in from its edges at one
//! cell a generation, so the result is its middle 24×24 cells, a *tile*.
//!
//! [`SoupRunner`] is the entry point. It works in *rounds* of [`ROUND`] generations:
//!
//! 1. The [`board`] advances the tiles near which something has changed.
//! 2. If the soup seems to have settled, [`segmentation`] cuts all of it into clusters, and the
//!    caller counts them. That is the end.
//! 3. Otherwise [`escape`] looks for ships that have left for good. Those are cut into clusters,
//!    counted and erased.
//!
//! It gives up on a soup that is too large, too old or too complex. [`lanes`] has the vector
//! operations for each instruction set.

mod board;
mod escape;
mod lanes;
mod runner;
mod segmentation;
mod window;

pub(super) use runner::{KernelEnd, SoupRunner, SoupState};

use crate::life::rule::{Block, BlockTable};
use crate::objects::Orientation;

/// The generations between two inspections of a soup. Every common period divides it.
pub(super) const ROUND: u32 = 120;

/// How many empty diagonals must lie behind a ship for it to count as escaped.
pub(super) const ESCAPE_GAP: u32 = 8;

/// Whether, under this rule, no pattern's edge can advance by more than one diagonal in two
/// generations, which is a glider's speed. Only then is a ship that is ahead sure to stay ahead.
pub(super) fn ships_can_escape(table: &BlockTable) -> bool {
    // A cell just beyond a diagonal has three neighbours behind it. These are some of them.
    const PARTS_OF_A_CORNER: [Block; 4] = [0o400, 0o200, 0o600, 0o240];
    // If a birth needs all three, then to advance two diagonals in two generations, the cell between
    // two newborn cells must survive among their parents. These are its possible 3×3 blocks.
    const FAST_EDGE_BLOCKS: [Block; 2] = [0o364, 0o764];
    PARTS_OF_A_CORNER.into_iter().chain(FAST_EDGE_BLOCKS).all(|block| {
        Orientation::all().all(|orientation| !table.lives(orientation.of_block(block)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Point;
    use crate::objects::{CellList, table_of};

    /// Finds the same answer by trying every state of the cells just behind a diagonal.
    fn can_cross_two(table: &BlockTable) -> bool {
        let behind: Vec<Point> = (0..16)
            .map(|bit| Point::new(bit % 4 - 1, bit / 4 - 1))
            .filter(|cell| cell.x + cell.y <= 0)
            .collect();
        (0..1u32 << behind.len()).any(|bits| {
            let chosen = behind.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
            let start: CellList = chosen.map(|(_, &cell)| cell).collect();
            start.stepped(table).stepped(table).iter().any(|cell| cell.x + cell.y > 1)
        })
    }

    #[test]
    fn ships_escape_only_where_nothing_is_faster() {
        for rule in [
            "B3/S23",
            "B36/S23",
            "B38/S236",
            "B3/S234w",
            "B3/S235a",
            "B3/S234-w5-a",
            "B2a3/S23",
            "B1c/S",
            "B2n3/S23-q",
            "B2cikn3/S23",
            "B2e3/S23",
        ] {
            let table = table_of(rule.parse().unwrap()).unwrap();
            assert_eq!(ships_can_escape(table), !can_cross_two(table), "{rule}");
        }
    }
}
