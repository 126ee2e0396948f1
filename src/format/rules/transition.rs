//! One line of a table, in all its symmetries, as a decision tree.

use rustc_hash::FxHashMap;

use super::grove::{Grove, Overgrown};
use crate::life::rule::DecisionTree;

/// How the neighbours may be arranged.
pub(super) enum TableSymmetry {
    /// For each way, which of the line's neighbours stands in each place.
    Listed(Vec<Vec<usize>>),
    Any,
}

/// A line whose bound variables have their values.
pub(super) struct Transition<'a> {
    pub centre: &'a [u8],
    pub neighbours: &'a [&'a [u8]],
    pub symmetry: &'a TableSymmetry,
    pub result: u8,
}

/// The ways in which the neighbours so far could still match: the numbers of listed arrangements,
/// or else which of the line's neighbours have been used, a bit each.
type Ways = Vec<u8>;

impl Transition<'_> {
    /// It asks about the centre first.
    pub fn grow(&self, grove: &mut Grove) -> Result<u32, Overgrown> {
        let ways = match self.symmetry {
            TableSymmetry::Listed(ways) => (0..ways.len() as u8).collect(),
            TableSymmetry::Any => vec![0],
        };
        // For each state, the neighbours that take it.
        let mut takers = vec![0u8; grove.states];
        for (index, states) in self.neighbours.iter().enumerate() {
            states.iter().for_each(|&state| takers[usize::from(state)] |= 1 << index);
        }
        let rest = self.branch(grove, &takers, 0, ways, &mut FxHashMap::default())?;
        let mut entries = vec![DecisionTree::SAME; grove.states];
        self.centre.iter().for_each(|&state| entries[usize::from(state)] = rest);
        grove.node(&entries)
    }

    fn branch(
        &self,
        grove: &mut Grove,
        takers: &[u8],
        place: usize,
        ways: Ways,
        made: &mut FxHashMap<(usize, Ways), u32>,
    ) -> Result<u32, Overgrown> {
        if ways.is_empty() {
            return Ok(DecisionTree::SAME);
        } else if place == self.neighbours.len() {
            return Ok(self.result.into());
        }
        let key = (place, ways);
        if let Some(&known) = made.get(&key) {
            return Ok(known);
        }
        let (mut by_takers, mut entries) = ([None; 256], Vec::with_capacity(takers.len()));
        for &fitting in takers {
            let branch = match by_takers[usize::from(fitting)] {
                Some(known) => known,
                None => {
                    grove.spend(8 + 4 * key.1.len())?;
                    self.branch(grove, takers, place + 1, self.after(&key.1, place, fitting), made)?
                }
            };
            entries.push(*by_takers[usize::from(fitting)].insert(branch));
        }
        let node = grove.node(&entries)?;
        made.insert(key, node);
        Ok(node)
    }

    /// The ways that are left once this place holds a state that the `fitting` neighbours take.
    fn after(&self, ways: &Ways, place: usize, fitting: u8) -> Ways {
        if let TableSymmetry::Listed(all) = self.symmetry {
            return ways
                .iter()
                .copied()
                .filter(|&way| fitting >> all[usize::from(way)][place] & 1 == 1)
                .collect();
        }
        let mut next = Ways::new();
        for &used in ways {
            let is_free = |index: &usize| (fitting & !used) >> index & 1 == 1;
            // Of equal neighbours only the first is tried.
            let is_first = |&index: &usize| {
                !(0..index)
                    .filter(is_free)
                    .any(|earlier| self.neighbours[earlier] == self.neighbours[index])
            };
            next.extend(
                (0..self.neighbours.len())
                    .filter(is_free)
                    .filter(is_first)
                    .map(|index| used | 1 << index),
            );
        }
        next.sort_unstable();
        next.dedup();
        next
    }
}
