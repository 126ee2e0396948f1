//! Squares of cells, in which equal squares are one.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::pool::{Key, Lookups, Pool};
use crate::error::{Error, Result};
use crate::life::Point;

/// A square of a [`Forest`]. Its level, the logarithm of its side, is known to whoever holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub(super) u32);

impl Id {
    /// Empty space, at any level.
    pub const EMPTY: Self = Self(0);
    /// A future that nobody has worked out, and one that some thread is working on.
    pub const UNKNOWN: Self = Self(u32::MAX);
    pub const CLAIMED: Self = Self(u32::MAX - 1);

    pub(super) const LEAF: u32 = 1 << 31;
    const NOTE: u32 = 1 << 30;

    /// No square, but a number below 2²⁹. A node with one among its quarters is only a place to
    /// keep what else an engine has worked out, such as a shorter future of the first quarter.
    pub const fn note(number: u32) -> Self {
        Self(Self::NOTE | number)
    }

    /// The number of a note.
    pub fn noted(self) -> u32 {
        self.0 & !Self::NOTE
    }

    /// Whether it is a square that is not empty.
    pub(super) fn is_stored(self) -> bool {
        self.0 != 0 && self.0 & Self::NOTE == 0
    }

    #[inline(always)]
    pub fn is_known(self) -> bool {
        self < Self::CLAIMED
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }
}

/// North-west, north-east, south-west and south-east.
pub(crate) type Quarters = [Id; 4];

/// What an engine has found a node to become.
pub(super) struct Future(pub AtomicU32);

impl Default for Future {
    fn default() -> Self {
        Self(Id::UNKNOWN.0.into())
    }
}

