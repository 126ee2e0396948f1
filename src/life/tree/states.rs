//! Counting and changing the states of a tree's cells. The time goes by its distinct squares.

use std::convert::Infallible;

use num_bigint::BigUint;

use super::leaf::Leaf;
use super::node::Id;
use super::root::Root;
use super::store::Forest;
use super::view::{SquareContent, Tree, TreeView};
use crate::error::Result;

impl TreeView<'_> {
    /// Whether any cell is in this state, which is not 0.
    pub fn holds_state(self, state: u8) -> bool {
        let mut is_held = false;
        let Ok(_) = self.each_square::<Infallible>(&mut |content| {
            if let SquareContent::Leaf(layers) = content {
                is_held |= cells_in_state(layers, state) != Leaf::default();
            }
            Ok(1)
        });
        is_held
    }

    /// The number of cells whose state is odd.
    pub fn count_odd_states(self) -> BigUint {
        // The count of each square, by the number that `each_square` is told. Empty space is number 0.
        let mut counts = vec![BigUint::ZERO];
        let Ok(root) = self.each_square::<Infallible>(&mut |content| {
            let count = match content {
                SquareContent::Leaf(layers) => layers[0].population().into(),
                SquareContent::Node { quarters, .. } => {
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
        let mut forest = Forest::new(self.forest.budget);
        // The new squares, by the numbers that `each_square` is told. Empty space is number 0.
        let mut squares = vec![Id::EMPTY];
        let number = self.each_square(&mut |content| -> Result<u32> {
            let square = match content {
                SquareContent::Leaf(layers) => forest.add(&changed_layers(layers, new_state))?,
                SquareContent::Node { quarters, .. } => {
                    forest.join(quarters.map(|number| squares[number as usize]))?
                }
            };
            squares.push(square);
            Ok(squares.len() as u32 - 1)
        })?;
        let root = forest.trimmed(Root { id: squares[number as usize], ..self.root })?;
        Ok(Tree { forest, root })
    }
}

/// The cells of a leaf that are in `state`. Layer k holds bit k of each cell's state.
fn cells_in_state(layers: &[Leaf], state: u8) -> Leaf {
    let mut cells = Leaf::from_rows(|_| u32::MAX);
    for bit in 0..u8::BITS as usize {
        let layer = layers.get(bit).copied().unwrap_or_default();
        let flip = if state >> bit & 1 == 1 { 0 } else { u32::MAX };
        cells = cells.combined(&layer, |cells, bits| cells & (bits ^ flip));
    }
    cells
}

fn changed_layers(layers: &[Leaf], new_state: fn(u8) -> u8) -> [Leaf; 8] {
    let mut changed = [Leaf::default(); 8];
    for state in (1..1u16 << layers.len()).map(|state| state as u8) {
        let cells = cells_in_state(layers, state);
        for (bit, layer) in changed.iter_mut().enumerate() {
            if new_state(state) >> bit & 1 == 1 {
                *layer = layer.combined(&cells, |bits, cells| bits | cells);
            }
        }
    }
    changed
}
