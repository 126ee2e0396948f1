//! The HashLife recursion on pairs of nodes, with StreamLife's shortcut for pairs that only glide.
//!
//! Everything here is cached in the ordinary node store, on *memo nodes* whose children include tags:
//!
//! | Memo node | Its result |
//! |---|---|
//! | `[rest, northbound, step size, pair tag]` | The pair after the step |
//! | `[node, empty, motion tag, motion tag]` | The node's motion, as four tags |
//!
//! A pair as a result is the node `[rest, northbound, pair tag, pair tag]`, or just `rest` in the
//! common case that nothing is northbound.

use super::motion::{Diagonal, Lanes, Motion};
use super::pair::StreamPair;
use crate::engine::hashlife::leaf_job::BASE_LEVEL;
use crate::engine::hashlife::partial_step::PartialStep;
use crate::life::tree::{Children, Leaf, NodeId, NodeStore, four_groups};

/// Each diagonal has its own pair tag and motion tag. They are far above the tags of walls.
const FIRST_PAIR_TAG: u32 = 1 << 28;
const FIRST_MOTION_TAG: u32 = FIRST_PAIR_TAG + 2;

/// How a step separates the streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct StreamSplit {
    pub northbound: Lanes,
    /// Up to this level, which is at least 8, a pair is merged, advanced and split again.
    pub merged_level: u32,
}

/// Advances pairs by one step. Every method returns `None` when time or memory has run out.
pub(in crate::engine::hashlife) struct PairEvaluator<'a> {
    store: &'a NodeStore,
    /// Plain HashLife, for the same step.
    plain: PartialStep<'a, false>,
    diagonal: Diagonal,
    merged_level: u32,
    /// The cells of the northbound lanes in a 2×2 block of leaves.
    northbound_mask: [Leaf; 4],
}

impl<'a> PairEvaluator<'a> {
    pub fn new(plain: PartialStep<'a, false>, split: StreamSplit) -> Self {
        Self {
            store: plain.evaluator.store(),
            plain,
            diagonal: split.northbound.diagonal,
            merged_level: split.merged_level,
            northbound_mask: split.northbound.mask(),
        }
    }

    /// The centre of a pair after the step, or after 2^(level−2) generations if that is fewer.
    pub fn advance(&mut self, pair: StreamPair<NodeId>, level: u32) -> Option<StreamPair<NodeId>> {
        self.advance_each([pair], level).map(|[result]| result)
    }

    /// Advances several pairs, whose memo nodes are looked up as one batch.
    fn advance_each<const N: usize>(
        &mut self,
        pairs: [StreamPair<NodeId>; N],
        level: u32,
    ) -> Option<[StreamPair<NodeId>; N]> {
        let store = self.store;
        let step_size = NodeId::tag(self.plain.exponent.min(level - 2));
        let pair_tag = NodeId::tag(FIRST_PAIR_TAG + self.diagonal as u32);
        // An empty pair has the empty node as its memo, and that node's result is always empty.
        let memos = self.plain.evaluator.join(pairs.map(|pair| match pair {
            StreamPair::EMPTY => [NodeId::EMPTY; 4],
            _ => [pair.rest, pair.northbound, step_size, pair_tag],
        }))?;
        for (pair, memo) in pairs.into_iter().zip(memos) {
            if !store.result(memo).is_known() {
                let stack_len = self.plain.evaluator.thread.stack.len();
                let StreamPair { rest, northbound } = self.compute(pair, level)?;
                let result = match northbound {
                    NodeId::EMPTY => rest,
                    _ => self.plain.evaluator.join_one([rest, northbound, pair_tag, pair_tag])?,
                };
                store.set_result(memo, result);
                self.plain.evaluator.thread.stack.truncate(stack_len);
            }
        }
        Some(memos.map(|memo| {
            let result = store.result(memo);
            match store.children(result) {
                [rest, northbound, _, last] if last == pair_tag => StreamPair { rest, northbound },
                _ => StreamPair::unsplit(result),
            }
        }))
    }

    /// Advances a pair whose result is not cached.
    fn compute(&mut self, pair: StreamPair<NodeId>, level: u32) -> Option<StreamPair<NodeId>> {
        self.plain.evaluator.check_clock(1)?;
        if level <= self.merged_level {
            let merged = self.merge(pair, level)?;
            let result = self.plain.advance(merged, level, None)?;
            return self.split(result, level - 1);
        }
        let nine = if self.plain.is_full_step(level) {
            let rest = self.motion([pair.rest], level)?;
            if rest.glides() {
                let northbound = self.motion([pair.northbound], level)?;
                if rest.never_meets(northbound) {
                    return Some(StreamPair {
                        rest: self.glide(pair.rest, rest)?,
                        northbound: self.glide(pair.northbound, northbound)?,
                    });
                }
            }
            let subnodes = pair.try_map(|node| self.plain.nine_subnodes(node))?;
            StreamPair::unzip(self.advance_each(subnodes.zip(), level - 1)?)
        } else {
            pair.try_map(|node| self.plain.nine_centres(node, level))?
        };
        let four = nine.try_map(|nine| self.plain.evaluator.join(four_groups(nine)))?;
        let children = StreamPair::unzip(self.advance_each(four.zip(), level - 1)?);
        children.try_map(|children| self.plain.evaluator.join_one(children))
    }

