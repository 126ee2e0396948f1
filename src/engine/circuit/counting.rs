//! Life-like rules as three gates after the sum of the block.

use super::gate::Gate;
use crate::life::rule::Counts;

/// A Life-like rule. The kernel adds up all nine cells of the block, to the bits `ones`, `twos`,
/// `fours` and `eights`; the rule is then a choice by `ones` between two gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine) struct Counting {
    /// Of `fours`, `twos` and the cell, for an even sum.
    pub even: Gate,
    /// The same for an odd sum.
    pub odd: Gate,
    /// Of `eights`, `ones` and the cell: where sums of 8 and 9 differ from 0 and 1. Often zero.
    pub correction: Gate,
}

impl Counting {
    /// The best-known rules after Conway's, for which the CPU kernel is compiled ahead of time.
    pub const HIGHLIFE: Self = Self { even: 0x60, odd: 0x0c, correction: 0x00 };
    pub const DAY_AND_NIGHT: Self = Self { even: 0x62, odd: 0xe4, correction: 0x90 };
    pub const SEEDS: Self = Self { even: 0x04, odd: 0x00, correction: 0x00 };

    pub(super) fn new(counts: Counts) -> Self {
        // A sum of 0 around a live cell cannot happen, nor 9 around a dead one. Each is given the
        // value at the sum 8 away, so that it needs no correction.
        let lives = |sum: u32, alive: bool| match (sum, alive) {
            (0, true) => counts.lives(true, 7),
            (9, false) => counts.lives(false, 1),
            _ => counts.lives(alive, sum - u32::from(alive)),
        };
        let gate = |value: &dyn Fn(u32, bool) -> bool| {
            (0..8).map(|input| u8::from(value(input >> 1, input & 1 == 1)) << input).sum()
        };
        Self {
            even: gate(&|pairs, alive| lives(2 * pairs, alive)),
            odd: gate(&|pairs, alive| lives(2 * pairs + 1, alive)),
            correction: gate(&|high, alive| {
                high >= 2 && lives(high & 1, alive) != lives(8 + (high & 1), alive)
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_circuits_compiled_ahead_are_those_of_their_rules() {
        for (name, circuit) in [
            ("HighLife", Counting::HIGHLIFE),
            ("Day & Night", Counting::DAY_AND_NIGHT),
            ("Seeds", Counting::SEEDS),
        ] {
            assert_eq!(
                Counting::new(
                    name.parse::<crate::life::Rule>().unwrap().blocks().unwrap().counts().unwrap()
                ),
                circuit
            );
        }
    }
}
