//! One soup's cells, and which of them must be computed next.
//!
//! The board is cut into vertical *strips* of 24 columns, and each strip into *bands* of 8 rows. A
//! *step* is four generations. It reads one of two buffers, the even or the odd, and writes the
//! other.
//!
//! The odd buffer's strips and bands lie four cells to the south-east of the even buffer's. A
//! window reaches four cells past its tile on each side, so with that offset it spans two strips of
//! the other buffer, where it would otherwise span three:
//!
//! ```text
//! even  |      strip 0          |      strip 1          |
//!       [----------- window ------------]
//! odd       |      strip 0          |      strip 1          |
//! ```
//!
//! A step overwrites the cells of eight generations before. Where the new cells differ from those,
//! the bands that can see them are marked *awake* for the next step. All other bands are skipped,
//! since their buffer already holds the right cells. So anything whose period divides 8 costs
//! nothing.

use std::ops::Range;

use num_traits::PrimInt;

use super::lanes::Lanes;
use super::window::{Window, WindowRule};
use crate::search::source::Segment;

pub(super) const STRIPS: usize = 64;
pub(super) const STRIP_WIDTH: usize = 24;
pub(super) const STRIP_MASK: u32 = (1 << STRIP_WIDTH) - 1;

/// A bit for each band of a strip. A tile is three bands high.
pub(super) type Bands = u128;
const BANDS: usize = Bands::BITS as usize;
pub(super) const BOARD_ROWS: usize = 8 * BANDS;
/// A soup that comes this near to an edge is too large. The margin lets other code read around any
/// live cell without checking for the edge.
const OUTER_BANDS: usize = 6;
const OUTER_STRIPS: u64 = !(u64::MAX >> 8 << 4);

/// The integer type in which a step handles a strip's bands. Nearly all soups fit in the upper half
/// of the board, where the much faster `u64` is enough.
trait BandMask: PrimInt + From<u8> + Into<Bands> {
    fn of(bands: Bands) -> Self;
}

impl BandMask for u64 {
    #[inline(always)]
    fn of(bands: Bands) -> Self {
        bands as Self
    }
}

impl BandMask for Bands {
    #[inline(always)]
    fn of(bands: Bands) -> Self {
        bands
    }
}

/// The rows of one strip. Row y is at `[y % 4][y / 4]`, so each vector of a [`Window`] is one load.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct StripRows([[u32; BOARD_ROWS / 4 + 8]; 4]);

impl StripRows {
    #[inline(always)]
    pub fn row(&self, y: usize) -> u32 {
        self.0[y % 4][y / 4]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u32 {
        &mut self.0[y % 4][y / 4]
    }

    /// Loads the 32 rows that start at row `4 * lane`.
    #[inline(always)]
    pub fn load<V: Lanes>(&self, lane: usize) -> Window<V> {
        let lane = lane % (BOARD_ROWS / 4);
        let mut window = [V::splat(0); 4];
        for (rows, array) in window.iter_mut().zip(&self.0) {
            *rows = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&array[lane..lane + 8]));
        }
        window
    }

    #[inline(always)]
    pub fn store<V: Lanes>(&mut self, lane: usize, window: Window<V>) {
        let lane = lane % (BOARD_ROWS / 4);
        for (rows, array) in window.iter().zip(&mut self.0) {
            array[lane..lane + 8].copy_from_slice(&rows.rows());
        }
    }
}

/// A set of the board's bands.
#[derive(Clone)]
pub(super) struct BandSet {
    /// A bit for each strip that has a band in the set.
    strips: u64,
    pub bands: [Bands; STRIPS],
}

impl Default for BandSet {
    fn default() -> Self {
        Self { strips: 0, bands: [0; STRIPS] }
    }
}

impl BandSet {
    #[inline(always)]
    fn add(&mut self, strip: usize, bands: Bands) {
        self.bands[strip % STRIPS] |= bands;
        self.strips |= u64::from(bands != 0) << (strip % STRIPS);
    }

    pub fn is_empty(&self) -> bool {
        self.strips == 0
    }

    pub fn len(&self) -> u32 {
        self.strips().map(|strip| self.bands[strip].count_ones()).sum()
    }

    /// The strips that have a band in the set.
    #[inline(always)]
    fn strips(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(self.strips)
    }

    /// Replaces `tiles` with tiles that cover the set and do not overlap.
    #[inline(always)]
    pub fn cover(&self, tiles: &mut Vec<Tile>) {
        tiles.clear();
        for strip in self.strips() {
            let mut bands = self.bands[strip];
            while bands != 0 {
                let band = bands.trailing_zeros() as usize;
                bands &= !(7 << band);
                tiles.push(Tile { strip, band });
            }
        }
    }
}

/// The 24×24 cells that one window computes. A tile may start at any band.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub strip: usize,
    pub band: usize,
}

impl Tile {
    pub fn left(self) -> usize {
        STRIP_WIDTH * self.strip
    }

