//! A hash of a shape that takes time by a tree's distinct squares, and not by its cells.
//!
//! A cell at (x, y) counts as `ACROSS`^x `DOWN`^y, modulo a prime. Moving a square only multiplies its
//! sum, so a node's follows from its quarters', and the whole can be taken from any origin. Modulo a
//! power of two, as digests are, many copies of anything would add up to nothing.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use super::root::Root;
use crate::error::Result;
use crate::life::{Cells, Digest, Point};

/// Each is so little below 2⁶⁴ that a remainder needs no division.
const PRIMES: [u64; 2] = [59u64.wrapping_neg(), 83u64.wrapping_neg()];
/// Each is a primitive root of its prime, so no two columns, rows or layers count alike.
const ACROSS: ShapeSum = ShapeSum([0xb81e_f86f_5c8c_c1ab, 0x88f1_65d5_7b00_c7f4]);
const DOWN: ShapeSum = ShapeSum([0xf604_3106_a85f_68b6, 0x7ce4_4e27_4244_58b6]);
const HIGHER: ShapeSum = ShapeSum([0x78f1_2d92_a28f_17d8, 0xda23_bef7_be50_6564]);

/// What each cell of a leaf counts as, by its row and its column.
static WEIGHTS: LazyLock<Vec<[ShapeSum; Leaf::SIDE]>> = LazyLock::new(|| {
    let columns: [ShapeSum; Leaf::SIDE] = std::array::from_fn(|x| ACROSS.to_the(x as i64));
    let rows = (0..Leaf::SIDE as i64).map(|y| DOWN.to_the(y));
    rows.map(|row| columns.map(|column| column.times(row))).collect()
});

/// A remainder for each of the primes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShapeSum([u64; 2]);

fn remainder(number: u128, prime: u64) -> u64 {
    let folded =
        |wide: u128| (wide >> 64) * u128::from(prime.wrapping_neg()) + u128::from(wide as u64);
    let small = folded(folded(number));
    small.checked_sub(prime.into()).unwrap_or(small) as u64
}

impl ShapeSum {
    /// That of cells which are in no tree yet, with places counted from `origin`.
    pub fn of_cells(cells: &Cells, origin: Point) -> Result<Self> {
        let mut forest = Forest::new(u64::MAX);
        let root = forest.tree_of(cells)?;
        Ok(Shapes::default().of(&forest, root, origin))
    }

    fn reduced(wide: impl Fn(usize) -> u128) -> Self {
        Self(std::array::from_fn(|lane| remainder(wide(lane), PRIMES[lane])))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::reduced(|lane| u128::from(self.0[lane]) + u128::from(other.0[lane]))
    }

    fn times(self, other: Self) -> Self {
        Self::reduced(|lane| u128::from(self.0[lane]) * u128::from(other.0[lane]))
    }

    fn to_the(self, exponent: i64) -> Self {
        // By Fermat's little theorem, this serves for a negative one too.
        let exponents = PRIMES.map(|prime| i128::from(exponent).rem_euclid((prime - 1).into()));
        (0..u64::BITS).rev().fold(Self([1; 2]), |power, bit| {
            let factor =
                |lane: usize| if exponents[lane] >> bit & 1 == 1 { self.0[lane] } else { 1 };
            power.times(power).times(Self(std::array::from_fn(factor)))
        })
    }

    fn of_layer(leaf: &Leaf) -> Self {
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

/// What a move by the side of a square multiplies by.
#[derive(Clone, Copy)]
struct SideFactors {
    across: ShapeSum,
    down: ShapeSum,
}

/// The sums of squares, each from its own corner. It is void once their forest has been collected.
#[derive(Default)]
pub(crate) struct Shapes(FxHashMap<Id, ShapeSum>);

impl Shapes {
    /// That of a root no higher than [`Root::NEAR`], with places counted from `origin`.
    pub fn of(&mut self, forest: &Forest, root: Root, origin: Point) -> ShapeSum {
        if forest.is_outgrown_by(self.0.len()) {
            self.0.clear();
        }
        let doubled = |&SideFactors { across, down }: &SideFactors| {
            Some(SideFactors { across: across.times(across), down: down.times(down) })
        };
        let of_a_cell = SideFactors { across: ACROSS, down: DOWN };
        let sides: Vec<_> =
            std::iter::successors(Some(of_a_cell), doubled).take(root.level as usize).collect();
        let corner = root.square().corner.minus(origin);
        self.of_square(forest, root.id, &sides)
            .times(ACROSS.to_the(corner.x))
            .times(DOWN.to_the(corner.y))
    }

    /// `sides` has one for each level below the square's.
    fn of_square(&mut self, forest: &Forest, square: Id, sides: &[SideFactors]) -> ShapeSum {
        if square == Id::EMPTY {
            return ShapeSum::default();
        } else if let Some(&known) = self.0.get(&square) {
            return known;
        }
        let sum = match sides.split_last().filter(|_| !square.is_leaf()) {
            Some((&SideFactors { across, down }, lower)) => {
                forest.expect_quarters(square);
                let [nw, ne, sw, se] =
                    forest.quarters(square).map(|quarter| self.of_square(forest, quarter, lower));
                nw.plus(ne.times(across)).plus(sw.plus(se.times(across)).times(down))
            }
            None => {
                let stack = forest.stack(square);
                let higher = self.of_square(forest, stack.higher, sides);
                ShapeSum::of_layer(&stack.lowest).plus(higher.times(HIGHER))
            }
        };
        self.0.insert(square, sum);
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
            let place = ACROSS.to_the(cell.x).times(DOWN.to_the(cell.y));
            for layer in (0..8).filter(|layer| state >> layer & 1 == 1) {
                expected = expected.plus(place.times(HIGHER.to_the(layer)));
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
