//! Chooses HashLife's step size when the player runs at full speed.
//!
//! HashLife has nothing to show in the middle of a step. So the step doubles while it finishes
//! within one time slice, and halves when it takes several.

use std::ops::RangeInclusive;

const EXPONENTS: RangeInclusive<usize> = 4..=16;
const FIRST_EXPONENT: usize = 8;
/// A step that takes this many slices or more is halved.
const MAX_SLICES: u32 = 3;

pub(super) struct AdaptiveStep {
    /// The step is 2^`exponent` generations.
    pub exponent: usize,
    /// The time slices spent on the current step so far.
    slices: u32,
}

impl Default for AdaptiveStep {
    fn default() -> Self {
        Self { exponent: FIRST_EXPONENT, slices: 0 }
    }
}

impl AdaptiveStep {
    pub fn end_slice(&mut self, is_step_done: bool) {
        self.slices += 1;
        if !is_step_done {
            return;
        }
        let exponent = match std::mem::take(&mut self.slices) {
            1 => self.exponent + 1,
            MAX_SLICES.. => self.exponent - 1,
            _ => self.exponent,
        };
        self.exponent = exponent.clamp(*EXPONENTS.start(), *EXPONENTS.end());
    }
}
