//! [`Rule`], a handle on an interned definition, and the properties that every rule has.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::block::{BlockTable, Counts, Neighbourhood};
use super::larger::LargerThanLife;
use super::marks::HistoryStates;
use super::randomness::Randomness;
use super::table::RuleTable;

/// A rule's definition.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Family {
    TwoState(BlockTable),
    /// Only state 1 is live. A cell that fails to survive passes through the higher states in turn,
    /// and then dies.
    Generations {
        table: BlockTable,
        states: u16,
    },
    /// History or Super. Odd states are live, and the extra states record a cell's past or label
    /// it.
    Marked {
        table: BlockTable,
        marks: HistoryStates,
    },
    LargerThanLife(LargerThanLife),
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
    /// Whether B0 runs relative to the background even on a finite grid. A simulation sets this
    /// through [`Rule::with_b0`] to tell its engines. It is false in every rule that the public API
    /// returns.
    pub(super) is_relative: bool,
    /// The default, with a seed of 0, unless the rule is asynchronous or noisy.
    pub(super) randomness: Randomness,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.family, other.family)
            && self.is_relative == other.is_relative
            && self.randomness == other.randomness
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.family, hasher);
    }
}

impl Rule {
    /// Returns the handle for a definition. Each distinct definition is stored once and never
    /// freed, so a rule is `Copy` and compares by address, however large its table is.
    pub(super) fn intern(family: Family) -> Self {
        static KNOWN: LazyLock<Mutex<HashSet<&'static Family>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = known.get(&family).copied().unwrap_or_else(|| {
            let kept: &'static Family = Box::leak(Box::new(family));
            known.insert(kept);
            kept
        });
        Self { family: kept, is_relative: false, randomness: Randomness::default() }
    }

    /// A two-state rule, or a Generations rule if `states` is above 2.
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
            Family::LargerThanLife(larger) => larger.states,
            Family::Table(table) => table.lookup.states(),
        }
    }

    /// The number of bit planes that a cell's state needs.
    pub(crate) fn bit_planes(self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// The furthest that a change can spread in one generation, in cells.
    pub(crate) fn range(self) -> u32 {
        match self.family {
            Family::LargerThanLife(larger) => larger.neighbourhood.reach(),
            _ => 1,
        }
    }

    /// The table of births and survivals, for the families that are built on the 3×3 block.
    pub(crate) fn blocks(self) -> Option<&'static BlockTable> {
        match self.family {
            Family::TwoState(table)
            | Family::Generations { table, .. }
            | Family::Marked { table, .. } => Some(table),
            Family::LargerThanLife(_) | Family::Table(_) => None,
        }
    }

    pub(crate) fn as_table(self) -> Option<&'static RuleTable> {
        if let Family::Table(table) = self.family { Some(table) } else { None }
    }

    /// A state's name for display, or `None` if a rule file gives it none.
    pub(crate) fn name_of_state(self, state: u8) -> Option<&'static str> {
        match (self.family, state) {
            (Family::Table(table), _) => table.state_names.get(usize::from(state))?.as_deref(),
            (Family::Marked { .. }, _) | (_, 0 | 1) => Some(HistoryStates::name_of(state)),
            _ => Some("dying"),
        }
    }

    /// Whether this is a History or Super rule.
    pub(crate) fn has_history_states(self) -> bool {
        matches!(self.family, Family::Marked { .. })
    }

    /// The two-state rule that the live cells of a History or Super rule follow. Any other rule is
    /// returned as it is.
    pub(crate) fn without_marks(self) -> Self {
        if let Family::Marked { table, .. } = self.family {
            Self::of_blocks(*table, 2)
        } else {
            self
        }
    }

    /// Whether this rule is `other` with extra History or Super states. LifeHistory extends Life in
    /// this way, and LifeSuper extends both. Nothing extends an asynchronous or noisy rule.
    pub(crate) fn adds_marks_to(self, other: Self) -> bool {
        self.has_history_states()
            && (other.states() == 2 || other.has_history_states())
            && !other.is_random()
            && self.states() > other.states()
            && self.blocks() == other.blocks()
    }

    /// The conversion of states for a pattern that changes from this History or Super rule to
    /// `other`, or `None` if none is needed. Live cells stay live, and dead cells stay dead.
    pub(crate) fn states_under(self, other: Self) -> Option<fn(u8) -> u8> {
        match other.family {
            _ if !self.has_history_states() => None,
            Family::Marked { .. } if other.states() >= self.states() => None,
            Family::Marked { .. } => Some(HistoryStates::nearest_history_state),
            // A table with this many states may be a History rule in the form of a rule file.
            Family::Table(_) if other.states() >= HistoryStates::History.states() => None,
            _ => Some(|state| state % 2),
        }
    }

    /// Converts between the two orders in which Golly reads a hexagonal MAP string.
    ///
    /// Golly swaps the top and bottom rows of the neighbourhood for a two-state rule, but not for
    /// Generations, History or Super. This applies that swap to a hexagonal rule of the two-state,
    /// History or Super family, and returns any other rule unchanged.
    pub(crate) fn in_other_map_order(self) -> Self {
        let swapped = |table: BlockTable| {
            let swap = |block| block & 0o070 | (block & 0o600) >> 7 | (block & 0o003) << 7;
            BlockTable::new(table.neighbourhood, |block| table.lives(swap(block)))
        };
        match *self.family {
            Family::TwoState(table) if self.is_hexagonal() => {
                Self { randomness: self.randomness, ..Self::of_blocks(swapped(table), 2) }
            }
            Family::Marked { table, marks } if self.is_hexagonal() => {
                Self::intern(Family::Marked { table: swapped(table), marks })
            }
            _ => self,
        }
    }

    /// Whether cells are born in empty space (B0).
    pub(crate) fn has_b0(self) -> bool {
        match self.family {
            Family::LargerThanLife(larger) => larger.lives(false, larger.sum_of_all(0)),
            Family::Table(table) => table.lookup.next(|_| 0) != 0,
            _ => self.blocks().is_some_and(|table| table.lives(0)),
        }
    }

    /// Whether the cells are hexagons, emulated by ignoring the north-east and south-west
    /// neighbours.
    pub(crate) fn is_hexagonal(self) -> bool {
        match self.family {
            Family::LargerThanLife(larger) => larger.neighbourhood.is_hexagonal(),
            Family::Table(table) => table.is_hexagonal,
            _ => self.blocks().is_some_and(|table| table.neighbourhood == Neighbourhood::Hexagonal),
        }
    }

    /// Whether the cells are triangles, which point the opposite way where x + y is odd.
    pub(crate) fn is_triangular(self) -> bool {
        matches!(self.family, Family::LargerThanLife(larger) if larger.neighbourhood.is_triangular())
    }

    /// Whether rotated and reflected patterns are known to evolve alike. It is false when in doubt.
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
