//! A pattern under a History or Super rule, with its marks taken off.
//!
//! Marks do not change which cells live, so the live cells can run under the plain rule. The one
//! exception is the boundary state, which kills whatever touches it. A pattern that needs its
//! boundary cells runs under a small rule table instead: the plain rule, and a state for them.

use std::fmt::Write;

use super::{InitialCells, ResolvedStart, Simulation};
use crate::engine::Options;
use crate::error::Result;
use crate::life::rule::{Block, BlockTable, CENTRE, HistoryStates};
use crate::life::{Cells, Point, Rule};
use crate::settling::{Effort, Prover};

/// The state of a boundary cell in that table.
pub(crate) const BOUNDARY: u8 = 2;
/// A dead cell that cannot be born in this generation. Under a Super rule, a label that touches a
/// boundary cell is wiped out even where a birth is due.
const BLOCKED: u8 = 3;

/// The bit of each neighbour in a [`Block`] and its offset, clockwise from the north as in a table.
const NEIGHBOURS: [(Block, Point); 8] = [
    (0o200, Point::new(0, -1)),
    (0o100, Point::new(1, -1)),
    (0o010, Point::new(1, 0)),
    (0o001, Point::new(1, 1)),
    (0o002, Point::new(0, 1)),
    (0o004, Point::new(-1, 1)),
    (0o040, Point::new(-1, 0)),
    (0o400, Point::new(-1, -1)),
];

pub(crate) struct Unmarked {
    pub start: ResolvedStart,
    pub has_boundary: bool,
}

impl Unmarked {
    /// `marked` is under a History or Super rule.
    pub fn of(marked: &ResolvedStart, options: &Options) -> Result<Self> {
        let rule = marked.rule_pair().first().without_marks();
        let plain = ResolvedStart { rule, ..marked.clone() };
        if matches!(marked.cells, InitialCells::Soup { .. }) {
            return Ok(Self { start: plain, has_boundary: false });
        }
        let cells = cells_of(marked, options)?;
        if cells.iter().any(|(_, state)| state == HistoryStates::BOUNDARY) {
            let cells = with_boundary(&cells, marked);
            let rule = rule_with_boundary(live_table(marked))?;
            let start =
                ResolvedStart { rule, cells: InitialCells::list(cells.clone()), ..marked.clone() };
            if !is_boundary_idle(&cells, &start) {
                return Ok(Self { start, has_boundary: true });
            }
        }
        let start = ResolvedStart { cells: InitialCells::list(cells.odd_states()), ..plain };
        Ok(Self { start, has_boundary: false })
    }

    /// The same for a later generation of the marked pattern.
    pub fn later(&self, marked: &ResolvedStart, options: &Options) -> Result<ResolvedStart> {
        let cells = cells_of(marked, options)?;
        let cells = match self.has_boundary {
            true => with_boundary(&cells, marked),
            false => cells.odd_states(),
        };
        let (rule, cells) = (self.start.rule, InitialCells::list(cells));
        Ok(ResolvedStart { rule, cells, ..marked.clone() })
    }
}

/// The table that the live cells follow.
fn live_table(marked: &ResolvedStart) -> &'static BlockTable {
    marked.rule_pair().first().blocks().expect("a marked rule has a table")
}

fn cells_of(start: &ResolvedStart, options: &Options) -> Result<Cells> {
    match &start.cells {
        InitialCells::List { pattern, corner } => Ok(pattern.cells.moved(*corner)),
        _ => Simulation::from_resolved(start.clone(), options)?.cells(),
    }
}

/// Whether it is sure that no live cell will ever come near a boundary cell.
fn is_boundary_idle(cells: &Cells, start: &ResolvedStart) -> bool {
    const MOST_CELLS: u64 = 1 << 16;
    let mut prover = Prover::new(start.universe, start.rule_pair(), Default::default());
    cells.population() <= MOST_CELLS
        && prover
            .prove(cells, start.generation.saturated(), Effort::without_a_hint(4096))
            .is_some_and(|ash| ash.meeting().is_none() && ash.keeps_apart(BOUNDARY))
}

/// `cells` in the states of [`rule_with_boundary`].
fn with_boundary(cells: &Cells, start: &ResolvedStart) -> Cells {
    let table = live_table(start);
    let neighbours_that = |cell: Point, test: fn(u8) -> bool| -> Block {
        let state_at = |offset| start.universe.resolve(cell.plus(offset)).map(|at| cells.get(at));
        let chosen = NEIGHBOURS.iter().filter(|&&(_, offset)| state_at(offset).is_some_and(test));
        chosen.map(|(bit, _)| bit).sum::<Block>() & table.neighbours()
    };
    let is_blocked = |cell| {
        neighbours_that(cell, |state| state == HistoryStates::BOUNDARY) != 0
            && table.lives(neighbours_that(cell, |state| state % 2 == 1))
    };
    let unmarked = cells.iter().filter_map(|(cell, state)| match state {
        _ if state % 2 == 1 => Some((cell, 1)),
        HistoryStates::BOUNDARY => Some((cell, BOUNDARY)),
        8 | 14.. if is_blocked(cell) => Some((cell, BLOCKED)),
        _ => None,
    });
    Cells::from_unsorted(unmarked.collect())
}

fn rule_with_boundary(table: &BlockTable) -> Result<Rule> {
    let mut text =
        "@RULE Boundary\n@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n".to_owned();
    for side in 0..NEIGHBOURS.len() {
        let _ = writeln!(text, "var any{side}={{0,1,2,3}}\nvar dead{side}={{0,2,3}}");
    }
    let mut transition = |from: u8, to: u8, neighbour: &dyn Fn(usize, Block) -> String| {
        let sides = NEIGHBOURS.iter().enumerate().map(|(side, &(bit, _))| neighbour(side, bit));
        let _ = writeln!(text, "{from},{},{to}", sides.collect::<Vec<_>>().join(","));
    };
    transition(BLOCKED, 0, &|side, _| format!("any{side}"));
    for (touching, _) in NEIGHBOURS.into_iter().filter(|(bit, _)| table.neighbours() & bit != 0) {
        transition(1, 0, &|side, bit| match bit == touching {
            true => BOUNDARY.to_string(),
            false => format!("any{side}"),
        });
    }
    for block in 0..512 {
        let (is_live, will_live) = (block & CENTRE != 0, table.lives(block));
        if is_live != will_live {
            transition(is_live.into(), will_live.into(), &|side, bit| match block & bit {
                0 => format!("dead{side}"),
                _ => "1".into(),
            });
        }
    }
    text.parse()
}
