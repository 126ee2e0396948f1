//! One generation of Larger than Life on one tile, by a summed-area table.
//!
//! The table holds, for each cell, the sum of all the cells above and to the left of it. Four
//! entries then give the sum over any rectangle. A neighbourhood is a list of weighted rectangles,
//! so a square one costs the same at any range.
//!
//! All of this is inlined into a function that enables the vector instructions.

use std::ops::Range;

use crate::engine::cpu::plane_packing::{extract_plane, insert_plane};
use crate::engine::tiles::{Shape, Task};
use crate::life::rule::{Family, LargerThanLife, WeightedBox};
use crate::life::{BRICK, Rule};

/// The cells in a brick, which has one word for each bit plane.
const CELLS: usize = BRICK as usize;

/// A rule, with its neighbourhood cut into rectangles.
pub(super) struct BoxSums {
    rule: &'static LargerThanLife,
    boxes: Vec<WeightedBox>,
    /// What a cell in each state adds to a sum, beyond what a dead cell adds.
    state_weights: [i32; 256],
}

/// One thread's working memory, which is reused from tile to tile.
#[derive(Default)]
pub(super) struct Buffers {
    /// The summed-area table of the rows being computed and of all within range of them. Its
    /// entries may overflow and wrap, which leaves their differences right.
    totals: Vec<i32>,
    /// For each cell of one row: its state, its neighbourhood's sum, and whether it lives next.
    states: Vec<u8>,
    sums: Vec<i32>,
    lives: Vec<u8>,
}

impl BoxSums {
    pub fn new(rule: Rule) -> Self {
        let Family::LargerThanLife(rule) = rule.family() else {
            unreachable!("every other family has a circuit, or no store")
        };
        Self {
            rule,
            boxes: rule.neighbourhood.boxes(),
            state_weights: std::array::from_fn(|state| rule.worth(state as u8) - rule.worth(0)),
        }
    }

    /// Computes the task's rows into `next`. `tiles` has the current buffer of every tile, by slot.
    #[inline(always)]
    pub fn advance(
        &self,
        shape: &Shape,
        task: &Task,
        tiles: &[Vec<u32>],
        next: &mut [u32],
        buffers: &mut Buffers,
    ) {
        let (width, length) = (task.width as usize, shape.row_words());
        for rows in task.rows() {
            let stride = self.add_up(shape, task, &rows, tiles, buffers);
            for (top, y) in (shape.range as usize..).zip(rows) {
                buffers.sums.clear();
                buffers.sums.resize(width, self.rule.sum_of_all(0));
                for &WeightedBox { rect, weight } in &self.boxes {
                    let at = |x: i64, y: i64| {
                        &buffers.totals[(top as i64 + y) as usize * stride
                            + (i64::from(shape.range) + x) as usize..][..width]
                    };
                    let corners = |first: i64, end: i64| {
                        [
                            at(rect.x, first),
                            at(rect.right(), first),
                            at(rect.x, end),
                            at(rect.right(), end),
                        ]
                    };
                    // On a triangular grid, the neighbourhood is upside down where x + y is odd. A
                    // tile's corner has an even x + y, so the tile's own coordinates will do.
                    if self.rule.neighbourhood.is_triangular() {
                        add_box(
                            &mut buffers.sums,
                            corners(rect.y, rect.bottom()),
                            #[inline(always)]
                            |x| weight * ((x + y as usize + 1) % 2) as i32,
                        );
                        add_box(
                            &mut buffers.sums,
                            corners(1 - rect.bottom(), 1 - rect.y),
                            #[inline(always)]
                            |x| weight * ((x + y as usize) % 2) as i32,
                        );
                    } else {
                        add_box(
                            &mut buffers.sums,
                            corners(rect.y, rect.bottom()),
                            #[inline(always)]
                            |_| weight,
                        );
                    }
                }
                unpack(
                    &tiles[task.slot.0 as usize][y as usize * length..][..length],
                    shape.bit_planes,
                    &mut buffers.states,
                );
                self.decide(buffers);
                pack(&buffers.states, shape.bit_planes, &mut next[y as usize * length..][..length]);
            }
        }
    }

