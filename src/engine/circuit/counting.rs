//! Expresses any Life-like rule as three gates that follow an adder.

use super::gate::Gate;
use crate::life::rule::Counts;

/// A Life-like rule. A kernel adds up all nine cells of the 3×3 block, which gives the bits `ones`,
/// `twos`, `fours` and `eights`. The cell's next state is then:
///
/// ```text
/// (if ones { odd } else { even })(fours, twos, cell) ^ correction(eights, ones, cell)
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counting {
    /// The next state when the sum is 0, 2, 4 or 6.
    pub even: Gate,
    /// The next state when the sum is 1, 3, 5 or 7.
    pub odd: Gate,
    /// The other two gates take a sum of 8 for 0, and 9 for 1. This one is set where that gives the
    /// wrong state. For many rules it is 0, and can be left out.
    pub correction: Gate,
}

impl Counting {
    /// This and the next two are well-known rules, for which the CPU has precompiled kernels.
    pub const HIGHLIFE: Self = Self { even: 0x60, odd: 0x0c, correction: 0x00 };
    pub const DAY_AND_NIGHT: Self = Self { even: 0x62, odd: 0xe4, correction: 0x90 };
    pub const SEEDS: Self = Self { even: 0x04, odd: 0x00, correction: 0x00 };

    pub(super) fn new(counts: Counts) -> Self {
        // A live cell's block cannot add up to 0, nor a dead cell's to 9. Give these two cases the
        // results for sums of 8 and 1, so that they never call for a correction.
        let lives = |sum: u32, alive: bool| match (sum, alive) {
            (0, true) => counts.lives(true, 7),
            (9, false) => counts.lives(false, 1),
            _ => counts.lives(alive, sum - u32::from(alive)),
        };
        // Tabulates a function of the first two inputs, read as a number, and of the cell.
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
            let rule: crate::life::Rule = name.parse().unwrap();
            assert_eq!(Counting::new(rule.blocks().unwrap().counts().unwrap()), circuit);
        }
    }
}
