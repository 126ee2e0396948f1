//! A rule from one of Golly's `.rule` files. `format/rules/` reads those.

use super::transitions::TransitionList;
use crate::life::Point;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct RuleTable {
    pub name: String,
    pub lookup: TableLookup,
    pub is_hexagonal: bool,
    /// Whether its symmetries include every turn and reflection of the square.
    pub is_isotropic: bool,
    /// By state.
    pub colours: Vec<Option<[u8; 3]>>,
    pub state_names: Vec<Option<String>>,
    /// All of it as a `.rule` file, which is how it travels.
    pub text: String,
}

/// How a cell's next state is found.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum TableLookup {
    Tree(DecisionTree),
    /// For a table whose decision tree would be too large.
    Transitions(TransitionList),
}

impl TableLookup {
    pub fn states(&self) -> u16 {
        match self {
            Self::Tree(tree) => tree.states,
            Self::Transitions(list) => list.states,
        }
    }

    /// The offsets of the cells that the next state depends on.
    pub fn order(&self) -> &[Point] {
        match self {
            Self::Tree(tree) => &tree.order,
            Self::Transitions(list) => &list.order,
        }
    }

    pub fn as_tree(&self) -> Option<&DecisionTree> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    /// The next state of a cell, given the state at each offset from it.
    #[inline]
    pub fn next(&self, state_at: impl Fn(Point) -> u8) -> u8 {
        match self {
            Self::Tree(tree) => tree.next(state_at),
            Self::Transitions(list) => {
                let mut cells = [0; 9];
                for (cell, &offset) in cells.iter_mut().zip(&list.order) {
                    *cell = state_at(offset);
                }
                list.next(&cells[..list.order.len()])
            }
        }
    }

    /// Tells tables apart that act differently. Checkpoints store it, so it must never change.
    pub fn checksum(&self) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        match self {
            Self::Tree(tree) => {
                tree.levels.iter().flatten().for_each(|entry| sum.update(&entry.to_le_bytes()))
            }
            Self::Transitions(list) => list.add_to_checksum(&mut sum),
        }
        sum.finalize()
    }
}

/// A rule as questions about one cell after another, in which equal branches are one.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct DecisionTree {
    pub states: u16,
    /// The offsets of the cells that are asked about.
    pub order: Vec<Point>,
    /// For each question: each of its nodes' entries, one for each state. An entry is the number of
    /// a node of the next question, or after the last a result. The first question has one node.
    pub levels: Vec<Vec<u32>>,
}

impl DecisionTree {
    /// The result for a cell that stays as it is.
    pub const SAME: u32 = 256;

    /// The next state of a cell, given the state at each offset from it.
    #[inline]
    pub fn next(&self, state_at: impl Fn(Point) -> u8) -> u8 {
        let answer = |node: u32, (entries, &offset): (&Vec<u32>, &Point)| {
            entries[node as usize * usize::from(self.states) + usize::from(state_at(offset))]
        };
        match self.levels.iter().zip(&self.order).fold(0, answer) {
            Self::SAME => state_at(Point::default()),
            state => state as u8,
        }
    }
}
