//! The base case: advances four leaves by up to 16 generations, and returns the leaf at their centre.
//!
//! Apart from `tables`, only this applies the rule. The 64×64 cells are advanced with no
//! regard for what lies around them. Wrong cells creep in from the edges by one cell a generation,
//! and never reach the central 32×32.
//!
//! | Rule | How it is computed |
//! |---|---|
//! | B3/S23 | Bitwise adders, with all 64 rows in vector registers |
//! | Another Life-like rule, without AVX2 | The same adders, followed by gates chosen at run time |
//! | Any other rule | Its circuit, compiled for the CPU as a `CompiledRule` |
//!
//! For the adders the rows are interleaved as in a [`Leaf`], in 8 *lines* of 8 lanes. The rows above
//! and below a line are then the neighbouring lines, and only the first and last need a shuffle.

use std::sync::OnceLock;

use super::leaf_job::LeafJob;
use crate::engine::circuit::{Counting, Gate};
use crate::engine::cpu::jit::{CellLayout, CompiledRule, SpillArea};
use crate::engine::cpu::rule_kernel::RuleKernel;
use crate::engine::cpu::sums::{Column, ColumnPair, Sum};
#[cfg(target_arch = "x86_64")]
use crate::engine::cpu::vector::Extension;
use crate::engine::cpu::vector::{InstructionSet, Vector};
use crate::life::rule::AlternatingRule;
use crate::life::tree::{Leaf, StoredLeaf};
use crate::life::{Rect, brick_mask};

const LINES: usize = 8;

/// 64 rows of 64 cells. Row `8 * lane + line` is at `[line][lane]`.
type Rows = [[u64; 8]; LINES];
/// [`Rows`] as SIMD vectors, with `N` of them to a line.
type Vectors<V, const N: usize> = [[V; N]; LINES];

/// A compiled circuit takes each bit plane as 64 rows in order, and its last vector may run past them.
const PITCH: usize = 72;

/// The rule, prepared for the base case. All threads share it.
pub(super) struct LeafKernel {
    rule_pair: AlternatingRule,
    /// This is compiled at its first use, since most rule tables never need it.
    rule_kernel: OnceLock<RuleKernel>,
    /// The number of bits in a cell's state.
    pub bitplanes: usize,
    /// Whether two rules take turns, which is how B0 is run on the infinite plane.
    pub alternates: bool,
    /// If two rules take turns: whether the current generation, where all results start, is odd.
    pub is_odd: bool,
    pub instructions: InstructionSet,
}

/// One thread's working memory for the base case.
#[derive(Default)]
pub(super) struct Scratch {
    rows: Vec<[u64; PITCH]>,
    spill: SpillArea,
}

impl LeafKernel {
    pub fn new(rule_pair: AlternatingRule, instructions: InstructionSet) -> Self {
        Self {
            rule_pair,
            rule_kernel: OnceLock::new(),
            bitplanes: rule_pair.first().bit_planes(),
            alternates: rule_pair.alternates(),
            is_odd: false,
            instructions,
        }
    }

