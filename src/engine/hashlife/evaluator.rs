//! The HashLife recursion: computing the full result of a node.
//!
//! The textbook recursion would spend nearly all its time waiting for memory, one cache miss after
//! another. But nodes of one level never depend on each other. So they are evaluated in *batches*,
//! and each stage is done for the whole batch before the next begins, which lets the misses overlap.
//!
//! The nodes being worked on lie on a per-thread *stack* of ids, and methods pass each other ranges
//! of it. Evaluation can stop at any batch, for lack of time or memory. Every result found so far is
//! cached, so starting again from the top costs only the way down.
//!
//! While some thread is idle, a busy thread gives away half of the nodes that it has to evaluate.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::kernel::{LeafKernel, Scratch};
use super::leaf_job::{BASE_GENERATIONS, BASE_LEVEL, LeafJob};
use super::work_queue::{WorkItem, WorkQueue};
use crate::life::Rect;
use crate::life::tree::{
    AllocCursor, Children, Leaf, NodeId, NodeStore, StoredLeaf, Writer, four_groups,
};

/// Small enough that everything prefetched for a batch stays in the nearest caches.
const BATCH_LEN: usize = 128;
/// A node below this level is finished before another thread could pick it up.
const MIN_SHARED_LEVEL: u32 = BASE_LEVEL + 3;
const NODES_PER_CLOCK_CHECK: usize = 1024;

/// What the threads share while they evaluate.
pub(super) struct SharedState<'a> {
    pub kernel: &'a LeafKernel,
    pub queue: WorkQueue,
    pub deadline: Instant,
    /// Set when any thread finishes or stops, so that the others stop too.
    pub should_stop: AtomicBool,
}

/// What a thread keeps from one evaluation to the next.
#[derive(Default)]
pub(super) struct ThreadState {
    cursor: AllocCursor,
    pub scratch: Scratch,
    /// The next batch of inner nodes to be looked up in the store.
    new_nodes: Vec<Children>,
    /// The next batch of leaves: all their lowest bit planes, then all their second ones, and so on.
    new_leaves: Vec<StoredLeaf>,
    /// The nodes being worked on. When evaluation stops they stay here, and garbage collection
    /// treats them as roots, because the retry will need their results.
    pub stack: Vec<NodeId>,
    /// Cells times generations, for the leaves that the kernel has produced.
    pub updates: u64,
    /// How many items this thread has taken from the work queue.
    pub items_taken: u64,
}

/// One thread's evaluation. `SHARED` says whether other threads take part.
///
/// Every method returns `None` when time or memory has run out. Every `Range` is a part of the stack.
pub(super) struct Evaluator<'a, const SHARED: bool> {
    writer: Writer<'a, SHARED>,
    shared: &'a SharedState<'a>,
    pub thread: &'a mut ThreadState,
    nodes_since_clock_check: usize,
}

impl<'a, const SHARED: bool> Evaluator<'a, SHARED> {
    pub fn new(
        writer: Writer<'a, SHARED>,
        shared: &'a SharedState<'a>,
        thread: &'a mut ThreadState,
    ) -> Self {
        thread.stack.clear();
        Self { writer, shared, thread, nodes_since_clock_check: 0 }
    }

