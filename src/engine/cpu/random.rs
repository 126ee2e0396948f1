//! Applies synchrony and noise to a generation that the kernel has just computed by the rule.
//!
//! `life/draws.rs` defines which cells *deviate*, that is, end in the state that the rule does not
//! give them. This is the same method on vectors. Each 64-bit word of a vector holds two *bricks* of 32
//! cells from one row, and each half is hashed by itself. The result is then interleaved as the tile's
//! cells are.
//!
//! A random rule has passes of one generation, so no cell of a halo ever needs a draw.

use std::ops::Range;

use super::layout::{HALO, Scratch, pack, strand_masks};
use super::tile::BitPlane;
use super::vector::HalfWords;
use crate::engine::tiles::Task;
use crate::life::{BRICK, Draws, MIX_CONSTANT, ROW_TAG, RowMap};

/// The vectors of rows that are hashed together. Each step of a hash needs the one before, so a single
/// hash would leave most of the processor idle. The `seq!` loops over `VECTOR` must have this many turns.
const TOGETHER: usize = 4;

/// What all the tiles of one pass share.
pub(super) struct PassDraws {
    key: [u32; 4],
    rows: RowMap,
    /// Each binary digit of the two probabilities of deviating, as a word of all zeros or all ones.
    digits: [[u64; 64]; 2],
    /// The number of digits up to the last that is 1 in either probability.
    length: usize,
    has_noise: bool,
    is_asynchronous: bool,
}

impl PassDraws {
    pub fn new(draws: Draws) -> Self {
        let probabilities = draws.probabilities();
        let digits = |bits: u64| std::array::from_fn(|index| ((bits << index) as i64 >> 63) as u64);
        Self {
            key: draws.key(),
            rows: draws.rows,
            digits: probabilities.map(digits),
            length: 64 - (probabilities[0] | probabilities[1]).trailing_zeros() as usize,
            has_noise: draws.randomness.has_noise(),
            is_asynchronous: draws.randomness.is_asynchronous(),
        }
    }

    /// Flips the cells that deviate. The top of `scratch` holds what the rule gives to `rows` of the
    /// task's tile, and `before` is that tile a generation earlier.
    #[inline(always)]
    pub fn apply<V: HalfWords, const STRANDS: usize>(
        &self,
        task: &Task,
        rows: &Range<usize>,
        before: &BitPlane,
        scratch: &mut Scratch<STRANDS>,
    ) {
        if self.has_noise && self.is_asynchronous {
            V::apart(
                #[inline(always)]
                || self.apply_with::<V, STRANDS, 2>(task, rows, before, scratch),
            );
        } else {
            V::apart(
                #[inline(always)]
                || self.apply_with::<V, STRANDS, 1>(task, rows, before, scratch),
            );
        }
    }

    /// `KINDS` is the number of probabilities to draw with. One is enough without noise, where only the
    /// changing cells can deviate, and at full synchrony, where all cells have the same probability.
    #[inline(always)]
    fn apply_with<V: HalfWords, const STRANDS: usize, const KINDS: usize>(
        &self,
        task: &Task,
        rows: &Range<usize>,
        before: &BitPlane,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let column_keys = self.column_keys::<STRANDS>(task);
        let column_keys = &column_keys[..(task.width as usize).div_ceil(64)];
        let own_cells = strand_masks::<STRANDS>(HALO..HALO + task.width as usize);
        let noisy = V::splat(if self.has_noise { u64::MAX } else { 0 });
        // By vector of rows, by probability, and by pair of bricks.
        let mut deviations = [[[V::splat(0); STRANDS]; KINDS]; TOGETHER];

        for top in rows.clone().step_by(TOGETHER * V::ROWS) {
            let vectors = (rows.end - top).div_ceil(V::ROWS).min(TOGETHER);
            let in_scratch = top - rows.start;
            if !self.has_noise {
                let mut changing = V::splat(0);
                for (strand, by_rule) in scratch.0.iter().enumerate() {
                    for offset in (0..vectors).map(|vector| vector * V::ROWS) {
                        let now = V::load(before.strand::<STRANDS>(strand), top + offset);
                        let differs = now.xor(V::load(by_rule, in_scratch + offset));
                        changing = changing.or(differs.and(V::splat(own_cells[strand])));
                    }
                }
                if changing.or_of_rows() == 0 {
                    continue;
                }
            }

            let row_keys = self.row_keys::<V>((task.origin.y as u32).wrapping_add(top as u32));
            for (pair, column_key) in column_keys.iter().enumerate() {
                let drawn = self.draw::<V, KINDS>(&row_keys, column_key);
                for (deviations, drawn) in deviations.iter_mut().zip(drawn) {
                    for kind in 0..KINDS {
                        deviations[kind][pair] = drawn[kind];
                    }
                }
            }

            for (vector, deviations) in deviations[..vectors].iter().enumerate() {
                let offset = vector * V::ROWS;
                let if_changing = pack(deviations[0]);
                let otherwise = if KINDS == 1 { if_changing } else { pack(deviations[KINDS - 1]) };
                seq_macro::seq!(STRAND in 0..8 {
                    if STRAND < STRANDS {
                        let strand = STRAND % STRANDS;
                        let now = V::load(before.strand::<STRANDS>(strand), top + offset);
                        let by_rule = V::load(&scratch.0[strand], in_scratch + offset);
                        let deviating = V::choose(now.xor(by_rule), if_changing[strand], otherwise[strand].and(noisy));
                        by_rule.xor(deviating).store(&mut scratch.0[strand], in_scratch + offset);
                    }
                });
            }
        }
    }

