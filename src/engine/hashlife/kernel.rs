//! The base case: four leaves, advanced by up to 16 generations, leave one in their middle.
//!
//! Their 64 rows lie in 8 *lines* of 8 lanes, as in a [`Leaf`], so that only the first and the last
//! line need their lanes moved to find a neighbour. Wrong cells creep in from the edges, one a
//! generation, and never reach the middle.

use crate::engine::circuit::{Choices, Circuit, Counting, FIRST_CELL, FIRST_CHOICE, Gate};
use crate::engine::cpu::sums::{Column, ColumnPair, Sum};
#[cfg(target_arch = "x86_64")]
use crate::engine::cpu::vector::Extension;
use crate::engine::cpu::vector::{InstructionSet, Vector};
use crate::life::tree::Leaf;
use crate::life::{Rect, Rule, brick_mask};

const LINES: usize = 8;

/// Row `8 * lane + line` is at `[line][lane]`.
type Rows = [[u64; 8]; LINES];
/// The same in vectors, `N` to a line.
type Vectors<V, const N: usize> = [[V; N]; LINES];

pub(super) struct LeafKernel {
    circuit: Circuit,
    pub instructions: InstructionSet,
}

/// Room for the wires of a [`Choices`] circuit.
#[derive(Default)]
pub(super) struct Wires(Vec<Rows>);

/// What one call is to do.
pub(super) struct FourLeaves<'a> {
    pub leaves: [&'a Leaf; 4],
    pub generations: u32,
    /// Where cells may live, from the first leaf's corner, if that is not everywhere.
    pub within: Option<Rect>,
}

impl LeafKernel {
    pub fn new(rule: Rule, instructions: InstructionSet) -> Self {
        Self { circuit: Circuit::new(rule.blocks().expect("two states")), instructions }
    }

    #[inline(always)]
    pub fn advance(&self, four: &FourLeaves<'_>, wires: &mut Wires, middle: &mut Leaf) {
        match self.instructions.0 {
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => self.run::<std::arch::x86_64::__m512i, 1>(four, wires, middle),
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => self.run::<std::arch::x86_64::__m256i, 2>(four, wires, middle),
            _ => self.run::<wide::u64x2, 4>(four, wires, middle),
        }
    }

    #[inline(always)]
    fn run<V: Vector, const N: usize>(
        &self,
        four: &FourLeaves<'_>,
        wires: &mut Wires,
        middle: &mut Leaf,
    ) {
        match &self.circuit {
            Circuit::Conway if four.within.is_none() => V::apart(
                #[inline(always)]
                || {
                    let mut cells: Vectors<V, N> = bytemuck::cast(gathered(four.leaves));
                    for _ in 0..four.generations {
                        cells = conway(&cells);
                    }
                    *middle = middle_of(&bytemuck::cast(cells));
                },
            ),
            circuit => V::apart(
                #[inline(always)]
                || {
                    let (mut rows, room) = (gathered(four.leaves), four.within.map(filled));
                    for _ in 0..four.generations {
                        rows = match circuit {
                            Circuit::Conway => {
                                bytemuck::cast(conway::<V, N>(&bytemuck::cast(rows)))
                            }
                            &Circuit::Counting(rule) => {
                                bytemuck::cast(counting::<V, N>(&bytemuck::cast(rows), rule))
                            }
                            Circuit::Choices(rule) => choices(&rows, rule, wires),
                        };
                        if let Some(room) = &room {
                            for (row, room) in
                                rows.as_flattened_mut().iter_mut().zip(room.as_flattened())
                            {
                                *row &= room;
                            }
                        }
                    }
                    *middle = middle_of(&rows);
                },
            ),
        }
    }
}

#[inline(always)]
fn gathered([nw, ne, sw, se]: [&Leaf; 4]) -> Rows {
    let mut rows = [[0; 8]; LINES];
    for (line, rows) in rows.iter_mut().enumerate() {
        for lane in 0..4 {
            rows[lane] = u64::from(nw.lines[line][lane]) | u64::from(ne.lines[line][lane]) << 32;
            rows[4 + lane] =
                u64::from(sw.lines[line][lane]) | u64::from(se.lines[line][lane]) << 32;
        }
    }
    rows
}

#[inline(always)]
fn middle_of(rows: &Rows) -> Leaf {
    let mut middle = Leaf::default();
    for (line, rows) in middle.lines.iter_mut().zip(rows) {
        for lane in 0..4 {
            line[lane] = (rows[2 + lane] >> 16) as u32;
        }
    }
    middle
}

fn filled(rect: Rect) -> Rows {
    let bits =
        u64::from(brick_mask(0, &rect.columns())) | u64::from(brick_mask(1, &rect.columns())) << 32;
    let row = |y: usize| if rect.rows().contains(&(y as i64)) { bits } else { 0 };
    std::array::from_fn(|line| std::array::from_fn(|lane| row(8 * lane + line)))
}