/// Both halves of a product, so that every bit of either factor reaches every bit of this.
#[inline(always)]
fn folded(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

impl Key for Quarters {
    type Extra = Future;

    #[inline(always)]
    fn hash(&self) -> u64 {
        let pair = |west: Id, east: Id| u64::from(west.0) | u64::from(east.0) << 32;
        folded(pair(self[0], self[1]), pair(self[2], self[3])).wrapping_mul(0xa076_1d64_78bd_642f)
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        bytemuck::cast::<_, u128>(self.map(|id| id.0)) == bytemuck::cast(other.map(|id| id.0))
    }
}

/// What the [`Id`] of a leaf stands for: the lowest bit of its cells' states, and a leaf of the rest.
#[derive(Clone, Copy, Default)]
pub(crate) struct LeafStack {
    pub lowest: Leaf,
    /// Empty, with two states.
    pub higher: Id,
}

impl Key for LeafStack {
    type Extra = ();

    #[inline(always)]
    fn hash(&self) -> u64 {
        let (words, mut sum) = (self.lowest.words(), u64::from(self.higher.0));
        for pair in 0..8 {
            sum = sum.rotate_left(23).wrapping_add(folded(words[2 * pair], words[2 * pair + 1]));
        }
        folded(sum, 0)
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        let (words, higher) =
            (self.lowest.words().into_iter(), u64::from(self.higher.0 ^ other.higher.0));
        words.zip(other.lowest.words()).fold(higher, |any, (one, other)| any | one ^ other) == 0
    }
}

/// One thread's right to add to a [`Forest`]. It is void once that has been collected.
#[derive(Default)]
pub(crate) struct Planter {
    nodes: Lookups,
    leaves: Lookups,
}

/// What a move has made of each four squares.
pub(super) type Windows = FxHashMap<Quarters, Id>;

/// The moves of an edit that has a deadline. They are void once their forest has been collected.
#[derive(Default)]
pub(super) struct Moves {
    pub deadline: Option<Instant>,
    pub is_late: bool,
    /// By what is moved, and how far.
    pub windows: FxHashMap<(Id, Point), Windows>,
}

pub(crate) struct Forest {
    pub(super) nodes: Pool<Quarters>,
    pub(super) leaves: Pool<LeafStack>,
    pub(super) planter: Planter,
    pub(super) moves: Moves,
    /// The most bytes that it may grow to.
    pub budget: u64,
}

impl Forest {
    pub fn new(budget: u64) -> Self {
        Self {
            nodes: Pool::new(),
            leaves: Pool::new(),
            planter: Planter::default(),
            moves: Moves::default(),
            budget,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.leaves.bytes()
    }

    /// Whether a map with so many of its squares takes more than a small share of memory beside it.
    pub(super) fn is_outgrown_by(&self, entries: usize) -> bool {
        entries as u64 > (self.bytes() / 256).max(1 << 16)
    }

    /// `node` is above the level of leaves.
    #[inline(always)]
    pub fn quarters(&self, node: Id) -> Quarters {
        self.nodes.get(node.0).key
    }

    #[inline(always)]
    pub fn stack(&self, leaf: Id) -> &LeafStack {
        &self.leaves.get(leaf.0 & !Id::LEAF).key
    }

    /// A leaf's layers, from the lowest to the highest that holds anything.
    #[inline(always)]
    pub fn layers(&self, mut leaf: Id) -> impl Iterator<Item = &Leaf> {
        std::iter::from_fn(move || {
            let stack = (leaf != Id::EMPTY).then(|| self.stack(leaf))?;
            leaf = stack.higher;
            Some(&stack.lowest)
        })
    }

    /// A leaf's cells that are not dead.
    #[inline(always)]
    pub fn occupied(&self, leaf: Id) -> Leaf {
        let LeafStack { lowest, higher } = self.stack(leaf);
        self.layers(*higher).fold(*lowest, |any, layer| any.combined(layer, |any, bits| any | bits))
    }

    #[inline(always)]
    pub fn future(&self, node: Id) -> Id {
        Id(self.nodes.get(node.0).extra.0.load(Ordering::Acquire))
    }

    #[inline(always)]
    pub fn set_future(&self, node: Id, future: Id) {
        self.nodes.get(node.0).extra.0.store(future.0, Ordering::Release);
    }

    /// Says whether this thread is the first to work on the future of `node`, which is not known.
    #[inline(always)]
    pub fn claim<const IS_SHARED: bool>(&self, node: Id) -> bool {
        let (future, order) = (&self.nodes.get(node.0).extra.0, Ordering::Relaxed);
        if IS_SHARED {
            return future.compare_exchange(Id::UNKNOWN.0, Id::CLAIMED.0, order, order).is_ok();
        }
        let is_first = future.load(order) == Id::UNKNOWN.0;
        future.store(Id::CLAIMED.0, order);
        is_first
    }

    /// Begins to fetch a node's quarters and its future.
    #[inline(always)]
    pub fn expect_node(&self, node: Id) {
        self.nodes.prefetch_record(node.0);
    }

    #[inline(always)]
    pub fn expect_leaf(&self, leaf: Id) {
        self.leaves.prefetch_record(leaf.0 & !Id::LEAF);
    }

    pub fn expect_quarters(&self, node: Id) {
        for quarter in self.quarters(node) {
            if quarter.is_leaf() { self.expect_leaf(quarter) } else { self.expect_node(quarter) }
        }
    }

    /// Adds the nodes with these quarters to `nodes`, or gives `None` if it must grow first. Unless
    /// `IS_SHARED`, no other thread may be at work.
    #[inline(always)]
    pub fn join_all<const IS_SHARED: bool>(
        &self,
        all: &[Quarters],
        planter: &mut Planter,
        nodes: &mut Vec<Id>,
    ) -> Option<()> {
        let first = nodes.len();
        nodes.resize(first + all.len(), Id::EMPTY);
        let nodes = &mut nodes[first..];
        self.nodes.number_all::<IS_SHARED>(all, &mut planter.nodes, |index, number| {
            nodes[index] = Id(number)
        })
    }

    /// The same for leaves.
    #[inline(always)]
    pub fn add_all<const IS_SHARED: bool>(
        &self,
        all: &[LeafStack],
        planter: &mut Planter,
        leaves: &mut Vec<Id>,
    ) -> Option<()> {
        let first = leaves.len();
        leaves.resize(first + all.len(), Id::EMPTY);
        let leaves = &mut leaves[first..];
        self.leaves.number_all::<IS_SHARED>(all, &mut planter.leaves, |index, number| {
            leaves[index] = Id(Id::LEAF | number)
        })
    }

    pub fn join(&mut self, quarters: Quarters) -> Result<Id> {
        while !quarters.is_default() {
            match self.nodes.number::<false>(
                &quarters,
                quarters.hash(),
                &mut self.planter.nodes.numbers,
            ) {
                Some(number) => return Ok(Id(number)),
                None => self.grow().then_some(()).ok_or_else(|| self.out_of_memory())?,
            }
        }
        Ok(Id::EMPTY)
    }

    /// The leaf with these layers, the lowest first.
    pub fn add(&mut self, layers: &[Leaf]) -> Result<Id> {
        layers
            .iter()
            .rev()
            .try_fold(Id::EMPTY, |higher, &lowest| self.add_stack(&LeafStack { lowest, higher }))
    }

    /// The leaf whose every layer `make` makes of that of these, and which makes nothing of nothing.
    pub(super) fn layer_by_layer<const N: usize>(
        &mut self,
        leaves: [Id; N],
        make: &impl Fn([&Leaf; N]) -> Leaf,
    ) -> Result<Id> {
        if leaves == [Id::EMPTY; N] {
            return Ok(Id::EMPTY);
        }
        let higher = self.layer_by_layer(leaves.map(|leaf| self.stack(leaf).higher), make)?;
        self.add_stack(&LeafStack {
            lowest: make(leaves.map(|leaf| &self.stack(leaf).lowest)),
            higher,
        })
    }

    fn add_stack(&mut self, leaf: &LeafStack) -> Result<Id> {
        while !leaf.is_default() {
            match self.leaves.number::<false>(leaf, leaf.hash(), &mut self.planter.leaves.numbers) {
                Some(number) => return Ok(Id(Id::LEAF | number)),
                None => self.grow().then_some(()).ok_or_else(|| self.out_of_memory())?,
            }
        }
        Ok(Id::EMPTY)
    }

    pub fn out_of_memory(&self) -> Error {
        Error::over_budget(self.budget)
    }

    pub fn is_full(&self) -> bool {
        self.nodes.is_full() || self.leaves.is_full()
    }

    /// Says whether there is room for more nodes and more leaves, once it has grown if it must.
    pub fn grow(&mut self) -> bool {
        let spare = |forest: &Self| {
            let allowed = crate::platform::memory::address_space_to_spare();
            forest.budget.saturating_sub(forest.bytes()).min(allowed)
        };
        (!self.nodes.is_full() || self.nodes.grow(spare(self)))
            && (!self.leaves.is_full() || self.leaves.grow(spare(self)))
    }

    /// The middle half of a node, which is two levels or more above leaves.
    #[inline(always)]
    pub fn middle(&self, [nw, ne, sw, se]: Quarters) -> Quarters {
        [self.quarters(nw)[3], self.quarters(ne)[2], self.quarters(sw)[1], self.quarters(se)[0]]
    }

    /// The nine squares of half the side that lie in a node at steps of a quarter, in reading order.
    #[inline(always)]
    pub fn ninths(&self, [nw, ne, sw, se]: Quarters) -> [Quarters; 9] {
        let (a, b, c, d) =
            (self.quarters(nw), self.quarters(ne), self.quarters(sw), self.quarters(se));
        [
            a,
            [a[1], b[0], a[3], b[2]],
            b,
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            c,
            [c[1], d[0], c[3], d[2]],
            d,
        ]
    }
}

/// The four overlapping groups of four, among nine squares in reading order.
#[inline(always)]
pub(crate) fn fours([a, b, c, d, e, f, g, h, i]: [Id; 9]) -> [Quarters; 4] {
    [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
}