    pub fn top(self) -> usize {
        8 * self.band
    }

    /// Where the tile's window starts in the even buffer, in units of four rows.
    pub fn lane(self) -> usize {
        2 * self.band - 1
    }
}

pub(super) type Buffer = [StripRows; STRIPS];

pub(super) struct Board {
    pub even: Box<Buffer>,
    odd: Box<Buffer>,
    /// The bands of the odd buffer that the next step must compute.
    pub awake: BandSet,
    /// The bands of the even buffer that the step after that must compute.
    awake_on_even: BandSet,
    /// Every band of the even buffer that has been written for this soup.
    pub used: BandSet,
    /// Whether the soup has outgrown the upper half of the board.
    pub is_tall: bool,
}

/// The mask of a tile's cells within a window that has been shifted four columns west.
#[inline(always)]
pub(super) fn tile_mask<V: Lanes>() -> V {
    const ALL: u32 = STRIP_MASK;
    V::from_rows([0, ALL, ALL, ALL, ALL, ALL, ALL, 0])
}

impl Board {
    pub fn new() -> Self {
        let [even, odd] = [bytemuck::zeroed_box(), bytemuck::zeroed_box()];
        let [awake, awake_on_even, used] = Default::default();
        Self { even, odd, awake, awake_on_even, used, is_tall: false }
    }

    /// Clears the board, and puts a start in the middle of its upper half. No cell may be more than
    /// 200 from the origin.
    pub fn load(&mut self, segments: impl Iterator<Item = Segment>) {
        for strip in self.used.strips() {
            let lanes = self.used_lanes(strip);
            for array in self.even[strip].0.iter_mut().chain(&mut self.odd[strip].0) {
                array[lanes.clone()].fill(0);
            }
        }
        (self.awake, self.awake_on_even, self.used, self.is_tall) = Default::default();

        // This position puts an asymmetric soup within one tile.
        let [middle_x, middle_y] = [STRIPS / 2 * STRIP_WIDTH + 12, BOARD_ROWS / 4 + 8];
        for Segment { at, bits } in segments {
            let (left, y) = ((middle_x as i64 + at.x) as usize, (middle_y as i64 + at.y) as usize);
            let row = u64::from(bits) << (left % STRIP_WIDTH);
            let parts = [row, row >> STRIP_WIDTH, row >> (2 * STRIP_WIDTH)];
            for (strip, part) in (left / STRIP_WIDTH..).zip(parts) {
                let cells = part as u32 & STRIP_MASK;
                if cells != 0 {
                    *self.even[strip].row_mut(y) |= cells;
                    self.wake_after_edit(strip, y);
                    // These cells must be overwritten even if the first step leaves nothing.
                    self.awake_on_even.add(strip, 1 << (y / 8));
                    self.used.add(strip, 1 << (y / 8));
                }
            }
        }
    }

    /// The lanes of a used strip that may have live cells, in either buffer.
    fn used_lanes(&self, strip: usize) -> Range<usize> {
        let bands = self.used.bands[strip];
        2 * bands.trailing_zeros() as usize - 2..2 * bands.ilog2() as usize + 8
    }

    /// The number of live cells in the even buffer.
    #[inline(always)]
    pub fn population(&self) -> u32 {
        let mut population = 0;
        for strip in self.used.strips() {
            for array in &self.even[strip].0 {
                for row in &array[self.used_lanes(strip)] {
                    population = row.count_ones().wrapping_add(population);
                }
            }
        }
        population
    }

    /// Wakes the bands of the odd buffer that depend on row `y` of a strip of the even buffer.
    pub fn wake_after_edit(&mut self, strip: usize, y: usize) {
        for strip in [strip - 1, strip] {
            self.awake.add(strip, 3 << (y / 8 - 1));
        }
    }

    /// Advances eight generations. Returns `None` if the soup has become too large.
    #[inline(always)]
    pub fn advance<V: Lanes>(&mut self, rule: &mut impl WindowRule) -> Option<()> {
        if self.is_tall {
            let has_room = self.step::<V, Bands, true>(rule) & self.step::<V, Bands, false>(rule);
            return has_room.then_some(());
        }
        if !(self.step::<V, u64, true>(rule) & self.step::<V, u64, false>(rule)) {
            self.move_to_middle();
        }
        Some(())
    }

    /// Moves the soup from the middle of the upper half to the middle of the whole board.
    #[cold]
    fn move_to_middle(&mut self) {
        for strip in self.even.iter_mut().chain(self.odd.iter_mut()) {
            for array in &mut strip.0 {
                array.rotate_right(BOARD_ROWS / 4 / 4);
            }
        }
        for set in [&mut self.awake, &mut self.used] {
            for bands in &mut set.bands {
                *bands <<= BANDS / 4;
            }
        }
        self.is_tall = true;
    }