    /// The full result of a node that only glides.
    ///
    /// At a quarter of the speed of light, its cells move by a sixteenth of its side. So seen as 16×16
    /// blocks, the result is the central 8×8, taken from one block further back along the diagonal.
    fn glide(&mut self, node: NodeId, motion: Motion) -> Option<NodeId> {
        if node == NodeId::EMPTY {
            return Some(node);
        }
        let block_at = |x: usize, y: usize| {
            let mut block = node;
            for bit in (0..4).rev() {
                block = self.store.children(block)[2 * (y >> bit & 1) + (x >> bit & 1)];
            }
            block
        };
        let top = if motion.goes_north { 5 } else { 3 };
        let left = if self.diagonal == Diagonal::Falling { top } else { 8 - top };
        let blocks: [NodeId; 64] =
            std::array::from_fn(|index| block_at(left + index % 8, top + index / 8));
        let grandchildren = self.plain.evaluator.join::<16>(group_2x2(&blocks))?;
        let children = self.plain.evaluator.join::<4>(group_2x2(&grandchildren))?;
        self.plain.evaluator.join_one(children)
    }

    /// The union of a pair, as one node.
    fn merge(&mut self, pair: StreamPair<NodeId>, level: u32) -> Option<NodeId> {
        if pair.northbound == NodeId::EMPTY {
            return Some(pair.rest);
        } else if pair.rest == NodeId::EMPTY {
            return Some(pair.northbound);
        }
        let (store, mut children) = (self.store, [NodeId::EMPTY; 4]);
        let child_pairs = pair.map(|node| store.children(node)).zip();
        if level == BASE_LEVEL {
            children = self.plain.evaluator.add_leaves(|index, _| {
                let leaves = child_pairs[index].map(|leaf| &store.leaf(leaf).lowest);
                leaves.rest.union(leaves.northbound)
            })?;
        } else {
            for (child, child_pair) in children.iter_mut().zip(child_pairs) {
                *child = self.merge(child_pair, level - 1)?;
            }
        }
        self.plain.evaluator.join_one(children)
    }

    /// Splits a node by lanes. The lane of its corner must be a multiple of 64.
    fn split(&mut self, node: NodeId, level: u32) -> Option<StreamPair<NodeId>> {
        if node == NodeId::EMPTY {
            return Some(StreamPair::EMPTY);
        }
        let (store, children) = (self.store, self.store.children(node));
        let StreamPair { rest, northbound } = if level == BASE_LEVEL {
            // The first four new leaves are the northbound cells, and the last four are the rest.
            let [a, b, c, d, e, f, g, h] = self.plain.evaluator.add_leaves(|index, _| {
                let invert = if index < 4 { 0 } else { u32::MAX };
                let (cells, mask) = (children[index % 4], &self.northbound_mask[index % 4]);
                store.leaf(cells).lowest.combined(mask, |cells, mask| cells & (mask ^ invert))
            })?;
            StreamPair { northbound: [a, b, c, d], rest: [e, f, g, h] }
        } else {
            let mut pairs = [StreamPair::EMPTY; 4];
            for (pair, child) in pairs.iter_mut().zip(children) {
                *pair = self.split(child, level - 1)?;
            }
            StreamPair::unzip(pairs)
        };
        if northbound == [NodeId::EMPTY; 4] {
            return Some(StreamPair::unsplit(node));
        }
        let [rest, northbound] = self.plain.evaluator.join([rest, northbound])?;
        Some(StreamPair { rest, northbound })
    }

    /// The motion of one node, or the combined motion of the nine subnodes of one. It stops at the
    /// first node that shows that they do not all glide the same way.
    fn motion<const N: usize>(&mut self, nodes: [NodeId; N], level: u32) -> Option<Motion> {
        let (store, motion_tag) =
            (self.store, NodeId::tag(FIRST_MOTION_TAG + self.diagonal as u32));
        let memos = self.plain.evaluator.join(nodes.map(|node| match node {
            NodeId::EMPTY => [NodeId::EMPTY; 4],
            _ => [node, NodeId::EMPTY, motion_tag, motion_tag],
        }))?;
        let mut combined = Motion::EMPTY;
        for index in (0..N).filter(|&index| nodes[index] != NodeId::EMPTY) {
            if !store.result(memos[index]).is_known() {
                self.cache_motion(memos[index], nodes[index], level)?;
            }
            let motion = Motion::from_tags(store.children(store.result(memos[index])));
            // Neighbouring base nodes are 32 lanes apart. Larger ones are a multiple of 64 apart.
            let lane_offset = if level == BASE_LEVEL { 32 * index as u32 } else { 0 };
            combined = combined.union(motion, lane_offset);
            if !combined.glides() {
                break;
            }
        }
        Some(combined)
    }

    /// Computes the motion of `node`, and stores it as the result of `memo`.
    fn cache_motion(&mut self, memo: NodeId, node: NodeId, level: u32) -> Option<()> {
        let stack_len = self.plain.evaluator.thread.stack.len();
        self.plain.evaluator.check_clock(1)?;
        let motion = if level == BASE_LEVEL {
            Motion::of_leaves(self.store, self.store.children(node), self.diagonal)
        } else {
            let subnodes = self.plain.nine_subnodes(node)?;
            self.motion(subnodes, level - 1)?
        };
        self.store.set_result(memo, self.plain.evaluator.join_one(motion.to_tags())?);
        self.plain.evaluator.thread.stack.truncate(stack_len);
        Some(())
    }
}

/// Groups a square of nodes, in reading order, into the children of `N` larger nodes.
fn group_2x2<const N: usize>(nodes: &[NodeId]) -> [Children; N] {
    let groups_per_row = N.isqrt();
    let row_len = 2 * groups_per_row;
    std::array::from_fn(|index| {
        let first = index / groups_per_row * 2 * row_len + index % groups_per_row * 2;
        [0, 1, row_len, row_len + 1].map(|offset| nodes[first + offset])
    })
}
