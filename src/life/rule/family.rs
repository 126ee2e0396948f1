//! A rule as a small handle on its definition, which may be of any family and any size.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::block::{BlockTable, Counts, Neighbourhood};
use super::larger::Larger;
use super::marks::Marks;
use super::table::RuleTable;

/// A rule's definition.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Family {
    TwoState(BlockTable),
    /// Only state 1 is live. A cell that fails to survive ages through the rest until it is dead.
    Generations {
        table: BlockTable,
        states: u16,
    },
    /// Odd states are live, and the rest of a state is a marking.
    Marked {
        table: BlockTable,
        marks: Marks,
    },
    Larger(Larger),
    Table(RuleTable),
}

/// A rule of any family, from Life to Larger than Life and Golly's tables. The default is Conway's
/// `B3/S23`.
///
/// It parses from any common spelling or name, or from the text of a `.rule` file, and prints in
/// canonical form.
///
/// ```
/// let rule: lifewarp::Rule = "23/36".parse()?;
/// assert_eq!(rule, "HighLife".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), lifewarp::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Rule {
    family: &'static Family,
    /// Whether B0 is relative to the background on a finite grid too. Only [`Rule::with_b0`] sets
    /// it, for a simulation and its engines, and no rule that a caller is given has it.
    pub(super) is_relative: bool,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.family, other.family) && self.is_relative == other.is_relative
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.family, hasher);
    }
}

impl Rule {
    /// Each distinct definition is kept once, for as long as the process lives, so that a rule
    /// stays `Copy` whatever its family holds.
    pub(super) fn intern(family: Family) -> Self {
        static KNOWN: LazyLock<Mutex<HashSet<&'static Family>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&kept) = known.get(&family) {
            return Self { family: kept, is_relative: false };
        }
        let kept: &'static Family = Box::leak(Box::new(family));
        known.insert(kept);
        Self { family: kept, is_relative: false }
    }

    pub(crate) fn of_blocks(table: BlockTable, states: u16) -> Self {
        Self::intern(match states {
            2 => Family::TwoState(table),
            _ => Family::Generations { table, states },
        })
    }

    pub(crate) fn of_table(table: RuleTable) -> Self {
        Self::intern(Family::Table(table))
    }

    pub(crate) fn family(self) -> &'static Family {
        self.family
    }

    /// The number of states, dead included: 2 to 256.
    pub fn states(&self) -> u16 {
        match self.family {
            Family::TwoState(_) => 2,
            Family::Generations { states, .. } => *states,
            Family::Marked { marks, .. } => marks.states(),
            Family::Larger(larger) => larger.states,
            Family::Table(table) => table.lookup.states(),
        }
    }

    /// The bits that a cell's state takes.
    pub(crate) fn layers(self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// How many cells away a change can be felt one generation later.
    pub(crate) fn range(self) -> u32 {
        match self.family {
            Family::Larger(larger) => larger.vicinity.reach(),
            _ => 1,
        }
    }

    /// Which cells are born and which survive, if a block of live and dead cells tells that.
    pub(crate) fn blocks(self) -> Option<&'static BlockTable> {
        match self.family {
            Family::TwoState(table)
            | Family::Generations { table, .. }
            | Family::Marked { table, .. } => Some(table),
            Family::Larger(_) | Family::Table(_) => None,
        }
    }

    pub(crate) fn as_table(self) -> Option<&'static RuleTable> {
        if let Family::Table(table) = self.family { Some(table) } else { None }
    }

    pub(crate) fn name_of_state(self, state: u8) -> Option<&'static str> {
        match (self.family, state) {
            (Family::Table(table), _) => table.state_names.get(usize::from(state))?.as_deref(),
            (Family::Marked { .. }, _) | (_, 0 | 1) => Some(Marks::name_of(state)),
            _ => Some("dying"),
        }
    }

    /// Whether it is of the History or the Super family.
    pub(crate) fn is_marked(self) -> bool {
        matches!(self.family, Family::Marked { .. })
    }

    /// Whether this rule is `other` with more marks, as LifeHistory is Life and LifeSuper is either.
    pub(crate) fn adds_marks_to(self, other: Self) -> bool {
        self.is_marked()
            && (other.states() == 2 || other.is_marked())
            && self.states() > other.states()
            && self.blocks() == other.blocks()
    }

    /// What becomes of each state when `other` takes this rule's place, if `other` lacks some of
    /// this rule's marks. Live cells stay live, and no dead cell comes alive.
    pub(crate) fn states_under(self, other: Self) -> Option<fn(u8) -> u8> {
        match other.family {
            _ if !self.is_marked() => None,
            Family::Marked { .. } if other.states() >= self.states() => None,
            Family::Marked { .. } => Some(Marks::nearest_history_state),
            // A table with this many states may be a History rule written out.
            Family::Table(_) if other.states() >= Marks::History.states() => None,
            _ => Some(|state| state % 2),
        }
    }

    /// Golly lists a hexagonal MAP's cells with the top and bottom rows swapped if it has two states,
    /// and in reading order otherwise. For a two-state rule, with or without History's or Super's
    /// states, this turns either reading of a string into the other.
    pub(crate) fn in_other_map_order(self) -> Self {
        let swapped = |table: BlockTable| {
            let swap = |block| block & 0o070 | (block & 0o600) >> 7 | (block & 0o003) << 7;
            BlockTable::new(table.neighbourhood, |block| table.lives(swap(block)))
        };
        match *self.family {
            Family::TwoState(table) if self.is_hexagonal() => Self::of_blocks(swapped(table), 2),
            Family::Marked { table, marks } if self.is_hexagonal() => {
                Self::intern(Family::Marked { table: swapped(table), marks })
            }
            _ => self,
        }
    }

    /// Whether cells are born in empty space (B0).
    pub(crate) fn fills_the_void(self) -> bool {
        match self.family {
            Family::Larger(larger) => larger.lives(false, larger.sum_of_all(0)),
            Family::Table(table) => table.lookup.next(|_| 0) != 0,
            _ => self.blocks().is_some_and(|table| table.lives(0)),
        }
    }

    /// Whether its cells stand for hexagons, which lack the north-east and south-west neighbours.
    pub(crate) fn is_hexagonal(self) -> bool {
        match self.family {
            Family::Larger(larger) => larger.vicinity.is_hexagonal(),
            Family::Table(table) => table.is_hexagonal,
            _ => self.blocks().is_some_and(|table| table.neighbourhood == Neighbourhood::Hexagonal),
        }
    }

    /// Whether its cells stand for triangles, which point the other way where x + y is odd.
    pub(crate) fn is_triangular(self) -> bool {
        matches!(self.family, Family::Larger(larger) if larger.vicinity.is_triangular())
    }

    /// Whether it is known to treat a turned or mirrored pattern alike.
    pub(crate) fn is_isotropic(self) -> bool {
        match self.family {
            Family::Table(table) => table.is_isotropic,
            Family::Marked { table, .. } if table.neighbourhood == Neighbourhood::Hexagonal => {
                false
            }
            _ => self.blocks().is_some_and(BlockTable::is_isotropic),
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        static CONWAY: LazyLock<Rule> =
            LazyLock::new(|| Rule::of_blocks(BlockTable::counting(Counts::CONWAY), 2));
        *CONWAY
    }
}