    /// Advances four generations, into the odd buffer if `TO_ODD` and otherwise into the even one.
    /// Returns whether the soup has kept away from the edges.
    #[inline(always)]
    fn step<V: Lanes, H: BandMask, const TO_ODD: bool>(
        &mut self,
        rule: &mut impl WindowRule,
    ) -> bool {
        let (source, target, awake_now, awake_next) = match TO_ODD {
            true => (&*self.even, &mut *self.odd, &mut self.awake, &mut self.awake_on_even),
            false => (&*self.odd, &mut *self.even, &mut self.awake_on_even, &mut self.awake),
        };
        let strips = std::mem::take(&mut awake_now.strips);
        let (mut strips_left, mut all_bands, mut woken_strips) = (strips, H::zero(), 0);
        // The eight columns of a tile that a window of the neighbouring strip also reads.
        let shared_columns = V::from_rows([if TO_ODD { 0xff_0000 } else { 0xff }; 8]);
        // This is one flat loop over all the tiles. With an inner loop for each strip, the end of
        // each would be a mispredicted branch, which costs as much as a window.
        while strips_left != 0 {
            let strip = strips_left.trailing_zeros() as usize;
            let bands = H::of(awake_now.bands[strip]);
            let band = bands.trailing_zeros() as usize;
            let later = bands & !(<H as From<u8>>::from(7) << band);
            awake_now.bands[strip] = later.into();
            // Go on to the next strip if this was the last tile of this one.
            strips_left &= strips_left - u64::from(later.is_zero());
            all_bands = all_bands | bands;
            if !TO_ODD {
                self.used.bands[strip] |= bands.into();
            }

            let lane = 2 * band - usize::from(!TO_ODD);
            let mut cells = rule.advance_unobserved(window_of::<V, TO_ODD>(source, strip, lane));
            // Replace the tile's cells, keep the rows above and below it, and note what changed.
            let mut change = V::splat(0);
            for (cells, old) in cells.iter_mut().zip(target[strip].load::<V>(lane)) {
                let differing = cells.shift_west(4).xor(old).and(tile_mask());
                (*cells, change) = (old.xor(differing), change.or(differing));
            }
            target[strip].store(lane, cells);

            let beside = (if TO_ODD { strip + 1 } else { strip - 1 }) % STRIPS;
            for (strip, lanes) in
                [(strip, change.occupied()), (beside, change.and(shared_columns).occupied())]
            {
                awake_next.bands[strip] |=
                    (bands_woken_by::<H>(lanes) << (band - usize::from(!TO_ODD))).into();
                woken_strips |= u64::from(lanes != 0) << strip;
            }
        }
        awake_next.strips |= woken_strips;
        if !TO_ODD {
            self.used.strips |= strips;
        }
        let inner_bands = H::max_value() >> (2 * OUTER_BANDS) << OUTER_BANDS;
        strips & OUTER_STRIPS == 0 && (all_bands & !inner_bands).is_zero()
    }

    /// The window from which a tile of the even buffer was computed, four generations ago.
    #[inline(always)]
    pub fn window_before<V: Lanes>(&self, tile: Tile) -> Window<V> {
        window_of::<V, false>(&self.odd, tile.strip, tile.lane())
    }

    /// The window round a tile of the even buffer, in the current generation.
    #[inline(always)]
    pub fn window_now<V: Lanes>(&self, tile: Tile) -> Window<V> {
        let west = self.even[tile.strip - 1].load::<V>(tile.lane());
        let east = self.even[tile.strip + 1].load::<V>(tile.lane());
        let mut window = self.even[tile.strip].load::<V>(tile.lane());
        for (index, rows) in window.iter_mut().enumerate() {
            *rows =
                west[index].shift_west(20).or(rows.shift_east(4)).or(east[index].shift_east(28));
        }
        window
    }
}

/// Loads the window for a tile of the other buffer, from two neighbouring strips of `source`.
#[inline(always)]
fn window_of<V: Lanes, const TO_ODD: bool>(
    source: &Buffer,
    strip: usize,
    lane: usize,
) -> Window<V> {
    let (west, skipped) = if TO_ODD { (strip, 0) } else { (strip - 1, 16) };
    let mut window = source[west % STRIPS].load::<V>(lane);
    for (rows, east) in window.iter_mut().zip(source[(west + 1) % STRIPS].load::<V>(lane)) {
        *rows = rows.shift_west(skipped).or(east.shift_east(24 - skipped));
    }
    window
}

/// Given a bit for each lane of a window that changed, returns a bit for each of the four bands of
/// the other buffer that can see a change.
#[inline(always)]
fn bands_woken_by<H: BandMask>(lanes: u32) -> H {
    static TABLE: [u8; 256] = {
        let (mut table, mut lanes) = ([0; 256], 0);
        while lanes < 256 {
            let pairs = lanes | lanes >> 1;
            let bands = pairs >> 1 & 1 | pairs >> 2 & 2 | pairs >> 3 & 4;
            table[lanes] = (bands | bands << 1) as u8;
            lanes += 1;
        }
        table
    };
    TABLE[lanes as usize % 256].into()
}

/// The indices of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
