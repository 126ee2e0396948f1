//! Applies each family of rules in the plainest way, one cell at a time.

use super::patch::Patch;
use crate::life::rule::{BlockTable, CENTRE, Family, HistoryStates, LargerThanLife};
use crate::life::{Point, Rule};

/// Calls `set` with the position and the next state of each cell in `patch.core`.
pub(super) fn step(rule: Rule, patch: &Patch, mut set: impl FnMut(Point, u8)) {
    let cells = patch.core.points();
    match rule.family() {
        Family::TwoState(table) | Family::Generations { table, .. } => {
            step_by_blocks(table, rule.states(), patch, set)
        }
        Family::Marked { table, .. } => {
            cells.for_each(|cell| set(cell, history_or_super(table, patch, cell)))
        }
        Family::Table(table) => cells
            .for_each(|cell| set(cell, table.lookup.next(|offset| patch.get(cell.plus(offset))))),
        Family::LargerThanLife(larger) => {
            let sums = RowSums::new(larger, patch);
            for cell in cells {
                let state = patch.get(cell);
                let would_live = larger.lives(state == 1, sums.around(cell));
                set(cell, next_state(state, would_live, larger.states));
            }
        }
    }
}

/// The next state under Generations, of which two states are the simplest case. Only state 0 can be
/// born, and only state 1 can survive. Any other cell that is not dead counts up until it is.
#[inline]
fn next_state(state: u8, would_live: bool, states: u16) -> u8 {
    let aged = if state == 0 || u16::from(state) + 1 == states { 0 } else { state + 1 };
    std::hint::select_unpredictable((state <= 1) & would_live, 1, aged)
}

/// [`step`] for a rule that looks up each cell's 3×3 block in `table`.
fn step_by_blocks(table: &BlockTable, states: u16, patch: &Patch, mut set: impl FnMut(Point, u8)) {
    for y in patch.core.rows() {
        let [above, level, below] = [y - 1, y, y + 1].map(|y| patch.row(y));
        // Only state 1 counts as live.
        let column = |x: usize| {
            u16::from(above[x] == 1) << 6 | u16::from(level[x] == 1) << 3 | u16::from(below[x] == 1)
        };
        let mut block = column(0) << 1 | column(1);
        for (index, x) in (1..).zip(patch.core.columns()) {
            // The 3×3 block slides one cell to the right.
            block = block << 1 & 0o666 | column(index + 1);
            set(Point::new(x, y), next_state(level[index], table.lives(block), states));
        }
    }
}

/// A cell's next state under a Super rule, with Golly's numbering: odd states are live, and follow
/// `table`. A History rule is the same, but never reaches a state above 6.
fn history_or_super(table: &BlockTable, patch: &Patch, cell: Point) -> u8 {
    // `block` has a bit for each live cell, and `beside` for each state that some neighbour is in.
    let (mut block, mut beside) = (0, 0u32);
    for place in 0..9 {
        let (state, bit) =
            (patch.get(cell.plus(Point::new(place % 3 - 1, place / 3 - 1))), 0o400 >> place);
        block |= bit * u16::from(state % 2);
        beside |= u32::from(table.neighbours() & bit != 0) << state;
    }
    let (state, is_beside) = (patch.get(cell), |state: u8| beside >> state & 1 == 1);
    let touches_boundary = is_beside(HistoryStates::BOUNDARY);
    let is_beside_life = block & table.neighbours() != 0;
    let lives = table.lives(block) && !(touches_boundary && block & CENTRE != 0);
    match state {
        HistoryStates::BOUNDARY => state,
        7 | 8 | 13.. if touches_boundary => 0,
        _ if lives && state % 2 == 1 => state,
        4 | 8 if lives => state - 1,
        _ if lives => {
            birth_state(&(1..26).step_by(2).filter(|&parent| is_beside(parent)).collect::<Vec<_>>())
        }
        1 | 3 | 7 | 9 | 11 => state + 1,
        5 => 4,
        _ if state % 2 == 1 => 0,
        14 => 0,
        16 if is_beside_life || is_beside(14) => 14,
        18 if is_beside(22) => 22,
        20 if is_beside(18) => 18,
        22 if is_beside(20) => 20,
        24 if is_beside_life || is_beside(14) || is_beside(18) => 18,
        _ => state,
    }
}

/// The state of a newborn cell. `parents` are the distinct states of its live neighbours,
/// ascending.
fn birth_state(parents: &[u8]) -> u8 {
    match *parents {
        [state @ (9..)] | [3, state @ (13..)] | [7, state @ (9 | 11)] => state,
        [_, ..] if parents.iter().all(|&parent| parent == 7 || parent >= 13) => 13,
        _ => 1,
    }
}

/// Adjacent cells in one row of a neighbourhood that all have the same weight.
struct Run {
    /// The offset of the first cell from the middle of the neighbourhood.
    start: Point,
    length: usize,
    weight: i32,
}

/// Adds up Larger than Life's neighbourhoods, one [`Run`] at a time, from prefix sums of the rows.
struct RowSums<'a> {
    patch: &'a Patch,
    /// `totals[y][x]` is the sum of the first x cells in row y of `patch`.
    totals: Vec<Vec<i32>>,
    runs: Vec<Run>,
    is_triangular: bool,
}

impl<'a> RowSums<'a> {
    fn new(larger: &LargerThanLife, patch: &'a Patch) -> Self {
        let totals_of = |y| {
            let mut totals = vec![0];
            for &state in patch.row(y) {
                totals.push(totals[totals.len() - 1] + larger.worth(state));
            }
            totals
        };
        let (reach, mut runs) = (larger.neighbourhood.reach() as i32, Vec::new());
        for j in -reach..=reach {
            let weights: Vec<i32> =
                (-reach..=reach).map(|i| larger.neighbourhood.weight(i, j)).collect();
            let mut start = Point::new((-reach).into(), j.into());
            for equal in weights.chunk_by(|a, b| a == b) {
                if equal[0] != 0 {
                    runs.push(Run { start, length: equal.len(), weight: equal[0] });
                }
                start.x += equal.len() as i64;
            }
        }
        Self {
            patch,
            totals: patch.rect.rows().map(totals_of).collect(),
            runs,
            is_triangular: larger.neighbourhood.is_triangular(),
        }
    }

    fn around(&self, cell: Point) -> i32 {
        let down = if self.is_triangular && (cell.x + cell.y) % 2 != 0 { -1 } else { 1 };
        let at = cell.minus(self.patch.rect.corner());
        let of_run = |&Run { start, length, weight }: &Run| {
            let totals =
                &self.totals[(at.y + down * start.y) as usize][(at.x + start.x) as usize..];
            weight * (totals[length] - totals[0])
        };
        self.runs.iter().map(of_run).sum()
    }
}
