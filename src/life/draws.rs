//! The random bits of an asynchronous or noisy run. `docs/noise.md` specifies them, and every
//! release must give the same ones.
//!
//! A cell has two states, so chance can do only one thing to it: leave it in the state that the rule
//! does *not* give it. Call that a *deviation*. With synchrony S and noise P,
//!
//! - a cell that the rule leaves alone deviates if it flips, with probability P;
//! - a cell that the rule changes deviates if it follows the rule and flips back, or if it does
//!   neither, with probability S·P + (1 − S)(1 − P).
//!
//! So one draw decides each cell. The cell tosses a coin until it gets a 1. If that takes k tosses,
//! it deviates if the k-th binary digit of its probability is 1. As k comes up with probability
//! 2⁻ᵏ, the chances of those digits add up to just that probability. One random word holds a toss
//! for each cell of a *brick*, which is 32 cells of one row, so about seven words decide them all.
//!
//! The words depend only on the seed, the generation and the brick's place. Any engine can therefore
//! make any part of them, in any order, and a run can resume anywhere.
//!
//! [`Draws`] stands for one generation's bits. [`CellDraws`] applies them a cell at a time, for the
//! reference engine. `engine/cpu/random.rs` and `shaders/step/random.wgsl` are the fast versions.

use super::mix::{keyed, quarter_round, row_key};
use super::rule::Randomness;
use super::{BRICK, Point};

/// These two tags are hashed into the keys of rows and of columns. A soup with the same seed hashes
/// only lower values, so its cells are independent of the draws.
pub(crate) const ROW_TAG: u32 = 8;
const COLUMN_TAG: u32 = 9;

/// Which rows of the whole grid an engine's rows are, where a cluster has split the grid. The default
/// is for an engine that holds all of it. Must match `RowMap` in `shaders/step/random.wgsl`.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct RowMap {
    /// What to add to the engine's rows before `split`, and to those from there on.
    pub offsets: [u32; 2],
    pub split: u32,
    /// A sum that reaches this height wraps around to the top. It may be 0, for no wrapping.
    pub height: u32,
}

impl RowMap {
    /// The grid's row for the engine's row `y`. Both are taken modulo 2³².
    #[inline(always)]
    pub fn grid_row(self, y: u32) -> u32 {
        let row = y.wrapping_add(self.offsets[usize::from(y >= self.split)]);
        if row >= self.height { row - self.height } else { row }
    }
}

/// The random bits with which one generation advances to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draws {
    pub randomness: Randomness,
    /// The generation that is advanced from.
    pub generation: u64,
    pub rows: RowMap,
}

impl Draws {
    /// For generation 0 of a whole grid.
    pub fn new(randomness: Randomness) -> Self {
        Self { randomness, generation: 0, rows: RowMap::default() }
    }

    /// The draws of a later generation.
    pub fn after(self, generations: u64) -> Self {
        Self { generation: self.generation.wrapping_add(generations), ..self }
    }

    /// The first 64 binary digits of the probability that a cell deviates from the rule: first for a
    /// cell that the rule changes, and then for one that it leaves alone.
    pub fn probabilities(self) -> [u64; 2] {
        let (synchrony, noise) = (self.randomness.synchrony(), self.randomness.noise());
        let if_changing = synchrony * noise + (1.0 - synchrony) * (1.0 - noise);
        // The cast saturates, so a probability of 1 becomes 0.111….
        [if_changing, noise].map(|probability| (probability * 2f64.powi(64)) as u64)
    }

    /// The hash of the seed and the generation, from which the keys of rows and columns are made.
    pub fn key(self) -> [u32; 4] {
        row_key(self.generation as i64, self.randomness.seed())
    }

    /// The key of a column of bricks, given the generation's [`Self::key`].
    #[inline(always)]
    pub fn column_key(key: [u32; 4], column: u32) -> [u32; 4] {
        keyed(key, column.into(), COLUMN_TAG)
    }
}

/// Applies one generation's draws to single cells. It is fastest if they come in reading order.
pub(crate) struct CellDraws {
    key: [u32; 4],
    probabilities: [u64; 2],
    rows: RowMap,
    /// The row and the column of the last cell's brick, and its cells that deviate under each of the
    /// `probabilities`.
    last_brick: Option<([u32; 2], [u32; 2])>,
}

impl CellDraws {
    pub fn new(draws: Draws) -> Self {
        let (key, probabilities) = (draws.key(), draws.probabilities());
        Self { key, probabilities, rows: draws.rows, last_brick: None }
    }

    /// The next state of a cell that is in state `now`, and to which the rule gives `by_rule`.
    pub fn next_state(&mut self, cell: Point, now: u8, by_rule: u8) -> u8 {
        let place = [self.rows.grid_row(cell.y as u32), cell.x.div_euclid(BRICK) as u32];
        let deviations = match self.last_brick {
            Some((last, deviations)) if last == place => deviations,
            _ => self.last_brick.insert((place, self.deviations(place))).1,
        };
        let deviates = deviations[usize::from(now == by_rule)] >> cell.x.rem_euclid(BRICK) & 1;
        by_rule ^ deviates as u8
    }

    /// The cells of one brick that deviate under each of the two probabilities.
    fn deviations(&self, [row, column]: [u32; 2]) -> [u32; 2] {
        let row_key = keyed(self.key, row.into(), ROW_TAG);
        let column_key = Draws::column_key(self.key, column);
        let mut words: [u32; 4] = std::array::from_fn(|index| row_key[index] ^ column_key[index]);
        let (mut undecided, mut deviations) = (u32::MAX, [0; 2]);
        for toss in 0..64 {
            if undecided == 0 {
                break;
            }
            if toss % 4 == 0 {
                words = quarter_round(quarter_round(words));
            }
            let decided = undecided & words[toss % 4];
            for (deviations, probability) in deviations.iter_mut().zip(self.probabilities) {
                if probability >> (63 - toss) & 1 == 1 {
                    *deviations |= decided;
                }
            }
            undecided ^= decided;
        }
        deviations
    }
}
