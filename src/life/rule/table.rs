//! Rules from Golly's `.rule` files, in the form in which they run. `format/rules/` reads the
//! files.

use super::transitions::TransitionList;
use crate::life::Point;

/// A rule file's transitions, with its name, colours and state names.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct RuleTable {
    pub name: String,
    pub lookup: TableLookup,
    pub is_hexagonal: bool,
    /// Whether the table's symmetries include every rotation and reflection of the square.
    pub is_isotropic: bool,
    /// The colour of each state, where the file gives one.
    pub colours: Vec<Option<[u8; 3]>>,
    pub state_names: Vec<Option<String>>,
    /// The whole rule as the text of a `.rule` file, for checkpoints and for other processes.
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

    /// A checksum of the transitions, which detects that a rule file has changed. Checkpoints store
    /// it, so the way it is computed must never change.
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

/// A decision diagram, like Golly's `@TREE`. Each level branches on the state of one cell of the
/// neighbourhood, and equal subtrees are shared.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct DecisionTree {
    pub states: u16,
    /// The offset of the cell that each level tests.
    pub order: Vec<Point>,
    /// The nodes of each level, one after another, with `states` entries for each node. An entry is
    /// the index of a node in the next level, or in the last level the result. Level 0 has one
    /// node.
    pub levels: Vec<Vec<u32>>,
}

impl DecisionTree {
    /// The result that means "the cell keeps its state".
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
