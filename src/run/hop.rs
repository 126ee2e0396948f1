//! How long a step a tree takes flat out. It shows nothing in the middle of one, so the step follows
//! what it manages between two frames.

use std::ops::RangeInclusive;

const EXPONENTS: RangeInclusive<usize> = 4..=16;
const FIRST_EXPONENT: usize = 8;
/// A step that takes so many slices is too long.
const MOST_SLICES: u32 = 3;

pub(super) struct Hop {
    pub exponent: usize,
    /// Those that the step under way has had.
    slices: u32,
}

impl Default for Hop {
    fn default() -> Self {
        Self { exponent: FIRST_EXPONENT, slices: 0 }
    }
}

impl Hop {
    pub fn after_a_slice(&mut self, has_landed: bool) {
        self.slices += 1;
        if !has_landed {
            return;
        }
        let exponent = match std::mem::take(&mut self.slices) {
            1 => self.exponent + 1,
            MOST_SLICES.. => self.exponent - 1,
            _ => self.exponent,
        };
        self.exponent = exponent.clamp(*EXPONENTS.start(), *EXPONENTS.end());
    }
}
