//! Compiles a table's transitions to one decision tree.
//!
//! Each line becomes a small tree for each choice of its bound variables' values. Those trees are
//! then laid over each other, so that the first with a result decides.

use rustc_hash::FxHashMap;

use super::tree_builder::{TreeBuilder, TreeTooLarge};
use crate::life::rule::{DecisionTree, StateSet, TableSymmetry, Transition, TransitionList};

/// The most lines that a table's bound variables may expand to.
const MOST_EXPANDED_LINES: usize = 1 << 20;

pub(super) fn compile(table: &TransitionList) -> Result<DecisionTree, TreeTooLarge> {
    let lines = table.transitions.iter().map(count_bindings).fold(0, usize::saturating_add);
    if lines > MOST_EXPANDED_LINES {
        return Err(TreeTooLarge);
    }
    let (mut builder, mut trees) = (TreeBuilder::new(table.states), Vec::new());
    for transition in &table.transitions {
        for binding in 0..count_bindings(transition) {
            let entries = bound_entries(transition, binding);
            let [centre, neighbours @ .., result] = &entries[..] else { continue };
            let Some(result) = result.iter().next() else { continue };
            let line = ExpandedLine { centre, neighbours, symmetry: &table.symmetry, result };
            trees.push(line.to_tree(&mut builder)?);
        }
    }
    let root = builder.merged(&trees)?;
    Ok(builder.finish(root, table.order.clone()))
}

/// In how many ways the line's bound variables can be given values.
fn count_bindings(transition: &Transition) -> usize {
    transition.bound.iter().map(|variable| variable.values.len()).fold(1, usize::saturating_mul)
}

/// The line's entries under the choice of values that has the number `binding`.
fn bound_entries(transition: &Transition, mut binding: usize) -> Vec<StateSet> {
    let mut entries = transition.entries.clone();
    for variable in &transition.bound {
        let value = variable.values[binding % variable.values.len()];
        binding /= variable.values.len();
        for &entry in &variable.entries {
            entries[entry] = StateSet::of(&[value]);
        }
    }
    entries
}

/// A line whose bound variables have their values.
struct ExpandedLine<'a> {
    centre: &'a StateSet,
    neighbours: &'a [StateSet],
    symmetry: &'a TableSymmetry,
    result: u8,
}

/// The ways in which the neighbours so far could still match: the numbers of listed arrangements,
/// or else which of the line's neighbours have been used, a bit each.
type Ways = Vec<u8>;

impl ExpandedLine<'_> {
    /// The tree asks about the centre first.
    fn to_tree(&self, builder: &mut TreeBuilder) -> Result<u32, TreeTooLarge> {
        let ways = match self.symmetry {
            TableSymmetry::Listed(ways) => (0..ways.len() as u8).collect(),
            TableSymmetry::Any => vec![0],
        };
        // For each state, the neighbours that take it.
        let mut takers = vec![0u8; builder.states];
        for (index, states) in self.neighbours.iter().enumerate() {
            states.iter().for_each(|state| takers[usize::from(state)] |= 1 << index);
        }
        let rest = self.branch(builder, &takers, 0, ways, &mut FxHashMap::default())?;
        let mut entries = vec![DecisionTree::SAME; builder.states];
        self.centre.iter().for_each(|state| entries[usize::from(state)] = rest);
        builder.node(&entries)
    }

    fn branch(
        &self,
        builder: &mut TreeBuilder,
        takers: &[u8],
        place: usize,
        ways: Ways,
        made: &mut FxHashMap<(usize, Ways), u32>,
    ) -> Result<u32, TreeTooLarge> {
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
                    builder.spend(8 + 4 * key.1.len())?;
                    self.branch(
                        builder,
                        takers,
                        place + 1,
                        self.after(&key.1, place, fitting),
                        made,
                    )?
                }
            };
            entries.push(*by_takers[usize::from(fitting)].insert(branch));
        }
        let node = builder.node(&entries)?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Point;
    use crate::life::rule::BoundVariable;

    const STATES: u8 = 4;

    /// A line for four neighbours, with up to two bound variables.
    fn random_transition(random: &mut fastrand::Rng) -> Transition {
        let mut some_states = || {
            let mut states: Vec<u8> = (0..STATES).collect();
            random.shuffle(&mut states);
            states.truncate(random.usize(2..=4));
            states
        };
        let mut entries: Vec<StateSet> = (0..5).map(|_| StateSet::of(&some_states())).collect();
        let variables = [some_states(), some_states()];
        entries.push(StateSet::of(&[random.u8(..STATES)]));
        let mut places: Vec<usize> = (0..6).collect();
        random.shuffle(&mut places);
        let mut bound = Vec::new();
        for (values, places) in variables.into_iter().zip(places.chunks(2)).take(random.usize(..3))
        {
            places.iter().for_each(|&place| entries[place] = StateSet::of(&values));
            bound.push(BoundVariable { values, entries: places.to_vec() });
        }
        Transition { entries, bound }
    }

    #[test]
    fn matching_line_by_line_agrees_with_the_tree() {
        let mut random = fastrand::Rng::with_seed(1);
        let rotations = (0..4).map(|turn| (0..4).map(|place| (place + turn) % 4).collect());
        let symmetries = [TableSymmetry::Any, TableSymmetry::Listed(rotations.collect())];
        for symmetry in symmetries.iter().cycle().take(60) {
            let list = TransitionList {
                states: STATES.into(),
                order: (0..5).map(|x| Point::new(x, 0)).collect(),
                symmetry: symmetry.clone(),
                transitions: (0..3).map(|_| random_transition(&mut random)).collect(),
            };
            let Ok(tree) = compile(&list) else { panic!("the table is small") };
            for number in 0..1u32 << 10 {
                let cells = [0, 2, 4, 6, 8].map(|shift| (number >> shift & 3) as u8);
                assert_eq!(list.next(&cells), tree.next(|offset| cells[offset.x as usize]));
            }
        }
    }
}
