//! One soup's cells, and which of them must be computed next.
//!
//! The board is *strips* of 24 columns. It has two sides, which hold every other step, and the odd
//! side lies four cells to the south-east of the even one. So a window needs only two strips, and
//! its result replaces that of eight generations before. Where the two are equal, things sleep.

use num_traits::PrimInt;

use super::lanes::Lanes;
use super::window::{Window, WindowRule};
use crate::objects::{SOUP_SIDE, SoupRows};

pub(super) const STRIPS: usize = 64;
pub(super) const STRIP_WIDTH: usize = 24;
pub(super) const STRIP_MASK: u32 = (1 << STRIP_WIDTH) - 1;

/// A bit for each *band* of eight rows of a strip. A window makes three.
pub(super) type Bands = u128;
const BANDS: usize = Bands::BITS as usize;
pub(super) const BOARD_ROWS: usize = 8 * BANDS;
/// A soup that comes this near to an edge is too large. That leaves room to look around any cell.
const OUTER_BANDS: usize = 6;
const OUTER_STRIPS: u64 = !(u64::MAX >> 8 << 4);

/// The bands that a soup may use, from the first on. Nearly all fit in a `u64`, which is much the quicker.
trait Headroom: PrimInt + From<u8> + Into<Bands> {
    fn of(bands: Bands) -> Self;
}

impl Headroom for u64 {
    #[inline(always)]
    fn of(bands: Bands) -> Self {
        bands as Self
    }
}

impl Headroom for Bands {
    #[inline(always)]
    fn of(bands: Bands) -> Self {
        bands
    }
}

/// Its rows lie as a window's do.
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

    /// The 32 rows from four times `lane`.
    #[inline(always)]
    pub fn load<V: Lanes>(&self, lane: usize) -> Window<V> {
        let lane = lane % (BOARD_ROWS / 4);
        let mut window = [V::splat(0); 4];
        for (rows, plane) in window.iter_mut().zip(&self.0) {
            *rows = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&plane[lane..lane + 8]));
        }
        window
    }

    #[inline(always)]
    pub fn store<V: Lanes>(&mut self, lane: usize, window: Window<V>) {
        let lane = lane % (BOARD_ROWS / 4);
        for (rows, plane) in window.iter().zip(&mut self.0) {
            plane[lane..lane + 8].copy_from_slice(&rows.rows());
        }
    }
}

/// Some bands of the board.
#[derive(Clone)]
pub(super) struct BandSet {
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

    /// Those that it has a band of.
    #[inline(always)]
    fn strips(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(self.strips)
    }

    /// Lists places that do not overlap and cover it.
    #[inline(always)]
    pub fn cover(&self, places: &mut Vec<Pane>) {
        places.clear();
        for strip in self.strips() {
            let mut bands = self.bands[strip];
            while bands != 0 {
                let band = bands.trailing_zeros() as usize;
                bands &= !(7 << band);
                places.push(Pane { strip, band });
            }
        }
    }
}

/// The 24×24 cells that one window makes, by the first of their bands.
#[derive(Clone, Copy)]
pub(super) struct Pane {
    pub strip: usize,
    pub band: usize,
}

impl Pane {
    pub fn left(self) -> usize {
        STRIP_WIDTH * self.strip
    }

    pub fn top(self) -> usize {
        8 * self.band
    }

    /// On the even side, the first lane of its window.
    pub fn lane(self) -> usize {
        2 * self.band - 1
    }
}

pub(super) type Side = [StripRows; STRIPS];

pub(super) struct SoupBoard {
    pub even: Box<Side>,
    odd: Box<Side>,
    /// What the next step must make of the odd side.
    pub awake: BandSet,
    awake_on_even: BandSet,
    /// All of the even side that has ever been made.
    pub used: BandSet,
    /// Until it is, the soup keeps to the upper half.
    is_tall: bool,
}

/// The part of a window's lanes that comes out right, once it is shifted down by four.
#[inline(always)]
pub(super) fn kept<V: Lanes>() -> V {
    const ALL: u32 = STRIP_MASK;
    V::from_rows([0, ALL, ALL, ALL, ALL, ALL, ALL, 0])
}

impl SoupBoard {
    pub fn new() -> Self {
        let [even, odd] = [bytemuck::zeroed_box(), bytemuck::zeroed_box()];
        let [awake, awake_on_even, used] = Default::default();
        Self { even, odd, awake, awake_on_even, used, is_tall: false }
    }

    /// Replaces whatever was there.
    pub fn plant(&mut self, soup: &SoupRows) {
        for strip in self.used.strips() {
            let bands = self.used.bands[strip];
            let lanes = 2 * bands.trailing_zeros() as usize - 2..2 * bands.ilog2() as usize + 8;
            for plane in self.even[strip].0.iter_mut().chain(&mut self.odd[strip].0) {
                plane[lanes.clone()].fill(0);
            }
        }
        (self.awake, self.awake_on_even, self.used, self.is_tall) = Default::default();

        // That puts a soup of C1 within one pane.
        let origin = [STRIPS / 2 * STRIP_WIDTH + 4, BOARD_ROWS / 4];
        let [left, top] = origin.map(|middle| middle - SOUP_SIDE / 2);
        for (y, &row) in (top..).zip(&soup.0) {
            let row = u64::from(row) << (left % STRIP_WIDTH);
            for (strip, part) in (left / STRIP_WIDTH..).zip([row, row >> STRIP_WIDTH]) {
                let cells = part as u32 & STRIP_MASK;
                if cells != 0 {
                    *self.even[strip].row_mut(y) = cells;
                    self.note_edit(strip, y);
                    // It must be replaced even if the odd side stays empty.
                    self.awake_on_even.add(strip, 1 << (y / 8));
                    self.used.add(strip, 1 << (y / 8));
                }
            }
        }
    }