    /// The keys of the tile's columns of bricks, two to a word.
    #[inline(always)]
    fn column_keys<const STRANDS: usize>(&self, task: &Task) -> [[u64; 4]; STRANDS] {
        let (first, mut keys) = (task.origin.x.div_euclid(BRICK) as u32, [[0; 4]; STRANDS]);
        for brick in 0..task.width.div_ceil(BRICK as u32) {
            let key = Draws::column_key(self.key, first.wrapping_add(brick));
            for (pair, word) in keys[brick as usize / 2].iter_mut().zip(key) {
                *pair |= u64::from(word) << (brick % 2 * 32);
            }
        }
        keys
    }

    /// The keys of [`TOGETHER`] vectors of rows from row `top`, each in both halves of its word.
    #[inline(always)]
    fn row_keys<V: HalfWords>(&self, top: u32) -> [[V; 4]; TOGETHER] {
        let mut rows = [V::splat(0); TOGETHER];
        for (index, half) in (0..).zip(bytemuck::cast_slice_mut::<V, u32>(&mut rows)) {
            *half = self.rows.grid_row(top.wrapping_add(index / 2));
        }
        let [a, b, c, d] = self.key;
        let mut keys = [[twice::<V>(a ^ ROW_TAG), twice(b), twice(c), twice(d)]; TOGETHER];
        for (key, rows) in keys.iter_mut().zip(rows) {
            key[1] = key[1].xor(rows);
        }
        for _ in 0..4 {
            seq_macro::seq!(VECTOR in 0..4 {
                keys[VECTOR][0] = keys[VECTOR][0].add_halves(twice(MIX_CONSTANT));
                quarter_round(&mut keys[VECTOR]);
            });
        }
        keys
    }

    /// The cells that deviate in one pair of columns of bricks, by vector of rows and by probability.
    #[inline(always)]
    fn draw<V: HalfWords, const KINDS: usize>(
        &self,
        row_keys: &[[V; 4]; TOGETHER],
        column_key: &[u64; 4],
    ) -> [[V; KINDS]; TOGETHER] {
        let mut words = *row_keys;
        seq_macro::seq!(VECTOR in 0..4 {
            for (word, &column) in words[VECTOR].iter_mut().zip(column_key) {
                *word = word.xor(V::splat(column));
            }
        });
        let mut undecided = [V::splat(u64::MAX); TOGETHER];
        let mut deviations = [[V::splat(0); KINDS]; TOGETHER];
        for toss in (0..self.length.min(64)).step_by(4) {
            seq_macro::seq!(TURN in 0..8 {
                quarter_round(&mut words[TURN % TOGETHER]);
            });
            let mut any_undecided = V::splat(0);
            seq_macro::seq!(VECTOR in 0..4 {
                let [a, b, c, d] = words[VECTOR];
                for (deviations, digits) in deviations[VECTOR].iter_mut().zip(&self.digits) {
                    // The digit that goes with the first of these four tosses to be 1.
                    let digits = &digits[toss..toss + 4];
                    let mut digit = d.and(V::splat(digits[3]));
                    digit = V::choose(c, V::splat(digits[2]), digit);
                    digit = V::choose(b, V::splat(digits[1]), digit);
                    digit = V::choose(a, V::splat(digits[0]), digit);
                    *deviations = deviations.or(undecided[VECTOR].and(digit));
                }
                undecided[VECTOR] = undecided[VECTOR].and(a.or(b).or(c).or(d).xor(V::splat(u64::MAX)));
                any_undecided = any_undecided.or(undecided[VECTOR]);
            });
            if any_undecided.or_of_rows() == 0 {
                break;
            }
        }
        deviations
    }
}

/// A vector with `half` in both halves of every word.
#[inline(always)]
fn twice<V: HalfWords>(half: u32) -> V {
    V::splat(u64::from(half) << 32 | u64::from(half))
}

/// ChaCha's quarter round, on every half of a word.
#[inline(always)]
fn quarter_round<V: HalfWords>([a, b, c, d]: &mut [V; 4]) {
    *a = a.add_halves(*b);
    *d = d.xor(*a).rotate_halves(16);
    *c = c.add_halves(*d);
    *b = b.xor(*c).rotate_halves(12);
    *a = a.add_halves(*b);
    *d = d.xor(*a).rotate_halves(8);
    *c = c.add_halves(*d);
    *b = b.xor(*c).rotate_halves(7);
}
