//! Advances a *window* of 32×32 cells by four generations, after which its middle 24×24 are right.
//!
//! There is a [`WindowRule`] for each kind of circuit: Life's, that of any other rule that only
//! counts neighbours, and the compiled code of all the rest.

use super::lanes::Lanes;
use crate::engine::parts::{
    AnyCounts, CellLayout, Column, ColumnPair, CompiledRule, Counting, SpillArea,
};

/// Each 32-bit lane is one row, with the west in bit 0. Row y is lane `y / 4` of vector `y % 4`, so
/// most rows find the rows above and below in the same lane of another vector, with no shuffle.
pub(super) type Window<V> = [V; 4];

pub(super) trait WindowRule {
    /// Advances four generations, and shows each of them to `observer`.
    fn advance<V: Lanes>(
        &mut self,
        window: Window<V>,
        observer: &mut impl Observer<V>,
    ) -> Window<V>;

    #[inline(always)]
    fn advance_unobserved<V: Lanes>(&mut self, window: Window<V>) -> Window<V> {
        self.advance(window, &mut ())
    }
}

pub(super) trait Observer<V> {
    fn observe(&mut self, window: Window<V>);
}

impl<V> Observer<V> for () {
    #[inline(always)]
    fn observe(&mut self, _: Window<V>) {}
}

/// An observer that collects every cell that has been live.
pub(super) struct Envelope<V>(pub Window<V>);

impl<V: Lanes> Observer<V> for Envelope<V> {
    #[inline(always)]
    fn observe(&mut self, window: Window<V>) {
        for (all, rows) in self.0.iter_mut().zip(window) {
            *all = all.or(rows);
        }
    }
}

/// The number of live cells among each cell and its west and east neighbours. The six entries are
/// for the row above each lane's four rows, for those four, and for the row below.
#[inline(always)]
fn row_sums<V: Lanes>(window: Window<V>) -> [Column<V>; 6] {
    seq_macro::seq!(N in 0..4 {
        let trio~N = Column::of(window[N].shift_up(1), window[N], window[N].shift_down(1));
    });
    let above =
        Column { ones: trio3.ones.previous_lanes(), twos: trio3.twos.previous_lanes(), ..trio3 };
    let below = Column { ones: trio0.ones.next_lanes(), twos: trio0.twos.next_lanes(), ..trio0 };
    [above, trio0, trio1, trio2, trio3, below]
}

pub(super) struct ConwayRule;

impl WindowRule for ConwayRule {
    #[inline(always)]
    fn advance_unobserved<V: Lanes>(&mut self, window: Window<V>) -> Window<V> {
        match V::conway_in_512_bits(window) {
            Some(window) => window,
            None => self.advance(window, &mut ()),
        }
    }

    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        observer: &mut impl Observer<V>,
    ) -> Window<V> {
        for _ in 0..4 {
            let [above, a, b, c, d, below] = row_sums(window);
            window = if V::HAS_THREE_INPUT_GATES {
                [a.conway(above, b), b.conway(a, c), c.conway(b, d), d.conway(c, below)]
            } else {
                let (upper, lower) = (ColumnPair::new(a, b), ColumnPair::new(c, d));
                [
                    upper.conway(a.cell, above),
                    upper.conway(b.cell, c),
                    lower.conway(c.cell, b),
                    lower.conway(d.cell, below),
                ]
            };
            observer.observe(window);
        }
        window
    }
}

impl WindowRule for Counting {
    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        observer: &mut impl Observer<V>,
    ) -> Window<V> {
        for _ in 0..4 {
            let [above, a, b, c, d, below] = row_sums(window);
            window = AnyCounts::<true>(*self).next([
                a.sum(above, b),
                b.sum(a, c),
                c.sum(b, d),
                d.sum(c, below),
            ]);
            observer.observe(window);
        }
        window
    }
}

/// Any other rule, as compiled code. That code takes each of a window's vectors for a row, whose
/// neighbours are the vectors before and after it in memory.
pub(super) struct GeneralRule {
    pub compiled_rule: CompiledRule,
    pub spill_area: SpillArea,
}

impl GeneralRule {
    const WORDS_IN_A_VECTOR: usize = 4;
    pub const LAYOUT: CellLayout = CellLayout {
        strands: 1,
        pitch: 6 * Self::WORDS_IN_A_VECTOR,
        row_stride: Self::WORDS_IN_A_VECTOR,
    };
}

impl WindowRule for GeneralRule {
    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        observer: &mut impl Observer<V>,
    ) -> Window<V> {
        for _ in 0..4 {
            let [a, b, c, d] = window;
            let mut vectors = [d.previous_lanes(), a, b, c, d, a.next_lanes()];
            let words = bytemuck::cast_slice_mut(&mut vectors);
            self.compiled_rule.run(words, 4 * Self::WORDS_IN_A_VECTOR, &mut self.spill_area);
            window = [vectors[0], vectors[1], vectors[2], vectors[3]];
            observer.observe(window);
        }
        window
    }
}
