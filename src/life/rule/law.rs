//! What an engine applies: the rule itself, unless that has B0 and runs relative to the background.
//!
//! Under B0, empty space comes alive at once. So, as in Golly, the cells that are kept can be those
//! that differ from the background. Each generation then follows a rule with no B0. Endless space
//! is always run that way, and a finite grid may be: see [`B0Mode`].

use super::b0::B0Mode;
use super::block::BlockTable;
use super::family::{Family, Rule};
use crate::life::Universe;

/// The rules from an even generation and from an odd one. They have the same states and range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Law(pub [Rule; 2]);

impl Law {
    pub fn new(rule: Rule, universe: Universe) -> Self {
        if rule.b0_on(universe) != Some(B0Mode::Relative) {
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
    /// This rule, set to run in `mode` on `universe`. Where there is no choice, `mode` is ignored.
    pub(crate) fn with_b0(self, mode: B0Mode, universe: Universe) -> Self {
        self.set_relative(mode == B0Mode::Relative && self.has_a_b0_choice_on(universe))
    }

    /// Restores what [`Self::is_set_relative`] said of this rule elsewhere.
    pub(crate) fn set_relative(mut self, is_relative: bool) -> Self {
        self.is_relative = is_relative;
        self
    }

    /// The rule as its notation gives it, without what [`Self::with_b0`] has set.
    pub(crate) fn as_written(self) -> Self {
        self.set_relative(false)
    }

    /// Whether [`Self::with_b0`] has made it relative on a finite grid.
    pub(crate) fn is_set_relative(self) -> bool {
        self.is_relative
    }

    /// Whether `universe` is a finite grid, on which it runs relative to its background.
    pub(crate) fn is_relative_on_a_grid(self, universe: Universe) -> bool {
        self.is_relative && universe.size().is_some()
    }

    /// Whether it has B0, and can run on `universe` in either mode.
    pub(crate) fn has_a_b0_choice_on(self, universe: Universe) -> bool {
        universe.size().is_some() && self.fills_the_void() && self.suits_endless_space()
    }

    /// How it runs on `universe`, if it has B0.
    pub(crate) fn b0_on(self, universe: Universe) -> Option<B0Mode> {
        if !self.fills_the_void() {
            None
        } else if self.is_relative || universe.size().is_none() {
            Some(B0Mode::Relative)
        } else {
            Some(B0Mode::Literal)
        }
    }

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
