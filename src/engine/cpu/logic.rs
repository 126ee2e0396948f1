//! One generation of a few rows, for the rules that need no routine.
//!
//! Everything here is inlined into an entry point that enables its instructions. It is written
//! with plain loops, since a closure that is not inlined would lose them.

use super::layout::Scratch;
use super::sums::{Column, ColumnPair, Sum};
use super::vector::{GROUP, Group, Vector, two_inputs};
use crate::engine::circuit::Counting;

pub(super) trait Logic<V: Vector, const STRANDS: usize> {
    /// Reads rows `y..y + V::ROWS + 2`, and writes the next generation of all but the first and
    /// last of them one row higher. Going down the scratch, that overwrites nothing still needed.
    fn step(&mut self, scratch: &mut Scratch<STRANDS>, y: usize);
}

/// Three columns side by side, moving east through the strands.
struct Neighbours<V> {
    west: Column<V>,
    middle: Column<V>,
    east: Column<V>,
    first: Column<V>,
}

impl<V: Vector> Neighbours<V> {
    #[inline(always)]
    fn before_first<const STRANDS: usize>(scratch: &Scratch<STRANDS>, y: usize) -> Self {
        let first = Column::load(&scratch.0[0], y);
        let last = Column::load(&scratch.0[STRANDS - 1], y).as_west();
        Self { west: last, middle: last, east: first, first }
    }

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

pub(super) struct Conway;

impl<V: Vector, const STRANDS: usize> Logic<V, STRANDS> for Conway {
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

/// A [`Counting`] circuit that is known to the compiler, which leaves only the gates that it needs.
pub(super) struct Known<const EVEN: i32, const ODD: i32, const CORRECTION: i32>;

impl<V: Vector, const STRANDS: usize, const EVEN: i32, const ODD: i32, const CORRECTION: i32>
    Logic<V, STRANDS> for Known<EVEN, ODD, CORRECTION>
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

/// A [`Counting`] circuit that is known only at run time. Most need no correction, and then no
/// register for it.
pub(in crate::engine) struct AnyCounts<const CORRECTS: bool>(pub Counting);

impl<const CORRECTS: bool> AnyCounts<CORRECTS> {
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

impl<V: Vector, const STRANDS: usize, const CORRECTS: bool> Logic<V, STRANDS>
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