/// Each lane of a line takes what lay `BY` lanes after it.
#[inline(always)]
fn turned<Line: bytemuck::Pod, const BY: usize>(line: Line) -> Line {
    let (old, mut new): ([u64; 8], _) = (bytemuck::cast(line), [0u64; 8]);
    for lane in 0..8 {
        new[lane] = old[(lane + BY) % 8];
    }
    bytemuck::cast(new)
}

/// For the line before the first, each line, and the one after the last: each cell with the sum of
/// it and the two beside it.
#[inline(always)]
fn sums<V: Vector, const N: usize>(cells: &Vectors<V, N>) -> [[Column<V>; N]; LINES + 2] {
    let nothing = V::splat(0);
    let mut sums = [[Column { cell: nothing, ones: nothing, twos: nothing }; N]; LINES + 2];
    seq_macro::seq!(LINE in 0..8 {
        let line: usize = LINE;
        for part in 0..N {
            let row = cells[line][part];
            sums[line + 1][part] = Column::of(row.shift_up(1), row, row.shift_down(1));
        }
    });
    let (before, after) = (turned::<_, 7>(cells[LINES - 1]), turned::<_, 1>(cells[0]));
    for part in 0..N {
        sums[0][part] =
            Column::of(before[part].shift_up(1), before[part], before[part].shift_down(1));
        sums[LINES + 1][part] =
            Column::of(after[part].shift_up(1), after[part], after[part].shift_down(1));
    }
    sums
}

#[inline(always)]
fn conway<V: Vector, const N: usize>(cells: &Vectors<V, N>) -> Vectors<V, N> {
    let (sums, mut next) = (sums(cells), *cells);
    for part in 0..N {
        seq_macro::seq!(PAIR in 0..4 {
            let pair: usize = PAIR;
            let line = 2 * pair;
            let (above, upper, lower, below) = (sums[line][part], sums[line + 1][part], sums[line + 2][part], sums[line + 3][part]);
            (next[line][part], next[line + 1][part]) = if V::HAS_THREE_INPUT_GATES {
                (upper.conway(above, lower), lower.conway(upper, below))
            } else {
                let both = ColumnPair::new(upper, lower);
                (both.conway(upper.cell, above), both.conway(lower.cell, below))
            };
        });
    }
    next
}

#[inline(always)]
fn counting<V: Vector, const N: usize>(cells: &Vectors<V, N>, rule: Counting) -> Vectors<V, N> {
    let (sums, mut next) = (sums(cells), *cells);
    for line in 0..LINES {
        for part in 0..N {
            let Sum { cell, ones, twos, fours, eights } =
                sums[line + 1][part].sum(sums[line][part], sums[line + 2][part]);
            let below_eight = V::choose(
                ones,
                gate(rule.odd, fours, twos, cell),
                gate(rule.even, fours, twos, cell),
            );
            next[line][part] = match rule.correction {
                0 => below_eight,
                correction => below_eight.xor(gate(correction, eights, ones, cell)),
            };
        }
    }
    next
}

/// A gate that is known only at run time.
#[inline(always)]
fn gate<V: Vector>(table: Gate, a: V, b: V, c: V) -> V {
    let mut by_c = [a; 4];
    for (index, value) in by_c.iter_mut().enumerate() {
        let [without, with] = [table >> (2 * index) & 1, table >> (2 * index + 1) & 1];
        *value = V::choose(
            c,
            V::splat(u64::from(with).wrapping_neg()),
            V::splat(u64::from(without).wrapping_neg()),
        );
    }
    V::choose(a, V::choose(b, by_c[3], by_c[2]), V::choose(b, by_c[1], by_c[0]))
}

/// In plain loops, which the compiler makes vectors of.
#[inline(always)]
fn choices(rows: &Rows, rule: &Choices, Wires(wires): &mut Wires) -> Rows {
    wires.resize(usize::from(FIRST_CHOICE) + rule.choices.len(), [[0; 8]; LINES]);
    wires[1] = [[u64::MAX; 8]; LINES];
    for line in 0..LINES {
        let above = if line == 0 { turned::<_, 7>(rows[LINES - 1]) } else { rows[line - 1] };
        let below = if line == LINES - 1 { turned::<_, 1>(rows[0]) } else { rows[line + 1] };
        for (three, cells) in
            wires[usize::from(FIRST_CELL)..].chunks_mut(3).zip([above, rows[line], below])
        {
            for (lane, cells) in cells.into_iter().enumerate() {
                (three[0][line][lane], three[1][line][lane], three[2][line][lane]) =
                    (cells << 1, cells, cells >> 1);
            }
        }
    }
    for (wire, choice) in (usize::from(FIRST_CHOICE)..).zip(&rule.choices) {
        let (known, rest) = wires.split_at_mut(wire);
        let (cell, live, dead) = (
            known[usize::from(choice.cell)].as_flattened(),
            known[usize::from(choice.live)].as_flattened(),
            known[usize::from(choice.dead)].as_flattened(),
        );
        for (row, value) in rest[0].as_flattened_mut().iter_mut().enumerate() {
            *value = cell[row] & live[row] | !cell[row] & dead[row];
        }
    }
    wires[usize::from(rule.output)]
}
