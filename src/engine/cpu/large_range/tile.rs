//! One buffer of one tile, which knows where its cells lie, so that empty space costs nothing.

use std::ops::Range;

use crate::engine::tiles::{Activity, Shape, Task};
use crate::life::{BRICK, Rect, brick_mask, occupied_bits};

/// The default value holds no memory.
#[derive(Default)]
pub(super) struct TileBuffer {
    /// Rows of *bricks*: 32 cells, in one word for each bit plane.
    pub words: Vec<u32>,
    /// A mask of the bands that hold a cell whose state is not 0.
    occupied: u32,
    /// For each occupied band, the bounding box of those cells.
    boxes: Vec<Rect>,
    /// A box around all of them.
    all: Option<Rect>,
}

/// The numbers of the bands in a mask.
#[inline(always)]
fn each_band(mut bands: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let band = (bands != 0).then(|| bands.trailing_zeros())?;
        bands &= bands - 1;
        Some(band as usize)
    })
}

/// For each row of `rect`, where the words of the bricks that it overlaps lie in a buffer.
#[inline(always)]
fn words_of(shape: &Shape, rect: Rect) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
    let (bricks, length) = (rect.bricks(), shape.row_words());
    let [first, end] = [bricks.start, bricks.end].map(|brick| brick as usize * shape.bit_planes);
    rect.rows().map(move |y| y as usize * length + first..y as usize * length + end)
}

impl TileBuffer {
    pub fn empty(shape: &Shape) -> Self {
        Self {
            words: vec![0; shape.row_words() * shape.height as usize],
            occupied: 0,
            boxes: vec![Rect::new(0, 0, 0, 0); u32::BITS as usize],
            all: None,
        }
    }

    /// A box around the cells within `rect` whose state is not 0, or `None` if there can be none.
    #[inline(always)]
    pub fn bounds(&self, shape: &Shape, rect: Rect) -> Option<Rect> {
        let rect = self.all?.intersection(rect)?;
        if self.all == Some(rect) {
            return self.all;
        }
        let bands = self.occupied & shape.bands_of(rect.y as u32..rect.bottom() as u32);
        each_band(bands).filter_map(|band| self.boxes[band].intersection(rect)).reduce(Rect::union)
    }

    /// Empties these bands.
    #[inline(always)]
    pub fn clear(&mut self, shape: &Shape, bands: u32) {
        let length = shape.row_words();
        let mut clear = |rect: Rect| {
            self.words[rect.y as usize * length..rect.bottom() as usize * length].fill(0)
        };
        match self.all {
            Some(all) if self.occupied & !bands == 0 => clear(all),
            _ => each_band(self.occupied & bands).for_each(|band| clear(self.boxes[band])),
        }
        self.occupied &= !bands;
        self.join_boxes();
    }

    #[inline(always)]
    fn join_boxes(&mut self) {
        self.all = each_band(self.occupied).map(|band| self.boxes[band]).reduce(Rect::union);
    }

    /// Finds the boxes of the bands that `rect` overlaps. It must cover all the cells in them.
    pub fn measure(&mut self, shape: &Shape, rect: Rect) {
        let bands = shape.bands_of(rect.y as u32..rect.bottom() as u32);
        self.occupied &= !bands;
        for band in each_band(bands) {
            let top = band as i64 * i64::from(shape.band);
            let rows = top.max(rect.y)..rect.bottom().min(top + i64::from(shape.band));
            if let Some(found) = self.shrunk(shape, Rect::spanning(rect.columns(), rows)) {
                self.boxes[band] = found;
                self.occupied |= 1 << band;
            }
        }
        self.join_boxes();
    }

    /// The bounding box of the cells in the bricks that `rect` overlaps.
    #[inline(always)]
    fn shrunk(&self, shape: &Shape, rect: Rect) -> Option<Rect> {
        let is_empty = |words: &Range<usize>| occupied_bits(&self.words[words.clone()]) == 0;
        let top = rect.y + words_of(shape, rect).position(|words| !is_empty(&words))? as i64;
        let bottom =
            rect.bottom() - words_of(shape, rect).rev().take_while(is_empty).count() as i64;
        let (planes, length) = (shape.bit_planes, shape.row_words());
        let column = |brick: i64| {
            let mut any = 0;
            for plane in 0..planes {
                for y in top as usize..bottom as usize {
                    any |= self.words[y * length + brick as usize * planes + plane];
                }
            }
            (any != 0).then_some((brick * BRICK, any))
        };
        let (west, east) = (rect.bricks().find_map(column)?, rect.bricks().rev().find_map(column)?);
        let left = west.0 + i64::from(west.1.trailing_zeros());
        Some(Rect::spanning(left..east.0 + BRICK - i64::from(east.1.leading_zeros()), top..bottom))
    }

    /// The number of cells within `rect` whose state is not 0.
    #[inline(always)]
    pub fn population(&self, shape: &Shape, rect: Rect) -> u64 {
        let Some(rect) = self.bounds(shape, rect) else { return 0 };
        let mut count = 0;
        for words in words_of(shape, rect) {
            for (brick, column) in self.words[words].chunks(shape.bit_planes).zip(rect.bricks()) {
                let cells = occupied_bits(brick) & brick_mask(column, &rect.columns());
                count += u64::from(cells.count_ones());
            }
        }
        count
    }

    /// Finds which of the task's bands are occupied, and which differ from the buffer `before`.
    pub fn change_scan(&self, shape: &Shape, task: &Task, before: &Self) -> Activity {
        let mut activity = Activity { occupied: self.occupied & task.bands, ..Activity::default() };
        let (width, reach) = (i64::from(task.width), i64::from(shape.reach_in_cells()));
        for band in each_band((self.occupied | before.occupied) & task.bands) {
            let boxes = [self, before].into_iter().filter(|own| own.occupied >> band & 1 == 1);
            let Some(both) = boxes.map(|own| own.boxes[band]).reduce(Rect::union) else { continue };
            let differs = |columns: Range<i64>| {
                let part = Rect::spanning(columns, both.rows()).intersection(both);
                let mut rows = part.into_iter().flat_map(|part| words_of(shape, part));
                u32::from(rows.any(|words| self.words[words.clone()] != before.words[words]))
                    << band
            };
            activity.changed |= differs(0..width);
            activity.changed_west |= differs(0..reach);
            activity.changed_east |= differs(width - reach..width);
        }
        activity
    }
}
