//! Gosper's recursion: the centre of a node of level k, after its full 2^(k−2) generations.
//!
//! The result is cached on the node itself. Only empty space needs more, under a rule with B0: it has
//! one id at every level, but a different result at each. A memo node for each level stands in for it.

use super::evaluator::{Evaluator, Recursion};
use super::leaf_job::{BASE_GENERATIONS, BASE_LEVEL};
use super::stack::List;
use crate::life::tree::NodeId;

static FULL_STEP: Recursion = Recursion { compute, layer: 0 };
static EMPTY_SPACE: Recursion = Recursion { compute: compute_empty_space, layer: 0 };

/// Pushes the full result of each of `nodes`. Returns `None` when time or memory has run out.
#[inline(always)]
pub(super) fn advance(evaluator: &mut Evaluator<'_>, mut nodes: List, level: u32) -> Option<List> {
    if evaluator.shared.is_b0 {
        nodes = replace_empty_space(evaluator, nodes, level)?;
    }
    evaluator.evaluate(&FULL_STEP, nodes, level)
}

fn compute(evaluator: &mut Evaluator<'_>, nodes: List, level: u32) -> Option<List> {
    if level == BASE_LEVEL {
        return evaluator.run_kernel(nodes, BASE_GENERATIONS, |_, _| None);
    }
    let subnodes = evaluator.nine_subnodes(nodes)?;
    let halfway = advance(evaluator, subnodes, level - 1)?;
    let groups = evaluator.four_groups(halfway)?;
    let children = advance(evaluator, groups, level - 1)?;
    evaluator.join(children)
}

/// Pushes `nodes` with each empty one replaced by the memo node that holds its result.
#[inline(never)]
fn replace_empty_space(evaluator: &mut Evaluator<'_>, nodes: List, level: u32) -> Option<List> {
    if !evaluator.thread.stack[nodes].contains(&NodeId::EMPTY) {
        return Some(nodes);
    }
    let key = [NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY, NodeId::tag(level)];
    let memo = evaluator.join_groups(1, |_, _| [key])?;
    evaluator.evaluate(&EMPTY_SPACE, memo, level)?;
    let stack = &mut evaluator.thread.stack;
    let memo = stack[memo][0];
    Some(stack.push_mapped(nodes, |node| [if node == NodeId::EMPTY { memo } else { node }]))
}

fn compute_empty_space(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let empty = evaluator.thread.stack.push_mapped(memos, |_| [NodeId::EMPTY]);
    compute(evaluator, empty, level)
}
