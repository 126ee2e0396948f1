//! Running a rule table by matching its transitions one by one.
//!
//! Most tables are compiled to a decision tree, which is much faster. But a few transitions that
//! copy a neighbour's state, with dozens of states and eight rotations, can need a tree of billions
//! of entries. Such a table is kept as a [`TransitionList`].

use crate::life::Point;

/// The rearrangements of the neighbours under which a transition also applies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum TableSymmetry {
    /// Permutations, each giving the transition's neighbour for every position around the cell.
    Listed(Vec<Vec<usize>>),
    /// Every permutation, which is Golly's `permute`.
    Any,
}

/// A set of states, as a bit set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct StateSet([u64; 4]);

impl StateSet {
    pub fn of(states: &[u8]) -> Self {
        let mut set = Self::default();
        for &state in states {
            set.0[usize::from(state / 64)] |= 1 << (state % 64);
        }
        set
    }

    pub fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..4).flat_map(move |word| {
            let mut bits = self.0[word];
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros())?;
                bits &= bits - 1;
                Some(64 * word as u8 + bit as u8)
            })
        })
    }
}

/// A variable that appears more than once in a transition, and must have the same value each time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BoundVariable {
    /// The variable's values, in the order in which they are tried.
    pub values: Vec<u8>,
    /// The indices in [`Transition::entries`] at which the variable appears.
    pub entries: Vec<usize>,
}

/// One line of a table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Transition {
    /// The states allowed for the cell, then for each neighbour, and last for the result.
    pub entries: Vec<StateSet>,
    /// The bound variables. As their values are tried, the first variable changes fastest.
    pub bound: Vec<BoundVariable>,
}

/// The most entries that a transition can have: the cell, eight neighbours and the result.
const MAX_ENTRIES: usize = 10;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct TransitionList {
    pub states: u16,
    /// The offsets of the cell itself and then of its neighbours.
    pub order: Vec<Point>,
    pub symmetry: TableSymmetry,
    /// The first transition that matches gives the result. If none does, the cell keeps its state.
    pub transitions: Vec<Transition>,
}

impl TransitionList {
    /// The next state of a cell, given the states at the offsets of [`Self::order`].
    pub fn next(&self, cells: &[u8]) -> u8 {
        for Transition { entries, bound } in &self.transitions {
            if !self.matches(entries, cells) {
                continue;
            }
            let mut narrowed = [StateSet::default(); MAX_ENTRIES];
            let narrowed = &mut narrowed[..entries.len()];
            narrowed.copy_from_slice(entries);
            if let Some(result) = self.first_result(narrowed, bound, cells) {
                return result;
            }
        }
        cells[0]
    }

    pub(super) fn add_to_checksum(&self, sum: &mut crc32fast::Hasher) {
        let mut add = |number: u64| sum.update(&number.to_le_bytes());
        add(self.states.into());
        if let TableSymmetry::Listed(arrangements) = &self.symmetry {
            arrangements.iter().flatten().for_each(|&entry| add(entry as u64));
        }
        for Transition { entries, bound } in &self.transitions {
            entries.iter().flat_map(|set| set.0).for_each(&mut add);
            for variable in bound {
                variable.values.iter().for_each(|&value| add(value.into()));
                variable.entries.iter().for_each(|&entry| add(entry as u64));
            }
        }
    }

    /// Searches by backtracking for values of the `unset` variables under which the transition
    /// matches, and returns its result. `entries` must already match with those variables left
    /// free.
    fn first_result(
        &self,
        entries: &mut [StateSet],
        unset: &[BoundVariable],
        cells: &[u8],
    ) -> Option<u8> {
        let Some((slowest, faster)) = unset.split_last() else {
            return entries.last()?.iter().next();
        };
        let set = |entries: &mut [StateSet], values: &[u8]| {
            for &entry in &slowest.entries {
                entries[entry] = StateSet::of(values);
            }
        };
        let present = StateSet::of(cells);
        for &value in slowest.values.iter().filter(|&&value| present.contains(value)) {
            set(entries, &[value]);
            if self.matches(entries, cells)
                && let Some(result) = self.first_result(entries, faster, cells)
            {
                return Some(result);
            }
        }
        set(entries, &slowest.values);
        None
    }

    /// Whether `entries` match `cells` under some permutation that the symmetry allows.
    fn matches(&self, entries: &[StateSet], cells: &[u8]) -> bool {
        if !entries[0].contains(cells[0]) {
            return false;
        }
        let (entries, neighbours) = (&entries[1..cells.len()], &cells[1..]);
        match &self.symmetry {
            TableSymmetry::Listed(arrangements) => arrangements.iter().any(|arrangement| {
                let mut pairs = arrangement.iter().zip(neighbours);
                pairs.all(|(&entry, &state)| entries[entry].contains(state))
            }),
            TableSymmetry::Any => {
                let mut partners = [None; 8];
                (0..entries.len())
                    .all(|entry| find_partner(entry, entries, neighbours, &mut partners, &mut 0))
            }
        }
    }
}

/// Finds an augmenting path for bipartite matching: assigns `entry` to a neighbour whose state it
/// allows, reassigning earlier entries if necessary. `partners` holds the entry assigned to each
/// neighbour, and `visited` has a bit for each neighbour that this search has tried.
fn find_partner(
    entry: usize,
    entries: &[StateSet],
    neighbours: &[u8],
    partners: &mut [Option<usize>; 8],
    visited: &mut u8,
) -> bool {
    for (place, &state) in neighbours.iter().enumerate() {
        if *visited >> place & 1 == 1 || !entries[entry].contains(state) {
            continue;
        }
        *visited |= 1 << place;
        let is_free = match partners[place] {
            Some(other) => find_partner(other, entries, neighbours, partners, visited),
            None => true,
        };
        if is_free {
            partners[place] = Some(entry);
            return true;
        }
    }
    false
}
