//! A hash of a pattern's shape that is computed from a tree's distinct nodes, not from its cells.
//!
//! It is a polynomial hash. A bit at (x, y) in bit plane p adds `X_BASE`^x · `Y_BASE`^y ·
//! `PLANE_BASE`^p, modulo a prime. Moving a node only multiplies its sum by a constant. So a node's
//! sum follows from its children's, and the total can be taken relative to any origin, which lets
//! a spaceship be recognised wherever it is.
//!
//! The modulus must be a prime. Modulo a power of two, as in a [`Digest`], a large number of copies
//! of anything would add up to zero.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::node::NodeId;
use super::root::Root;
use super::store::NodeStore;
use crate::error::Result;
use crate::life::{Cells, Digest, Point};

/// The hash is taken modulo both of these. They are just below 2⁶⁴, which makes remainders cheap.
const PRIMES: [u64; 2] = [59u64.wrapping_neg(), 83u64.wrapping_neg()];
// Each base is a primitive root of its prime, so no two columns, rows or bit planes weigh the same.
const X_BASE: ShapeSum = ShapeSum([0xb81e_f86f_5c8c_c1ab, 0x88f1_65d5_7b00_c7f4]);
const Y_BASE: ShapeSum = ShapeSum([0xf604_3106_a85f_68b6, 0x7ce4_4e27_4244_58b6]);
const PLANE_BASE: ShapeSum = ShapeSum([0x78f1_2d92_a28f_17d8, 0xda23_bef7_be50_6564]);

/// What each cell of a leaf adds, indexed by row and then by column.
static WEIGHTS: LazyLock<Vec<[ShapeSum; Leaf::SIDE]>> = LazyLock::new(|| {
    let columns: [ShapeSum; Leaf::SIDE] = std::array::from_fn(|x| X_BASE.pow(x as i64));
    let rows = (0..Leaf::SIDE as i64).map(|y| Y_BASE.pow(y));
    rows.map(|row| columns.map(|column| column.times(row))).collect()
});

/// A number modulo each of the two primes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShapeSum([u64; 2]);

/// `number % prime` without a division. If the prime is 2⁶⁴ − c, then 2⁶⁴ is congruent to c, so the
/// high word can be multiplied by c and added to the low word.
fn remainder(number: u128, prime: u64) -> u64 {
    let fold =
        |wide: u128| (wide >> 64) * u128::from(prime.wrapping_neg()) + u128::from(wide as u64);
    let small = fold(fold(number));
    small.checked_sub(prime.into()).unwrap_or(small) as u64
}

impl ShapeSum {
    /// The hash of cells that are not in a tree, with positions relative to `origin`.
    pub fn of_cells(cells: &Cells, origin: Point) -> Result<Self> {
        let mut store = NodeStore::new(u64::MAX);
        let root = store.tree_of(cells)?;
        Ok(ShapeCache::default().hash(&store, root, origin))
    }

    /// Reduces `wide(0)` and `wide(1)` modulo their primes.
    fn reduced(wide: impl Fn(usize) -> u128) -> Self {
        Self(std::array::from_fn(|lane| remainder(wide(lane), PRIMES[lane])))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::reduced(|lane| u128::from(self.0[lane]) + u128::from(other.0[lane]))
    }

    fn times(self, other: Self) -> Self {
        Self::reduced(|lane| u128::from(self.0[lane]) * u128::from(other.0[lane]))
    }

    /// Raises to a power by repeated squaring.
    fn pow(self, exponent: i64) -> Self {
        // By Fermat's little theorem, exponents count modulo p - 1. That handles negative ones.
        let exponents = PRIMES.map(|prime| i128::from(exponent).rem_euclid((prime - 1).into()));
        let mut power = Self([1; 2]);
        for bit in (0..u64::BITS).rev() {
            let factor =
                |lane: usize| if exponents[lane] >> bit & 1 == 1 { self.0[lane] } else { 1 };
            power = power.times(power).times(Self(std::array::from_fn(factor)));
        }
        power
    }

