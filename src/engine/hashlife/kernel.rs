//! The base case: four leaves, advanced by up to 16 generations, leave one in their middle.
//!
//! Their 64 rows lie in 8 *lines* of 8 lanes, as in a [`Leaf`], so that only the first and the last
//! line need their lanes moved to find a neighbour. Wrong cells creep in from the edges, one a
//! generation, and never reach the middle.

use super::four::FourLeaves;
use super::lookup::{LookupKernel, Slate};
use super::saplings::Saplings;
use crate::engine::circuit::{self, Counting, Gate};
use crate::engine::cpu::recipe::Recipe;
use crate::engine::cpu::routine::{Arrangement, Room, Routine};
use crate::engine::cpu::sums::{Column, ColumnPair, Sum};
#[cfg(target_arch = "x86_64")]
use crate::engine::cpu::vector::Extension;
use crate::engine::cpu::vector::{InstructionSet, Vector};
use crate::life::rule::Law;
use crate::life::tree::{Leaf, LeafStack};
use crate::life::{Rect, Rule, brick_mask};

const LINES: usize = 8;

/// Row `8 * lane + line` is at `[line][lane]`.
type Rows = [[u64; 8]; LINES];
/// The same in vectors, `N` to a line.
type Vectors<V, const N: usize> = [[V; N]; LINES];

/// A routine has its 64 rows one after another, with room for its last vector to run past them.
const PITCH: usize = 72;

/// Under a table of more gates, looking cells up is quicker than computing them all.
const MOST_GATES: usize = 200;

enum BaseCase {
    Computed(Recipe),
    LookedUp(LookupKernel),
}

pub(super) struct LeafKernel {
    base_case: BaseCase,
    pub layers: usize,
    pub alternates: bool,
    /// Whether every future begins at an odd generation, if the law alternates.
    pub is_odd: bool,
    pub instructions: InstructionSet,
}

/// What one thread's routines work in.
#[derive(Default)]
pub(super) struct Desk {
    rows: Vec<[u64; PITCH]>,
    room: Room,
    slate: Option<Box<Slate>>,
    pub saplings: Saplings,
}

impl FourLeaves<'_> {
    #[inline(always)]
    fn lowest_layer(&self) -> Rows {
        let [nw, ne, sw, se] = self.leaves;
        let lowest = |leaf| &self.forest.stack(leaf).lowest;
        gathered([lowest(nw), lowest(ne), lowest(sw), lowest(se)])
    }
}

impl LeafKernel {
    /// Whether it keeps a cache for each thread.
    pub fn looks_up(rule: Rule) -> bool {
        rule.as_table().is_some()
            && circuit::netlist(rule).is_none_or(|netlist| netlist.gates() > MOST_GATES)
    }

    pub fn new(law: Law, instructions: InstructionSet, cache_bytes: u64) -> Self {
        let rule = law.first();
        let base_case = match rule.as_table() {
            Some(table) if Self::looks_up(rule) => {
                BaseCase::LookedUp(LookupKernel::new(rule, &table.lookup, cache_bytes))
            }
            _ => BaseCase::Computed(Recipe::new(
                law,
                Arrangement { strands: 1, pitch: PITCH },
                instructions,
            )),
        };
        Self {
            base_case,
            layers: law.first().layers(),
            alternates: law.alternates(),
            is_odd: false,
            instructions,
        }
    }

