//! Von Neumann's rule of 29 states and its two variants, which Golly has in code and not as files.
//!
//! `logic` gives a cell's next state, and [`tree`] turns that into the decision tree that any rule
//! table has. There are 32⁵ neighbourhoods, but a cell tells only a few kinds of neighbour apart,
//! so it is enough to try those. `states.rule` has the colours and the names of the states.

mod logic;

use logic::{Around, Direction, Neighbour, Variant};

use super::tree_builder::{TreeBuilder, TreeTooLarge};
use crate::life::Point;
use crate::life::rule::DecisionTree;

/// The cells that the tree tests: the centre, and then the neighbour in each [`Direction`].
const ORDER: [[i64; 2]; 5] = [[0, 0], [1, 0], [0, -1], [-1, 0], [0, 1]];

/// The transitions of the rule with exactly this name, if it is one of the three.
pub(super) fn tree(name: &str) -> Option<DecisionTree> {
    let (variant, states) = match name {
        "JvN29" => (Variant::Original, 29),
        "Nobili32" => (Variant::Nobili, 32),
        "Hutton32" => (Variant::Hutton, 32),
        _ => return None,
    };
    let mut builder = TreeBuilder::new(states.into());
    let by_centre: Result<Vec<u32>, _> = (0..states)
        .map(|centre| {
            let sides = [0, 1, 2, 3].map(|side| Side::new(variant, states, centre, side));
            let mut around = Around([Neighbour::Inert; 4]);
            Subtree { variant, centre, sides }.branch(&mut builder, 0, &mut around)
        })
        .collect();
    let root = builder.node(&by_centre.ok()?).ok()?;
    Some(builder.finish(root, ORDER.iter().map(|&[x, y]| Point::new(x, y)).collect()))
}

/// The neighbours that a cell tells apart on one side.
struct Side {
    distinct: Vec<Neighbour>,
    /// For each state, its index in `distinct`.
    by_state: Vec<usize>,
}

impl Side {
    fn new(variant: Variant, states: u8, centre: u8, side: Direction) -> Self {
        let (mut distinct, mut by_state) = (Vec::new(), Vec::new());
        for state in 0..states {
            let neighbour = Neighbour::seen(variant, centre, side, state);
            let known = distinct.iter().position(|&known| known == neighbour);
            by_state.push(known.unwrap_or(distinct.len()));
            if known.is_none() {
                distinct.push(neighbour);
            }
        }
        Self { distinct, by_state }
    }
}

/// Builds the part of the tree for one state of the centre.
struct Subtree {
    variant: Variant,
    centre: u8,
    sides: [Side; 4],
}

impl Subtree {
    /// The branch that tests the neighbours from number `depth` on. `around` has the earlier ones.
    fn branch(
        &self,
        builder: &mut TreeBuilder,
        depth: usize,
        around: &mut Around,
    ) -> Result<u32, TreeTooLarge> {
        let Some(side) = self.sides.get(depth) else {
            let next = logic::next(self.variant, self.centre, *around);
            return Ok(if next == self.centre { DecisionTree::SAME } else { next.into() });
        };
        let (mut branches, mut entries) = ([0; 32], [0; 32]);
        for (branch, &neighbour) in branches.iter_mut().zip(&side.distinct) {
            around.0[depth] = neighbour;
            *branch = self.branch(builder, depth + 1, around)?;
        }
        for (entry, &index) in entries.iter_mut().zip(&side.by_state) {
            *entry = branches[index];
        }
        builder.node(&entries[..side.by_state.len()])
    }
}
