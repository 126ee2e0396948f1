//! Soups: random starting patterns.
//!
//! Each cell is a hash of the seed and its coordinates, so any part of a soup can be generated
//! separately, and every engine gets the same cells. `docs/commands.md` has the definition, and
//! `shaders/tiles/soup.wgsl` implements it on the GPU.

use super::mix::{keyed, row_key};
use super::{Cells, Rect, brick_mask};
use crate::error::{Error, Result};

/// An infinite random pattern, of which a caller takes the rectangle that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Soup {
    /// A cell is live if its 32-bit random number is below this. 2³² makes every cell live.
    pub threshold: u64,
    pub seed: u64,
    /// A vertical offset: row y shows row `y + first_row` of the seed's pattern.
    pub first_row: i64,
}

impl Soup {
    pub fn new(probability: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::input(format!(
                "a soup's probability lies between 0 and 1, but {probability} was given: 0.5 makes half the cells live"
            )));
        }
        Ok(Self { threshold: (probability * 2f64.powi(32)).round() as u64, seed, first_row: 0 })
    }

    /// Fills `words` with consecutive bricks of row `y`, starting at brick column `first_column`.
    pub fn fill_row(&self, y: i64, first_column: i64, words: &mut [u32]) {
        let key = row_key(y + self.first_row, self.seed);
        for (column, word) in (first_column..).zip(words) {
            *word = self.brick(key, column);
        }
    }

    /// Generates the 32 cells of one brick.
    ///
    /// Each hashed word supplies one more bit of all 32 cells' random numbers, starting with the
    /// most significant. `tied` marks the cells whose bits have equalled the threshold's so far.
    /// The loop ends when every cell is decided, which takes one word at a probability of one half,
    /// and about seven otherwise.
    fn brick(&self, key: [u32; 4], column: i64) -> u32 {
        let Ok(mut rest) = u32::try_from(self.threshold) else { return u32::MAX };
        let (mut live, mut tied) = (0, u32::MAX);
        let mut draw = 0;
        while rest != 0 && tied != 0 {
            for bits in keyed(key, column, draw) {
                let threshold_bit = ((rest as i32) >> 31) as u32;
                live |= tied & threshold_bit & !bits;
                tied &= !(threshold_bit ^ bits);
                rest <<= 1;
            }
            draw += 1;
        }
        live
    }

    /// The soup's live cells within `rect`.
    pub fn cells(&self, rect: Rect) -> Cells {
        let first = rect.bricks().start;
        let mut words = vec![0; rect.bricks().count()];
        let mut cells = Cells::default();
        for y in rect.rows() {
            self.fill_row(y, first, &mut words);
            for (column, word) in (first..).zip(&mut words) {
                *word &= brick_mask(column, &rect.columns());
            }
            cells.push_words(y, first, &words);
        }
        cells
    }
}