    /// Builds the summed-area table for `rows` and all within range of them. Returns its row
    /// length.
    #[inline(always)]
    fn add_up(
        &self,
        shape: &Shape,
        task: &Task,
        rows: &Range<u32>,
        tiles: &[Vec<u32>],
        buffers: &mut Buffers,
    ) -> usize {
        let (range, length) = (shape.range as usize, shape.row_words());
        let (stride, west_width) = (task.width as usize + 2 * range + 1, task.west_width as usize);
        buffers.totals.clear();
        buffers.totals.resize(stride * (rows.len() + 2 * range + 1), 0);
        for (index, y) in
            (i64::from(rows.start) - range as i64..i64::from(rows.end) + range as i64).enumerate()
        {
            let (level, y) = match y {
                ..0 => (0, y + i64::from(task.north_height)),
                _ if y < task.height.into() => (1, y),
                _ => (2, y - i64::from(task.height)),
            };
            let (above, totals) =
                buffers.totals[index * stride..][..2 * stride].split_at_mut(stride);
            let (mut filled, mut in_row) = (1, 0i32);
            // The columns to take from the west tile, this one and the east tile. A bounded grid's
            // only tile may be narrower than the range.
            let parts = [
                west_width.saturating_sub(range)..west_width.max(range),
                0..task.width as usize,
                0..range,
            ];
            for (slot, columns) in task.around[level].into_iter().zip(parts) {
                let totals = &mut totals[filled..][..columns.len()];
                filled += columns.len();
                let Some(slot) = slot else {
                    totals.fill(in_row);
                    continue;
                };
                let bricks = columns.start / CELLS * shape.bit_planes
                    ..columns.end.div_ceil(CELLS) * shape.bit_planes;
                unpack(
                    &tiles[slot.0 as usize][y as usize * length..][bricks],
                    shape.bit_planes,
                    &mut buffers.states,
                );
                for (total, &state) in
                    totals.iter_mut().zip(&buffers.states[columns.start % CELLS..])
                {
                    in_row = in_row.wrapping_add(self.state_weights[usize::from(state)]);
                    *total = in_row;
                }
            }
            for (total, above) in totals.iter_mut().zip(above) {
                *total = total.wrapping_add(*above);
            }
        }
        stride
    }

    /// Replaces a row's `states` by the next generation's, given their `sums`.
    #[inline(always)]
    fn decide(&self, Buffers { states, sums, lives, .. }: &mut Buffers) {
        lives.clear();
        lives.resize(sums.len(), 0);
        for (from, all) in [(0, &self.rule.birth), (1, &self.rule.survival)] {
            for (first, last) in all.iter().map(|sums| (*sums.start(), *sums.end())) {
                for ((lives, &sum), &state) in lives.iter_mut().zip(&*sums).zip(&*states) {
                    *lives |= u8::from((state == from) & (first <= sum) & (sum <= last));
                }
            }
        }
        let last = (self.rule.states - 1) as u8;
        for (state, &lives) in states.iter_mut().zip(&*lives) {
            let aged = if *state == 0 || *state == last { 0 } else { state.wrapping_add(1) };
            *state = if lives == 1 { 1 } else { aged };
        }
    }
}

/// Adds a rectangle's weighted sum to each cell's, given the table's rows from its four corners.
#[inline(always)]
fn add_box(sums: &mut [i32], [nw, ne, sw, se]: [&[i32]; 4], weight_at: impl Fn(usize) -> i32) {
    for (x, sum) in sums.iter_mut().enumerate() {
        let within = se[x].wrapping_sub(sw[x]).wrapping_sub(ne[x]).wrapping_add(nw[x]);
        *sum = sum.wrapping_add(within.wrapping_mul(weight_at(x)));
    }
}

/// Unpacks bricks to one byte for each cell.
#[inline(always)]
fn unpack(words: &[u32], planes: usize, states: &mut Vec<u8>) {
    states.clear();
    states.resize(words.len() / planes * CELLS, 0);
    for (cells, brick) in states.as_chunks_mut().0.iter_mut().zip(words.chunks(planes)) {
        for (plane, &bits) in brick.iter().enumerate() {
            insert_plane(cells, bits, plane);
        }
    }
}

/// The reverse of [`unpack`].
#[inline(always)]
fn pack(states: &[u8], planes: usize, words: &mut [u32]) {
    for (cells, brick) in states.as_chunks().0.iter().zip(words.chunks_mut(planes)) {
        for (plane, bits) in brick.iter_mut().enumerate() {
            *bits = extract_plane(cells, plane);
        }
    }
}
