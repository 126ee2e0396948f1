//! The binary encoding of a quadtree, for checkpoints.
//!
//! Nodes are numbered from 1 in the order written, with children before their parents, and 0 is
//! empty space. A node is its level and its four children's numbers, and a leaf is its level and
//! its rows. `docs/huge-runs.md` has the details.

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

/// The nodes decoded so far, in the order of their numbers. The last is the root.
#[derive(Default)]
pub(super) struct Decoded(Vec<Root>);

impl Decoded {
    /// Decodes a chunk into the node store. Returns false if the chunk is malformed, and an error
    /// if the store is full.
    pub fn take(&mut self, chunk: &[u8], node_store: &mut NodeStore) -> Result<bool> {
        let (words, rest) = chunk.as_chunks();
        let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let mut left = &words[..];
        while let Some((&first, after)) = left.split_first() {
            let (level, planes) = (first & 0xffff, 1 + (first >> 16) as usize);
            let length = match (level, planes) {
                (Leaf::LEVEL, ..=8) => planes * Leaf::SIDE,
                (_, 1) => 4,
                _ => return Ok(false),
            };
            let Some((content, after)) = after.split_at_checked(length) else { return Ok(false) };
            let id = match (level, self.quarters(level, content)) {
                (Leaf::LEVEL, _) => node_store.add(
                    &content
                        .chunks(Leaf::SIDE)
                        .map(|rows| Leaf::from_rows(|y| rows[y]))
                        .collect::<Vec<_>>(),
                )?,
                (..=Root::MAX_LEVEL, Some(quarters)) => node_store.join(quarters)?,
                _ => return Ok(false),
            };
            self.0.push(Root { id, level });
            left = after;
        }
        Ok(rest.is_empty())
    }

    /// The children with these numbers, or `None` unless each is empty or an earlier node of the
    /// level below.
    fn quarters(&self, level: u32, numbers: &[u32]) -> Option<[NodeId; 4]> {
        let quarter = |index: usize| match numbers[index].checked_sub(1) {
            None => (level > Leaf::LEVEL).then_some(NodeId::EMPTY),
            Some(earlier) => self
                .0
                .get(earlier as usize)
                .filter(|found| found.level + 1 == level)
                .map(|found| found.id),
        };
        Some([quarter(0)?, quarter(1)?, quarter(2)?, quarter(3)?])
    }

    pub fn root(&self) -> Option<Root> {
        Some(self.0.last().copied().unwrap_or(Root::EMPTY))
            .filter(|root| root.level >= Root::MIN_LEVEL)
    }
}
