//! Working out futures, which is all of Gosper's algorithm.
//!
//! The future of a node of level k is its middle half, 2^(k-2) generations later. It is made of the
//! futures of nine nodes of the level below, and then of four. A *shorter* future takes plain middles
//! in place of the nine.
//!
//! Nearly all of its time would go in waiting for memory. Nodes of one level never need each other,
//! so they are taken in *batches*, whose every stage is done for all before the next is begun.
//!
//! Work may stop at any batch, for the clock or for memory. Every future found so far is kept, so
//! beginning again costs only the way down. While some thread is idle, the others offer it half of
//! the nodes that they find.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::four::FourLeaves;
use super::kernel::{Desk, LeafKernel};
use super::market::{Lot, Market};
use crate::life::Rect;
use crate::life::tree::{Forest, Id, Leaf, LeafStack, Planter, Quarters, fours};

/// The level of the nodes that the kernel advances.
pub(super) const BASE: u32 = Leaf::LEVEL + 1;
/// All that a batch fetches ahead should stay in the nearest caches.
const BATCH: usize = 128;
/// A smaller node is done before another thread could take it.
const LOWEST_OFFERED: u32 = BASE + 3;
const NODES_BETWEEN_LOOKS: usize = 1024;

/// What the threads of one effort share.
pub(super) struct Effort<'a> {
    pub forest: &'a Forest,
    pub kernel: &'a LeafKernel,
    pub market: Market,
    pub deadline: Instant,
    pub is_over: AtomicBool,
}

/// What a thread keeps from one effort to the next.
#[derive(Default)]
pub(super) struct Kit {
    pub planter: Planter,
    pub desk: Desk,
    keys: Vec<Quarters>,
    leaves: Vec<LeafStack>,
    /// A stack of the nodes that it is in the middle of. When it stops, they are left for a
    /// collection to keep, since their futures will be needed.
    pub in_hand: Vec<Id>,
    /// The cell updates that the kernel has made, of the cells that it kept.
    pub updates: u64,
}

/// A method that gives `None` has had to stop. Ranges are of [`Kit::in_hand`].
pub(super) struct Seer<'a, const IS_SHARED: bool> {
    pub forest: &'a Forest,
    effort: &'a Effort<'a>,
    pub kit: &'a mut Kit,
    since_look: usize,
}

impl<'a, const IS_SHARED: bool> Seer<'a, IS_SHARED> {
    pub fn new(effort: &'a Effort<'a>, kit: &'a mut Kit) -> Self {
        kit.in_hand.clear();
        Self { forest: effort.forest, effort, kit, since_look: 0 }
    }

    /// Counts so many nodes as done, and now and then looks at the clock.
    pub fn go_on(&mut self, nodes: usize) -> Option<()> {
        self.since_look += nodes;
        if self.since_look < NODES_BETWEEN_LOOKS {
            return Some(());
        }
        self.since_look = 0;
        (!self.effort.is_over.load(Ordering::Relaxed) && Instant::now() < self.effort.deadline)
            .then_some(())
    }

    /// Takes the nodes with these quarters in hand.
    pub fn join(&mut self, all: impl IntoIterator<Item = Quarters>) -> Option<Range<usize>> {
        self.kit.keys.clear();
        self.kit.keys.extend(all);
        self.join_keys()
    }

    fn join_keys(&mut self) -> Option<Range<usize>> {
        let Kit { keys, planter, in_hand, .. } = self.kit;
        let first = in_hand.len();
        self.forest.join_all::<IS_SHARED>(keys, planter, in_hand)?;
        Some(first..in_hand.len())
    }

    /// Takes in hand the middle of each four leaves.
    pub fn add_middles(&mut self, all: &[Quarters]) -> Option<Range<usize>> {
        let (forest, Kit { leaves: middles, .. }) = (self.forest, &mut *self.kit);
        middles.resize(self.effort.kernel.layers * all.len(), LeafStack::default());
        for (index, mut leaves) in all.iter().copied().enumerate() {
            for middle in middles[index..].iter_mut().step_by(all.len()) {
                let stacks = leaves.map(|leaf| forest.stack(leaf));
                middle.lowest =
                    Leaf::among(stacks.map(|stack| &stack.lowest), Leaf::SIDE / 2, Leaf::SIDE / 2);
                leaves = stacks.map(|stack| stack.higher);
            }
        }
        self.add_leaves(all.len())
    }

