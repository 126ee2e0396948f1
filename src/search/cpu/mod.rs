//! Running small soups to their end, on one core. `engine/gpu/mill/` does the same for thousands at once.
//!
//! A soup advances in *windows* of 32×32 cells, four generations at a time, wherever something has
//! changed. Every [`ROUND`] generations it is inspected: ships that have escaped are counted and
//! taken away, and if the rest has stopped changing, that is counted too. A soup that is too large
//! or too odd for this is given up, and left to the general engines.

mod board;
mod escape;
mod lanes;
mod runner;
mod segmentation;
mod window;

pub(super) use runner::{SoupRunner, SoupState};

use crate::life::rule::{Block, BlockTable};
use crate::objects::Orientation;

/// Generations between inspections. Every common period divides it.
pub(super) const ROUND: u32 = 120;

/// The empty diagonals that must lie behind an escaping ship.
pub(super) const LEAD: u32 = 8;

/// Whether no pattern's edge can cross more than one diagonal in two generations, as a glider does.
/// Only then is a ship that is ahead sure to stay so.
pub(super) fn ships_can_escape(table: &BlockTable) -> bool {
    // To cross two, the cell between two that were just born must survive among their parents.
    const QUICK_SURVIVORS: [Block; 2] = [0o364, 0o764];
    let needs_three = (0..512u16)
        .all(|block| block & 0o020 != 0 || block.count_ones() > 2 || !table.lives(block));
    let survives =
        |turn: Orientation| QUICK_SURVIVORS.iter().any(|&block| table.lives(turn.of_block(block)));
    needs_three && !Orientation::all().any(survives)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Point;
    use crate::objects::{CellList, table_of};

    /// Tries every state of the cells that lie just behind the diagonal.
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
        ] {
            let table = table_of(rule.parse().unwrap()).unwrap();
            assert_eq!(ships_can_escape(table), !can_cross_two(table), "{rule}");
        }
    }
}
