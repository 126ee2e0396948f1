//! A decision tree as gates.

use std::collections::BTreeMap;

use super::netlist::{OFF, ON, Wire, Wiring};
use crate::life::Point;
use crate::life::rule::{Block, BlockTable, CENTRE, DecisionTree};

/// Past this, looking cells up one by one is no slower.
const MOST_GATES: usize = 1 << 17;

/// A table such as WireWorld's, in which a neighbour is only live or not, and one condition on the
/// block chooses between two results for each state. It costs little more than Life.
pub(super) struct Switch {
    pub is_live: Vec<bool>,
    pub condition: BlockTable,
    /// By state, then by the condition.
    pub results: Vec<[u8; 2]>,
}

impl Switch {
    pub fn of(tree: &DecisionTree) -> Option<Self> {
        let states = usize::from(tree.states);
        let of_neighbours =
            tree.levels.iter().zip(&tree.order).filter(|(_, offset)| **offset != Point::default());
        let nodes = || of_neighbours.clone().flat_map(|(entries, _)| entries.chunks(states));
        let are_alike = |a: usize, b: usize| nodes().all(|node| node[a] == node[b]);
        let is_live: Vec<bool> = (0..states).map(|state| !are_alike(state, 0)).collect();
        let live = is_live.iter().position(|&is_live| is_live).unwrap_or(0);
        if !(0..states).all(|state| !is_live[state] || are_alike(state, live)) {
            return None;
        }

        let (mut conditions, mut results) = ([None, None], Vec::new());
        for state in 0..states {
            let next = |block: Block| {
                tree.next(|Point { x, y }| match 0o400 >> (3 * y + x + 4) {
                    CENTRE => state as u8,
                    cell => live as u8 * u8::from(block & cell != 0),
                })
            };
            let outcomes: Vec<u8> = (0..512).map(next).collect();
            let (alone, other) =
                (outcomes[0], outcomes.iter().copied().find(|&outcome| outcome != outcomes[0]));
            let differs: Vec<bool> = outcomes.iter().map(|&outcome| outcome != alone).collect();
            if let Some(other) = other {
                let shared =
                    conditions[usize::from(is_live[state])].get_or_insert_with(|| differs.clone());
                (*shared == differs
                    && outcomes.iter().all(|outcome| [alone, other].contains(outcome)))
                .then_some(())?;
            }
            results.push([alone, other.unwrap_or(alone)]);
        }
        let condition = BlockTable::of(|block| {
            let own = conditions[usize::from(block & CENTRE != 0)].as_ref();
            own.is_some_and(|differs| differs[usize::from(block)])
        });
        Some(Self { is_live, condition, results })
    }
}

/// The layers of the next state. A wire for each node tells where the questions have led to it, and
/// the nodes from which the cell can only stay as it is have none.
pub(super) fn wire(wiring: &mut Wiring, tree: &DecisionTree, layers: usize) -> Option<Vec<Wire>> {
    let states = usize::from(tree.states);
    // For each question, whether each entry's target can change the cell.
    let mut can_change = vec![
        (0..=DecisionTree::SAME).map(|result| result != DecisionTree::SAME).collect::<Vec<_>>(),
    ];
    for entries in tree.levels[1..].iter().rev() {
        let below = &can_change[0];
        can_change.insert(
            0,
            entries
                .chunks(states)
                .map(|node| node.iter().any(|&entry| below[entry as usize]))
                .collect(),
        );
    }

    let mut reached = vec![ON];
    for ((entries, offset), can_change) in tree.levels.iter().zip(&tree.order).zip(&can_change) {
        let bits: Vec<Wire> = wiring
            .state(layers, offset.y as i32)
            .into_iter()
            .map(|bit| wiring.beside(bit, offset.x as i32))
            .collect();
        // The ways to each target, by the states that lead there.
        let mut ways: BTreeMap<(u32, Wire), Wire> = BTreeMap::new();
        for (node, &here) in entries.chunks(states).zip(&reached).filter(|(_, here)| **here != OFF)
        {
            let mut targets: Vec<u32> =
                node.iter().copied().filter(|&target| can_change[target as usize]).collect();
            targets.sort_unstable();
            targets.dedup();
            for target in targets {
                let leads_there =
                    wiring.function(&bits, |state| node.get(state).map(|&entry| entry == target));
                let from = ways.entry((target, leads_there)).or_insert(OFF);
                *from = wiring.or(*from, here);
            }
            (wiring.len() + ways.len() <= MOST_GATES).then_some(())?;
        }
        reached = vec![OFF; can_change.len()];
        for ((target, leads_there), from) in ways {
            reached[target as usize] = wiring.or_both(reached[target as usize], from, leads_there);
        }
    }

    let any = |wiring: &mut Wiring, holds: &dyn Fn(usize) -> bool| {
        (0..states)
            .filter(|&state| holds(state))
            .fold(OFF, |any, state| wiring.or(any, reached[state]))
    };
    let (changes, mut next) = (any(wiring, &|_| true), wiring.state(layers, 0));
    for (layer, bit) in next.iter_mut().enumerate() {
        let is_set = any(wiring, &|state| state >> layer & 1 == 1);
        *bit = wiring.choose(changes, is_set, *bit);
    }
    Some(next)
}