    /// Does a job. Bitplane `p` of the result goes to `output[p * stride]`.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "only a closure can be forced inline")]
    pub fn advance(
        &self,
        job: &LeafJob<'_>,
        scratch: &mut Scratch,
        output: &mut [StoredLeaf],
        stride: usize,
    ) {
        let rule_kernel = self.rule_kernel.get_or_init(|| {
            RuleKernel::new(
                self.rule_pair,
                CellLayout { strands: 1, pitch: PITCH, row_stride: 1 },
                self.instructions,
            )
        });
        match (rule_kernel, self.instructions.0) {
            (RuleKernel::Compiled(compiled_rules), _) => self.instructions.enabled(
                #[inline(always)]
                || self.run_routines(compiled_rules, job, scratch, output, stride),
            ),
            (&RuleKernel::Counting(rule), _) => run::<wide::u64x2, 4>(
                job,
                &mut output[0].lowest,
                #[inline(always)]
                |cells| life_like(cells, rule),
            ),
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx512) => run::<std::arch::x86_64::__m512i, 1>(
                job,
                &mut output[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx2) => run::<std::arch::x86_64::__m256i, 2>(
                job,
                &mut output[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
            _ => run::<wide::u64x2, 4>(
                job,
                &mut output[0].lowest,
                #[inline(always)]
                |cells| conway(cells),
            ),
        }
    }

    /// Advances with compiled circuits: one, or two that take turns.
    #[inline(always)]
    fn run_routines(
        &self,
        compiled_rules: &[CompiledRule],
        job: &LeafJob<'_>,
        Scratch { rows, spill, .. }: &mut Scratch,
        output: &mut [StoredLeaf],
        stride: usize,
    ) {
        const SIDE: usize = Leaf::SIDE;
        rows.resize(self.bitplanes, [0; PITCH]);
        // Only rows that can still affect the centre are computed. `top` is the first of those, and
        // is kept at index 0: each generation drops a row at both ends and moves the rest up by one.
        let generations = job.generations as usize;
        let (mut leaves, mut top) = (job.leaves, SIDE / 2 - generations);
        for rows in rows.iter_mut() {
            let [nw, ne, sw, se] = leaves.map(|leaf| job.store.leaf(leaf));
            let mut all = [0; 2 * SIDE];
            for y in 0..SIDE {
                all[y] = u64::from(nw.lowest.row(y)) | u64::from(ne.lowest.row(y)) << SIDE;
                all[SIDE + y] = u64::from(sw.lowest.row(y)) | u64::from(se.lowest.row(y)) << SIDE;
            }
            rows[..2 * SIDE - top].copy_from_slice(&all[top..]);
            leaves = [nw.higher, ne.higher, sw.higher, se.higher];
        }
        let mask = job.bounds.map(mask_of);
        for generation in 0..generations {
            top += 1;
            let compiled_rule = &compiled_rules
                [(generation + usize::from(self.is_odd)) & (compiled_rules.len() - 1)];
            compiled_rule.run(rows.as_flattened_mut(), 2 * (SIDE - top), spill);
            let Some(mask) = &mask else { continue };
            for rows in rows.iter_mut() {
                for (row, y) in rows.iter_mut().zip(top..2 * SIDE) {
                    *row &= mask[y % LINES][y / LINES];
                }
            }
        }
        for (leaf, rows) in output.iter_mut().step_by(stride).zip(&*rows) {
            leaf.lowest = Leaf::from_rows(|y| (rows[y] >> (SIDE / 2)) as u32);
        }
    }
}

/// Does a job under a rule of two states, given the function that computes one generation.
///
/// Each loop is compiled as a function of its own, so that it has all the registers to itself.
#[inline(always)]
fn run<V: Vector, const N: usize>(
    job: &LeafJob<'_>,
    centre: &mut Leaf,
    step: impl Fn(&Vectors<V, N>) -> Vectors<V, N>,
) {
    match job.bounds {
        None => V::apart(
            #[inline(always)]
            || {
                let mut cells: Vectors<V, N> = bytemuck::cast(load_rows(job));
                for _ in 0..job.generations {
                    cells = step(&cells);
                }
                *centre = centre_of(&bytemuck::cast(cells));
            },
        ),
        Some(bounds) => V::apart(
            #[inline(always)]
            || {
                let (mut rows, mask) = (load_rows(job), mask_of(bounds));
                for _ in 0..job.generations {
                    rows = bytemuck::cast(step(&bytemuck::cast(rows)));
                    for (row, mask) in rows.as_flattened_mut().iter_mut().zip(mask.as_flattened()) {
                        *row &= mask;
                    }
                }
                *centre = centre_of(&rows);
            },
        ),
    }
}

/// The lowest bit planes of a job's four leaves, put together.
#[inline(always)]
fn load_rows(job: &LeafJob<'_>) -> Rows {
    let [nw, ne, sw, se] = job.leaves;
    let lowest = |leaf| &job.store.leaf(leaf).lowest;
    let (nw, ne, sw, se) = (lowest(nw), lowest(ne), lowest(sw), lowest(se));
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

/// The central 32×32 cells. Rows 16 to 47 are lanes 2 to 5.
#[inline(always)]
fn centre_of(rows: &Rows) -> Leaf {
    let mut centre = Leaf::default();
    for (line, rows) in centre.lines.iter_mut().zip(rows) {
        for lane in 0..4 {
            line[lane] = (rows[2 + lane] >> 16) as u32;
        }
    }
    centre
}

/// A bit for each cell of `rect`.
fn mask_of(rect: Rect) -> Rows {
    let bits =
        u64::from(brick_mask(0, &rect.columns())) | u64::from(brick_mask(1, &rect.columns())) << 32;
    let row = |y: usize| if rect.rows().contains(&(y as i64)) { bits } else { 0 };
    std::array::from_fn(|line| std::array::from_fn(|lane| row(8 * lane + line)))
}

/// Rotates a line, so that lane `i` takes the row that was in lane `i + BY`.
#[inline(always)]
fn rotate_lanes<Line: bytemuck::Pod, const BY: usize>(line: Line) -> Line {
    let (old, mut new): ([u64; 8], _) = (bytemuck::cast(line), [0u64; 8]);
    for lane in 0..8 {
        new[lane] = old[(lane + BY) % 8];
    }
    bytemuck::cast(new)
}

/// Adds each cell to its west and east neighbours. The sums of line `i` are at index `i + 1`, between
/// those of the rows above the first line and below the last.
///
/// These rules treat rows and columns alike, so a `Column` can just as well hold three cells of a row.
#[inline(always)]
fn row_sums<V: Vector, const N: usize>(cells: &Vectors<V, N>) -> [[Column<V>; N]; LINES + 2] {
    let zero = V::splat(0);
    let mut sums = [[Column { cell: zero, ones: zero, twos: zero }; N]; LINES + 2];
    seq_macro::seq!(LINE in 0..8 {
        let line: usize = LINE;
        for part in 0..N {
            let row = cells[line][part];
            sums[line + 1][part] = Column::of(row.shift_up(1), row, row.shift_down(1));
        }
    });
    let (before, after) = (rotate_lanes::<_, 7>(cells[LINES - 1]), rotate_lanes::<_, 1>(cells[0]));
    for part in 0..N {
        sums[0][part] =
            Column::of(before[part].shift_up(1), before[part], before[part].shift_down(1));
        sums[LINES + 1][part] =
            Column::of(after[part].shift_up(1), after[part], after[part].shift_down(1));
    }
    sums
}

/// One generation of B3/S23. Lines are taken in pairs, which can share a sum.
#[inline(always)]
fn conway<V: Vector, const N: usize>(cells: &Vectors<V, N>) -> Vectors<V, N> {
    let (sums, mut next) = (row_sums(cells), *cells);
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

/// One generation of any Life-like rule: the 3×3 block is summed, and the rule applied to that sum.
#[inline(always)]
fn life_like<V: Vector, const N: usize>(cells: &Vectors<V, N>, rule: Counting) -> Vectors<V, N> {
    let (sums, mut next) = (row_sums(cells), *cells);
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

/// Applies a function of three bits whose truth table is known only at run time.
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