    #[inline(always)]
    pub fn store(&self) -> &'a NodeStore {
        self.writer.store()
    }

    /// Computes and caches the result of each node in `stack[nodes]` that has none yet.
    pub fn evaluate(&mut self, nodes: Range<usize>, level: u32) -> Option<()> {
        let (store, first) = (self.store(), self.thread.stack.len());
        // Push the nodes without a result. One that has a result is overwritten by the next, which
        // saves an unpredictable branch.
        self.thread.stack.resize(first + nodes.len(), NodeId::EMPTY);
        let mut end = first;
        for index in nodes {
            let node = self.thread.stack[index];
            self.thread.stack[end] = node;
            end += usize::from(!store.result(node).is_known());
        }
        self.thread.stack.truncate(end);

        if SHARED
            && level >= MIN_SHARED_LEVEL
            && end - first > 1
            && self.shared.queue.has_idle_thread()
        {
            let half = first.midpoint(end);
            self.share(first..half, half..end, level)?;
        }
        // The first pass skips nodes that are already claimed: duplicates, and those of other threads.
        // The second pass computes whatever is still missing. It never waits for a claim, because
        // an interrupted evaluation leaves its claims behind.
        for must_claim in [true, false] {
            for index in first..end {
                let node = self.thread.stack[index];
                if !store.result(node).is_known() && (!must_claim || self.writer.claim(node)) {
                    self.thread.stack.push(node);
                }
                let batch = end..self.thread.stack.len();
                if batch.len() == BATCH_LEN || !batch.is_empty() && index + 1 == end {
                    self.evaluate_batch(batch, level)?;
                    self.thread.stack.truncate(end);
                }
            }
        }
        self.thread.stack.truncate(first);
        Some(())
    }

    fn evaluate_batch(&mut self, batch: Range<usize>, level: u32) -> Option<()> {
        self.check_clock(batch.len())?;
        let results = match level {
            BASE_LEVEL => self.run_kernel(batch.clone(), BASE_GENERATIONS, None)?,
            _ => self.recurse(batch.clone(), level)?,
        };
        for (node, result) in batch.zip(results) {
            self.store().set_result(self.thread.stack[node], self.thread.stack[result]);
        }
        Some(())
    }

    /// Pushes the result of each node in a batch, by the two rounds of Gosper's recursion.
    fn recurse(&mut self, batch: Range<usize>, level: u32) -> Option<Range<usize>> {
        let (store, count) = (self.store(), batch.len());

        // Evaluate the nine subnodes of each node. The four at the corners are its children, so
        // only the five between them have to be looked up.
        let first = self.thread.stack.len();
        for index in batch {
            let children = store.children(self.thread.stack[index]);
            children.into_iter().for_each(|child| store.prefetch_node(child));
            self.thread.stack.extend(children);
        }
        self.thread.new_nodes.clear();
        for &children in self.thread.stack[first..].as_chunks().0 {
            let [_, north, _, west, centre, east, _, south, _] = store.nine_subnodes(children);
            self.thread.new_nodes.extend([north, west, centre, east, south]);
        }
        let end = self.push_new_nodes()?.end;
        self.evaluate(first..end, level - 1)?;

        // Group the nine results into four nodes, and evaluate those.
        self.thread.new_nodes.clear();
        let (corners, between) = self.thread.stack[first..].split_at(4 * count);
        for (&[nw, ne, sw, se], &[north, west, centre, east, south]) in
            corners.as_chunks().0.iter().zip(between.as_chunks().0)
        {
            let nine = [nw, north, ne, west, centre, east, sw, south, se];
            self.thread.new_nodes.extend(four_groups(results(store, &nine)));
        }
        let halfway = self.push_new_nodes()?;
        self.evaluate(halfway.clone(), level - 1)?;

        // The four results are the children of the node's result.
        self.thread.new_nodes.clear();
        for four in self.thread.stack[halfway].as_chunks::<4>().0 {
            self.thread.new_nodes.push(results(store, four));
        }
        self.push_new_nodes()
    }

    /// Pushes the central leaf of each node of [`BASE_LEVEL`] in `stack[nodes]`, `generations` later.
    /// If there are `bounds`, cells live only inside them.
    pub fn run_kernel(
        &mut self,
        nodes: Range<usize>,
        generations: u32,
        bounds: Option<Rect>,
    ) -> Option<Range<usize>> {
        let (store, kernel, count) = (self.store(), self.shared.kernel, nodes.len());
        let ThreadState { stack, new_leaves, scratch, updates, .. } = self.thread;
        for &node in &stack[nodes.clone()] {
            store.children(node).into_iter().for_each(|leaf| store.prefetch_leaf(leaf));
        }
        new_leaves.resize(kernel.bitplanes * count, StoredLeaf::default());
        for (index, &node) in stack[nodes].iter().enumerate() {
            let job = LeafJob { store, leaves: store.children(node), generations, bounds };
            kernel.advance(&job, scratch, &mut new_leaves[index..], count);
            *updates += u64::from(generations) * (Leaf::SIDE * Leaf::SIDE) as u64;
        }
        self.push_new_leaves(count)
    }

    /// Queues `stack[given]` for an idle thread and evaluates `stack[kept]`. Then it helps with
    /// queued work until the nodes that it gave away are done.
    fn share(&mut self, kept: Range<usize>, given: Range<usize>, level: u32) -> Option<()> {
        let (store, given) = (self.store(), self.thread.stack[given].to_vec());
        self.shared.queue.push(WorkItem { nodes: given.clone(), level });
        self.evaluate(kept, level)?;
        self.work_until(level, || given.iter().all(|&node| store.result(node).is_known()))
    }

    /// Evaluates queued items until `is_done`. It takes none above `max_level`, which could keep it
    /// busy far longer than what it is waiting for.
    pub fn work_until(&mut self, max_level: u32, is_done: impl Fn() -> bool) -> Option<()> {
        let SharedState { queue, should_stop, .. } = self.shared;
        let stop_waiting = || is_done() || should_stop.load(Ordering::Relaxed);
        while let Some(item) = queue.wait_for_item(max_level, stop_waiting) {
            self.thread.items_taken += 1;
            let nodes = self.push(item.nodes);
            self.evaluate(nodes.clone(), item.level)?;
            self.thread.stack.truncate(nodes.start);
        }
        is_done().then_some(())
    }

    /// Counts `nodes` more as evaluated, and now and then checks whether it is time to stop.
    pub fn check_clock(&mut self, nodes: usize) -> Option<()> {
        self.nodes_since_clock_check += nodes;
        if self.nodes_since_clock_check >= NODES_PER_CLOCK_CHECK {
            self.nodes_since_clock_check = 0;
            let SharedState { should_stop, deadline, .. } = self.shared;
            if should_stop.load(Ordering::Relaxed) || Instant::now() >= *deadline {
                return None;
            }
        }
        Some(())
    }

    pub fn push(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Range<usize> {
        let first = self.thread.stack.len();
        self.thread.stack.extend(nodes);
        first..self.thread.stack.len()
    }

    /// Finds or adds the inner nodes with these children. Pushes their ids, and returns them too.
    pub fn join<const N: usize>(&mut self, nodes: [Children; N]) -> Option<[NodeId; N]> {
        self.thread.new_nodes.clear();
        self.thread.new_nodes.extend(nodes);
        let ids = self.push_new_nodes()?;
        self.thread.stack[ids].try_into().ok()
    }

    pub fn join_one(&mut self, children: Children) -> Option<NodeId> {
        self.join([children]).map(|[node]| node)
    }

    /// Finds or adds `N` leaves, whose bit planes `make(leaf, plane)` makes. Pushes their ids, and
    /// returns them too.
    pub fn add_leaves<const N: usize>(
        &mut self,
        make: impl Fn(usize, usize) -> Leaf,
    ) -> Option<[NodeId; N]> {
        self.thread.new_leaves.clear();
        for plane in 0..self.shared.kernel.bitplanes {
            let leaf = |index| StoredLeaf { lowest: make(index, plane), higher: NodeId::EMPTY };
            self.thread.new_leaves.extend((0..N).map(leaf));
        }
        let ids = self.push_new_leaves(N)?;
        self.thread.stack[ids].try_into().ok()
    }

    /// Looks up `new_nodes` in the store, and pushes their ids.
    fn push_new_nodes(&mut self) -> Option<Range<usize>> {
        let ThreadState { new_nodes, cursor, stack, .. } = self.thread;
        let first = stack.len();
        self.writer.add_nodes(new_nodes, cursor, stack)?;
        Some(first..stack.len())
    }

    /// Looks up the `count` leaves of `new_leaves` in the store, and pushes their ids.
    fn push_new_leaves(&mut self, count: usize) -> Option<Range<usize>> {
        let ThreadState { new_leaves, cursor, stack, .. } = self.thread;
        let first = stack.len();
        // Each bit plane links to the one above it, so they are added from the highest down.
        for plane in new_leaves.rchunks_mut(count) {
            for (index, leaf) in plane.iter_mut().enumerate() {
                leaf.higher = stack.get(first + index).copied().unwrap_or(NodeId::EMPTY);
            }
            stack.truncate(first);
            self.writer.add_leaves(plane, cursor, stack)?;
        }
        Some(first..stack.len())
    }
}

/// The cached results of `nodes`. This is a loop because `array::map` is not always inlined.
#[inline(always)]
fn results<const N: usize>(store: &NodeStore, nodes: &[NodeId; N]) -> [NodeId; N] {
    let mut results = *nodes;
    for node in &mut results {
        *node = store.result(*node);
    }
    results
}
