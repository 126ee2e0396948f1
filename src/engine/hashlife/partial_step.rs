//! Results other than the one full result that is stored beside each node.
//!
//! There are three cases:
//!
//! - The step is shorter than the 2^(k−2) generations of a node of level k. The first round of the
//!   recursion then takes the plain centres of the nine subnodes, without advancing them.
//! - A wall of a bounded grid crosses the node, so the result depends on where the wall is.
//! - The rule has B0, so even empty space changes, and has a different result at each level.
//!
//! Such a result is cached on a *memo node*, whose four children are the real node and tags for the
//! step size, the level and the walls. So changing the step size throws no results away.

use rustc_hash::FxHashMap;

use super::evaluator::Evaluator;
use super::leaf_job::BASE_LEVEL;
use crate::life::tree::{Leaf, NodeId, Square, four_groups};
use crate::life::{Point, Rect};

/// A tag for each distinct rectangle that a bounded grid has covered within a node.
pub(super) type WallTags = FxHashMap<Rect, NodeId>;

/// Advances nodes by 2^`exponent` generations, and leaves their full results to the `evaluator`.
///
/// Every method returns `None` when time or memory has run out.
pub(super) struct PartialStep<'a, const SHARED: bool> {
    pub evaluator: Evaluator<'a, SHARED>,
    pub wall_tags: &'a mut WallTags,
    pub exponent: u32,
    /// Whether cells are born in empty space.
    pub is_b0: bool,
}

impl<const SHARED: bool> PartialStep<'_, SHARED> {
    /// The centre of `node` after the step, or after 2^(level−2) generations if that is fewer.
    ///
    /// If there are `bounds`, which are relative to the node's corner, cells live only inside them.
    /// The node that caches the answer is left on the stack, to keep it from garbage collection.
    pub fn advance(&mut self, node: NodeId, level: u32, bounds: Option<Rect>) -> Option<NodeId> {
        let store = self.evaluator.store();
        if bounds.is_none() && !self.is_b0 && (self.is_full_step(level) || node == NodeId::EMPTY) {
            let on_stack = self.evaluator.push([node]);
            self.evaluator.evaluate(on_stack, level)?;
            return Some(store.result(node));
        }
        let exponent = self.exponent.min(level - 2);
        let new_tag = NodeId::tag(self.wall_tags.len() as u32);
        let walls =
            bounds.map_or(NodeId::EMPTY, |rect| *self.wall_tags.entry(rect).or_insert(new_tag));
        let memo =
            self.evaluator.join_one([node, NodeId::tag(exponent), NodeId::tag(level), walls])?;
        if !store.result(memo).is_known() {
            let stack_len = self.evaluator.thread.stack.len();
            self.evaluator.check_clock(1)?;
            let result = if level == BASE_LEVEL {
                let on_stack = self.evaluator.push([node]);
                let leaf = self.evaluator.run_kernel(on_stack, 1 << exponent, bounds)?;
                self.evaluator.thread.stack[leaf.start]
            } else {
                self.recurse(node, level, bounds)?
            };
            store.set_result(memo, result);
            self.evaluator.thread.stack.truncate(stack_len);
        }
        Some(store.result(memo))
    }

    /// Whether the step is at least as long as the full result of a node of this level.
    pub fn is_full_step(&self, level: u32) -> bool {
        self.exponent >= level - 2
    }

    /// The two rounds of Gosper's recursion. Only a full step advances in the first.
    fn recurse(&mut self, node: NodeId, level: u32, bounds: Option<Rect>) -> Option<NodeId> {
        let nine = if self.is_full_step(level) {
            let subnodes = self.nine_subnodes(node)?;
            self.advance_each(subnodes, level - 1, bounds, 0)?
        } else {
            self.nine_centres(node, level)?
        };
        let four = self.evaluator.join(four_groups(nine))?;
        let children = self.advance_each(four, level - 1, bounds, 1)?;
        self.evaluator.join_one(children)
    }

    /// The 3×3 overlapping half-size nodes within `node`.
    // This and the next are not inlined, so that their arrays take no space in each recursive call.
    #[inline(never)]
    pub fn nine_subnodes(&mut self, node: NodeId) -> Option<[NodeId; 9]> {
        let store = self.evaluator.store();
        self.evaluator.join(store.nine_subnodes(store.children(node)))
    }

    /// The centres of the nine subnodes of `node`, which has this level.
    #[inline(never)]
    pub fn nine_centres(&mut self, node: NodeId, level: u32) -> Option<[NodeId; 9]> {
        let store = self.evaluator.store();
        let subnodes = store.nine_subnodes(store.children(node));
        if level - 1 > BASE_LEVEL {
            return self.evaluator.join(subnodes.map(|children| store.centre(children)));
        }
        self.evaluator.add_leaves(|index, plane| {
            let bitplanes = subnodes[index].map(|leaf| store.bitplane(leaf, plane));
            Leaf::cut_from(bitplanes, Leaf::SIDE / 2, Leaf::SIDE / 2)
        })
    }

    /// Advances a 3×3 or 2×2 block of `nodes` of this level, which overlap by half their side.
    ///
    /// `bounds` are relative to their parent's corner. The first node starts `inset` quarters of its
    /// own side from there.
    fn advance_each<const N: usize>(
        &mut self,
        nodes: [NodeId; N],
        level: u32,
        bounds: Option<Rect>,
        inset: usize,
    ) -> Option<[NodeId; N]> {
        if bounds.is_none() && !self.is_b0 && self.is_full_step(level) {
            // Evaluate them as one batch. The loop below then finds their results cached.
            let on_stack = self.evaluator.push(nodes);
            self.evaluator.evaluate(on_stack, level)?;
        }
        let mut results = [NodeId::EMPTY; N];
        for (index, id) in nodes.into_iter().enumerate() {
            let mut own_bounds = None;
            if let Some(bounds) = bounds {
                let [x, y] = [index % N.isqrt(), index / N.isqrt()]
                    .map(|place| ((inset + 2 * place) as i64) << (level - 2));
                let square = Square { id, level, corner: Point::new(x, y) };
                // A node outside the walls stays empty, and one wholly inside needs no bounds.
                let Some(inside) = bounds.intersection(square.rect()) else { continue };
                if inside != square.rect() {
                    own_bounds = Some(inside.moved(square.corner.negated()));
                }
            }
            results[index] = self.advance(id, level, own_bounds)?;
        }
        Some(results)
    }
}
