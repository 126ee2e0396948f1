//! Results other than the one full result that is stored beside each node.
//!
//! There are two cases:
//!
//! - The step is shorter than the 2^(k−2) generations of a node of level k. The first round of the
//!   recursion then takes the plain centres of the nine subnodes, without advancing them.
//! - A wall of a bounded grid crosses the node, so the result depends on where the wall is.
//!
//! Such a result is cached on a *memo node*, whose four children are the real node and tags for the
//! step size, the level and the walls. So changing the step size throws no results away.

use super::evaluator::{Evaluator, Recursion};
use super::full_step;
use super::leaf_job::BASE_LEVEL;
use super::stack::List;
use super::walls::{NO_WALLS, OUTSIDE, Walls};
use crate::life::tree::NodeId;

static PARTIAL_STEP: Recursion = Recursion { compute, layer: 0 };

impl Evaluator<'_> {
    /// The step advances a node of this level by 2 to this power generations.
    pub fn exponent_at(&self, level: u32) -> u32 {
        self.shared.exponent.min(level - 2)
    }

    /// Whether the step is at least as long as the full result of a node of this level.
    pub fn is_full_step(&self, level: u32) -> bool {
        self.exponent_at(level) == level - 2
    }
}

/// Pushes the centre of each of `nodes` after the step, or after 2^(level−2) generations if that is
/// fewer. `walls` has the tag of each node's walls. Returns `None` when time or memory has run out.
#[inline(always)]
pub(super) fn advance(
    evaluator: &mut Evaluator<'_>,
    nodes: List,
    walls: List,
    level: u32,
) -> Option<List> {
    let memos = push_memos(evaluator, nodes, walls, level)?;
    let results = evaluator.evaluate(&PARTIAL_STEP, memos, level)?;
    if evaluator.is_full_step(level) {
        return add_full_results(evaluator, nodes, walls, results, level);
    }
    Some(results)
}

/// Pushes the memo of each node. A node that needs none gets empty space, whose result is empty.
#[inline(never)]
fn push_memos(evaluator: &mut Evaluator<'_>, nodes: List, walls: List, level: u32) -> Option<List> {
    let (is_full_step, is_b0) = (evaluator.is_full_step(level), evaluator.shared.is_b0);
    let step_size = NodeId::tag(evaluator.exponent_at(level));
    evaluator.join_groups(nodes.len(), |lists, index| {
        let (node, walls) = (lists.id(nodes, index), lists.id(walls, index));
        let stays_empty = walls == OUTSIDE || node == NodeId::EMPTY && !is_b0;
        if stays_empty || is_full_step && walls == NO_WALLS {
            return [[NodeId::EMPTY; 4]];
        }
        [[node, step_size, NodeId::tag(level), walls]]
    })
}

/// Pushes `results`, but with the full result of each node that has no walls.
#[inline(never)]
fn add_full_results(
    evaluator: &mut Evaluator<'_>,
    nodes: List,
    walls: List,
    results: List,
    level: u32,
) -> Option<List> {
    // Takes an id from `list` where there are no walls, and from `others` or empty space elsewhere.
    let choose = |evaluator: &mut Evaluator<'_>, list: List, others: Option<List>| {
        evaluator.thread.stack.push_groups(nodes.len(), |lists, index| {
            let chosen = if lists.id(walls, index) == NO_WALLS { Some(list) } else { others };
            [chosen.map_or(NodeId::EMPTY, |chosen| lists.id(chosen, index))]
        })
    };
    let inside = choose(evaluator, nodes, None);
    let full_results = full_step::advance(evaluator, inside, level)?;
    Some(choose(evaluator, full_results, Some(results)))
}

/// The two rounds of Gosper's recursion. Only a full step advances in the first.
fn compute(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let nodes = push_nodes(evaluator, memos);
    if level == BASE_LEVEL {
        let (inner, table) = (evaluator.inner_nodes(), evaluator.shared.walls);
        return evaluator.run_kernel(nodes, 1 << evaluator.exponent_at(level), |lists, index| {
            let [.., walls] = inner.children(lists.id(memos, index));
            table.get(walls).bounds
        });
    }
    let halfway = if evaluator.is_full_step(level) {
        let subnodes = evaluator.nine_subnodes(nodes)?;
        let walls = push_walls(evaluator, memos, |walls| walls.subnodes);
        advance(evaluator, subnodes, walls, level - 1)?
    } else {
        evaluator.nine_centres(nodes, level)?
    };
    let groups = evaluator.four_groups(halfway)?;
    let walls = push_walls(evaluator, memos, |walls| walls.groups);
    let children = advance(evaluator, groups, walls, level - 1)?;
    evaluator.join(children)
}

/// Pushes the real node of each memo.
#[inline(never)]
fn push_nodes(evaluator: &mut Evaluator<'_>, memos: List) -> List {
    let inner = evaluator.inner_nodes();
    evaluator.thread.stack.push_mapped(memos, |memo| [inner.children(memo)[0]])
}

/// Pushes the tags that `parts` takes from the walls of each memo.
#[inline(never)]
fn push_walls<const N: usize>(
    evaluator: &mut Evaluator<'_>,
    memos: List,
    parts: impl Fn(&Walls) -> [NodeId; N],
) -> List {
    let (inner, table) = (evaluator.inner_nodes(), evaluator.shared.walls);
    evaluator.thread.stack.push_mapped(memos, |memo| parts(table.get(inner.children(memo)[3])))
}
