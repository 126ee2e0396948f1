//! A tree from the lines of a macrocell file.

use super::item::{Item, PICTURE_LEVEL};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::life::tree::{Forest, Id, Leaf, Root, Tree};
use crate::platform::memory;

/// Item 0 is empty space, the last is the root, and each node's parts are of the level below it.
pub(super) fn tree_of(items: &[Item], max_memory: Option<u64>) -> Result<Tree> {
    let mut forest = Forest::new(max_memory.map_or_else(memory::budget, |cap| cap / 2));
    let grown = grow(&mut forest, items);
    match grown.and_then(|root| forest.moved(root, Point::new(0, 1))) {
        Ok(root) => Ok(Tree { forest, root }),
        Err(error) => Err(Error::TooLarge(error.to_string())),
    }
}

fn grow(forest: &mut Forest, items: &[Item]) -> Result<Root> {
    let mut ids = Vec::with_capacity(items.len());
    for &item in items {
        ids.push(match item {
            Item::Quarters { level: Leaf::LEVEL, .. } => {
                let mut leaf = [Leaf::default(); 8];
                draw(&mut leaf, items, item, [0, 0]);
                forest.add(&leaf)?
            }
            Item::Quarters { level, parts } if level > Leaf::LEVEL => {
                forest.join(parts.map(|part| ids[part as usize]))?
            }
            _ => Id::EMPTY,
        });
    }
    let last = items.len() - 1;
    Ok(Root { id: ids[last], level: items[last].level() })
}

fn draw(leaf: &mut [Leaf; 8], items: &[Item], item: Item, [x, y]: [usize; 2]) {
    match item {
        Item::Picture(bits) => {
            for (row, cells) in bits.to_le_bytes().into_iter().enumerate().take(1 << PICTURE_LEVEL)
            {
                *leaf[0].row_mut(y + row) |= u32::from(cells) << x;
            }
        }
        Item::Quarters { level: 1, parts } => {
            for (index, state) in parts.into_iter().enumerate().filter(|&(_, state)| state != 0) {
                for (layer, bits) in leaf.iter_mut().enumerate() {
                    *bits.row_mut(y + index / 2) |= (state >> layer & 1) << (x + index % 2);
                }
            }
        }
        Item::Quarters { level, parts } => {
            for (index, part) in parts.into_iter().enumerate().filter(|&(_, part)| part != 0) {
                let half = 1 << (level - 1);
                draw(
                    leaf,
                    items,
                    items[part as usize],
                    [x + index % 2 * half, y + index / 2 * half],
                );
            }
        }
    }
}
