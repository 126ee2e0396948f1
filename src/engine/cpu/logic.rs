//! The innermost step for Life and Life-like rules: one generation of one vector's worth of rows.
//!
//! A row is interleaved over a few words, called *strands*, so that a cell's west and east
//! neighbours are the same bit of the adjacent strands. The step walks east through the strands,
//! adds up each column of three cells once, and combines three columns into each result.
//!
//! All of this is inlined into a function that enables the vector instructions. It uses plain
//! loops, because a closure that was not inlined would be compiled without them.

use super::layout::Scratch;
use super::sums::{Column, ColumnPair, Sum};
use super::vector::{GROUP, Group, Vector, two_inputs};
use crate::engine::circuit::Counting;

/// A rule, as code that advances a few rows of the scratch buffer in place.
pub(super) trait RowKernel<V: Vector, const STRANDS: usize> {
    /// Reads rows `y..y + V::ROWS + 2`, and writes the next generation of all but the first and
    /// last, one row higher. Calls with increasing `y` thus overwrite nothing that is still needed.
    fn step(&mut self, scratch: &mut Scratch<STRANDS>, y: usize);
}

/// A window of three adjacent columns, which slides east through the strands.
struct Neighbours<V> {
    west: Column<V>,
    middle: Column<V>,
    east: Column<V>,
    /// Strand 0, which the last strand needs as its neighbour after it has been overwritten.
    first: Column<V>,
}

impl<V: Vector> Neighbours<V> {
    /// The window in the position from which [`Self::move_to`] goes to strand 0.
    #[inline(always)]
    fn before_first<const STRANDS: usize>(scratch: &Scratch<STRANDS>, y: usize) -> Self {
        let first = Column::load(&scratch.0[0], y);
        let last = Column::load(&scratch.0[STRANDS - 1], y).as_west();
        Self { west: last, middle: last, east: first, first }
    }

    /// Slides the window by one, so that `strand` is in the middle.
    #[inline(always)]
    fn move_to<const STRANDS: usize>(
        &mut self,
        strand: usize,
        scratch: &Scratch<STRANDS>,
        y: usize,
    ) {
        (self.west, self.middle) = (self.middle, self.east);
        self.east = if strand + 1 < STRANDS {
            Column::load(&scratch.0[strand + 1], y)
        } else {
            self.first.as_east()
        };
    }

    #[inline(always)]
    fn sum(&self) -> Sum<V> {
        self.middle.sum(self.west, self.east)
    }

    #[inline(always)]
    fn conway(&self) -> V {
        self.middle.conway(self.west, self.east)
    }
}

/// B3/S23. Strands go in pairs, which share an adder where there are no three-input gates.
pub(super) struct Conway;

impl<V: Vector, const STRANDS: usize> RowKernel<V, STRANDS> for Conway {
    #[inline(always)]
    fn step(&mut self, scratch: &mut Scratch<STRANDS>, y: usize) {
        let mut neighbours = Neighbours::<V>::before_first(scratch, y);
        seq_macro::seq!(half in 0..4 {
            let number: usize = half;
            let strand = 2 * number;
            if strand < STRANDS {
                neighbours.move_to(strand, scratch, y);
                let pair = ColumnPair::new(neighbours.middle, neighbours.east);
                let next = if V::HAS_THREE_INPUT_GATES { neighbours.conway() } else { pair.conway(neighbours.middle.cell, neighbours.west) };
                next.store(&mut scratch.0[strand % STRANDS], y);
                neighbours.move_to(strand + 1, scratch, y);
                let next = if V::HAS_THREE_INPUT_GATES { neighbours.conway() } else { pair.conway(neighbours.middle.cell, neighbours.east) };
                next.store(&mut scratch.0[(strand + 1) % STRANDS], y);
            }
        });
    }
}

/// A Life-like rule whose [`Counting`] gates are constants, so that the compiler can simplify them.
pub(super) struct FixedCounts<const EVEN: i32, const ODD: i32, const CORRECTION: i32>;

impl<V: Vector, const STRANDS: usize, const EVEN: i32, const ODD: i32, const CORRECTION: i32>
    RowKernel<V, STRANDS> for FixedCounts<EVEN, ODD, CORRECTION>
{
    #[inline(always)]
    fn step(&mut self, scratch: &mut Scratch<STRANDS>, y: usize) {
        let mut neighbours = Neighbours::<V>::before_first(scratch, y);
        seq_macro::seq!(strand in 0..8 {
            if strand < STRANDS {
                neighbours.move_to(strand, scratch, y);
                let Sum { cell, ones, twos, fours, eights } = neighbours.sum();
                let mut next = V::choose(ones, V::gate::<ODD>(fours, twos, cell), V::gate::<EVEN>(fours, twos, cell));
                if CORRECTION != 0 {
                    next = next.xor(V::gate::<CORRECTION>(eights, ones, cell));
                }
                next.store(&mut scratch.0[strand % STRANDS], y);
            }
        });
    }
}

/// A Life-like rule that is known only at run time. `CORRECTS` may be false if its `correction`
/// gate is 0, which saves a register.
pub(crate) struct AnyCounts<const CORRECTS: bool>(pub Counting);

impl<const CORRECTS: bool> AnyCounts<CORRECTS> {
    /// The next states of a group of vectors, given their 3×3 sums.
    #[inline(always)]
    pub fn next<V: Vector>(&self, sums: [Sum<V>; GROUP]) -> Group<V> {
        let Counting { even, odd, correction } = self.0;
        let [mut cell, mut ones, mut twos, mut fours] = [[V::splat(0); GROUP]; 4];
        for (index, sum) in sums.iter().enumerate() {
            (cell[index], ones[index], twos[index], fours[index]) =
                (sum.cell, sum.ones, sum.twos, sum.fours);
        }
        let mut next = V::either_gate([even, odd], ones, fours, twos, cell);
        if CORRECTS {
            let differs = two_inputs(correction >> 4, ones, cell);
            for index in 0..GROUP {
                next[index] = next[index].xor(sums[index].eights.and(differs[index]));
            }
        }
        next
    }
}

impl<V: Vector, const STRANDS: usize, const CORRECTS: bool> RowKernel<V, STRANDS>
    for AnyCounts<CORRECTS>
{
    #[inline(always)]
    fn step(&mut self, scratch: &mut Scratch<STRANDS>, y: usize) {
        let mut neighbours = Neighbours::<V>::before_first(scratch, y);
        seq_macro::seq!(group in 0..2 {
            let number: usize = group;
            let first = number * GROUP;
            if first < STRANDS {
                let mut sums = [neighbours.sum(); GROUP];
                for (index, sum) in sums.iter_mut().enumerate() {
                    neighbours.move_to(first + index, scratch, y);
                    *sum = neighbours.sum();
                }
                for (index, next) in self.next(sums).iter().enumerate() {
                    next.store(&mut scratch.0[(first + index) % STRANDS], y);
                }
            }
        });
    }
}
