//! The base case for Life-like rules, by bitwise adders.
//!
//! A vector holds the same row of several jobs, one in each 64-bit lane. The rows above and below it
//! are then simply other vectors, and any rows can be left out. Two kinds are:
//!
//! - Rows that can no longer affect the centre. They grow by one at each end in each generation.
//! - Rows above the first live cell and below the last.

use std::ops::Range;

use wide::{i32x4, u64x2};

use super::leaf_job::LeafJob;
use crate::engine::circuit::{Counting, Gate};
use crate::engine::cpu::sums::{Column, ColumnPair, Sum};
use crate::engine::cpu::vector::Vector;
use crate::life::tree::{Leaf, NodeId, StoredLeaf};

const SIDE: usize = 2 * Leaf::SIDE;
/// The distance from the edge of a job's cells to the leaf at their centre.
const BORDER: usize = Leaf::SIDE / 2;
/// The most lanes of any vector.
const MAX_LANES: usize = 8;

/// Which of the two 32-bit halves of a lane in memory is the low one, which is the western.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// The rows of as many jobs as there are lanes. Rows are computed in twos, so there is a spare one.
type Rows<V> = [V; SIDE + 1];

/// Computes rows from the sums of each cell and its west and east neighbours.
///
/// These rules treat rows and columns alike, so a `Column` can just as well hold three cells of a row.
pub(super) trait RowRule: Copy {
    /// The next generation of the middle two of four rows.
    fn next<V: Vector>(self, rows: [Column<V>; 4]) -> [V; 2];
}

/// B3/S23.
#[derive(Clone, Copy)]
pub(super) struct Conway;

impl RowRule for Conway {
    #[inline(always)]
    fn next<V: Vector>(self, [above, upper, lower, below]: [Column<V>; 4]) -> [V; 2] {
        if V::HAS_THREE_INPUT_GATES {
            return [upper.conway(above, lower), lower.conway(upper, below)];
        }
        let both = ColumnPair::new(upper, lower);
        [both.conway(upper.cell, above), both.conway(lower.cell, below)]
    }
}

impl RowRule for Counting {
    #[inline(always)]
    fn next<V: Vector>(self, [above, upper, lower, below]: [Column<V>; 4]) -> [V; 2] {
        [apply(self, upper.sum(above, lower)), apply(self, lower.sum(upper, below))]
    }
}

/// Does all the `jobs`, which have the same number of generations, and writes one leaf for each.
/// `is_b0` says whether cells are born in empty space.
#[inline(always)]
pub(super) fn advance_all<V: Vector>(
    rule: impl RowRule,
    is_b0: bool,
    jobs: &mut dyn Iterator<Item = LeafJob<'_>>,
    output: &mut [StoredLeaf],
) {
    V::apart(
        #[inline(always)]
        || {
            let mut rows = [V::splat(0); SIDE + 1];
            for output in output.chunks_mut(V::ROWS) {
                let Some(first) = jobs.next() else { return };
                let (store, generations) = (first.store, first.generations as usize);
                let mut leaves = [[&store.leaf(NodeId::EMPTY).lowest; 4]; MAX_LANES];
                let mut masks: Option<Rows<V>> = None;
                let group = std::iter::once(first).chain((&mut *jobs).take(output.len() - 1));
                for (lane, job) in group.enumerate() {
                    for (leaf, id) in leaves[lane].iter_mut().zip(job.leaves) {
                        *leaf = &store.leaf(id).lowest;
                    }
                    if job.bounds.is_some() {
                        let masks = masks.get_or_insert([V::splat(u64::MAX); SIDE + 1]);
                        for (mask, bits) in masks.iter_mut().zip(job.row_masks()) {
                            bytemuck::cast_slice_mut(std::slice::from_mut(mask))[lane] = bits;
                        }
                    }
                }
                load(&leaves[..V::ROWS], &mut rows);
                advance(rule, is_b0, &mut rows, generations, masks.as_ref());
                store_centres(&rows, output);
            }
        },
    );
}

