//! Running a rule with B0 as a pair of rules without it.
//!
//! Under B0 all of empty space comes alive at once, which an infinite plane cannot store. So, as in
//! Golly, the stored cells are those that differ from the background. If the background then stays
//! alive, the stored cells follow one rule without B0. If it flashes, they follow two such rules in
//! turn. An infinite universe is always run this way, and a finite grid may be: see [`B0Mode`].

use super::b0::B0Mode;
use super::block::BlockTable;
use super::family::{Family, Rule};
use crate::life::Universe;

/// The rules that an engine applies to even and to odd generations. They have the same states and
/// range, and are equal unless the background flashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AlternatingRule(pub [Rule; 2]);

impl AlternatingRule {
    pub fn new(rule: Rule, universe: Universe) -> Self {
        if rule.b0_on(universe) != Some(B0Mode::Relative) {
            return Self([rule; 2]);
        }
        match rule.full_plane_survives() {
            true => Self([rule.complemented(true, true); 2]),
            false => Self([rule.complemented(false, true), rule.complemented(true, false)]),
        }
    }

    /// The rule for even generations.
    pub fn first(self) -> Rule {
        self.0[0]
    }

    pub fn alternates(self) -> bool {
        self.0[0] != self.0[1]
    }
}

impl From<Rule> for AlternatingRule {
    fn from(rule: Rule) -> Self {
        Self([rule; 2])
    }
}

impl Rule {
    /// Sets the B0 mode for a run on `universe`. `mode` is ignored where only one mode is possible.
    pub(crate) fn with_b0(self, mode: B0Mode, universe: Universe) -> Self {
        self.set_relative(mode == B0Mode::Relative && self.has_a_b0_choice_on(universe))
    }

    /// Sets the flag that [`Self::is_set_relative`] reads, for a rule that was sent or stored as
    /// text.
    pub(crate) fn set_relative(mut self, is_relative: bool) -> Self {
        self.is_relative = is_relative;
        self
    }

    /// This rule without the B0 mode that [`Self::with_b0`] set.
    pub(crate) fn as_written(self) -> Self {
        self.set_relative(false)
    }

    /// Whether [`Self::with_b0`] chose [`B0Mode::Relative`] for a finite grid.
    pub(crate) fn is_set_relative(self) -> bool {
        self.is_relative
    }

    /// Whether `universe` is a finite grid and this rule is set to run relative to the background.
    pub(crate) fn is_relative_on_a_grid(self, universe: Universe) -> bool {
        self.is_relative && universe.size().is_some()
    }

    /// Whether the rule has B0 and can run on `universe` in either mode.
    pub(crate) fn has_a_b0_choice_on(self, universe: Universe) -> bool {
        universe.size().is_some() && self.has_b0() && self.runs_on_infinite_plane()
    }

    /// The mode in which the rule runs on `universe`, or `None` if it has no B0.
    pub(crate) fn b0_on(self, universe: Universe) -> Option<B0Mode> {
        if !self.has_b0() {
            None
        } else if self.is_relative || universe.size().is_none() {
            Some(B0Mode::Relative)
        } else {
            Some(B0Mode::Literal)
        }
    }

    /// Whether a live cell survives when all its neighbours are live, as under S8.
    pub(crate) fn full_plane_survives(self) -> bool {
        match self.family() {
            Family::LargerThanLife(larger) => larger.lives(true, larger.sum_of_all(1)),
            _ => self.blocks().is_some_and(|table| table.lives(0o777)),
        }
    }

    /// Whether the rule can run on an infinite universe: it either leaves empty space empty, or can
    /// be rewritten relative to its background.
    pub(crate) fn runs_on_infinite_plane(self) -> bool {
        !self.fills_empty_space()
            || match self.family() {
                _ if self.is_random() => false,
                Family::Marked { .. } => self.full_plane_survives(),
                Family::Table(_) => false,
                _ => self.states() == 2,
            }
    }

    /// The rule that inverts every cell `before` applying this one, `after` it, or both.
    fn complemented(self, before: bool, after: bool) -> Self {
        let swapped = |table: &BlockTable| {
            let flip = if before { 0o777 } else { 0 };
            BlockTable::new(table.neighbourhood, |block| table.lives(block ^ flip) != after)
        };
        Self::intern(match self.family() {
            Family::TwoState(table) => Family::TwoState(swapped(table)),
            &Family::Marked { table, marks } => Family::Marked { table: swapped(&table), marks },
            Family::LargerThanLife(larger) => {
                Family::LargerThanLife(larger.complemented(before, after))
            }
            Family::Generations { .. } | Family::Table(_) => return self,
        })
    }
}
