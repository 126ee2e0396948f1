//! A two-state rule as a circuit of bitwise gates, which the packed engines run on many cells at once.

use std::collections::HashMap;

use crate::life::rule::{Block, BlockTable, Counts};

/// The three shapes of circuit, from the cheapest to the most general.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Circuit {
    /// B3/S23, for which each kernel has circuits written by hand.
    Conway,
    Counting(Counting),
    Choices(Choices),
}

impl Circuit {
    pub fn new(rule: &BlockTable) -> Self {
        match rule.counts() {
            Some(Counts::CONWAY) => Self::Conway,
            Some(counts) => Self::Counting(Counting::new(counts)),
            None => Self::Choices(Choices::new(rule)),
        }
    }
}

/// Any function of three bits: bit `4a + 2b + c` is its value at `a`, `b`, `c`.
pub(super) type Gate = u8;

/// A Life-like rule. The kernel adds up all nine cells of the block, to the bits `ones`, `twos`,
/// `fours` and `eights`; the rule is then a choice by `ones` between two gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Counting {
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

    fn new(counts: Counts) -> Self {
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

/// A wire of [`Choices`]: 0 and 1 are constants, 2 to 10 the block's cells in reading order, and
/// the rest are the choices in order.
pub(super) type Wire = u16;

pub(super) const FIRST_CELL: Wire = 2;
pub(super) const FIRST_CHOICE: Wire = FIRST_CELL + 9;

/// `if cell { live } else { dead }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    pub cell: Wire,
    pub live: Wire,
    pub dead: Wire,
}

/// Any rule at all, as a reduced binary decision diagram over the nine cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Choices {
    pub choices: Vec<Choice>,
    pub output: Wire,
}

impl Choices {
    /// A diagram's size depends on the order of its questions. Swapping two at a time while that
    /// helps finds a small one in a millisecond or so.
    fn new(rule: &BlockTable) -> Self {
        let mut order: [u16; 9] = [0, 1, 2, 5, 8, 7, 6, 3, 4];
        let mut best = Self::in_order(rule, &order);
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (a, b) in (0..9).flat_map(|a| (0..a).map(move |b| (a, b))) {
                order.swap(a, b);
                let candidate = Self::in_order(rule, &order);
                if candidate.choices.len() < best.choices.len() {
                    (best, improved) = (candidate, true);
                } else {
                    order.swap(a, b);
                }
            }
        }
        best
    }

    fn in_order(rule: &BlockTable, order: &[u16]) -> Self {
        let mut diagram = Self { choices: Vec::new(), output: 0 };
        diagram.output = diagram.decide(rule, order, 0, &mut HashMap::new());
        diagram
    }

    /// The wire for the rule's value, given the cells `known` and with those in `order` still open.
    fn decide(
        &mut self,
        rule: &BlockTable,
        order: &[u16],
        known: Block,
        made: &mut HashMap<Choice, Wire>,
    ) -> Wire {
        let Some((&position, rest)) = order.split_first() else { return rule.lives(known).into() };
        let choice = Choice {
            cell: FIRST_CELL + position,
            dead: self.decide(rule, rest, known, made),
            live: self.decide(rule, rest, known | 0o400 >> position, made),
        };
        match choice {
            Choice { live, dead, .. } if live == dead => live,
            Choice { cell, live: 1, dead: 0 } => cell,
            _ => *made.entry(choice).or_insert_with(|| {
                self.choices.push(choice);
                FIRST_CHOICE + self.choices.len() as Wire - 1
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
                Circuit::new(name.parse::<crate::life::Rule>().unwrap().blocks().unwrap()),
                Circuit::Counting(circuit)
            );
        }
    }
}
