//! Runs a cached recursion in batches, on any number of threads.
//!
//! Everything that the engine computes is a [`Recursion`]: a function of a node, which is cached as
//! that node's result, and is computed from such functions of smaller nodes. HashLife's own is in
//! `full_step`. Where a function has more arguments, they are the children of a *memo node*.
//!
//! A textbook recursion would spend nearly all its time waiting for memory, one cache miss after
//! another. But nodes of one level never depend on each other. So they are evaluated in *batches*,
//! and each stage is done for the whole batch before the next begins, which lets the misses overlap.
//!
//! [`Evaluator::evaluate`] takes a list of nodes, and does this:
//!
//! 1. It lists the nodes that have no result yet.
//! 2. It *claims* a batch of them, which drops duplicates and the nodes that another thread is
//!    computing. It offers the rest to the other threads, and part of the batch too if they are idle.
//! 3. The recursion computes the batch's results, and calls `evaluate` to do so. Then comes the next
//!    batch that nobody has stolen.
//! 4. It waits for the nodes that other threads have claimed, and meanwhile steals work from them.
//!
//! So no result is computed twice. Evaluation can stop after any batch, for lack of time or memory.
//! Every result found so far is cached, so starting again from the top costs only the way down.

use super::kernel::{LeafKernel, Scratch};
use super::leaf_job::LeafJob;
use super::stack::{List, Lists, Stack};
use super::streamlife::StreamSplit;
use super::walls::WallTable;
use super::work_queue::{ANY_RANK, WorkQueue};
use crate::life::Rect;
use crate::life::tree::{
    AllocCursor, Children, InnerNodes, Leaf, NodeId, NodeStore, StoredLeaf, Writer,
};
use crate::platform::clock::Instant;

/// Small enough that everything prefetched for a batch stays in the nearest caches.
const BATCH_LEN: usize = 256;
/// Neighbouring nodes overlap, and need many of the same results. Two threads that shared fewer nodes
/// than this each would mostly wait for each other.
const MIN_PART_LEN: usize = 4;
/// A node below this level is finished in a few microseconds, so it takes more to make a part.
const MIN_SLOW_LEVEL: u32 = 10;
const MIN_QUICK_PART_LEN: usize = 12;
const NODES_PER_CLOCK_CHECK: usize = 1024;

/// A function of nodes that is cached as their results.
#[derive(Clone, Copy)]
pub(super) struct Recursion {
    /// Given a batch of nodes and their level, pushes their results. It may reorder the batch.
    pub compute: fn(&mut Evaluator<'_>, List, u32) -> Option<List>,
    /// A recursion may evaluate any other at lower levels, but at its own level only those of a lower
    /// layer. There are [`Self::LAYERS`] of them.
    pub layer: u32,
}

impl Recursion {
    const LAYERS: u32 = 3;

    /// Evaluating at some rank needs only lower ranks.
    fn rank(&self, level: u32) -> u32 {
        level * Self::LAYERS + self.layer
    }
}

/// Nodes that one thread offers to the others.
pub(super) struct WorkItem {
    recursion: &'static Recursion,
    nodes: Vec<NodeId>,
    level: u32,
}

/// What the threads share while they work on a step.
pub(super) struct SharedState<'a> {
    pub kernel: &'a LeafKernel,
    /// The step is 2 to this power generations.
    pub exponent: u32,
    /// Whether cells are born in empty space.
    pub is_b0: bool,
    pub walls: &'a WallTable,
    /// For a StreamLife step: how it separates the streams.
    pub split: Option<StreamSplit>,
    pub queue: WorkQueue<WorkItem>,
    pub deadline: Instant,
}

