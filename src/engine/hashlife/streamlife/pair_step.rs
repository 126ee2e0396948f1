//! The HashLife recursion on pairs of nodes, with StreamLife's shortcut for pairs that only glide.
//!
//! Every function returns `None` when time or memory has run out.

use super::gliding::{glide, keep_if_gliding, motion_in, motions};
use super::memo::{Memo, NO_MEMO, pack, pairs_in, split_of, unpack};
use super::pair::StreamPair;
use super::splitting::{merge, split};
use crate::engine::hashlife::evaluator::{Evaluator, Recursion};
use crate::engine::hashlife::partial_step;
use crate::engine::hashlife::stack::List;
use crate::engine::hashlife::walls::NO_WALLS;
use crate::life::tree::NodeId;

static PAIR_STEP: Recursion = Recursion { compute, layer: 2 };

/// Pushes the centre of each pair after the step, or after 2^(level−2) generations if that is fewer.
pub(in crate::engine::hashlife) fn advance(
    evaluator: &mut Evaluator<'_>,
    pairs: StreamPair<List>,
    level: u32,
) -> Option<StreamPair<List>> {
    let (step_size, tag) = (NodeId::tag(evaluator.exponent_at(level)), Memo::Step.tag(evaluator));
    let memos = evaluator.join_groups(pairs.rest.len(), |lists, index| {
        match pairs.map(|list| lists.id(list, index)) {
            StreamPair { rest: NodeId::EMPTY, northbound: NodeId::EMPTY } => [NO_MEMO],
            StreamPair { rest, northbound } => [[rest, northbound, step_size, tag]],
        }
    })?;
    let packed = evaluator.evaluate(&PAIR_STEP, memos, level)?;
    Some(unpack(evaluator, packed))
}

fn compute(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    if level <= split_of(evaluator).merged_level {
        return advance_merged(evaluator, memos, level);
    } else if !evaluator.is_full_step(level) {
        return recurse(evaluator, memos, level);
    }
    let (passing, others) = partition(evaluator, memos, level)?;
    let moved = pairs_in(evaluator, passing).try_map(|nodes| glide(evaluator, nodes, level))?;
    let moved = pack(evaluator, moved)?;
    let computed = recurse(evaluator, others, level)?;
    Some(evaluator.thread.stack.push_groups(memos.len(), |lists, index| {
        match index.checked_sub(moved.len()) {
            None => [lists.id(moved, index)],
            Some(index) => [lists.id(computed, index)],
        }
    }))
}

/// Merges each pair, advances it by plain HashLife, and splits it again.
fn advance_merged(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let pairs = pairs_in(evaluator, memos);
    let merged = merge(evaluator, pairs, level)?;
    let walls = evaluator.thread.stack.push_mapped(merged, |_| [NO_WALLS]);
    let results = partial_step::advance(evaluator, merged, walls, level)?;
    let pairs = split(evaluator, results, level - 1)?;
    pack(evaluator, pairs)
}

/// Reorders `memos` into the pairs whose two nodes pass each other untouched, and the other pairs.
fn partition(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<(List, List)> {
    let pairs = pairs_in(evaluator, memos);
    let rest = motions(evaluator, pairs.rest, level)?;
    let candidates = keep_if_gliding::<1>(evaluator, pairs.northbound, rest);
    let northbound = motions(evaluator, candidates, level)?;

    let (inner, stack, mut passing) = (evaluator.inner_nodes(), &mut evaluator.thread.stack, 0);
    for index in 0..memos.len() {
        let motion = |list: List| motion_in(inner, stack[list][index]);
        if motion(rest).never_meets(motion(northbound)) {
            stack[memos].swap(passing, index);
            passing += 1;
        }
    }
    Some(memos.split_at(passing))
}

/// The two rounds of Gosper's recursion. Only a full step advances in the first.
fn recurse(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let pairs = pairs_in(evaluator, memos);
    let halfway = if evaluator.is_full_step(level) {
        let subnodes = pairs.try_map(|nodes| evaluator.nine_subnodes(nodes))?;
        advance(evaluator, subnodes, level - 1)?
    } else {
        pairs.try_map(|nodes| evaluator.nine_centres(nodes, level))?
    };
    let groups = halfway.try_map(|nines| evaluator.four_groups(nines))?;
    let children = advance(evaluator, groups, level - 1)?;
    let results = children.try_map(|children| evaluator.join(children))?;
    pack(evaluator, results)
}
