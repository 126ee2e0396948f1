//! Gosper's recursion on the byte tree.
//!
//! Nodes of one level never depend on each other. So they are evaluated in *batches*, and each stage
//! is done for the whole batch before the next begins, which lets the cache misses overlap. Only one
//! batch is under way at each level, and its working lists are kept in the level below it.
//!
//! A step may be shorter than the 2^(k−2) generations of a node of level k. The first round of the
//! recursion then covers the whole step, and the second only takes centres, without advancing them.
//! Such *short* results are cached for each step size, so changing the size throws nothing away.
//!
//! Evaluation can stop at any batch. Every result found so far is cached, so starting again from the
//! top costs only the way down.

use super::kernel::{Block, Kernel};
use super::node_table::{Full, Id, Key, UNKNOWN};
use super::tree::{LEAF_LEVEL, Level, centre_of};
use crate::life::tree::{four_groups, nine_groups};
use crate::platform::clock::Instant;

/// Small enough that everything prefetched for a batch stays in the nearest caches.
const BATCH_LEN: usize = 32;
/// The clock is read after this many nodes, which take some tenths of a millisecond.
const NODES_PER_CLOCK_CHECK: u64 = 2048;

/// Why an evaluation stopped without a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// It has used up its time or its nodes.
    Paused,
    Full,
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// How long an evaluation may go on.
pub(super) struct Allowance {
    deadline: Option<Instant>,
    max_nodes: u64,
    nodes: u64,
    next_check: u64,
}

impl Allowance {
    pub fn new(deadline: Option<Instant>, max_nodes: u64) -> Self {
        Self { deadline, max_nodes, nodes: 0, next_check: 0 }
    }

    /// Puts off the next check until a retry has had time to come down from this level, and go on.
    pub fn guarantee_progress(&mut self, level: usize) {
        self.next_check = self.nodes + (level * BATCH_LEN) as u64 + NODES_PER_CLOCK_CHECK;
    }

    /// Counts `nodes` more, and now and then checks whether it is time to stop.
    #[inline(always)]
    pub fn spend(&mut self, nodes: usize) -> Result<(), Stop> {
        self.nodes += nodes as u64;
        if self.nodes > self.next_check {
            self.next_check = self.nodes + NODES_PER_CLOCK_CHECK;
            if self.nodes > self.max_nodes || self.deadline.is_some_and(|end| Instant::now() >= end)
            {
                return Err(Stop::Paused);
            }
        }
        Ok(())
    }
}

/// The lists that a batch fills and uses up before it recurses, which all levels can therefore share.
pub(super) struct Scratch {
    keys: [Key; 5 * BATCH_LEN],
    results: [Id; BATCH_LEN],
    blocks: [Block; BATCH_LEN],
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            keys: [[0; 4]; 5 * BATCH_LEN],
            results: [0; BATCH_LEN],
            blocks: [Block::of([[0; 4]; 4]); BATCH_LEN],
        }
    }
}

/// Advances nodes by 2^`exponent` generations, or by their full result if that is shorter.
///
/// Its methods take the tree's levels up to some level, which is that of the last one.
pub(super) struct Evaluator<'a> {
    pub kernel: &'a mut Kernel,
    pub scratch: &'a mut Scratch,
    pub exponent: u32,
    pub allowance: Allowance,
    /// How much more memory the levels may take.
    pub spare_bytes: u64,
}