/// Fills each lane of `rows` from four leaves.
#[inline(always)]
fn load<V: Vector>(leaves: &[[&Leaf; 4]], rows: &mut Rows<V>) {
    // Two lanes are filled at once. A line of a leaf has four rows, so the transpose of four lines is
    // four rows of the two jobs' west and east leaves.
    let parts: &mut [[i32; 4]] = bytemuck::cast_slice_mut(rows);
    for (pair, [one, other]) in leaves.as_chunks().0.iter().enumerate() {
        for half in 0..2 {
            let (first, second) = (2 * half + LOW_HALF, 2 * half + 1 - LOW_HALF);
            for line in 0..8 {
                let read = |leaf: &Leaf| bytemuck::cast(leaf.lines[line]);
                let lines =
                    [read(one[first]), read(one[second]), read(other[first]), read(other[second])];
                for (index, part) in i32x4::transpose(lines).into_iter().enumerate() {
                    let y = half * Leaf::SIDE + 8 * index + line;
                    parts[y * V::ROWS / 2 + pair] = part.to_array();
                }
            }
        }
    }
}

/// Writes the central 32×32 cells of each lane to a leaf, by the inverse of [`load`].
#[inline(always)]
fn store_centres<V: Vector>(rows: &Rows<V>, leaves: &mut [StoredLeaf]) {
    let parts: &[[u64; 2]] = bytemuck::cast_slice(rows);
    for (pair, leaves) in leaves.chunks_mut(2).enumerate().take(V::ROWS / 2) {
        for line in 0..8 {
            let read = |index: usize| {
                let part = parts[(BORDER + 8 * index + line) * V::ROWS / 2 + pair];
                bytemuck::cast(u64x2::from_array(part).shift_down(BORDER as u32))
            };
            let halves = i32x4::transpose([read(0), read(1), read(2), read(3)]);
            leaves[0].lowest.lines[line] = bytemuck::cast(halves[LOW_HALF]);
            if let Some(other) = leaves.get_mut(1) {
                other.lowest.lines[line] = bytemuck::cast(halves[2 + LOW_HALF]);
            }
        }
    }
}

/// Advances the centre of `rows`. If there are `masks`, cells live only where those have bits.
#[inline(always)]
fn advance<V: Vector>(
    rule: impl RowRule,
    is_b0: bool,
    rows: &mut Rows<V>,
    generations: usize,
    masks: Option<&Rows<V>>,
) {
    // The cells nearer to the edge than `margin` no longer matter. Outside the rows from `top` to
    // `bottom`, all the other cells are dead.
    let (mut top, mut bottom) = (BORDER - generations, SIDE - BORDER + generations);
    for margin in BORDER - generations..BORDER {
        if !is_b0 {
            let columns = V::splat(u64::MAX >> (2 * margin) << margin);
            while top < bottom && rows[top].and(columns).or_of_rows() == 0 {
                top += 1;
            }
            if top >= bottom {
                return;
            }
            while rows[bottom - 1].and(columns).or_of_rows() == 0 {
                bottom -= 1;
            }
        }
        (top, bottom) = (top.max(margin + 2) - 1, (bottom + 1).min(SIDE - margin - 1));
        next_generation(rule, rows, top..bottom);
        if let Some(masks) = masks {
            for (row, &mask) in rows.iter_mut().zip(masks).take(bottom + 1).skip(top) {
                *row = row.and(mask);
            }
        }
    }
}

/// Advances the rows in `range` by one generation, and one more row if their number is odd.
#[inline(always)]
fn next_generation<V: Vector>(rule: impl RowRule, rows: &mut Rows<V>, range: Range<usize>) {
    let (mut above, mut upper) = (row_sum(rows[range.start - 1]), row_sum(rows[range.start]));
    let mut y = range.start;
    while y < range.end.min(SIDE - 1) {
        let (lower, below) = (row_sum(rows[y + 1]), row_sum(rows[y + 2]));
        [rows[y], rows[y + 1]] = rule.next([above, upper, lower, below]);
        (above, upper) = (lower, below);
        y += 2;
    }
}

