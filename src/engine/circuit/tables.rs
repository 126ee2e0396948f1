//! Builds circuits for rule tables, such as those of Golly's `.rule` files.
//!
//! A table arrives as a decision tree. Each level of the tree looks at one cell of the
//! neighbourhood, and each node has one entry for each state of that cell, which leads to a node of
//! the next level or, at the last level, to the result.

use std::collections::BTreeMap;

use super::netlist::{NetlistBuilder, OFF, ON, Wire};
use crate::life::Point;
use crate::life::rule::{Block, BlockTable, CENTRE, DecisionTree};

/// A circuit with more gates is no faster than looking the cells up one by one.
const MAX_GATES: usize = 1 << 17;

/// A rule table of a simple form, such as WireWorld's. It matters only whether each neighbour is
/// live, and one condition on the 3×3 block chooses between two results for each state. Its circuit
/// costs little more than Life's.
pub(super) struct TwoWayTable {
    /// For each state, whether it counts as live in a neighbour.
    pub is_live: Vec<bool>,
    pub condition: BlockTable,
    /// The next state, as `results[state][condition]`.
    pub results: Vec<[u8; 2]>,
}

impl TwoWayTable {
    /// Returns `None` if the table is not of this form.
    pub fn of(tree: &DecisionTree) -> Option<Self> {
        let states = usize::from(tree.states);
        let of_neighbours =
            tree.levels.iter().zip(&tree.order).filter(|(_, offset)| **offset != Point::default());
        let nodes = || of_neighbours.clone().flat_map(|(entries, _)| entries.chunks(states));
        // Two states are alike if no node tells them apart in a neighbour. Each state must be like
        // state 0, or else like the first live state.
        let are_alike = |a: usize, b: usize| nodes().all(|node| node[a] == node[b]);
        let is_live: Vec<bool> = (0..states).map(|state| !are_alike(state, 0)).collect();
        let live = is_live.iter().position(|&is_live| is_live).unwrap_or(0);
        if !(0..states).all(|state| !is_live[state] || are_alike(state, live)) {
            return None;
        }

        // All dead states must share one condition, and all live states another.
        let (mut conditions, mut results) = ([None, None], Vec::new());
        for state in 0..states {
            let next = |block: Block| {
                tree.next(|Point { x, y }| match 0o400 >> (3 * y + x + 4) {
                    CENTRE => state as u8,
                    cell => live as u8 * u8::from(block & cell != 0),
                })
            };
            let outcomes: Vec<u8> = (0..512).map(next).collect();
            let alone = outcomes[0];
            let other = outcomes.iter().copied().find(|&outcome| outcome != alone);
            let differs: Vec<bool> = outcomes.iter().map(|&outcome| outcome != alone).collect();
            if let Some(other) = other {
                let shared =
                    conditions[usize::from(is_live[state])].get_or_insert_with(|| differs.clone());
                let has_third = outcomes.iter().any(|outcome| ![alone, other].contains(outcome));
                if has_third || *shared != differs {
                    return None;
                }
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

/// Builds the bits of the next state for any decision tree, or returns `None` if that takes too
/// many gates.
///
/// Each node gets a wire that is on for the cells whose path through the tree leads to it. Nodes
/// from which the cell can only stay as it is need no wire, and in most tables that is most of
/// them.
pub(super) fn build(
    builder: &mut NetlistBuilder,
    tree: &DecisionTree,
    planes: usize,
) -> Option<Vec<Wire>> {
    let states = usize::from(tree.states);
    // For each level, whether each target of its entries can lead to a change of the cell.
    let results = (0..=DecisionTree::SAME).map(|result| result != DecisionTree::SAME);
    let mut can_change: Vec<Vec<bool>> = vec![results.collect()];
    for entries in tree.levels[1..].iter().rev() {
        let leads_to_change =
            |node: &[u32]| node.iter().any(|&entry| can_change[0][entry as usize]);
        let level = entries.chunks(states).map(leads_to_change).collect();
        can_change.insert(0, level);
    }

    // The wire of each node of the current level, and at the end that of each result.
    let mut reached = vec![ON];
    for ((entries, offset), can_change) in tree.levels.iter().zip(&tree.order).zip(&can_change) {
        let mut bits = builder.state(planes, offset.y as i32);
        for bit in &mut bits {
            *bit = builder.beside(*bit, offset.x as i32);
        }
        // For each target and each test of this cell's state, the nodes that lead to the target by
        // that test, ORed together. They then share one AND gate.
        let mut ways: BTreeMap<(u32, Wire), Wire> = BTreeMap::new();
        for (node, &here) in entries.chunks(states).zip(&reached).filter(|(_, here)| **here != OFF)
        {
            let mut targets: Vec<u32> =
                node.iter().copied().filter(|&target| can_change[target as usize]).collect();
            targets.sort_unstable();
            targets.dedup();
            for target in targets {
                let leads_there =
                    builder.function(&bits, |state| node.get(state).map(|&entry| entry == target));
                let from = ways.entry((target, leads_there)).or_insert(OFF);
                *from = builder.or(*from, here);
            }
            if builder.len() + ways.len() > MAX_GATES {
                return None;
            }
        }
        reached = vec![OFF; can_change.len()];
        for ((target, leads_there), from) in ways {
            reached[target as usize] = builder.or_both(reached[target as usize], from, leads_there);
        }
    }

    // Whether the path has ended in a state for which `holds` is true.
    let any = |builder: &mut NetlistBuilder, holds: &dyn Fn(usize) -> bool| {
        (0..states)
            .filter(|&state| holds(state))
            .fold(OFF, |any, state| builder.or(any, reached[state]))
    };
    let (changes, mut next) = (any(builder, &|_| true), builder.state(planes, 0));
    for (plane, bit) in next.iter_mut().enumerate() {
        let is_set = any(builder, &|state| state >> plane & 1 == 1);
        *bit = builder.choose(changes, is_set, *bit);
    }
    Some(next)
}