    /// Wakes all that follows from a row of the even side.
    pub fn note_edit(&mut self, strip: usize, y: usize) {
        for strip in [strip - 1, strip] {
            self.awake.add(strip, 3 << (y / 8 - 1));
        }
    }

    /// Advances eight generations, unless the soup has become too large.
    #[inline(always)]
    pub fn advance<V: Lanes>(&mut self, rule: &mut impl WindowRule) -> Option<()> {
        if self.is_tall {
            let has_room = self.step::<V, Bands, true>(rule) & self.step::<V, Bands, false>(rule);
            return has_room.then_some(());
        }
        if !(self.step::<V, u64, true>(rule) & self.step::<V, u64, false>(rule)) {
            self.move_to_the_middle();
        }
        Some(())
    }

    #[cold]
    fn move_to_the_middle(&mut self) {
        for strip in self.even.iter_mut().chain(self.odd.iter_mut()) {
            strip.0.iter_mut().for_each(|plane| plane.rotate_right(BOARD_ROWS / 4 / 4));
        }
        for set in [&mut self.awake, &mut self.used] {
            set.bands.iter_mut().for_each(|bands| *bands <<= BANDS / 4);
        }
        self.is_tall = true;
    }

    /// Says whether the soup has kept away from the edges.
    #[inline(always)]
    fn step<V: Lanes, H: Headroom, const TO_ODD: bool>(
        &mut self,
        rule: &mut impl WindowRule,
    ) -> bool {
        let (source, target, due, next) = match TO_ODD {
            true => (&*self.even, &mut *self.odd, &mut self.awake, &mut self.awake_on_even),
            false => (&*self.odd, &mut *self.even, &mut self.awake_on_even, &mut self.awake),
        };
        let strips = std::mem::take(&mut due.strips);
        let (mut left, mut all_bands, mut roused) = (strips, H::zero(), 0);
        // The eight columns that the next window of another strip sees.
        let rim = V::from_rows([if TO_ODD { 0xff_0000 } else { 0xff }; 8]);
        // One loop for all the strips: a loop for each would end unforeseeably, and that costs as much as a window.
        while left != 0 {
            let strip = left.trailing_zeros() as usize;
            let bands = H::of(due.bands[strip]);
            let band = bands.trailing_zeros() as usize;
            let later = bands & !(<H as From<u8>>::from(7) << band);
            due.bands[strip] = later.into();
            left &= left - u64::from(later.is_zero());
            all_bands = all_bands | bands;
            if !TO_ODD {
                self.used.bands[strip] |= bands.into();
            }

            let lane = 2 * band - usize::from(!TO_ODD);
            let mut cells = rule.advance_unseen(window_of::<V, TO_ODD>(source, strip, lane));
            let mut change = V::splat(0);
            for (cells, old) in cells.iter_mut().zip(target[strip].load::<V>(lane)) {
                let differing = cells.lanes_down(4).xor(old).and(kept());
                (*cells, change) = (old.xor(differing), change.or(differing));
            }
            target[strip].store(lane, cells);

            let beside = (if TO_ODD { strip + 1 } else { strip - 1 }) % STRIPS;
            for (strip, lanes) in [(strip, change.occupied()), (beside, change.and(rim).occupied())]
            {
                next.bands[strip] |=
                    (bands_woken_by::<H>(lanes) << (band - usize::from(!TO_ODD))).into();
                roused |= u64::from(lanes != 0) << strip;
            }
        }
        next.strips |= roused;
        if !TO_ODD {
            self.used.strips |= strips;
        }
        let inner_bands = H::max_value() >> (2 * OUTER_BANDS) << OUTER_BANDS;
        strips & OUTER_STRIPS == 0 && (all_bands & !inner_bands).is_zero()
    }

    /// The cells four generations ago, from which a pane of the even side came.
    #[inline(always)]
    pub fn window_before<V: Lanes>(&self, pane: Pane) -> Window<V> {
        window_of::<V, false>(&self.odd, pane.strip, pane.lane())
    }
}

#[inline(always)]
fn window_of<V: Lanes, const TO_ODD: bool>(source: &Side, strip: usize, lane: usize) -> Window<V> {
    let (west, skipped) = if TO_ODD { (strip, 0) } else { (strip - 1, 16) };
    let mut window = source[west % STRIPS].load::<V>(lane);
    for (rows, east) in window.iter_mut().zip(source[(west + 1) % STRIPS].load::<V>(lane)) {
        *rows = rows.lanes_down(skipped).or(east.lanes_up(24 - skipped));
    }
    window
}

/// Which of the other side's four bands see one of these lanes of a window.
#[inline(always)]
fn bands_woken_by<H: Headroom>(lanes: u32) -> H {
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

#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
