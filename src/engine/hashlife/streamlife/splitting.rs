//! Merging pairs into nodes, and splitting nodes into pairs by lanes.
//!
//! Every function returns `None` when time or memory has run out.

use super::memo::{Memo, NO_MEMO, nodes_in, pack, pairs_in, split_of, unpack};
use super::pair::StreamPair;
use crate::engine::hashlife::evaluator::{Evaluator, Recursion};
use crate::engine::hashlife::leaf_job::BASE_LEVEL;
use crate::engine::hashlife::stack::List;
use crate::life::tree::NodeId;

static MERGE: Recursion = Recursion { compute: compute_merge, layer: 0 };
static SPLIT: Recursion = Recursion { compute: compute_split, layer: 0 };

/// Pushes the union of each pair.
pub(super) fn merge(
    evaluator: &mut Evaluator<'_>,
    pairs: StreamPair<List>,
    level: u32,
) -> Option<List> {
    let (tag, count) = (Memo::Merge.tag(evaluator), pairs.rest.len());
    let memos = evaluator.join_groups(count, |lists, index| {
        let StreamPair { rest, northbound } = pairs.map(|list| lists.id(list, index));
        let is_trivial = rest == NodeId::EMPTY || northbound == NodeId::EMPTY;
        [if is_trivial { NO_MEMO } else { [rest, northbound, NodeId::EMPTY, tag] }]
    })?;
    let merged = evaluator.evaluate(&MERGE, memos, level)?;
    Some(evaluator.thread.stack.push_groups(count, |lists, index| {
        match pairs.map(|list| lists.id(list, index)) {
            StreamPair { rest: NodeId::EMPTY, northbound } => [northbound],
            StreamPair { rest, northbound: NodeId::EMPTY } => [rest],
            _ => [lists.id(merged, index)],
        }
    }))
}

fn compute_merge(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let children = pairs_in(evaluator, memos).map(|nodes| evaluator.children(nodes));
    let merged = if level == BASE_LEVEL {
        let store = evaluator.store();
        evaluator.add_leaves(children.rest.len(), |lists, index, _| {
            let leaves = children.map(|list| &store.leaf(lists.id(list, index)).lowest);
            leaves.rest.union(leaves.northbound)
        })?
    } else {
        merge(evaluator, children, level - 1)?
    };
    evaluator.join(merged)
}

/// Pushes each node as a pair. The lane of a node's corner must be a multiple of 64.
pub(super) fn split(
    evaluator: &mut Evaluator<'_>,
    nodes: List,
    level: u32,
) -> Option<StreamPair<List>> {
    let memos = Memo::Split.of_nodes(evaluator, nodes)?;
    let packed = evaluator.evaluate(&SPLIT, memos, level)?;
    Some(unpack(evaluator, packed))
}

fn compute_split(evaluator: &mut Evaluator<'_>, memos: List, level: u32) -> Option<List> {
    let nodes = nodes_in(evaluator, memos);
    let children = evaluator.children(nodes);
    let parts = if level == BASE_LEVEL {
        let (store, masks) = (evaluator.store(), split_of(evaluator).northbound.mask());
        StreamPair { rest: u32::MAX, northbound: 0 }.try_map(|invert| {
            evaluator.add_leaves(children.len(), |lists, index, _| {
                let cells = &store.leaf(lists.id(children, index)).lowest;
                cells.combined(&masks[index % 4], |cells, mask| cells & (mask ^ invert))
            })
        })?
    } else {
        split(evaluator, children, level - 1)?
    };
    let pairs = parts.try_map(|children| evaluator.join(children))?;
    pack(evaluator, pairs)
}
