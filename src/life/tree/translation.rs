//! Moving all the cells of a tree by an offset.
//!
//! Unless the offset is a multiple of a node's side, that node's cells end up in four new nodes. So
//! a translation may rebuild the whole tree, and is the one edit that can take long. For that reason
//! it can stop at a deadline and resume later.

use super::leaf::Leaf;
use super::node::{Children, NodeId};
use super::root::Root;
use super::store::{NodeStore, ShiftCache};
use crate::error::Result;
use crate::life::Point;
use crate::platform::clock::Instant;

/// This takes some milliseconds. That is longer than a resumed translation needs to get back to
/// where it stopped, so every attempt makes progress.
const NODES_PER_CLOCK_CHECK: usize = 1 << 13;

impl NodeStore {
    /// Runs `edit`, and returns `None` if its translations pass the `deadline`. Their progress is
    /// kept, so calling this again with the same edit resumes them.
    pub fn edit_until<T>(
        &mut self,
        deadline: Instant,
        edit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.translations.deadline = Some(deadline);
        let outcome = edit(self);
        let progress = std::mem::take(&mut self.translations);
        if progress.timed_out {
            self.translations.caches = progress.caches;
            return outcome.map(|_| None);
        }
        outcome.map(Some)
    }

    /// The same cells, each moved by `offset`.
    pub fn moved(&mut self, root: Root, offset: Point) -> Result<Root> {
        if offset == Point::default() {
            return Ok(root);
        }
        let offset_level = offset.x.unsigned_abs().max(offset.y.unsigned_abs()).ilog2() + 2;
        let root = self.padded(root, root.level.max(offset_level) + 1)?;
        // The new root is the square that starts at -offset from the old root's corner. Put the old
        // root in a 2×2 block, with empty space on the sides that this square sticks out of.
        let mut block = [NodeId::EMPTY; 4];
        block[2 * usize::from(offset.y > 0) + usize::from(offset.x > 0)] = root.id;
        let mut cache = self.translations.caches.remove(&(root.id, offset)).unwrap_or_default();
        let id = self.shifted(block, root.level, offset.negated(), &mut cache)?;
        if self.translations.deadline.is_some() {
            if !self.translations.timed_out {
                // A later translation of this edit may time out. The retry then needs only this answer.
                cache = ShiftCache::from_iter([(block, id)]);
            }
            self.translations.caches.insert((root.id, offset), cache);
        }
        self.trimmed(Root { id, ..root })
    }

    /// Cuts a node out of a 2×2 `block` of nodes of the same `level`. Its corner is at `corner`,
    /// modulo the side of a node. After a timeout it returns any node, since the edit is discarded.
    fn shifted(
        &mut self,
        block: Children,
        level: u32,
        corner: Point,
        cache: &mut ShiftCache,
    ) -> Result<NodeId> {
        let is_aligned = (corner.x | corner.y).trailing_zeros() >= level;
        if block == [NodeId::EMPTY; 4] || is_aligned || self.translations.timed_out {
            return Ok(block[0]);
        } else if let Some(&id) = cache.get(&block) {
            return Ok(id);
        }
        let id = if level == Leaf::LEVEL {
            let [x, y] = [corner.x, corner.y].map(|at| at as usize % Leaf::SIDE);
            self.combine_leaves(block, &|leaves| Leaf::cut_from(leaves, x, y))?
        } else {
            // Each child is cut from one of nine smaller blocks. One bit of the corner says which.
            let [x, y] = [corner.x, corner.y].map(|at| (at >> (level - 1).min(63)) as usize & 1);
            let blocks = self.inner_nodes().nine_subnodes(block);
            self.join_with(|store, index| {
                store.shifted(blocks[3 * (y + index / 2) + x + index % 2], level - 1, corner, cache)
            })?
        };
        if !self.translations.timed_out {
            cache.insert(block, id);
            self.translations.timed_out = cache.len().is_multiple_of(NODES_PER_CLOCK_CHECK)
                && self.translations.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        }
        Ok(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Cells, Rect};

    #[test]
    fn moves_that_run_out_of_time_go_on_where_they_stopped() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cell = |_| (Point::new(random.i64(0..4000), random.i64(0..4000)), 1);
        let cells = Cells::new((0..20_000).map(&mut cell)).unwrap();
        let mut store = NodeStore::new(u64::MAX);
        let root = store.tree_of(&cells).unwrap();
        let twice = |store: &mut NodeStore| {
            let halfway = store.moved(root, Point::new(5, 0))?;
            store.moved(halfway, Point::new(0, -4001))
        };
        let attempts: Vec<_> =
            (0..10).map(|_| store.edit_until(Instant::now(), twice).unwrap()).collect();
        assert_eq!(attempts[..2], [None, None]);
        let moved = attempts.into_iter().flatten().next().unwrap();
        assert_eq!(store.cells(moved, Rect::EVERYWHERE), cells.moved(Point::new(5, -4001)));
    }
}
