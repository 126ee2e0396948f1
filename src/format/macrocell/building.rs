//! Building a quadtree from the nodes of a macrocell file, without expanding it into cells.

use super::item::Item;
use crate::error::{Error, Result};
use crate::life::Point;
use crate::life::tree::{Leaf, NodeId, NodeStore, Root, Tree};
use crate::platform::memory;

/// Builds the tree. Item 0 is empty space and the last item is the root. The children of each node
/// must be earlier items of the level below.
pub(super) fn tree_of(mut items: Vec<Item>, max_memory: Option<u64>) -> Result<Tree> {
    // If the root is below `Root::MIN_LEVEL`, make it the north-west corner of a root of that
    // level.
    let own_level = items[items.len() - 1].level().min(Root::MIN_LEVEL);
    for level in own_level + 1..=Root::MIN_LEVEL {
        items.push(Item::Quarters { level, parts: [items.len() as u32 - 1, 0, 0, 0] });
    }
    let to_centre = ((1 << Root::MIN_LEVEL) - (1 << own_level)) / 2;

    let mut node_store = NodeStore::new(max_memory.map_or_else(memory::budget, |cap| cap / 2));
    let root = add_items(&mut node_store, &items);
    match root.and_then(|root| node_store.moved(root, Point::new(to_centre, to_centre + 1))) {
        Ok(root) => Ok(Tree { node_store, root }),
        Err(error) => Err(Error::too_large(error.to_string())),
    }
}

/// Adds the items to the node store, and returns the root. The store's leaves are larger than the
/// file's, so items below that size are drawn into the leaves that contain them.
fn add_items(node_store: &mut NodeStore, items: &[Item]) -> Result<Root> {
    let mut ids = Vec::with_capacity(items.len());
    for &item in items {
        ids.push(match item {
            Item::Quarters { level: Leaf::LEVEL, .. } => {
                let mut leaf = [Leaf::default(); 8];
                draw(&mut leaf, items, item, [0, 0]);
                node_store.add(&leaf)?
            }
            Item::Quarters { level, parts } if level > Leaf::LEVEL => {
                node_store.join(parts.map(|part| ids[part as usize]))?
            }
            _ => NodeId::EMPTY,
        });
    }
    let last = items.len() - 1;
    Ok(Root { id: ids[last], level: items[last].level() })
}

/// Draws `item` into the bit planes of `leaf`, with its top-left corner at (`x`, `y`).
fn draw(leaf: &mut [Leaf; 8], items: &[Item], item: Item, [x, y]: [usize; 2]) {
    match item {
        Item::Picture(bits) => {
            for (row, cells) in bits.to_le_bytes().into_iter().enumerate() {
                *leaf[0].row_mut(y + row) |= u32::from(cells) << x;
            }
        }
        Item::Quarters { level: 1, parts } => {
            for (index, state) in parts.into_iter().enumerate().filter(|&(_, state)| state != 0) {
                for (plane, bits) in leaf.iter_mut().enumerate() {
                    *bits.row_mut(y + index / 2) |= (state >> plane & 1) << (x + index % 2);
                }
            }
        }
        Item::Quarters { level, parts } => {
            for (index, part) in parts.into_iter().enumerate().filter(|&(_, part)| part != 0) {
                let half = 1 << (level - 1);
                let corner = [x + index % 2 * half, y + index / 2 * half];
                draw(leaf, items, items[part as usize], corner);
            }
        }
    }
}
