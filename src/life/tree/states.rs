//! Counting and changing the states of a tree's cells. The time goes by its distinct squares.

use std::convert::Infallible;

use num_bigint::BigUint;

use super::leaf::Leaf;
use super::node::NodeId;
use super::root::Root;
use super::store::NodeStore;
use super::view::{NodeContent, Tree, TreeView};
use crate::error::Result;

impl TreeView<'_> {
    /// Whether any cell is in this state, which is not 0.
    pub fn holds_state(self, state: u8) -> bool {
        let mut is_held = false;
        let Ok(_) = self.each_node::<Infallible>(&mut |content| {
            if let NodeContent::Leaf(bit_planes) = content {
                is_held |= cells_in_state(bit_planes, state) != Leaf::default();
            }
            Ok(1)
        });
        is_held
    }

    /// The number of cells whose state is odd.
    pub fn count_odd_states(self) -> BigUint {
        // The count of each square, by the number that `each_node` is told. Empty space is number 0.
        let mut counts = vec![BigUint::ZERO];
        let Ok(root) = self.each_node::<Infallible>(&mut |content| {
            let count = match content {
                NodeContent::Leaf(bit_planes) => bit_planes[0].population().into(),
                NodeContent::Node { quarters, .. } => {
                    quarters.iter().map(|&number| &counts[number as usize]).sum()
                }
            };
            counts.push(count);
            Ok(counts.len() as u32 - 1)
        });
        counts.swap_remove(root as usize)
    }

    /// The same cells, each in the state that `new_state` gives for its own.
    pub fn with_states(self, new_state: fn(u8) -> u8) -> Result<Tree> {
        let mut node_store = NodeStore::new(self.node_store.budget);
        // The new squares, by the numbers that `each_node` is told. Empty space is number 0.
        let mut squares = vec![NodeId::EMPTY];
        let number = self.each_node(&mut |content| -> Result<u32> {
            let square = match content {
                NodeContent::Leaf(bit_planes) => {
                    node_store.add(&changed_planes(bit_planes, new_state))?
                }
                NodeContent::Node { quarters, .. } => {
                    node_store.join(quarters.map(|number| squares[number as usize]))?
                }
            };
            squares.push(square);
            Ok(squares.len() as u32 - 1)
        })?;
        let root = node_store.trimmed(Root { id: squares[number as usize], ..self.root })?;
        Ok(Tree { node_store, root })
    }
}

/// The cells of a leaf that are in `state`. Bit plane k holds bit k of each cell's state.
fn cells_in_state(bit_planes: &[Leaf], state: u8) -> Leaf {
    let mut cells = Leaf::from_rows(|_| u32::MAX);
    for bit in 0..u8::BITS as usize {
        let bit_plane = bit_planes.get(bit).copied().unwrap_or_default();
        let flip = if state >> bit & 1 == 1 { 0 } else { u32::MAX };
        cells = cells.combined(&bit_plane, |cells, bits| cells & (bits ^ flip));
    }
    cells
}

fn changed_planes(bit_planes: &[Leaf], new_state: fn(u8) -> u8) -> [Leaf; 8] {
    let mut changed = [Leaf::default(); 8];
    for state in (1..1u16 << bit_planes.len()).map(|state| state as u8) {
        let cells = cells_in_state(bit_planes, state);
        for (bit, bit_plane) in changed.iter_mut().enumerate() {
            if new_state(state) >> bit & 1 == 1 {
                *bit_plane = bit_plane.combined(&cells, |bits, cells| bits | cells);
            }
        }
    }
    changed
}
