//! Adders for the 3×3 block, and the circuits for B3/S23, on vectors of one-bit cells.
//!
//! A block is three columns of three cells. Each column is added up once, and serves three blocks.
//! Life-like rules treat rows and columns alike, so a kernel may pass rows as the "columns". All of
//! this is inlined into a function that enables the vector instructions.

use super::vector::Vector;

/// A column of three cells: its middle cell, and the two bits of its sum.
#[derive(Clone, Copy)]
pub(crate) struct Column<V> {
    pub cell: V,
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Column<V> {
    /// The column of rows `y`, `y + 1` and `y + 2` of `strand`, which has one word for each row.
    #[inline(always)]
    pub fn load(strand: &[u64], y: usize) -> Self {
        Self::of(V::load(strand, y), V::load(strand, y + 1), V::load(strand, y + 2))
    }

    #[inline(always)]
    pub fn of(above: V, cell: V, below: V) -> Self {
        Self { cell, ones: V::parity(above, below, cell), twos: V::majority(above, below, cell) }
    }

    /// Shifts the sum of a row's last word, to make it the west neighbour of the first word.
    #[inline(always)]
    pub fn as_west(self) -> Self {
        Self { ones: self.ones.shift_up(1), twos: self.twos.shift_up(1), ..self }
    }

    /// Shifts the sum of a row's first word, to make it the east neighbour of the last word.
    #[inline(always)]
    pub fn as_east(self) -> Self {
        Self { ones: self.ones.shift_down(1), twos: self.twos.shift_down(1), ..self }
    }

    /// The sum of this column and its two neighbours.
    #[inline(always)]
    pub fn sum(self, west: Self, east: Self) -> Sum<V> {
        let carry = V::majority(west.ones, east.ones, self.ones);
        let low_twos = V::parity(west.twos, east.twos, self.twos);
        let high_twos = V::majority(west.twos, east.twos, self.twos);
        Sum {
            cell: self.cell,
            ones: V::parity(west.ones, east.ones, self.ones),
            twos: carry.xor(low_twos),
            // `high_twos ^ (carry & low_twos)`, and below, the AND of all three.
            fours: V::gate::<0x78>(high_twos, carry, low_twos),
            eights: V::gate::<0x80>(high_twos, carry, low_twos),
        }
    }

    /// The middle cell's next state under B3/S23, in six gates of three inputs.
    ///
    /// A cell lives if its block adds up to 3, or to 4 and it is live. Those sums are a single two
    /// with one or two ones; or three ones alone; or two twos alone. `tiebreak` picks out the last
    /// two cases. It misses twos in just the side columns, but then the cell is dead and stays so.
    #[inline(always)]
    pub fn conway(self, west: Self, east: Self) -> V {
        let tiebreak = V::gate::<0x16>(west.ones, west.twos, east.twos);
        let odd = V::parity(west.ones, self.ones, east.ones);
        let one_or_two_ones = V::gate::<0x7e>(west.ones, self.ones, east.ones);
        let single_two = V::gate::<0x16>(west.twos, self.twos, east.twos);
        let three_or_four = V::gate::<0xc2>(one_or_two_ones, single_two, tiebreak);
        V::gate::<0xa8>(self.cell, odd, three_or_four)
    }
}

/// The sum of two adjacent columns, which is part of the blocks of both their middle cells. Sharing
/// it brings B3/S23 down from 19 two-input gates for each cell to 17.
#[derive(Clone, Copy)]
pub(crate) struct ColumnPair<V> {
    pub ones: V,
    /// Whether the sum holds one two or three twos.
    odd_twos: V,
    one_or_two_twos: V,
}

impl<V: Vector> ColumnPair<V> {
    #[inline(always)]
    pub fn new(west: Column<V>, east: Column<V>) -> Self {
        let (carry, unlike) = (west.ones.and(east.ones), west.twos.xor(east.twos));
        Self {
            ones: west.ones.xor(east.ones),
            odd_twos: unlike.xor(carry),
            one_or_two_twos: unlike.or(east.twos.xor(carry)),
        }
    }

    /// The next state under B3/S23 of `cell`, the middle of one of the two columns. `third` is the
    /// column on its other side.
    #[inline(always)]
    pub fn conway(self, cell: V, third: Column<V>) -> V {
        // Rounded up to even, a sum of 3 or 4 is exactly two twos. A cell lives on 3, or on 4 if
        // live.
        let rounding = self.ones.or(third.ones);
        let is_odd_in_twos = self.odd_twos.xor(third.twos).xor(rounding);
        let two_if_even = self.one_or_two_twos.xor(third.twos.and(rounding));
        two_if_even
            .and(is_odd_in_twos.xor(V::splat(u64::MAX)))
            .and(self.ones.xor(third.ones).or(cell))
    }
}

/// A cell, and the four bits of the sum of its 3×3 block.
#[derive(Clone, Copy)]
pub(crate) struct Sum<V> {
    pub cell: V,
    pub ones: V,
    pub twos: V,
    pub fours: V,
    pub eights: V,
}
