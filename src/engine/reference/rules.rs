//! Each family of rules, one cell at a time.

use super::sight::Sight;
use crate::life::rule::{BlockTable, CENTRE, Family, Larger, Marks};
use crate::life::{Point, Rule};

/// Gives `set` the next state of each cell of the core.
pub(super) fn step(rule: Rule, sight: &Sight, mut set: impl FnMut(Point, u8)) {
    let cells =
        || sight.core.rows().flat_map(|y| sight.core.columns().map(move |x| Point::new(x, y)));
    match rule.family() {
        Family::TwoState(table) | Family::Generations { table, .. } => {
            by_blocks(table, rule.states(), sight, set)
        }
        Family::Marked { table, .. } => {
            cells().for_each(|cell| set(cell, marked(table, sight, cell)))
        }
        Family::Table(table) => cells()
            .for_each(|cell| set(cell, table.lookup.next(|offset| sight.get(cell.plus(offset))))),
        Family::Larger(larger) => {
            let sums = RowSums::new(larger, sight);
            for cell in cells() {
                let state = sight.get(cell);
                set(cell, after(state, larger.lives(state == 1, sums.around(cell)), larger.states));
            }
        }
    }
}

/// Only a dead cell is born, and one that fails to survive ages until it is dead.
#[inline]
fn after(state: u8, would_live: bool, states: u16) -> u8 {
    let aged = if state == 0 || u16::from(state) + 1 == states { 0 } else { state + 1 };
    std::hint::select_unpredictable((state <= 1) & would_live, 1, aged)
}

fn by_blocks(table: &BlockTable, states: u16, sight: &Sight, mut set: impl FnMut(Point, u8)) {
    for y in sight.core.rows() {
        let [above, level, below] = [y - 1, y, y + 1].map(|y| sight.row(y));
        // Only state 1 counts as live.
        let column = |x: usize| {
            u16::from(above[x] == 1) << 6 | u16::from(level[x] == 1) << 3 | u16::from(below[x] == 1)
        };
        let mut block = column(0) << 1 | column(1);
        for (index, x) in (1..).zip(sight.core.columns()) {
            // The 3×3 block slides one cell to the right.
            block = block << 1 & 0o666 | column(index + 1);
            set(Point::new(x, y), after(level[index], table.lives(block), states));
        }
    }
}

/// Super. A History rule is the same, and never comes to a state above 6.
fn marked(table: &BlockTable, sight: &Sight, cell: Point) -> u8 {
    // `beside` has a bit for each state that some neighbour is in.
    let (mut block, mut beside) = (0, 0u32);
    for place in 0..9 {
        let (state, bit) =
            (sight.get(cell.plus(Point::new(place % 3 - 1, place / 3 - 1))), 0o400 >> place);
        block |= bit * u16::from(state % 2);
        beside |= u32::from(table.neighbours() & bit != 0) << state;
    }
    let (state, is_beside) = (sight.get(cell), |state: u8| beside >> state & 1 == 1);
    let touches_boundary = is_beside(Marks::BOUNDARY);
    let is_beside_life = block & table.neighbours() != 0;
    let lives = table.lives(block) && !(touches_boundary && block & CENTRE != 0);
    match state {
        Marks::BOUNDARY => state,
        7 | 8 | 13.. if touches_boundary => 0,
        _ if lives && state % 2 == 1 => state,
        4 | 8 if lives => state - 1,
        _ if lives => {
            born_of(&(1..26).step_by(2).filter(|&parent| is_beside(parent)).collect::<Vec<_>>())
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

/// `parents` are the distinct live states around it, in order.
fn born_of(parents: &[u8]) -> u8 {
    match *parents {
        [state @ (9..)] | [3, state @ (13..)] | [7, state @ (9 | 11)] => state,
        [_, ..] if parents.iter().all(|&parent| parent == 7 || parent >= 13) => 13,
        _ => 1,
    }
}

/// Cells side by side that have one weight.
struct EvenStretch {
    start: Point,
    length: usize,
    weight: i32,
}

/// A neighbourhood's sum, taken a stretch of a row at a time.
struct RowSums<'a> {
    sight: &'a Sight,
    /// For each row, and each place in it, what the cells before that are worth.
    totals: Vec<Vec<i32>>,
    stretches: Vec<EvenStretch>,
    is_triangular: bool,
}

impl<'a> RowSums<'a> {
    fn new(larger: &Larger, sight: &'a Sight) -> Self {
        let totals_of = |y| {
            let mut totals = vec![0];
            sight
                .row(y)
                .iter()
                .for_each(|&state| totals.push(totals[totals.len() - 1] + larger.worth(state)));
            totals
        };
        let (reach, mut stretches) = (larger.vicinity.reach() as i32, Vec::new());
        for j in -reach..=reach {
            let weights: Vec<i32> =
                (-reach..=reach).map(|i| larger.vicinity.weight(i, j)).collect();
            let mut start = Point::new((-reach).into(), j.into());
            for equal in weights.chunk_by(|a, b| a == b) {
                stretches.extend((equal[0] != 0).then_some(EvenStretch {
                    start,
                    length: equal.len(),
                    weight: equal[0],
                }));
                start.x += equal.len() as i64;
            }
        }
        Self {
            sight,
            totals: sight.rect.rows().map(totals_of).collect(),
            stretches,
            is_triangular: larger.vicinity.is_triangular(),
        }
    }

    fn around(&self, cell: Point) -> i32 {
        let down = if self.is_triangular && (cell.x + cell.y) % 2 != 0 { -1 } else { 1 };
        let at = cell.minus(self.sight.rect.corner());
        let of_stretch = |&EvenStretch { start, length, weight }: &EvenStretch| {
            let totals =
                &self.totals[(at.y + down * start.y) as usize][(at.x + start.x) as usize..];
            weight * (totals[length] - totals[0])
        };
        self.stretches.iter().map(of_stretch).sum()
    }
}
