//! Cuts part of a board into clusters.
//!
//! One generation is not enough to tell which cells belong together: the halves of an oscillator
//! may touch only in some phases. So clusters are found in the *envelope*, which is every cell that
//! was live in any of the last five generations, or more if some period is longer. A flood fill links envelope cells with dx² + dy² ≤
//! 5, as Catagolue does, and the cluster is the current cells within the filled area.

use super::board::{Board, Buffer, STRIP_MASK, STRIP_WIDTH, Tile, tile_mask};
use super::escape::HalfPlane;
use super::lanes::Lanes;
use super::window::{Envelope, Window, WindowRule};
use crate::search::cluster_cache::ClusterBitmap;

/// The flood fill works in 64 columns, which begin this far west of the first cell's strip.
const MARGIN: usize = 20;
/// The flood fill works in this many rows, with the first cell in the middle one.
const ROWS: usize = 64;

/// The envelope of the regions that are being counted. It is empty at all other times.
pub(super) struct EnvelopeMap(Box<Buffer>);

impl EnvelopeMap {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// Adds the envelope of `region`, by computing its last step again. Returns whether that step
    /// left the cells as they were.
    #[inline(always)]
    pub fn draw<V: Lanes>(
        &mut self,
        board: &Board,
        rule: &mut impl WindowRule,
        tiles: &[Tile],
        region: HalfPlane,
    ) -> bool {
        let mut changes = V::splat(0);
        for &tile in tiles.iter().filter(|&&tile| region.touches(tile)) {
            let masks =
                if region.is_everywhere() { [tile_mask(); 4] } else { region.mask_in::<V>(tile) };
            changes = changes.or(self.draw_step(rule, tile, board.window_before(tile), masks));
        }
        changes.occupied() == 0
    }

    /// Adds the envelope of the board's next step.
    #[inline(always)]
    pub fn draw_ahead<V: Lanes>(
        &mut self,
        board: &Board,
        rule: &mut impl WindowRule,
        tiles: &[Tile],
    ) {
        for &tile in tiles {
            self.draw_step(rule, tile, board.window_now::<V>(tile), [tile_mask(); 4]);
        }
    }

    /// Adds the cells within `masks` that are live as `window` takes a step. Returns those that change.
    #[inline(always)]
    fn draw_step<V: Lanes>(
        &mut self,
        rule: &mut impl WindowRule,
        tile: Tile,
        window: Window<V>,
        masks: Window<V>,
    ) -> V {
        let mut envelope = Envelope(window);
        let after = rule.advance(window, &mut envelope);
        let strip = &mut self.0[tile.strip];
        let (mut drawn, mut changes) = (strip.load::<V>(tile.lane()), V::splat(0));
        for (index, mask) in masks.into_iter().enumerate() {
            drawn[index] = drawn[index].or(envelope.0[index].shift_west(4).and(mask));
            changes = changes.or(window[index].xor(after[index]).shift_west(4).and(mask));
        }
        strip.store(tile.lane(), drawn);
        changes
    }

    /// Removes the envelope of `region` cluster by cluster, and calls `count` with the cells of
    /// each. Returns `None` if a cluster is too large, or if `count` does. Some envelope is then left.
    #[inline(always)]
    pub fn take_clusters<V: Lanes>(
        &mut self,
        board: &Board,
        tiles: &[Tile],
        region: HalfPlane,
        phases_seen: u32,
        count: &mut dyn FnMut(ClusterBitmap<'_>) -> Option<()>,
    ) -> Option<()> {
        for &tile in tiles.iter().filter(|&&tile| region.touches(tile)) {
            loop {
                let [a, b, c, d] = self.0[tile.strip].load::<V>(tile.lane());
                let lanes = a.or(b).or(c).or(d).and(tile_mask()).occupied();
                if lanes == 0 {
                    break;
                }
                let first = 4 * (tile.lane() + lanes.trailing_zeros() as usize);
                let y = (first..first + 4).find(|&y| self.0[tile.strip].row(y) != 0)?;
                let mut rows = [0; 32];
                let is_ship = !region.is_everywhere();
                let rows = self.take_cluster(&board.even, tile.strip, y, &mut rows)?;
                count(ClusterBitmap { rows, is_ship, phases_seen })?;
            }
        }
        Some(())
    }

    /// Removes the cluster that holds the westernmost envelope cell of row `y` of `strip`. Returns
    /// its current cells, cropped, in `rows`; or `None` if it has none, or is too large.
    #[inline(always)]
    fn take_cluster<'a>(
        &mut self,
        cells: &Buffer,
        strip: usize,
        y: usize,
        rows: &'a mut [u32; 32],
    ) -> Option<&'a [u32]> {
        let y_of = |index: usize| y + index - ROWS / 2;
        let mut found = [0u64; ROWS];
        found[ROWS / 2] = 1 << (MARGIN as u32 + self.0[strip].row(y).trailing_zeros());
        let (mut top, mut bottom) = (ROWS / 2, ROWS / 2);
        // A bit for each row with newly found cells, whose neighbours have yet to be searched.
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

        // Erase the filled area from the envelope, and keep only its live cells.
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

/// The 64 cells of row `y` that start `MARGIN` columns west of `strip`.
#[inline(always)]
fn wide_row(buffer: &Buffer, strip: usize, y: usize) -> u64 {
    let [west, own, east] =
        [strip - 1, strip, strip + 1].map(|strip| u64::from(buffer[strip].row(y)));
    west >> (STRIP_WIDTH - MARGIN) | own << MARGIN | east << (MARGIN + STRIP_WIDTH)
}