    /// Each layer of the result goes to `middles`, so many `apart`.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "only a closure can be forced inline")]
    pub fn advance(
        &self,
        four: &FourLeaves<'_>,
        desk: &mut Desk,
        middles: &mut [LeafStack],
        apart: usize,
    ) {
        let recipe = match &self.base_case {
            BaseCase::Computed(recipe) => recipe,
            BaseCase::LookedUp(kernel) if four.generations == 16 && four.within.is_none() => {
                return desk.saplings.advance(kernel, four, middles, apart);
            }
            BaseCase::LookedUp(kernel) => {
                let slate = desk.slate.get_or_insert_default();
                return self.instructions.enabled(
                    #[inline(always)]
                    || kernel.advance(four, slate, middles, apart),
                );
            }
        };
        match (recipe, self.instructions.0) {
            (Recipe::Routines(routines), _) => self.instructions.enabled(
                #[inline(always)]
                || self.run_routines(routines, four, desk, middles, apart),
            ),
            (&Recipe::Counting(rule), _) => run::<wide::u64x2, 4>(
                four,
                &mut middles[0].lowest,
                #[inline(always)]
                |cells| counting(cells, rule),
            ),
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx512) => run::<std::arch::x86_64::__m512i, 1>(
                four,
                &mut middles[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx2) => run::<std::arch::x86_64::__m256i, 2>(
                four,
                &mut middles[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
            _ => run::<wide::u64x2, 4>(
                four,
                &mut middles[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
        }
    }

    #[inline(always)]
    fn run_routines(
        &self,
        routines: &[Routine],
        four: &FourLeaves<'_>,
        Desk { rows, room, .. }: &mut Desk,
        middles: &mut [LeafStack],
        apart: usize,
    ) {
        const SIDE: usize = Leaf::SIDE;
        rows.resize(self.layers, [0; PITCH]);
        // The rows that cannot reach the middle are left out, and each generation lies one higher.
        let generations = four.generations as usize;
        let (mut leaves, mut top) = (four.leaves, SIDE / 2 - generations);
        for rows in rows.iter_mut() {
            let [nw, ne, sw, se] = leaves.map(|leaf| four.forest.stack(leaf));
            let mut all = [0; 2 * SIDE];
            for y in 0..SIDE {
                all[y] = u64::from(nw.lowest.row(y)) | u64::from(ne.lowest.row(y)) << SIDE;
                all[SIDE + y] = u64::from(sw.lowest.row(y)) | u64::from(se.lowest.row(y)) << SIDE;
            }
            rows[..2 * SIDE - top].copy_from_slice(&all[top..]);
            leaves = [nw.higher, ne.higher, sw.higher, se.higher];
        }
        let within = four.within.map(filled);
        for generation in 0..generations {
            top += 1;
            let routine = &routines[(generation + usize::from(self.is_odd)) & (routines.len() - 1)];
            routine.run(rows.as_flattened_mut(), 2 * (SIDE - top), room);
            for (rows, within) in rows.iter_mut().filter_map(|rows| Some((rows, within.as_ref()?)))
            {
                rows.iter_mut()
                    .zip(top..2 * SIDE)
                    .for_each(|(row, y)| *row &= within[y % LINES][y / LINES]);
            }
        }
        for (middle, rows) in middles.iter_mut().step_by(apart).zip(&*rows) {
            middle.lowest = Leaf::from_rows(|y| (rows[y] >> (SIDE / 2)) as u32);
        }
    }
}

#[inline(always)]
fn run<V: Vector, const N: usize>(
    four: &FourLeaves<'_>,
    middle: &mut Leaf,
    step: impl Fn(&Vectors<V, N>) -> Vectors<V, N>,
) {
    match four.within {
        None => V::apart(
            #[inline(always)]
            || {
                let mut cells: Vectors<V, N> = bytemuck::cast(four.lowest_layer());
                for _ in 0..four.generations {
                    cells = step(&cells);
                }
                *middle = middle_of(&bytemuck::cast(cells));
            },
        ),
        Some(within) => V::apart(
            #[inline(always)]
            || {
                let (mut rows, room) = (four.lowest_layer(), filled(within));
                for _ in 0..four.generations {
                    rows = bytemuck::cast(step(&bytemuck::cast(rows)));
                    for (row, room) in rows.as_flattened_mut().iter_mut().zip(room.as_flattened()) {
                        *row &= room;
                    }
                }
                *middle = middle_of(&rows);
            },
        ),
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