    /// Takes in hand the cells of two nodes of the lowest level, under a rule of two states.
    pub fn merged(&mut self, one: Id, other: Id) -> Option<Id> {
        let forest = self.forest;
        let both = |(one, other): (Id, Id)| LeafStack {
            lowest: forest
                .occupied(one)
                .combined(&forest.occupied(other), |one, other| one | other),
            higher: Id::EMPTY,
        };
        self.kit.leaves.clear();
        self.kit
            .leaves
            .extend(forest.quarters(one).into_iter().zip(forest.quarters(other)).map(both));
        let leaves = self.add_leaves(4)?;
        let held = self.join([self.kit.in_hand[leaves].try_into().ok()?])?;
        Some(self.kit.in_hand[held.start])
    }

    /// The reverse: takes in hand the cells that lie in `stencil`, and the others.
    pub fn divided(&mut self, node: Id, stencil: &[Leaf; 4]) -> Option<[Id; 2]> {
        let forest = self.forest;
        self.kit.leaves.clear();
        for flip in [0, u32::MAX] {
            for (leaf, stencil) in forest.quarters(node).into_iter().zip(stencil) {
                let lowest =
                    forest.occupied(leaf).combined(stencil, |cells, kept| cells & (kept ^ flip));
                self.kit.leaves.push(LeafStack { lowest, higher: Id::EMPTY });
            }
        }
        let leaves = self.add_leaves(8)?;
        let halves: [Quarters; 2] = self.kit.in_hand[leaves].as_chunks().0.try_into().ok()?;
        let held = self.join(halves)?;
        self.kit.in_hand[held].try_into().ok()
    }

    /// Takes so many leaves in hand, which the kit has layer after layer.
    fn add_leaves(&mut self, count: usize) -> Option<Range<usize>> {
        let Kit { leaves, planter, in_hand, .. } = self.kit;
        let first = in_hand.len();
        for layer in leaves.rchunks_mut(count) {
            let mut higher = in_hand.drain(first..);
            layer.iter_mut().for_each(|leaf| leaf.higher = higher.next().unwrap_or_default());
            drop(higher);
            self.forest.add_all::<IS_SHARED>(layer, planter, in_hand)?;
        }
        Some(first..in_hand.len())
    }

    /// Takes in hand what the kernel makes of each of these nodes of the lowest level.
    pub fn run_kernel(
        &mut self,
        nodes: Range<usize>,
        generations: u32,
        within: Option<Rect>,
    ) -> Option<Range<usize>> {
        let (forest, Kit { in_hand, leaves: middles, desk, updates, .. }) =
            (self.forest, &mut *self.kit);
        for &node in &in_hand[nodes.clone()] {
            forest.quarters(node).into_iter().for_each(|leaf| forest.expect_leaf(leaf));
        }
        let (kernel, count) = (self.effort.kernel, nodes.len());
        middles.resize(kernel.layers * count, LeafStack::default());
        for (index, &node) in in_hand[nodes].iter().enumerate() {
            let four = FourLeaves { forest, leaves: forest.quarters(node), generations, within };
            kernel.advance(&four, desk, &mut middles[index..], count);
            *updates += u64::from(generations) * (Leaf::SIDE * Leaf::SIDE) as u64;
        }
        self.add_leaves(count)
    }

