//! A rule as a small handle on its definition, which may be of any family and any size.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::block::{BlockTable, Counts, Neighbourhood};

/// A rule's definition. An engine matches on it, and says in its `Abilities` what it takes.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Family {
    TwoState(BlockTable),
    /// Only state 1 is live. A cell that fails to survive ages through the rest until it is dead.
    Generations {
        table: BlockTable,
        states: u16,
    },
}

/// A rule: Life-like, Hensel, MAP or Generations. The default is Conway's `B3/S23`.
///
/// It parses from any common spelling or name, and prints in canonical form.
///
/// ```
/// let rule: lifewarp::Rule = "23/36".parse()?;
/// assert_eq!(rule, "HighLife".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), lifewarp::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule(&'static Family);

impl Rule {
    /// Each distinct definition is kept once, for as long as the process lives, so that a rule
    /// stays `Copy` whatever its family holds. Today's take under 100 bytes.
    fn intern(family: Family) -> Self {
        static KNOWN: LazyLock<Mutex<HashSet<&'static Family>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&kept) = known.get(&family) {
            return Self(kept);
        }
        let kept: &'static Family = Box::leak(Box::new(family));
        known.insert(kept);
        Self(kept)
    }

    pub(super) fn of_table(table: BlockTable, states: u16) -> Self {
        Self::intern(match states {
            2 => Family::TwoState(table),
            _ => Family::Generations { table, states },
        })
    }

    pub(crate) fn family(self) -> &'static Family {
        self.0
    }

    /// The number of states, dead included: 2, or up to 256 for a Generations rule.
    pub fn states(&self) -> u16 {
        match *self.0 {
            Family::TwoState(_) => 2,
            Family::Generations { states, .. } => states,
        }
    }

    /// The bits that a cell's state takes.
    pub(crate) fn state_bits(self) -> u32 {
        self.states().next_power_of_two().ilog2()
    }

    /// How many cells away a change can be felt one generation later.
    pub(crate) fn range(self) -> u64 {
        match self.0 {
            Family::TwoState(_) | Family::Generations { .. } => 1,
        }
    }

    /// Which cells are born and which survive.
    pub(crate) fn table(self) -> &'static BlockTable {
        match self.0 {
            Family::TwoState(table) | Family::Generations { table, .. } => table,
        }
    }

    /// Golly lists a hexagonal MAP's cells with the top and bottom rows swapped if it has two states,
    /// and in reading order otherwise. This turns either reading of a string into the other.
    pub(crate) fn in_other_map_order(self) -> Self {
        match self.0 {
            Family::TwoState(table) if table.neighbourhood == Neighbourhood::Hexagonal => {
                let swapped = |block| block & 0o070 | (block & 0o600) >> 7 | (block & 0o003) << 7;
                Self::of_table(
                    BlockTable::new(table.neighbourhood, |block| table.lives(swapped(block))),
                    2,
                )
            }
            _ => self,
        }
    }

    /// Whether cells are born in empty space (B0).
    pub(crate) fn fills_the_void(self) -> bool {
        self.table().lives(0)
    }
}

impl Default for Rule {
    fn default() -> Self {
        static CONWAY: LazyLock<Rule> =
            LazyLock::new(|| Rule::of_table(BlockTable::counting(Counts::CONWAY), 2));
        *CONWAY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_rules_share_one_definition() {
        let [named, spelled]: [Rule; 2] =
            ["Star Wars", "B2/S345/4"].map(|text| text.parse().unwrap());
        assert!(std::ptr::eq(named.family(), spelled.family()));
        assert_ne!(named, "B2/S345/5".parse().unwrap());
    }

    #[test]
    fn a_state_takes_as_few_bits_as_hold_it() {
        let bits = |states: u16| format!("/2/{states}").parse::<Rule>().unwrap().state_bits();
        assert_eq!([2, 3, 4, 5, 256].map(bits), [1, 2, 2, 3, 8]);
    }
}
