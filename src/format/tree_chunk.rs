//! The binary encoding of a quadtree, for checkpoints.
//!
//! Nodes are numbered from 1 in the order written, with children before their parents, and 0 is
//! empty space. A node is its level and its four children's numbers, and a leaf is its level and
//! its rows. `docs/checkpoint-format.md` has the details.

use crate::error::Result;
use crate::life::tree::{Leaf, NodeContent, NodeId, NodeStore, Root, TreeView};

const CHUNK_BYTES: usize = 1 << 20;

/// Encodes the tree, and calls `write` on each chunk. No node is split between chunks.
pub(crate) fn encode<E>(
    tree: TreeView<'_>,
    mut write: impl FnMut(Vec<u8>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut words, mut count) = (Vec::new(), 0);
    let bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect();
    tree.each_node(&mut |content| {
        match content {
            NodeContent::Leaf(planes) => {
                words.push(Leaf::LEVEL | (planes.len() as u32 - 1) << 16);
                words.extend(planes.iter().flat_map(|leaf| (0..Leaf::SIDE).map(|y| leaf.row(y))));
            }
            NodeContent::Node { level, quarters } => {
                words.extend([level].into_iter().chain(quarters))
            }
        }
        if size_of_val(&*words) >= CHUNK_BYTES {
            write(bytes(std::mem::take(&mut words)))?;
        }
        count += 1;
        Ok(count)
    })?;
    if words.is_empty() { Ok(()) } else { write(bytes(words)) }
}

/// Decodes a chunk into the node store, and appends its nodes to `nodes`, which are those of the
/// earlier chunks. Returns false if the chunk is malformed, and an error if the store is full.
pub(super) fn decode(chunk: &[u8], nodes: &mut Vec<Root>, store: &mut NodeStore) -> Result<bool> {
    let (words, rest) = chunk.as_chunks();
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let mut left = &words[..];
    while let Some(&first) = left.split_off_first() {
        let (level, planes) = (first & 0xffff, 1 + (first >> 16) as usize);
        let id = if level == Leaf::LEVEL
            && planes <= 8
            && let Some(rows) = left.split_off(..planes * Leaf::SIDE)
        {
            let plane = |rows: &[u32]| Leaf::from_rows(|y| rows[y]);
            store.add(&rows.chunks(Leaf::SIDE).map(plane).collect::<Vec<_>>())?
        } else if (Leaf::LEVEL + 1..=Root::MAX_LEVEL).contains(&level)
            && planes == 1
            && let Some(numbers) = left.split_off(..4)
            && let Some(children) = children(nodes, level, numbers)
        {
            store.join(children)?
        } else {
            return Ok(false);
        };
        nodes.push(Root { id, level });
    }
    Ok(rest.is_empty())
}

/// The children with these numbers, or `None` unless each is empty or an earlier node of the level
/// below.
fn children(nodes: &[Root], level: u32, numbers: &[u32]) -> Option<[NodeId; 4]> {
    let child = |index: usize| match numbers[index] as usize {
        0 => Some(NodeId::EMPTY),
        number => nodes.get(number - 1).filter(|node| node.level + 1 == level).map(|node| node.id),
    };
    Some([child(0)?, child(1)?, child(2)?, child(3)?])
}
