//! What the tiled engine asks of the CPU or the GPU.

use std::ops::Range;

use crate::error::Result;
use crate::life::{BRICK, Census, Point, Rect, Size, Soup, Tally};

/// A tile's place in a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

/// The size of a store's tiles and passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// A multiple of 32. Unless one tile spans the grid, at least twice [`Self::margin`].
    pub width: u32,
    /// Unless one tile spans the grid, at least twice [`Self::round`].
    pub height: u32,
    /// Rows in a band. A tile has at most 32 bands.
    pub band: u32,
    pub longest_pass: u32,
    /// The most generations in a round, while anything sleeps. At least `longest_pass`.
    pub round: u32,
    /// What one tile takes, in both buffers.
    pub bytes: u64,
}

impl Shape {
    /// What one tile takes with its share of the bookkeeping.
    pub fn footprint(&self) -> u64 {
        self.bytes + 500
    }

    /// What all the tiles of a finite grid take.
    pub fn footprint_of(&self, size: Size) -> u128 {
        u128::from(size.width.div_ceil(self.width))
            * u128::from(size.height.div_ceil(self.height))
            * u128::from(self.footprint())
    }

    /// The narrowest that a tile may be: whole words, and too wide to cross within a round.
    pub fn margin(&self) -> u32 {
        self.round.next_multiple_of(BRICK as u32)
    }

    /// The number of words in a row, as [`Store::read`] and [`Store::write`] pass it.
    pub fn bricks(&self) -> usize {
        self.width as usize / BRICK as usize
    }

    /// The bands that hold any of these rows.
    pub fn bands_of(&self, rows: Range<u32>) -> u32 {
        if rows.is_empty() {
            return 0;
        }
        ((1u64 << rows.end.div_ceil(self.band)) - (1u64 << (rows.start / self.band))) as u32
    }
}

/// The stretches of rows that these bands make, in a tile of this height.
pub(super) fn rows_of(mut bands: u32, band: u32, height: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (bands != 0).then(|| bands.trailing_zeros())?;
        let end = first + (bands >> first).trailing_ones();
        bands &= (u64::MAX << end) as u32;
        Some(first * band..height.min(end * band))
    })
}

/// What is known of a tile, as one bit for each band. Its twin is in `shaders/tiles/survey.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Activity {
    /// Holds a live cell.
    pub occupied: u32,
    /// Differs between the two buffers.
    pub changed: u32,
    /// Differs within [`Shape::round`] cells of the west side.
    pub changed_west: u32,
    /// Differs within [`Shape::round`] cells of the east side.
    pub changed_east: u32,
}

/// Which sides of a tile are the dead edge of a bounded grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Walls {
    pub north: bool,
    pub south: bool,
    pub west: bool,
    pub east: bool,
}

/// Some bands of one tile, to be advanced.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub slot: Slot,
    /// The tile and its neighbours, as rows from north to south. `None` is empty space.
    pub around: [[Option<Slot>; 3]; 3],
    /// The last tiles of a finite grid are smaller than the [`Shape`].
    pub width: u32,
    pub height: u32,
    pub west_width: u32,
    pub north_height: u32,
    pub walls: Walls,
    pub band: u32,
    pub bands: u32,
}

impl Task {
    pub fn rows(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        rows_of(self.bands, self.band, self.height)
    }

    pub fn row_count(&self) -> u32 {
        self.rows().map(|rows| rows.end - rows.start).sum()
    }
}

/// A rectangle within one tile.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub slot: Slot,
    /// The tile's top-left cell. Its x is a multiple of 32.
    pub origin: Point,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Piece {
    pub fn rect(&self) -> Rect {
        let wide = |range: &Range<u32>| range.start.into()..range.end.into();
        Rect::spanning(wide(&self.columns), wide(&self.rows)).moved(self.origin)
    }

    /// The bits of each of a row's words that lie within the piece.
    pub fn masks(&self, shape: &Shape) -> Vec<u32> {
        let columns = self.columns.start.into()..self.columns.end.into();
        (0..shape.bricks() as i64).map(|brick| crate::life::brick_mask(brick, &columns)).collect()
    }
}

/// Two buffers of tiles, *current* and *next*, and a kernel that advances from one to the other.
///
/// A row passes in and out as [`Shape::bricks`] words of 32 cells, the leftmost in the lowest bit.
pub(crate) trait Store: Send {
    /// Tasks, made ready to be run again and again.
    type Batch: Send;

    fn shape(&self) -> Shape;

    /// Gives `count` tiles that are empty in both buffers, or none at all.
    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>>;

    /// Takes back a tile that is empty in both buffers.
    fn release(&mut self, slot: Slot);

    /// Takes back every tile, whatever it holds.
    fn clear(&mut self);

    fn prepare(&mut self, tasks: &[Task]) -> Result<Self::Batch>;

    /// Does whatever [`Self::advance`] needs done once, so that it is not timed.
    fn compile(&mut self, _batch: &Self::Batch, _length: u32) -> Result<()> {
        Ok(())
    }

    /// Runs `passes` passes of `length` generations, and waits for them. The buffers swap between
    /// passes but not after the last. With `survey`, it gives each task's activity in that last pass.
    fn advance(
        &mut self,
        batch: &Self::Batch,
        length: u32,
        passes: u32,
        survey: bool,
    ) -> Result<Vec<Activity>>;

    fn swap(&mut self);

    /// The whole rows of each piece in turn, from the current buffer.
    fn read(&mut self, pieces: &[Piece]) -> Result<Vec<u32>>;

    /// Replaces the whole rows of each piece in turn, in the current buffer.
    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<()>;

    /// Fills pieces of empty tiles with a soup.
    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<()>;

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Census>;

    #[cfg(feature = "window")]
    fn textures(&self, _pieces: &[Piece]) -> Option<crate::engine::gpu::Textures> {
        None
    }

    /// Which separately stored part of the store holds this tile.
    fn page(&self, _slot: Slot) -> usize {
        0
    }
}