impl Evaluator<'_> {
    /// Whether the step is at least as long as the full result of a node of this level.
    #[inline(always)]
    pub fn is_full(&self, level: usize) -> bool {
        self.exponent as usize + 2 >= level
    }

    /// The result of one node of the last level.
    pub fn result(&mut self, levels: &mut [Level], node: Id) -> Result<Id, Stop> {
        let level = levels.len() - 1;
        let Level { nodes, claimed, .. } = &mut levels[level];
        if self.is_full(level) {
            nodes.claim::<true>(&[node], claimed);
            self.evaluate_claimed::<true>(levels)?;
            Ok(levels[level].nodes.result::<true>(node))
        } else {
            nodes.prepare_short_results(self.exponent, &mut self.spare_bytes)?;
            nodes.claim::<false>(&[node], claimed);
            self.evaluate_claimed::<false>(levels)?;
            Ok(levels[level].nodes.result::<false>(node))
        }
    }

    /// Computes the `FULL` or the short result of each claimed node of the last level. Whether or not
    /// it finishes, it leaves no node claimed.
    fn evaluate_claimed<const FULL: bool>(&mut self, levels: &mut [Level]) -> Result<(), Stop> {
        let Some((own, lower)) = levels.split_last_mut() else { return Ok(()) };
        let mut first = 0;
        while first < own.claimed.len() {
            let end = own.claimed.len().min(first + BATCH_LEN);
            if let Err(stop) = self.evaluate_batch::<FULL>(own, &own.claimed[first..end], lower) {
                own.claimed
                    .drain(..)
                    .skip(first)
                    .for_each(|id| own.nodes.set_result::<FULL>(id, UNKNOWN));
                return Err(stop);
            }
            for (&id, &result) in own.claimed[first..end].iter().zip(&self.scratch.results) {
                own.nodes.set_result::<FULL>(id, result);
            }
            own.evaluated += (end - first) as u64;
            first = end;
        }
        own.claimed.clear();
        Ok(())
    }

    /// Puts the result of each node of a `batch` of the level `own` in the scratch space.
    #[inline(always)]
    fn evaluate_batch<const FULL: bool>(
        &mut self,
        own: &Level,
        batch: &[Id],
        lower: &mut [Level],
    ) -> Result<(), Stop> {
        self.allowance.spend(batch.len())?;
        let (level_below, count) = (lower.len() - 1, batch.len());
        let below = &mut lower[level_below];
        below.nodes.reserve(10 * count, &mut self.spare_bytes)?;
        if level_below == LEAF_LEVEL {
            self.run_kernel(own, batch, below, if FULL { 2 } else { 1 });
        } else if FULL {
            self.first_round::<true>(own, batch, lower)?;
            self.second_round(lower, count)?;
        } else if self.is_full(level_below) {
            self.first_round::<true>(own, batch, lower)?;
            self.take_centres(lower, count)?;
        } else {
            below.nodes.prepare_short_results(self.exponent, &mut self.spare_bytes)?;
            self.first_round::<false>(own, batch, lower)?;
            self.take_centres(lower, count)?;
        }
        let (below, Scratch { keys, results, .. }) = (&mut lower[level_below], &mut *self.scratch);
        below.nodes.intern_all(&keys[..count], results);
        below.in_use.clear();
        Ok(())
    }

    /// Puts the key of each node's result in the scratch space. The nodes' children are `leaves`.
    fn run_kernel(&mut self, own: &Level, batch: &[Id], leaves: &Level, generations: usize) {
        let blocks = &mut self.scratch.blocks[..batch.len()];
        for (block, &id) in blocks.iter_mut().zip(batch) {
            *block = Block::of(leaves.keys(own.nodes.key(id)));
        }
        for generation in 1..=generations {
            self.kernel.advance(blocks, generation);
        }
        for (key, block) in self.scratch.keys.iter_mut().zip(blocks) {
            *key = block.centre_after(generations);
        }
    }

    /// Evaluates the nine subnodes of each node. Their `FULL` or short results form four overlapping
    /// groups for each node, which it puts in the scratch space.
    #[inline(always)]
    fn first_round<const FULL: bool>(
        &mut self,
        own: &Level,
        batch: &[Id],
        lower: &mut [Level],
    ) -> Result<(), Stop> {
        let (level_below, count) = (lower.len() - 1, batch.len());
        let below = &mut lower[level_below];
        // The four subnodes at the corners are the children, so only the five between are looked up.
        below.in_use.clear();
        below.in_use.resize(13 * count, 0);
        for (children, &id) in below.in_use.as_chunks_mut().0.iter_mut().zip(batch) {
            *children = own.nodes.key(id);
            children.iter().for_each(|&child| below.nodes.prefetch(child));
        }
        let keys = &mut self.scratch.keys[..5 * count];
        for (five, &children) in keys.as_chunks_mut().0.iter_mut().zip(below.in_use.as_chunks().0) {
            let [_, north, _, west, centre, east, _, south, _] = nine_groups(below.keys(children));
            *five = [north, west, centre, east, south];
        }
        let (corners, between) = below.in_use.split_at_mut(4 * count);
        below.nodes.claim::<FULL>(corners, &mut below.claimed);
        below.nodes.intern_and_claim::<FULL>(keys, between, &mut below.claimed);
        self.evaluate_claimed::<FULL>(lower)?;

        let below = &lower[level_below];
        let (corners, between) = below.in_use.split_at(4 * count);
        let subnodes = corners.as_chunks().0.iter().zip(between.as_chunks().0);
        for (groups, (&[nw, ne, sw, se], &[north, west, centre, east, south])) in
            self.scratch.keys.as_chunks_mut().0.iter_mut().zip(subnodes)
        {
            let mut nine = [nw, north, ne, west, centre, east, sw, south, se];
            for id in &mut nine {
                *id = below.nodes.result::<FULL>(*id);
            }
            *groups = four_groups(nine);
        }
        Ok(())
    }

    /// Replaces each four groups in the scratch space by one key, which is made of their results.
    #[inline(always)]
    fn second_round(&mut self, lower: &mut [Level], count: usize) -> Result<(), Stop> {
        let level_below = lower.len() - 1;
        let Level { nodes, in_use, claimed, .. } = &mut lower[level_below];
        let groups = &self.scratch.keys[..4 * count];
        nodes.intern_and_claim::<true>(groups, &mut in_use[9 * count..], claimed);
        self.evaluate_claimed::<true>(lower)?;

        let Level { nodes, in_use, .. } = &lower[level_below];
        for (result, &id) in
            self.scratch.keys.as_flattened_mut().iter_mut().zip(&in_use[9 * count..])
        {
            *result = nodes.result::<true>(id);
        }
        Ok(())
    }

    /// Replaces each four groups in the scratch space by one key, which is made of their centres.
    // Not inlined, so that its array takes no space in each recursive call.
    #[inline(never)]
    fn take_centres(&mut self, lower: &mut [Level], count: usize) -> Result<(), Stop> {
        let level = lower.len() - 2;
        let (parts, keys) = (&mut lower[level], &mut self.scratch.keys[..4 * count]);
        parts.nodes.reserve(keys.len(), &mut self.spare_bytes)?;
        for key in &mut *keys {
            *key = centre_of(parts.keys(*key), level);
        }
        let mut centres = [0; 4 * BATCH_LEN];
        parts.nodes.intern_all(keys, &mut centres);
        keys[..count].copy_from_slice(&centres.as_chunks().0[..count]);
        Ok(())
    }
}
