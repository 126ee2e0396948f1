//! What an engine applies. That is the rule itself, but for B0 where space has no end.
//!
//! There, empty space would come alive at once. So, as in Golly, the cells that are kept are those
//! that differ from their background. Each generation is then a rule with no B0.

use super::block::BlockTable;
use super::family::{Family, Rule};
use crate::life::Universe;

/// The rules from an even generation and from an odd one. They have the same states and range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Law(pub [Rule; 2]);

impl Law {
    pub fn new(rule: Rule, universe: Universe) -> Self {
        if universe.size().is_some() || !rule.fills_the_void() {
            return Self([rule; 2]);
        }
        match rule.keeps_a_full_plane() {
            true => Self([rule.complemented(true, true); 2]),
            false => Self([rule.complemented(false, true), rule.complemented(true, false)]),
        }
    }

    pub fn first(self) -> Rule {
        self.0[0]
    }

    pub fn alternates(self) -> bool {
        self.0[0] != self.0[1]
    }
}

impl From<Rule> for Law {
    fn from(rule: Rule) -> Self {
        Self([rule; 2])
    }
}

impl Rule {
    /// Whether a cell survives among nothing but live ones.
    pub(crate) fn keeps_a_full_plane(self) -> bool {
        match self.family() {
            Family::Larger(larger) => larger.lives(true, larger.sum_of_all(1)),
            _ => self.blocks().is_some_and(|table| table.lives(0o777)),
        }
    }

    /// Whether its background can be taken off, if it has one.
    pub(crate) fn suits_endless_space(self) -> bool {
        !self.fills_the_void()
            || match self.family() {
                Family::Marked { .. } => self.keeps_a_full_plane(),
                Family::Table(_) => false,
                _ => self.states() == 2,
            }
    }

    /// This rule, with live and dead swapped `before` it, `after` it or both.
    fn complemented(self, before: bool, after: bool) -> Self {
        let swapped = |table: &BlockTable| {
            let flip = if before { 0o777 } else { 0 };
            BlockTable::new(table.neighbourhood, |block| table.lives(block ^ flip) != after)
        };
        Self::intern(match self.family() {
            Family::TwoState(table) => Family::TwoState(swapped(table)),
            &Family::Marked { table, marks } => Family::Marked { table: swapped(&table), marks },
            Family::Larger(larger) => Family::Larger(larger.complemented(before, after)),
            Family::Generations { .. } | Family::Table(_) => return self,
        })
    }
}
