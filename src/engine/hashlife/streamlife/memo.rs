//! The memo nodes on which StreamLife caches its results, in the ordinary node store.
//!
//! | Memo node | Its result |
//! |---|---|
//! | `[rest, northbound, step size, Step]` | The pair after the step |
//! | `[rest, northbound, empty, Merge]` | The union of the pair |
//! | `[node, empty, empty, Split]` | The node as a pair |
//! | `[node, empty, empty, Motion]` | The node's motion, as four tags |
//!
//! A pair as a result is the node `[rest, northbound, empty, Pair]`, or just `rest` in the common case
//! that nothing is northbound.

use super::motion::StreamSplit;
use super::pair::StreamPair;
use crate::engine::hashlife::evaluator::Evaluator;
use crate::engine::hashlife::stack::List;
use crate::life::tree::{Children, NodeId};

/// The tags of memos start far above those of walls.
const FIRST_TAG: u32 = 1 << 28;

/// The key of a node that needs no memo. It is empty space, whose result is always empty.
pub(super) const NO_MEMO: Children = [NodeId::EMPTY; 4];

#[derive(Clone, Copy)]
pub(super) enum Memo {
    Step,
    Merge,
    Split,
    Motion,
    Pair,
}

impl Memo {
    /// The last child of such a memo. Each diagonal has tags of its own.
    pub fn tag(self, evaluator: &Evaluator<'_>) -> NodeId {
        NodeId::tag(FIRST_TAG + 2 * self as u32 + split_of(evaluator).northbound.diagonal as u32)
    }

    /// Pushes the memo of each of `nodes` that is not empty.
    pub fn of_nodes(self, evaluator: &mut Evaluator<'_>, nodes: List) -> Option<List> {
        let tag = self.tag(evaluator);
        evaluator.join_groups(nodes.len(), |lists, index| match lists.id(nodes, index) {
            NodeId::EMPTY => [NO_MEMO],
            node => [[node, NodeId::EMPTY, NodeId::EMPTY, tag]],
        })
    }
}

pub(super) fn split_of(evaluator: &Evaluator<'_>) -> StreamSplit {
    evaluator.shared.split.expect("only a StreamLife step has pairs")
}

/// Pushes the first child of each memo.
pub(super) fn nodes_in(evaluator: &mut Evaluator<'_>, memos: List) -> List {
    let inner = evaluator.inner_nodes();
    evaluator.thread.stack.push_mapped(memos, |memo| [inner.children(memo)[0]])
}

/// Pushes the first two children of each memo.
pub(super) fn pairs_in(evaluator: &mut Evaluator<'_>, memos: List) -> StreamPair<List> {
    let inner = evaluator.inner_nodes();
    StreamPair { rest: 0, northbound: 1 }.map(|child| {
        evaluator.thread.stack.push_mapped(memos, |memo| [inner.children(memo)[child]])
    })
}

/// Pushes one id for each pair, which can be cached as a result.
pub(super) fn pack(evaluator: &mut Evaluator<'_>, pairs: StreamPair<List>) -> Option<List> {
    let (tag, count) = (Memo::Pair.tag(evaluator), pairs.rest.len());
    let packed = evaluator.join_groups(count, |lists, index| {
        match pairs.map(|list| lists.id(list, index)) {
            StreamPair { northbound: NodeId::EMPTY, .. } => [NO_MEMO],
            StreamPair { rest, northbound } => [[rest, northbound, NodeId::EMPTY, tag]],
        }
    })?;
    Some(evaluator.thread.stack.push_groups(count, |lists, index| match lists.id(packed, index) {
        NodeId::EMPTY => [lists.id(pairs.rest, index)],
        pair => [pair],
    }))
}

/// The inverse of [`pack`].
pub(super) fn unpack(evaluator: &mut Evaluator<'_>, packed: List) -> StreamPair<List> {
    let (tag, inner) = (Memo::Pair.tag(evaluator), evaluator.inner_nodes());
    let pair_of = |id| match inner.children(id) {
        [rest, northbound, _, last] if last == tag => StreamPair { rest, northbound },
        _ => StreamPair::unsplit(id),
    };
    let stack = &mut evaluator.thread.stack;
    StreamPair {
        rest: stack.push_mapped(packed, |id| [pair_of(id).rest]),
        northbound: stack.push_mapped(packed, |id| [pair_of(id).northbound]),
    }
}