/// What a thread keeps from one evaluation to the next.
#[derive(Default)]
#[repr(align(128))] // Two threads never write to one cache line.
pub(super) struct ThreadState {
    cursor: AllocCursor,
    pub scratch: Scratch,
    /// The next batch of inner nodes to be looked up in the store.
    new_nodes: Vec<Children>,
    /// The next batch of leaves: all their lowest bit planes, then all their second ones, and so on.
    new_leaves: Vec<StoredLeaf>,
    /// The nodes being worked on. When evaluation stops they stay here, and garbage collection
    /// treats them as roots, because the retry will need their results.
    pub stack: Stack,
    /// Cells times generations, for the leaves that the kernel has produced.
    pub updates: u64,
    /// How many items this thread has stolen from others.
    pub items_taken: u64,
}

/// One thread's evaluation. Every method returns `None` when time or memory has run out.
pub(super) struct Evaluator<'a> {
    writer: Writer<'a>,
    pub shared: &'a SharedState<'a>,
    pub thread: &'a mut ThreadState,
    /// The thread's number in the work queue.
    number: usize,
    nodes_since_clock_check: usize,
}

/// When one thread ends, even by a panic, the others stop too.
impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        self.shared.queue.stop();
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(
        writer: Writer<'a>,
        shared: &'a SharedState<'a>,
        thread: &'a mut ThreadState,
        number: usize,
    ) -> Self {
        thread.stack.clear();
        Self { writer, shared, thread, number, nodes_since_clock_check: 0 }
    }

    #[inline(always)]
    pub fn store(&self) -> &'a NodeStore {
        self.writer.store()
    }

    /// The inner nodes so far, which include all that are on the stack.
    #[inline(always)]
    pub fn inner_nodes(&self) -> InnerNodes<'a> {
        self.store().inner_nodes()
    }

    /// Pushes the result of each of `nodes`, and first computes those that are not cached.
    pub fn evaluate(
        &mut self,
        recursion: &'static Recursion,
        nodes: List,
        level: u32,
    ) -> Option<List> {
        let missing = self.push_missing(nodes);
        if !missing.is_empty() {
            self.work_through(recursion, missing, level)?;
            if self.writer.is_shared() {
                self.wait_for(missing, recursion.rank(level))?;
            }
        }
        self.thread.stack.pop(missing);
        Some(self.push_results(nodes))
    }

    /// Evaluates what other threads offer, until one of them ends.
    pub fn help(&mut self) -> Option<()> {
        loop {
            let item = self.shared.queue.steal(self.number, ANY_RANK, || false)?;
            self.work_on_stolen(item)?;
        }
    }

    // This and other steps are not inlined, which keeps the frames of the recursion small.
    #[inline(never)]
    fn push_missing(&mut self, nodes: List) -> List {
        let inner = self.inner_nodes();
        self.thread.stack.push_filtered(nodes, |node| !inner.result(node).is_known())
    }

    #[inline(never)]
    fn push_results(&mut self, nodes: List) -> List {
        let inner = self.inner_nodes();
        self.thread.stack.push_mapped(nodes, |node| [inner.result(node)])
    }

    /// Computes the results of `nodes`, apart from those that other threads steal or have claimed.
    #[inline(always)]
    fn work_through(
        &mut self,
        recursion: &'static Recursion,
        mut nodes: List,
        level: u32,
    ) -> Option<()> {
        while !nodes.is_empty() {
            let (first, later) = nodes.split_at(BATCH_LEN);
            let mut batch = self.claim(first);
            if self.writer.is_shared() {
                batch = self.offer_parts(recursion, batch, later, level);
            }
            if !batch.is_empty() {
                let results = (recursion.compute)(self, batch, level);
                self.finish_batch(batch, results)?;
            }
            nodes = if self.writer.is_shared() { self.take_back(recursion, level) } else { later };
        }
        Some(())
    }

    /// Offers the nodes that must wait until `later`. If threads are idle even so, it offers parts of
    /// the claimed `batch` too. Returns the part that it keeps.
    #[inline(never)]
    fn offer_parts(
        &mut self,
        recursion: &'static Recursion,
        batch: List,
        later: List,
        level: u32,
    ) -> List {
        let (queue, rank) = (&self.shared.queue, recursion.rank(level));
        // Thieves start from the far end, whose nodes have the least in common with the batch.
        let offer = |nodes: &[NodeId], part_len: usize| {
            for part in nodes.chunks(part_len).rev() {
                queue.offer(self.number, rank, WorkItem { recursion, nodes: part.to_vec(), level });
            }
        };
        offer(&self.thread.stack[later], BATCH_LEN);
        let min_len = if level < MIN_SLOW_LEVEL { MIN_QUICK_PART_LEN } else { MIN_PART_LEN };
        if batch.len() < 2 * min_len {
            return batch;
        }
        let parts = (1 + queue.demand(self.number, rank)).min(batch.len() / min_len);
        let (kept, others) = batch.split_at(batch.len().div_ceil(parts));
        self.writer.release(&self.thread.stack[others]);
        offer(&self.thread.stack[others], kept.len());
        kept
    }

    /// Pushes the next part that nobody has stolen, or an empty list.
    #[inline(never)]
    fn take_back(&mut self, recursion: &Recursion, level: u32) -> List {
        let item = self.shared.queue.take_back(self.number, recursion.rank(level));
        self.thread.stack.push(item.as_ref().map_or(&[], |item| &item.nodes))
    }

    #[inline(never)]
    fn claim(&mut self, nodes: List) -> List {
        let (batch, below, claimed) = self.thread.stack.push_unwritten(nodes.len());
        let count = self.writer.claim(&below[nodes], claimed);
        self.thread.stack.shorten(batch, count)
    }

    /// Caches the `results` of a batch, or gives up its claims if there are none. Now and then it
    /// checks whether it is time to stop. So every evaluation finishes at least one batch.
    #[inline(never)]
    fn finish_batch(&mut self, batch: List, results: Option<List>) -> Option<()> {
        let (inner, stack) = (self.inner_nodes(), &mut self.thread.stack);
        let Some(results) = results else {
            self.writer.release(&stack[batch]);
            return None;
        };
        for (&node, &result) in stack[batch].iter().zip(&stack[results]) {
            inner.set_result(node, result);
        }
        stack.pop(batch);
        self.nodes_since_clock_check += batch.len();
        if self.nodes_since_clock_check >= NODES_PER_CLOCK_CHECK {
            self.nodes_since_clock_check = 0;
            if self.shared.queue.is_stopped() || Instant::now() >= self.shared.deadline {
                return None;
            }
        }
        Some(())
    }

    /// Steals work of at most `rank` until other threads have computed the results of `nodes`.
    #[inline(never)]
    fn wait_for(&mut self, mut nodes: List, rank: u32) -> Option<()> {
        let (inner, queue) = (self.inner_nodes(), &self.shared.queue);
        let mut is_done = |stack: &Stack| {
            let known = stack[nodes].iter().take_while(|&&node| inner.result(node).is_known());
            nodes = nodes.split_at(known.count()).1;
            nodes.is_empty()
        };
        while !is_done(&self.thread.stack) {
            match queue.steal(self.number, rank, || is_done(&self.thread.stack)) {
                Some(item) => self.work_on_stolen(item)?,
                None if queue.is_stopped() => return None,
                None => {}
            }
        }
        Some(())
    }

    fn work_on_stolen(&mut self, WorkItem { recursion, nodes, level }: WorkItem) -> Option<()> {
        self.thread.items_taken += 1;
        let nodes = self.thread.stack.push(&nodes);
        self.work_through(recursion, nodes, level)?;
        self.thread.stack.pop(nodes);
        Some(())
    }

    /// Finds or adds `count` groups of `N` inner nodes, and pushes their ids. `make` gets the lists on
    /// the stack and a group's index, and returns the children of each node of the group.
    #[inline(always)]
    pub fn join_groups<const N: usize>(
        &mut self,
        count: usize,
        make: impl Fn(Lists<'_>, usize) -> [Children; N],
    ) -> Option<List> {
        let ThreadState { new_nodes, cursor, stack, .. } = self.thread;
        if new_nodes.len() < N * count {
            new_nodes.resize(N * count, Children::default());
        }
        let (new_nodes, lists) = (&mut new_nodes[..N * count], stack.lists());
        for (index, group) in new_nodes.as_chunks_mut().0.iter_mut().enumerate() {
            *group = make(lists, index);
        }
        let (list, _, ids) = stack.push_unwritten(N * count);
        self.writer.add_nodes(new_nodes, cursor, ids)?;
        Some(list)
    }

    /// Finds or adds the nodes whose children are each four ids of a list, and pushes their ids.
    #[inline(never)]
    pub fn join(&mut self, children: List) -> Option<List> {
        let (list, below, ids) = self.thread.stack.push_unwritten(children.len() / 4);
        self.writer.add_nodes(below[children].as_chunks().0, &mut self.thread.cursor, ids)?;
        Some(list)
    }

    /// Finds or adds `count` leaves, and pushes their ids. `make` gets the lists on the stack, a
    /// leaf's index and a bit plane's number, and returns that bit plane.
    pub fn add_leaves(
        &mut self,
        count: usize,
        make: impl Fn(Lists<'_>, usize, usize) -> Leaf,
    ) -> Option<List> {
        let ThreadState { new_leaves, stack, .. } = self.thread;
        new_leaves.clear();
        for plane in 0..self.shared.kernel.bitplanes {
            let leaf = |index| make(stack.lists(), index, plane);
            new_leaves.extend(
                (0..count).map(|index| StoredLeaf { lowest: leaf(index), higher: NodeId::EMPTY }),
            );
        }
        self.push_new_leaves(count)
    }

    /// Pushes the central leaf of each of `nodes`, which have the base level, `generations` later.
    /// `bounds` gets the lists on the stack and a node's index, and says where its cells may live.
    #[inline(never)]
    pub fn run_kernel(
        &mut self,
        nodes: List,
        generations: u32,
        bounds: impl Fn(Lists<'_>, usize) -> Option<Rect>,
    ) -> Option<List> {
        let (store, kernel, count) = (self.store(), self.shared.kernel, nodes.len());
        let ThreadState { stack, new_leaves, scratch, updates, .. } = self.thread;
        for &node in &stack[nodes] {
            store.children(node).into_iter().for_each(|leaf| store.prefetch_leaf(leaf));
        }
        if new_leaves.len() < kernel.bitplanes * count {
            new_leaves.resize(kernel.bitplanes * count, StoredLeaf::default());
        }
        let mut jobs = stack[nodes].iter().enumerate().map(|(index, &node)| LeafJob {
            store,
            leaves: store.children(node),
            generations,
            bounds: bounds(stack.lists(), index),
        });
        kernel.advance_all(&mut jobs, scratch, &mut new_leaves[..kernel.bitplanes * count]);
        *updates += u64::from(generations) * (count * Leaf::SIDE * Leaf::SIDE) as u64;
        self.push_new_leaves(count)
    }

    /// Looks up the `count` leaves of `new_leaves` in the store, and pushes their ids.
    fn push_new_leaves(&mut self, count: usize) -> Option<List> {
        let ThreadState { new_leaves, cursor, stack, .. } = self.thread;
        let (list, _, ids) = stack.push_unwritten(count);
        ids.fill(NodeId::EMPTY);
        // Each bit plane links to the one above it, so they are added from the highest down.
        for plane in (0..self.shared.kernel.bitplanes).rev() {
            let leaves = &mut new_leaves[plane * count..][..count];
            for (leaf, &higher) in leaves.iter_mut().zip(&*ids) {
                leaf.higher = higher;
            }
            self.writer.add_leaves(leaves, cursor, ids)?;
        }
        Some(list)
    }
}
