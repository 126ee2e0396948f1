//! The `hashlife` engine: Bill Gosper's HashLife, on the quadtree of `life/tree/`.
//!
//! # The method
//!
//! The universe is a quadtree. A *node* of level k is a square of 2^k cells a side, made of four
//! children of level k − 1. A hash table makes sure that equal squares are the same node, so a
//! pattern that repeats in space takes little memory.
//!
//! A change travels at most one cell in a generation. So a node alone determines its central square,
//! of half its side, for the next 2^(k−2) generations. That central square at the end of that time
//! is the node's *result*. It is computed once and cached beside the node, so whatever happens
//! again, anywhere and at any time, costs one lookup.
//!
//! A result is computed from the results of smaller nodes, in two rounds:
//!
//! ```text
//!   a a b b
//!   a a b b        r r r        s s
//!   c c d d   ->   r r r   ->   s s
//!   c c d d        r r r
//! ```
//!
//! 1. The node's 4×4 grandchildren form nine overlapping nodes of level k − 1. Their results (`r`)
//!    are the middle of the node after half the time.
//! 2. Those nine form four overlapping nodes of level k − 1. Their results (`s`) cover the other half
//!    of the time, and are the four children of the node's result.
//!
//! Each level doubles the time, so a regular pattern reaches generation 2^100 in about a hundred
//! levels. A chaotic pattern never meets a node twice, and is faster on a dense engine.
//!
//! New nodes eventually fill the memory. *Garbage collection* then frees those that the current
//! generation and the step in progress do not lead to. Results are only a cache, so losing one
//! costs time and never changes an answer.
//!
//! # What is special here
//!
//! - **Large leaves.** The recursion ends at 64×64 cells, which `kernel` advances by 16 generations
//!   in vector registers. Rule tables are mostly run on a tree with smaller leaves, in `tables`.
//! - **Batches.** HashLife mostly waits for memory, so the recursion in `full_step` works on many
//!   nodes of one level at once, and prefetches for all of them. `evaluator` makes the batches and
//!   caches the results, for this recursion and for each of those below.
//! - **Threads** share the one hash table, and steal batches from each other through `work_queue`.
//! - **Steps can be interrupted** after any batch, and lose nothing, because the results so far stay
//!   cached. That is how a long step answers Ctrl-C, grows the table and collects garbage.
//! - **Any step size and any grid.** `partial_step` computes results for fewer generations and
//!   between walls, and caches them beside the full ones. `step_input` unrolls a torus.
//! - **Glider streams** that pass each other get a shortcut, in `streamlife`.
//!
//! # A step
//!
//! [`HashLife`] owns the nodes and the current generation (`state`), and implements `Engine`
//! (`interface`). To advance, `stepping` does this:
//!
//! 1. It chooses a power of two of generations. Steps double for as long as they stay quick.
//! 2. A `StepInput` puts the cells in a node whose centre will hold all of them afterwards.
//! 3. `partial_step` descends from that node, as far as the nodes whose full results it needs. When
//!    time or memory runs out, the next call starts again from the top.
//! 4. The result is trimmed, and becomes the current generation.

mod adders;
mod cycle;
mod evaluator;
mod full_step;
mod interface;
mod kernel;
mod leaf_job;
mod partial_step;
mod stack;
mod state;
mod step_input;
mod stepping;
mod streamlife;
mod subnodes;
mod tables;
mod walls;
mod work_queue;

pub(crate) use state::HashLife;
pub(super) use streamlife::StreamLifeMode;

use crate::life::{Rule, Universe};

/// Whether HashLife supports this rule in this universe.
pub(super) fn can_run(rule: Rule, universe: Universe) -> bool {
    rule.range() == 1
        && !rule.is_random()
        && !universe.is_twisted()
        && universe.channel.is_none()
        && (rule.as_table().is_some() || super::circuit::has_netlist(rule))
}
