//! Adding up blocks of nine cells in vectors. A rule that counts treats rows and columns alike, so a
//! kernel may give these either. All of it is inlined into an entry point that enables its instructions.

use super::vector::Vector;

/// Three cells, one above another, and their sum.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Column<V> {
    pub cell: V,
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Column<V> {
    #[inline(always)]
    pub fn load(strand: &[u64], y: usize) -> Self {
        Self::of(V::load(strand, y), V::load(strand, y + 1), V::load(strand, y + 2))
    }

    #[inline(always)]
    pub fn of(above: V, cell: V, below: V) -> Self {
        Self { cell, ones: V::parity(above, below, cell), twos: V::majority(above, below, cell) }
    }

    /// The last strand, as the west neighbour of the first.
    #[inline(always)]
    pub fn as_west(self) -> Self {
        Self { ones: self.ones.shift_up(1), twos: self.twos.shift_up(1), ..self }
    }

    /// The first strand, as the east neighbour of the last.
    #[inline(always)]
    pub fn as_east(self) -> Self {
        Self { ones: self.ones.shift_down(1), twos: self.twos.shift_down(1), ..self }
    }

    #[inline(always)]
    pub fn sum(self, west: Self, east: Self) -> Sum<V> {
        let carry = V::majority(west.ones, east.ones, self.ones);
        let low_twos = V::parity(west.twos, east.twos, self.twos);
        let high_twos = V::majority(west.twos, east.twos, self.twos);
        Sum {
            cell: self.cell,
            ones: V::parity(west.ones, east.ones, self.ones),
            twos: carry.xor(low_twos),
            fours: V::gate::<0x78>(high_twos, carry, low_twos),
            eights: V::gate::<0x80>(high_twos, carry, low_twos),
        }
    }

    /// B3/S23 in gates of three inputs. `shaders/step/conway-3.wgsl` explains the circuit.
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

/// Two columns side by side, which both of their cells have in their block of nine. Adding them up
/// once for the two makes B3/S23 17 gates of two inputs for each, where one alone takes 19.
#[derive(Clone, Copy)]
pub(in crate::engine) struct ColumnPair<V> {
    pub ones: V,
    /// Whether they hold one two or three.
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

    /// B3/S23 for the `cell` of one column, which has `third` on its other side.
    #[inline(always)]
    pub fn conway(self, cell: V, third: Column<V>) -> V {
        // Rounded up, a sum of 3 or 4 is exactly two twos. The cell lives on 3, or on 4 if it is live.
        let rounding = self.ones.or(third.ones);
        let is_odd_in_twos = self.odd_twos.xor(third.twos).xor(rounding);
        let two_if_even = self.one_or_two_twos.xor(third.twos.and(rounding));
        two_if_even
            .and(is_odd_in_twos.xor(V::splat(u64::MAX)))
            .and(self.ones.xor(third.ones).or(cell))
    }
}

/// A cell, and the sum of its block of nine.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Sum<V> {
    pub cell: V,
    pub ones: V,
    pub twos: V,
    pub fours: V,
    pub eights: V,
}