    fn of_bitplane(leaf: &Leaf) -> Self {
        let mut sums = [0u128; 2];
        for (y, weights) in WEIGHTS.iter().enumerate() {
            let mut bits = leaf.row(y);
            while bits != 0 {
                let Self(weight) = weights[bits.trailing_zeros() as usize];
                sums = std::array::from_fn(|lane| sums[lane] + u128::from(weight[lane]));
                bits &= bits - 1;
            }
        }
        Self::reduced(|lane| sums[lane])
    }
}

impl From<ShapeSum> for Digest {
    fn from(ShapeSum([one, other]): ShapeSum) -> Self {
        Self([one, one >> 32, other, other >> 32].map(|word| word as u32))
    }
}

/// What a sum is multiplied by when its node moves east, or south, by the node's own side.
#[derive(Clone, Copy)]
struct MoveFactors {
    east: ShapeSum,
    south: ShapeSum,
}

/// Remembers the sum of each node, relative to its own corner. It must be dropped when the store is
/// garbage collected.
#[derive(Default)]
pub(crate) struct ShapeCache(FxHashMap<NodeId, ShapeSum>);

impl ShapeCache {
    /// The hash of a root whose cells are all addressable, with positions relative to `origin`.
    pub fn hash(&mut self, store: &NodeStore, root: Root, origin: Point) -> ShapeSum {
        if self.0.len() > store.max_cache_entries() {
            self.0.clear();
        }
        let mut factors = Vec::new();
        let (mut east, mut south) = (X_BASE, Y_BASE);
        for _ in 0..root.level {
            factors.push(MoveFactors { east, south });
            (east, south) = (east.times(east), south.times(south));
        }
        let corner = root.square().corner.minus(origin);
        self.sum(store, root.id, &factors).times(X_BASE.pow(corner.x)).times(Y_BASE.pow(corner.y))
    }

    /// `factors` has an element for each level below the node's.
    fn sum(&mut self, store: &NodeStore, node: NodeId, factors: &[MoveFactors]) -> ShapeSum {
        if node == NodeId::EMPTY {
            return ShapeSum::default();
        } else if let Some(&known) = self.0.get(&node) {
            return known;
        }
        let sum = if node.is_leaf() {
            let leaf = store.leaf(node);
            let higher = self.sum(store, leaf.higher, factors);
            ShapeSum::of_bitplane(&leaf.lowest).plus(higher.times(PLANE_BASE))
        } else {
            let child_level = factors.len() - 1;
            let MoveFactors { east, south } = factors[child_level];
            store.prefetch_children(node);
            let [nw, ne, sw, se] =
                store.children(node).map(|child| self.sum(store, child, &factors[..child_level]));
            nw.plus(ne.times(east)).plus(sw.plus(se.times(east)).times(south))
        };
        self.0.insert(node, sum);
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_that_of_its_cells_one_by_one_wherever_they_lie() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cell = |_| (Point::new(random.i64(-90..90), random.i64(-70..70)), random.u8(1..));
        let cells = Cells::new((0..150).map(&mut cell)).unwrap();
        let mut expected = ShapeSum::default();
        for (cell, state) in cells.iter() {
            let place = X_BASE.pow(cell.x).times(Y_BASE.pow(cell.y));
            for plane in (0..8).filter(|plane| state >> plane & 1 == 1) {
                expected = expected.plus(place.times(PLANE_BASE.pow(plane)));
            }
        }
        for origin in [Point::default(), Point::new(13, -1), Point::new(-(1 << 59) + 5, 1 << 40)] {
            let found = ShapeSum::of_cells(&cells.clone().moved(origin), origin).unwrap();
            assert_eq!(found, expected, "{origin}");
        }
    }

    #[test]
    fn remainders_are_those_of_a_division() {
        for prime in PRIMES {
            let wide = u128::from(prime);
            for number in [0, wide - 1, wide, 1 << 64, wide * wide - 1, wide * wide, u128::MAX] {
                assert_eq!(u128::from(remainder(number, prime)), number % wide);
            }
        }
    }
}
