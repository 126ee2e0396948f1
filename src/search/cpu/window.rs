//! Four generations of 32×32 cells, of which the middle 24×24 come out right.

use super::lanes::Lanes;
use crate::engine::parts::{AnyCounts, Arrangement, Column, ColumnPair, Counting, Room, Routine};

/// Row y is lane y / 4 of vector y % 4, so that most rows have their neighbours in the same lane.
pub(super) type Window<V> = [V; 4];

pub(super) trait WindowRule {
    /// It shows each generation as it is made.
    fn advance<V: Lanes>(&mut self, window: Window<V>, seen: &mut impl Witness<V>) -> Window<V>;

    #[inline(always)]
    fn advance_unseen<V: Lanes>(&mut self, window: Window<V>) -> Window<V> {
        self.advance(window, &mut ())
    }
}

pub(super) trait Witness<V> {
    fn see(&mut self, window: Window<V>);
}

impl<V> Witness<V> for () {
    #[inline(always)]
    fn see(&mut self, _: Window<V>) {}
}

/// All the cells that have been live.
pub(super) struct Envelope<V>(pub Window<V>);

impl<V: Lanes> Witness<V> for Envelope<V> {
    #[inline(always)]
    fn see(&mut self, window: Window<V>) {
        for (all, rows) in self.0.iter_mut().zip(window) {
            *all = all.or(rows);
        }
    }
}

/// Each row's cells with their neighbours to both sides, from the row above a lane's four to the one below.
#[inline(always)]
fn trios<V: Lanes>(window: Window<V>) -> [Column<V>; 6] {
    seq_macro::seq!(N in 0..4 {
        let trio~N = Column::of(window[N].shift_up(1), window[N], window[N].shift_down(1));
    });
    let above = Column { ones: trio3.ones.of_previous(), twos: trio3.twos.of_previous(), ..trio3 };
    let below = Column { ones: trio0.ones.of_next(), twos: trio0.twos.of_next(), ..trio0 };
    [above, trio0, trio1, trio2, trio3, below]
}

pub(super) struct LifeInWindows;

impl WindowRule for LifeInWindows {
    #[inline(always)]
    fn advance_unseen<V: Lanes>(&mut self, window: Window<V>) -> Window<V> {
        match V::life_in_longer_vectors(window) {
            Some(window) => window,
            None => self.advance(window, &mut ()),
        }
    }

    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        seen: &mut impl Witness<V>,
    ) -> Window<V> {
        for _ in 0..4 {
            let [above, a, b, c, d, below] = trios(window);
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
            seen.see(window);
        }
        window
    }
}

impl WindowRule for Counting {
    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        seen: &mut impl Witness<V>,
    ) -> Window<V> {
        for _ in 0..4 {
            let [above, a, b, c, d, below] = trios(window);
            window = AnyCounts::<true>(*self).next([
                a.sum(above, b),
                b.sum(a, c),
                c.sum(b, d),
                d.sum(c, below),
            ]);
            seen.see(window);
        }
        window
    }
}

/// Any other rule. A routine wants its rows one after another, and moves them up by one.
pub(super) struct RoutineInWindows {
    pub routine: Routine,
    pub room: Room,
}

impl RoutineInWindows {
    pub const ARRANGEMENT: Arrangement = Arrangement { strands: 1, pitch: 48 };
}

impl WindowRule for RoutineInWindows {
    #[inline(always)]
    fn advance<V: Lanes>(
        &mut self,
        mut window: Window<V>,
        seen: &mut impl Witness<V>,
    ) -> Window<V> {
        let mut rows = [0; Self::ARRANGEMENT.pitch];
        for (y, row) in rows[..32].iter_mut().enumerate() {
            *row = window[y % 4].rows()[y / 4].into();
        }
        for generation in 1..=4 {
            self.routine.run(&mut rows, 32 - 2 * generation, &mut self.room);
            let mut planes = [[0; 8]; 4];
            for y in 4..28 {
                planes[y % 4][y / 4] = rows[y - generation] as u32;
            }
            window = bytemuck::cast(planes);
            seen.see(window);
        }
        window
    }
}