    /// Works out the whole future of each of these nodes of this level, unless it is known.
    pub fn settle(&mut self, nodes: Range<usize>, level: u32) -> Option<()> {
        let (forest, first) = (self.forest, self.kit.in_hand.len());
        // With no branch, since none could be foreseen.
        self.kit.in_hand.resize(first + nodes.len(), Id::EMPTY);
        let mut end = first;
        for index in nodes {
            let node = self.kit.in_hand[index];
            self.kit.in_hand[end] = node;
            end += usize::from(!forest.future(node).is_known());
        }
        self.kit.in_hand.truncate(end);

        if IS_SHARED
            && level >= LOWEST_OFFERED
            && end - first > 1
            && self.effort.market.has_demand()
        {
            let half = first.midpoint(end);
            self.share(first..half, half..end, level)?;
        }
        // The second round is for nodes that came twice, or that another has claimed and not yet done.
        for is_claiming in [true, false] {
            for index in first..end {
                let node = self.kit.in_hand[index];
                if !forest.future(node).is_known()
                    && (!is_claiming || forest.claim::<IS_SHARED>(node))
                {
                    self.kit.in_hand.push(node);
                }
                let taken = self.kit.in_hand.len() - end;
                if taken == BATCH || taken > 0 && index + 1 == end {
                    self.foresee(end..end + taken, level)?;
                    self.kit.in_hand.truncate(end);
                }
            }
        }
        self.kit.in_hand.truncate(first);
        Some(())
    }

    /// Settles some nodes, and has others settled by whoever is idle.
    fn share(&mut self, own: Range<usize>, offered: Range<usize>, level: u32) -> Option<()> {
        let nodes = self.kit.in_hand[offered].to_vec();
        self.effort.market.offer(Lot { nodes: nodes.clone(), level });
        self.settle(own, level)?;
        let forest = self.forest;
        self.help(level, || nodes.iter().all(|&node| forest.future(node).is_known()))
    }

    /// Takes offers up to this level, until it `is_done`.
    pub fn help(&mut self, level: u32, is_done: impl Fn() -> bool) -> Option<()> {
        let Effort { market, is_over, .. } = self.effort;
        while let Some(offer) =
            market.wait_for_lot(level, || is_done() || is_over.load(Ordering::Relaxed))
        {
            let first = self.kit.in_hand.len();
            self.kit.in_hand.extend(offer.nodes);
            self.settle(first..self.kit.in_hand.len(), offer.level)?;
            self.kit.in_hand.truncate(first);
        }
        is_done().then_some(())
    }

    fn foresee(&mut self, batch: Range<usize>, level: u32) -> Option<()> {
        self.go_on(batch.len())?;
        let futures = match level {
            BASE => self.run_kernel(batch.clone(), 16, None)?,
            _ => self.foresee_parts(batch.clone(), level)?,
        };
        for (node, future) in batch.zip(futures) {
            self.forest.set_future(self.kit.in_hand[node], self.kit.in_hand[future]);
        }
        Some(())
    }

    /// Takes the future of each node of a batch in hand.
    fn foresee_parts(&mut self, batch: Range<usize>, level: u32) -> Option<Range<usize>> {
        let (forest, count) = (self.forest, batch.len());
        // Four of each node's nine are its own quarters, and the other five lie between those.
        let corners = self.kit.in_hand.len();
        for index in batch {
            let quarters = forest.quarters(self.kit.in_hand[index]);
            quarters.into_iter().for_each(|quarter| forest.expect_node(quarter));
            self.kit.in_hand.extend(quarters);
        }
        self.kit.keys.clear();
        for &quarters in self.kit.in_hand[corners..].as_chunks().0 {
            let [_, north, _, west, middle, east, _, south, _] = forest.ninths(quarters);
            self.kit.keys.extend([north, west, middle, east, south]);
        }
        let between = self.join_keys()?;
        self.settle(corners..between.end, level - 1)?;

        self.kit.keys.clear();
        let (own, others) = self.kit.in_hand[corners..].split_at(4 * count);
        for (&[nw, ne, sw, se], &[north, west, middle, east, south]) in
            own.as_chunks().0.iter().zip(others.as_chunks().0)
        {
            let nine = [nw, north, ne, west, middle, east, sw, south, se];
            self.kit.keys.extend(fours(futures(forest, &nine)));
        }
        let four = self.join_keys()?;
        self.settle(four.clone(), level - 1)?;

        self.kit.keys.clear();
        for nodes in self.kit.in_hand[four].as_chunks::<4>().0 {
            self.kit.keys.push(futures(forest, nodes));
        }
        self.join_keys()
    }
}

/// A plain loop, since `map` is not always inlined.
#[inline(always)]
fn futures<const N: usize>(forest: &Forest, nodes: &[Id; N]) -> [Id; N] {
    let mut futures = *nodes;
    for node in &mut futures {
        *node = forest.future(*node);
    }
    futures
}
