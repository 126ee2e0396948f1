//! Random starts. The GPU's twin is `shaders/tiles/soup.wgsl`; `docs/commands.md` has the definition.

use super::mix::{keyed, row_key};
use super::{BRICK, Cells, Rect, brick_mask};
use crate::error::{Error, Result};

/// An endless random field in which a cell depends only on its coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Soup {
    /// A cell is live if its 32-bit random number is below this. 2³² makes every cell live.
    pub threshold: u64,
    pub seed: u64,
    /// The row of the field that lies at y = 0.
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

    /// Fills `words` with row `y`, from brick number `first_column` on.
    pub fn fill_row(&self, y: i64, first_column: i64, words: &mut [u32]) {
        let key = row_key(y + self.first_row, self.seed);
        for (column, word) in (first_column..).zip(words) {
            *word = self.brick(key, column);
        }
    }

    /// Compares 32 random numbers with the threshold at once, from their top bits down, and
    /// stops when all are decided: after one word at one half, and about seven otherwise.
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
        let first = rect.x.div_euclid(BRICK);
        let mut words = vec![0; ((rect.right() - 1).div_euclid(BRICK) + 1 - first) as usize];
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
