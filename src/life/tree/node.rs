//! Node ids, and the two kinds of node as the store keeps them.

use super::interner::{Key, UNSET};
use super::leaf::Leaf;

/// Identifies a node in a store. The holder must remember the node's level.
///
/// The highest bit marks a leaf, the next bit marks a [tag](Self::tag), and the rest is an index.
/// Garbage collection gives nodes new ids.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub(crate) struct NodeId(pub(super) u32);

impl NodeId {
    /// Empty space, at any level.
    pub const EMPTY: Self = Self(0);
    /// Stands in for a HashLife result that nobody has computed.
    pub(super) const UNKNOWN: Self = Self(UNSET);
    /// Stands in for a result that some thread has begun to compute.
    pub(super) const CLAIMED: Self = Self(UNSET - 1);

    const LEAF_BIT: u32 = 1 << 31;
    const TAG_BIT: u32 = 1 << 30;

    /// A *tag* is a plain number below 2²⁹ in the form of an id.
    ///
    /// A node with a tag among its children is no square of cells. The engine uses such nodes as
    /// cache keys, for example "this child, advanced by 2³ generations". Its other caches then
    /// share the store's hash table, memory budget and garbage collector.
    pub const fn tag(number: u32) -> Self {
        Self(Self::TAG_BIT | number)
    }

    pub fn tag_number(self) -> u32 {
        self.0 & !Self::TAG_BIT
    }

    #[inline(always)]
    pub(super) fn of_leaf(index: u32) -> Self {
        Self(Self::LEAF_BIT | index)
    }

    #[inline(always)]
    pub(super) fn leaf_index(self) -> u32 {
        self.0 & !Self::LEAF_BIT
    }

    /// False for [`Self::EMPTY`], which belongs to every level.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_BIT != 0
    }

    /// Whether this is a node that takes memory: not empty space, a tag or a missing result.
    pub(super) fn is_stored(self) -> bool {
        self != Self::EMPTY && self.0 & Self::TAG_BIT == 0
    }

    /// Whether this is a real result, and not a stand-in for a missing one.
    #[inline(always)]
    pub fn is_known(self) -> bool {
        self < Self::CLAIMED
    }
}

/// An inner node: its north-west, north-east, south-west and south-east quadrants.
pub(crate) type Children = [NodeId; 4];

/// The nine overlapping 2×2 groups in a 4×4 block of nodes, which is given as its four quadrants.
#[inline(always)]
pub(crate) fn nine_groups<T: Copy>([a, b, c, d]: [[T; 4]; 4]) -> [[T; 4]; 9] {
    let (north, south) = ([a[1], b[0], a[3], b[2]], [c[1], d[0], c[3], d[2]]);
    let (west, east) = ([a[2], a[3], c[0], c[1]], [b[2], b[3], d[0], d[1]]);
    let centre = [a[3], b[2], c[1], d[0]];
    [a, north, b, west, centre, east, c, south, d]
}

/// The four overlapping 2×2 groups in a 3×3 block of nodes, all in reading order.
#[inline(always)]
pub(crate) fn four_groups<T: Copy>([a, b, c, d, e, f, g, h, i]: [T; 9]) -> [[T; 4]; 4] {
    [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
}

/// A leaf node, as a linked list of *bit planes*: one for each bit of its cells' states.
#[derive(Clone, Copy, Default)]
pub(crate) struct StoredLeaf {
    /// The lowest bit of each cell's state.
    pub lowest: Leaf,
    /// The leaf that holds the remaining bits. It is empty under a rule of two states.
    pub higher: NodeId,
}

/// Hashes two words by XORing the halves of their product, so every input bit affects every output bit.
#[inline(always)]
fn folded_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

impl Key for Children {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let pair = |west: NodeId, east: NodeId| u64::from(west.0) | u64::from(east.0) << 32;
        let (north, south) = (pair(self[0], self[1]), pair(self[2], self[3]));
        folded_multiply(north, south).wrapping_mul(0xa076_1d64_78bd_642f)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        let ([a, b], [c, d]): ([u64; 2], [u64; 2]) =
            (bytemuck::cast(*self), bytemuck::cast(*other));
        (a ^ c) | (b ^ d) == 0
    }
}

impl Key for StoredLeaf {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let (words, mut sum) = (self.lowest.words(), u64::from(self.higher.0));
        for pair in 0..8 {
            let mixed = folded_multiply(words[2 * pair], words[2 * pair + 1]);
            sum = sum.rotate_left(23).wrapping_add(mixed);
        }
        folded_multiply(sum, 0)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        let pairs = self.lowest.words().into_iter().zip(other.lowest.words());
        let higher_differs = u64::from(self.higher.0 ^ other.higher.0);
        pairs.fold(higher_differs, |differs, (one, other)| differs | one ^ other) == 0
    }
}
