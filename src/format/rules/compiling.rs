//! Compiling a table's transitions into one decision tree.
//!
//! Each transition is expanded once for every assignment of values to its bound variables, and each
//! expansion becomes a small tree. Those trees are then merged so that the first match decides.

use rustc_hash::FxHashMap;

use super::tree_builder::{TreeBuilder, TreeTooLarge};
use crate::life::rule::{DecisionTree, StateSet, TableSymmetry, Transition, TransitionList};

/// The limit on the number of transitions after their bound variables are expanded.
const MAX_EXPANDED_TRANSITIONS: usize = 1 << 20;

pub(super) fn compile(table: &TransitionList) -> Result<DecisionTree, TreeTooLarge> {
    let lines = table.transitions.iter().map(count_bindings).fold(0, usize::saturating_add);
    if lines > MAX_EXPANDED_TRANSITIONS {
        return Err(TreeTooLarge);
    }
    let (mut builder, mut trees) = (TreeBuilder::new(table.states), Vec::new());
    for transition in &table.transitions {
        for binding in 0..count_bindings(transition) {
            let entries = bound_entries(transition, binding);
            let [centre, neighbours @ .., result] = &entries[..] else { continue };
            let Some(result) = result.iter().next() else { continue };
            let line = ExpandedTransition { centre, neighbours, symmetry: &table.symmetry, result };
            trees.push(line.to_tree(&mut builder)?);
        }
    }
    let root = builder.merged(&trees)?;
    Ok(builder.finish(root, table.order.clone()))
}

/// The number of ways to assign values to the transition's bound variables.
fn count_bindings(transition: &Transition) -> usize {
    transition.bound.iter().map(|variable| variable.values.len()).fold(1, usize::saturating_mul)
}

/// The transition's entries under assignment number `binding`, in which the first variable changes
/// fastest.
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

/// A transition whose bound variables have been replaced by values.
struct ExpandedTransition<'a> {
    centre: &'a StateSet,
    neighbours: &'a [StateSet],
    symmetry: &'a TableSymmetry,
    result: u8,
}

/// The matches that are still possible after testing some of a cell's neighbours. Under a listed
/// symmetry, each is the index of a permutation. Under `permute`, each is a bit mask of the
/// transition's neighbours that have been used up.
type Candidates = Vec<u8>;

impl ExpandedTransition<'_> {
    /// Builds the tree for this transition. It tests the centre first, and then each neighbour.
    fn to_tree(&self, builder: &mut TreeBuilder) -> Result<u32, TreeTooLarge> {
        let candidates = match self.symmetry {
            TableSymmetry::Listed(candidates) => (0..candidates.len() as u8).collect(),
            TableSymmetry::Any => vec![0],
        };
        // For each state, a bit mask of the transition's neighbours that accept it.
        let mut acceptors = vec![0u8; builder.states];
        for (index, states) in self.neighbours.iter().enumerate() {
            states.iter().for_each(|state| acceptors[usize::from(state)] |= 1 << index);
        }
        let rest = self.branch(builder, &acceptors, 0, candidates, &mut FxHashMap::default())?;
        let mut entries = vec![DecisionTree::SAME; builder.states];
        self.centre.iter().for_each(|state| entries[usize::from(state)] = rest);
        builder.node(&entries)
    }

    /// Builds the subtree that tests the neighbours from position `place` on. `cache` holds the
    /// subtrees built so far.
    fn branch(
        &self,
        builder: &mut TreeBuilder,
        acceptors: &[u8],
        place: usize,
        candidates: Candidates,
        cache: &mut FxHashMap<(usize, Candidates), u32>,
    ) -> Result<u32, TreeTooLarge> {
        if candidates.is_empty() {
            return Ok(DecisionTree::SAME);
        } else if place == self.neighbours.len() {
            return Ok(self.result.into());
        }
        let key = (place, candidates);
        if let Some(&known) = cache.get(&key) {
            return Ok(known);
        }
        let (mut by_acceptors, mut entries) = ([None; 256], Vec::with_capacity(acceptors.len()));
        for &fitting in acceptors {
            let branch = match by_acceptors[usize::from(fitting)] {
                Some(known) => known,
                None => {
                    builder.spend(8 + 4 * key.1.len())?;
                    let remaining = self.after(&key.1, place, fitting);
                    self.branch(builder, acceptors, place + 1, remaining, cache)?
                }
            };
            entries.push(*by_acceptors[usize::from(fitting)].insert(branch));
        }
        let node = builder.node(&entries)?;
        cache.insert(key, node);
        Ok(node)
    }

    /// The matches that remain if position `place` holds a state that is accepted by the
    /// transition's neighbours in the mask `fitting`.
    fn after(&self, candidates: &Candidates, place: usize, fitting: u8) -> Candidates {
        if let TableSymmetry::Listed(all) = self.symmetry {
            let fits = |&candidate: &u8| fitting >> all[usize::from(candidate)][place] & 1 == 1;
            return candidates.iter().copied().filter(fits).collect();
        }
        let mut next = Candidates::new();
        for &used in candidates {
            let is_free = |index: &usize| (fitting & !used) >> index & 1 == 1;
            // Identical entries are interchangeable, so only the first free one is tried.
            for index in (0..self.neighbours.len()).filter(is_free) {
                let is_same = |earlier: usize| self.neighbours[earlier] == self.neighbours[index];
                if !(0..index).filter(is_free).any(is_same) {
                    next.push(used | 1 << index);
                }
            }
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

    /// A random transition for four neighbours, with up to two bound variables.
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
