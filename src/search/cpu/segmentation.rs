//! Cutting part of a board into clusters.

use super::board::{Pane, STRIP_MASK, STRIP_WIDTH, Side, SoupBoard, kept};
use super::escape::Beyond;
use super::lanes::Lanes;
use super::window::{Envelope, WindowRule};
use crate::search::cluster_cache::Outline;

/// A cluster is looked for in 64 columns, which begin so many before its strip.
const MARGIN: usize = 20;
/// And in so many rows, with its first cell in the middle.
const ROWS: usize = 64;

/// The cells that were live in any of the last five generations. It is empty between harvests.
pub(super) struct Traces(Box<Side>);

impl Traces {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    #[inline(always)]
    pub fn draw<V: Lanes>(
        &mut self,
        board: &SoupBoard,
        rule: &mut impl WindowRule,
        panes: &[Pane],
        part: Beyond,
    ) {
        for &pane in panes.iter().filter(|&&pane| part.touches(pane)) {
            let before = board.window_before::<V>(pane);
            let mut envelope = Envelope(before);
            rule.advance(before, &mut envelope);
            let masks = if part.is_everywhere() { [kept(); 4] } else { part.in_pane::<V>(pane) };
            let strip = &mut self.0[pane.strip];
            let mut traces = strip.load::<V>(pane.lane());
            for plane in 0..4 {
                let new = envelope.0[plane].lanes_down(4).and(masks[plane]);
                traces[plane] = traces[plane].or(new);
            }
            strip.store(pane.lane(), traces);
        }
    }

    /// Takes the traces away cluster by cluster, and gives `count` the cells of each. It gives
    /// `None` if one is too large, or `count` did.
    #[inline(always)]
    pub fn take_clusters<V: Lanes>(
        &mut self,
        board: &SoupBoard,
        panes: &[Pane],
        part: Beyond,
        count: &mut dyn FnMut(Outline<'_>) -> Option<()>,
    ) -> Option<()> {
        for &pane in panes.iter().filter(|&&pane| part.touches(pane)) {
            loop {
                let [a, b, c, d] = self.0[pane.strip].load::<V>(pane.lane());
                let lanes = a.or(b).or(c).or(d).and(kept()).occupied();
                if lanes == 0 {
                    break;
                }
                let first = 4 * (pane.lane() + lanes.trailing_zeros() as usize);
                let y = (first..first + 4).find(|&y| self.0[pane.strip].row(y) != 0)?;
                let mut rows = [0; 32];
                let taken = self.take_cluster(&board.even, pane.strip, y, &mut rows);
                if taken
                    .and_then(|rows| count(Outline { rows, is_ship: !part.is_everywhere() }))
                    .is_none()
                {
                    *self = Self::new();
                    return None;
                }
            }
        }
        Some(())
    }

    /// The one that has the first trace of this row.
    #[inline(always)]
    fn take_cluster<'a>(
        &mut self,
        cells: &Side,
        strip: usize,
        y: usize,
        rows: &'a mut [u32; 32],
    ) -> Option<&'a [u32]> {
        let y_of = |index: usize| y + index - ROWS / 2;
        let mut found = [0u64; ROWS];
        found[ROWS / 2] = 1 << (MARGIN as u32 + self.0[strip].row(y).trailing_zeros());
        let (mut top, mut bottom) = (ROWS / 2, ROWS / 2);
        // A bit for each row whose finds have not yet been followed.
        let mut fresh = 1u64 << (ROWS / 2);
        while fresh != 0 {
            let index = fresh.trailing_zeros() as usize;
            fresh &= fresh - 1;
            if !(2..ROWS - 2).contains(&index) || found[index] & (3 | 3 << 62) != 0 {
                return None;
            }
            (top, bottom) = (top.min(index), bottom.max(index));
            let near = found[index] | found[index] << 1 | found[index] >> 1;
            let far = near | near << 1 | near >> 1;
            for (other, reach) in (index - 2..).zip([near, far, far, far, near]) {
                let new = wide_row(&self.0, strip, y_of(other)) & reach & !found[other];
                found[other] |= new;
                fresh |= u64::from(new != 0) << other;
            }
        }

        let (mut columns, mut occupied) = (0, 0u64);
        for (index, row) in found.iter_mut().enumerate().take(bottom + 1).skip(top) {
            let y = y_of(index);
            *self.0[strip - 1].row_mut(y) &=
                !((*row << (STRIP_WIDTH - MARGIN)) as u32 & STRIP_MASK);
            *self.0[strip].row_mut(y) &= !((*row >> MARGIN) as u32);
            *self.0[strip + 1].row_mut(y) &= !((*row >> (MARGIN + STRIP_WIDTH)) as u32);
            *row &= wide_row(cells, strip, y);
            columns |= *row;
            occupied |= u64::from(*row != 0) << index;
        }
        let found = &found[occupied.trailing_zeros() as usize..=occupied.checked_ilog2()? as usize];
        let rows = rows.get_mut(..found.len())?;
        for (row, found) in rows.iter_mut().zip(found) {
            *row = (found >> columns.trailing_zeros()).try_into().ok()?;
        }
        Some(rows)
    }
}

#[inline(always)]
fn wide_row(side: &Side, strip: usize, y: usize) -> u64 {
    let [west, own, east] =
        [strip - 1, strip, strip + 1].map(|strip| u64::from(side[strip].row(y)));
    west >> (STRIP_WIDTH - MARGIN) | own << MARGIN | east << (MARGIN + STRIP_WIDTH)
}
