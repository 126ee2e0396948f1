//! Caches the motion of nodes, and advances the nodes that only glide by moving them.
//!
//! Every function returns `None` when time or memory has run out.

use super::memo::{Memo, nodes_in, split_of};
use super::motion::{Diagonal, Motion};
use crate::engine::hashlife::evaluator::{Evaluator, Recursion};
use crate::engine::hashlife::leaf_job::BASE_LEVEL;
use crate::engine::hashlife::stack::List;
use crate::life::tree::{InnerNodes, NodeId};

static MOTION: Recursion = Recursion { compute: compute_motion, layer: 0 };
/// What it computes is a node's true full result, so it needs no memo node.
static GLIDE: Recursion = Recursion { compute: compute_glide, layer: 1 };

/// Pushes the motion of each node, as an id for [`motion_in`].
pub(super) fn motions(evaluator: &mut Evaluator<'_>, nodes: List, level: u32) -> Option<List> {
    let memos = Memo::Motion.of_nodes(evaluator, nodes)?;
    evaluator.evaluate(&MOTION, memos, level)
}

pub(super) fn motion_in(inner: InnerNodes<'_>, id: NodeId) -> Motion {
    Motion::from_tags(inner.children(id))
}

/// Pushes `nodes`, but with empty space in place of each node whose `N` motions do not glide together.
pub(super) fn keep_if_gliding<const N: usize>(
    evaluator: &mut Evaluator<'_>,
    nodes: List,
    motions: List,
) -> List {
    let inner = evaluator.inner_nodes();
    evaluator.thread.stack.push_groups(nodes.len(), |lists, index| {
        let glides = combined(inner, &lists.group::<N>(motions, index), 0).glides();
        [if glides { lists.id(nodes, index) } else { NodeId::EMPTY }]
    })
}

/// The motion of several nodes together. Each is `lane_step` lanes from the one before it.
fn combined(inner: InnerNodes<'_>, motions: &[NodeId], lane_step: u32) -> Motion {
    let mut all = Motion::EMPTY;
    for (index, &id) in (0..).zip(motions) {
        all = all.union(motion_in(inner, id), index * lane_step);
    }
    all
}

/// A node glides if its nine subnodes all glide the same way.
fn compute_motion(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let nodes = nodes_in(evaluator, memos);
    if level == BASE_LEVEL {
        let (store, diagonal) = (evaluator.store(), split_of(evaluator).northbound.diagonal);
        return evaluator.join_groups(nodes.len(), |lists, index| {
            [Motion::of_leaves(store, store.children(lists.id(nodes, index)), diagonal).to_tags()]
        });
    }
    // The children are asked first, which saves making the other five subnodes of most busy nodes.
    let children = evaluator.children(nodes);
    let of_children = motions(evaluator, children, level - 1)?;
    let candidates = keep_if_gliding::<4>(evaluator, nodes, of_children);
    let subnodes = evaluator.nine_subnodes(candidates)?;
    let of_subnodes = motions(evaluator, subnodes, level - 1)?;

    // Neighbouring base nodes are 32 lanes apart. Larger ones are a multiple of 64 apart.
    let (inner, lane_step) =
        (evaluator.inner_nodes(), if level - 1 == BASE_LEVEL { 32 } else { 0 });
    evaluator.join_groups(nodes.len(), |lists, index| {
        let children = combined(inner, &lists.group::<4>(of_children, index), 0);
        let subnodes = combined(inner, &lists.group::<9>(of_subnodes, index), lane_step);
        [children.union(subnodes, 0).to_tags()]
    })
}

/// Pushes the full result of each of `nodes`, which must glide and have a level above 8.
pub(super) fn glide(evaluator: &mut Evaluator<'_>, nodes: List, level: u32) -> Option<List> {
    evaluator.evaluate(&GLIDE, nodes, level)
}

/// At a quarter of the speed of light, a node's cells move by a sixteenth of its side. So seen as
/// 16×16 blocks, the result is the central 8×8, taken from one block further back along the diagonal.
fn compute_glide(evaluator: &mut Evaluator<'_>, nodes: List, level: u32) -> Option<List> {
    let motions = motions(evaluator, nodes, level)?;
    let (inner, diagonal) = (evaluator.inner_nodes(), split_of(evaluator).northbound.diagonal);
    let blocks = evaluator.thread.stack.push_groups(nodes.len(), |lists, index| {
        let top = if motion_in(inner, lists.id(motions, index)).goes_north { 5 } else { 3 };
        let left = if diagonal == Diagonal::Falling { top } else { 8 - top };
        // The blocks are listed in the order of the tree: two bits of `place` choose each quadrant.
        std::array::from_fn::<_, 64, _>(|place| {
            let even_bits = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
            let (x, y) = (left + even_bits(place), top + even_bits(place >> 1));
            let mut block = lists.id(nodes, index);
            for bit in (0..4).rev() {
                block = inner.children(block)[2 * (y >> bit & 1) + (x >> bit & 1)];
            }
            block
        })
    });
    let grandchildren = evaluator.join(blocks)?;
    let children = evaluator.join(grandchildren)?;
    evaluator.join(children)
}
