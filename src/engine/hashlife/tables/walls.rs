//! Gosper's recursion for the nodes of the byte tree that the edge of a bounded grid crosses.
//!
//! The result of such a node depends on where the edge is, so that is part of the key under which it
//! is cached. These nodes are few beside those inside the grid, and are evaluated one at a time.

use super::evaluator::{Evaluator, Stop};
use super::kernel::Block;
use super::node_table::{Id, Key};
use super::tree::{LEAF_LEVEL, Level, WALL_RESULT_BYTES, WalledNode, centre_of};
use crate::life::tree::{four_groups, nine_groups};
use crate::life::{Point, Rect};

impl Evaluator<'_> {
    /// The result of a node of the last level, if cells live only within `grid`, which is relative to
    /// the node's corner.
    pub fn result_within(&mut self, levels: &mut [Level], id: Id, grid: Rect) -> Result<Id, Stop> {
        let level = levels.len() - 1;
        let whole = Rect::new(0, 0, 1 << level, 1 << level);
        let Some(bounds) = grid.intersection(whole) else { return Ok(0) };
        if bounds == whole {
            return self.result(levels, id);
        }
        let node = WalledNode { id, exponent: self.exponent.min(level as u32 - 2), bounds };
        if let Some(&result) = levels[level].wall_results.get(&node) {
            return Ok(result);
        }
        self.allowance.spend(1)?;
        let (children, lower) = (levels[level].nodes.key(id), &mut levels[..level]);
        let key = if level - 1 == LEAF_LEVEL {
            self.advance_leaves(lower[LEAF_LEVEL].keys(children), node)
        } else {
            self.recurse_within(lower, children, bounds)?
        };
        let result = lower[level - 1].add(key, &mut self.spare_bytes)?;
        self.spare_bytes = self.spare_bytes.checked_sub(WALL_RESULT_BYTES).ok_or(Stop::Full)?;
        lower[level - 1].in_use.clear();
        levels[level].wall_results.insert(node, result);
        levels[level].evaluated += 1;
        Ok(result)
    }

    fn advance_leaves(&mut self, leaves: [Key; 4], node: WalledNode) -> Key {
        let (mut block, generations) = ([Block::of(leaves)], 1 << node.exponent);
        for generation in 1..=generations {
            self.kernel.advance(&mut block, generation);
            block[0].crop(node.bounds, generation);
        }
        block[0].centre_after(generations)
    }

    /// The key of the result of the node that has these `children`, which are of the last level.
    fn recurse_within(
        &mut self,
        lower: &mut [Level],
        children: Key,
        bounds: Rect,
    ) -> Result<Key, Stop> {
        let level_below = lower.len() - 1;
        lower[level_below].in_use.clear();
        let subnodes = nine_groups(lower[level_below].keys(children));
        let groups = four_groups(self.advance_each(lower, subnodes, bounds, 0)?);
        if self.is_full(level_below + 1) {
            return self.advance_each(lower, groups, bounds, 1);
        }
        let (parts, mut centres) = (&mut lower[level_below - 1], [0; 4]);
        for (centre, group) in centres.iter_mut().zip(groups) {
            let key = centre_of(parts.keys(group), level_below - 1);
            *centre = parts.add(key, &mut self.spare_bytes)?;
        }
        Ok(centres)
    }

    /// The results of a 3×3 or 2×2 block of nodes of the last level, which overlap by half their side.
    ///
    /// `bounds` are relative to their parent's corner. The first node starts `inset` quarters of its
    /// own side from there.
    fn advance_each<const N: usize>(
        &mut self,
        levels: &mut [Level],
        keys: [Key; N],
        bounds: Rect,
        inset: usize,
    ) -> Result<[Id; N], Stop> {
        let (level, mut nodes) = (levels.len() - 1, [0; N]);
        levels[level].nodes.reserve(N, &mut self.spare_bytes)?;
        levels[level].nodes.intern_all(&keys, &mut nodes);
        levels[level].in_use.extend(nodes);
        for (index, node) in nodes.iter_mut().enumerate() {
            let [x, y] = [index % N.isqrt(), index / N.isqrt()]
                .map(|place| ((inset + 2 * place) as i64) << (level - 2));
            *node = self.result_within(levels, *node, bounds.moved(Point::new(-x, -y)))?;
        }
        Ok(nodes)
    }
}