/// Adds each cell to its west and east neighbours.
#[inline(always)]
fn row_sum<V: Vector>(row: V) -> Column<V> {
    Column::of(row.shift_up(1), row, row.shift_down(1))
}

/// Applies any Life-like rule to the sum of a 3×3 block.
#[inline(always)]
fn apply<V: Vector>(rule: Counting, Sum { cell, ones, twos, fours, eights }: Sum<V>) -> V {
    let below_eight =
        V::choose(ones, gate(rule.odd, fours, twos, cell), gate(rule.even, fours, twos, cell));
    match rule.correction {
        0 => below_eight,
        correction => below_eight.xor(gate(correction, eights, ones, cell)),
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Rect;
    use crate::life::tree::NodeStore;

    /// One job under B3/S23, cell by cell.
    fn expected(job: &LeafJob<'_>) -> Leaf {
        let [nw, ne, sw, se] = job.leaves.map(|leaf| job.store.leaf(leaf).lowest);
        let mut rows: [u64; SIDE] = std::array::from_fn(|y| {
            let (west, east) = if y < Leaf::SIDE { (nw, ne) } else { (sw, se) };
            u64::from(west.row(y % Leaf::SIDE)) | u64::from(east.row(y % Leaf::SIDE)) << Leaf::SIDE
        });
        let masks = job.row_masks();
        for _ in 0..job.generations {
            let old = std::mem::replace(&mut rows, [0; SIDE]);
            for y in 1..SIDE - 1 {
                for x in 1..SIDE - 1 {
                    let three = |row: u64| (row >> (x - 1) & 7).count_ones();
                    let sum = three(old[y - 1]) + three(old[y]) + three(old[y + 1]);
                    rows[y] |= u64::from(sum == 3 || sum == 4 && old[y] >> x & 1 == 1) << x;
                }
                rows[y] &= masks[y];
            }
        }
        Leaf::from_rows(|y| (rows[BORDER + y] >> BORDER) as u32)
    }

    /// This is the only test of AVX-512's width on a processor without it.
    #[test]
    fn any_number_of_jobs_is_right_at_each_width() {
        let (mut random, mut store) = (fastrand::Rng::with_seed(1), NodeStore::new(u64::MAX));
        for count in 1..=11 {
            // The cells fill a random rectangle, which is sometimes a grid with walls.
            let mut random_job = |_| {
                let (x, y) = (random.i64(0..50), random.i64(0..50));
                let rect = Rect::new(x, y, random.u64(1..64), random.u64(1..64));
                let leaves = [(0, 0), (32, 0), (0, 32), (32, 32)].map(|(left, top)| {
                    let mask = Leaf::filled(Rect { x: x - left, y: y - top, ..rect });
                    store.add(&[Leaf::from_rows(|y| mask.row(y) & random.u32(..))]).unwrap()
                });
                (leaves, random.bool().then_some(rect))
            };
            let inputs: Vec<_> = (0..count).map(&mut random_job).collect();
            let (store, generations) = (&store, 16 >> (count % 5));
            let jobs = || {
                inputs.iter().map(|&(leaves, bounds)| LeafJob {
                    store,
                    leaves,
                    generations,
                    bounds,
                })
            };
            let (mut narrow, mut wide) =
                (vec![StoredLeaf::default(); count], vec![StoredLeaf::default(); count]);
            advance_all::<u64x2>(Conway, false, &mut jobs(), &mut narrow);
            advance_all::<[u64; 8]>(Conway, false, &mut jobs(), &mut wide);
            for (index, job) in jobs().enumerate() {
                assert!([narrow[index].lowest, wide[index].lowest] == [expected(&job); 2]);
            }
        }
    }
}
